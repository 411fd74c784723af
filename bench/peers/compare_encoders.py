"""Compares `stemma embed` with transformers on sentences of each treebank.

Prints the largest difference of a hidden state for each, and fails if the ids differ or a
difference exceeds 1e-3. Sentences over the encoder's limit are passed over, and counted.
"""

import argparse
import collections
import json
import math
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from transformers import AutoModel, AutoTokenizer

STEMMA = Path(__file__).resolve().parents[2] / "bin/stemma"
TOLERANCE = 1e-3
TEXT = "# text = "


@dataclass(frozen=True)
class Sentence:
    treebank: str
    text: str
    ids: list[int]


def texts(treebank: Path) -> Iterator[str]:
    for split in ("test", "dev", "train"):
        for file in treebank.glob(f"*-ud-{split}.conllu"):
            for line in file.read_text(encoding="utf-8").split("\n"):
                if line.startswith(TEXT):
                    yield line.removeprefix(TEXT)


def choose(treebank: Path, count: int, tokenizer: Any, limit: float) -> list[Sentence]:
    chosen: list[Sentence] = []
    for seen, text in enumerate(texts(treebank), 1):
        ids = tokenizer(text, verbose=False)["input_ids"]
        if len(ids) <= limit:
            chosen.append(Sentence(treebank.name, text, ids))
        if len(chosen) == count:
            if seen > count:
                print(f"{treebank.name}: passed over {seen - count} of more than {limit} pieces")
            break
    return chosen


def longest_sequence(config: Any) -> float:
    if config.model_type == "xlnet":
        return math.inf
    after_padding = config.model_type in ("roberta", "xlm-roberta", "mpnet")
    offset = config.pad_token_id + 1 if after_padding else 0
    return int(config.max_position_embeddings - offset)


def hidden_states(model: Any, sentences: list[Sentence]) -> dict[int, torch.Tensor]:
    """By the sentence's index. Sentences of equal length go together, so nothing is padded."""
    by_length = collections.defaultdict(list)
    for index, sentence in enumerate(sentences):
        by_length[len(sentence.ids)].append(index)
    states: dict[int, torch.Tensor] = {}
    with torch.inference_mode():
        for batch in by_length.values():
            hidden = model(torch.tensor([sentences[i].ids for i in batch])).last_hidden_state
            states.update(zip(batch, hidden, strict=True))
    return states


def embed(command: list[str], sentences: list[Sentence]) -> Iterator[Any]:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "sentences.txt"
        file.write_text("".join(s.text + "\n" for s in sentences), encoding="utf-8")
        with subprocess.Popen([*command, file], stdout=subprocess.PIPE) as stemma:
            yield from map(json.loads, stemma.stdout or [])
    if stemma.returncode != 0:
        sys.exit(f"{shlex.join(command)} ended with status {stemma.returncode}")


def difference(sentence: Sentence, ours: Any, theirs: torch.Tensor) -> float:
    hidden = torch.tensor(ours["hidden"])
    if ours["ids"] != sentence.ids or hidden.shape != theirs.shape:
        print(f"{sentence.treebank}: other pieces for {sentence.text!r}")
        return math.inf
    return float((hidden - theirs).abs().nan_to_num(math.inf).max())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("encoder", help="a hub name or a folder")
    parser.add_argument("data", type=Path, help="a folder with a folder for each UD treebank")
    parser.add_argument("--sentences", type=int, default=200, help="from each treebank")
    parser.add_argument("--embed", default=f"{shlex.quote(str(STEMMA))} embed", help="the command")
    parser.add_argument("--peer", help="the same weights for transformers, if it cannot read these")
    args = parser.parse_args()

    tokenizer = AutoTokenizer.from_pretrained(args.encoder)
    model = AutoModel.from_pretrained(args.peer or args.encoder, dtype=torch.float32).eval()
    sentences = [
        sentence
        for treebank in sorted(args.data.iterdir())
        for sentence in choose(treebank, args.sentences, tokenizer, longest_sequence(model.config))
    ]
    if not sentences:
        sys.exit(f"{args.data} has no folder with a *-ud-test.conllu, dev or train file")
    theirs = hidden_states(model, sentences)
    ours = embed([*shlex.split(args.embed), "--encoder", args.encoder], sentences)

    differences = collections.defaultdict(list)
    for index, (sentence, line) in enumerate(zip(sentences, ours, strict=True)):
        differences[sentence.treebank].append(difference(sentence, line, theirs.pop(index)))
    differences["all"] = [d for of_treebank in differences.values() for d in of_treebank]
    for treebank, found in differences.items():
        print(f"{args.encoder}\t{treebank}\t{len(found)} sentences\t{max(found):.1e}")
    sys.exit(0 if max(differences["all"]) <= TOLERANCE else 1)


if __name__ == "__main__":
    main()
