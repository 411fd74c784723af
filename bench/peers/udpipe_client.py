"""Calls a server through Udapi's client of UDPipe's API, and prints what it got as JSON.

Usage: udpipe_client.py SERVER TEXT
"""

import json
import sys

from udapi.core.root import Root
from udapi.tool.udpipeonline import UDPipeOnline


def arcs(trees: list[Root]) -> list[str]:
    words = [word for tree in trees for word in tree.descendants]
    return [f"{word.form} {word.upos} {word.parent.ord} {word.deprel}" for word in words]


def main(server: str, text: str) -> None:
    client = UDPipeOnline(model="", server=server)
    raw = Root()
    raw.text = text
    split = Root()
    for form in text.split():
        split.create_child(form=form)
    client.tag_parse_tree(split)
    answers = {
        "models": client.list_models(),
        "multipart": client.perform_request(
            {"data": text, "tokenizer": "", "tagger": "", "parser": ""}
        ),
        "sentences": client.segment_text(text),
        "from_text": arcs(client.tokenize_tag_parse_tree(raw, resegment=True)),
        "from_words": arcs([split]),
    }
    print(json.dumps(answers))


if __name__ == "__main__":
    main(*sys.argv[1:])
