"""Records what transformers' question-answering pipeline answers, for the tests.

Release 5 has no such pipeline, so this script alone needs transformers==4.57.1. It takes the tiny
models and the texts from what task_fixtures.py wrote.
"""

import json
from pathlib import Path
from typing import Any

import transformers

RESOURCES = Path(__file__).parents[2] / "transformer/src/test/resources"
TASKS = RESOURCES / "tasks"
PUBLISHED = "distilbert/distilbert-base-cased-distilled-squad"
TINY_LIMIT = 40


def answered(model: str, tokenizer: Any, pairs: list[tuple[str, str]]) -> list[dict[str, Any]]:
    pipeline = transformers.pipeline("question-answering", model=model, tokenizer=tokenizer)
    # The pipeline's own overlap, half a window, is too long beside a question in a tiny one.
    overlap = min(128, min(tokenizer.model_max_length, 384) // 3)
    cases = []
    for question, context in pairs:
        ask = {"question": question, "context": context, "doc_stride": overlap}
        best = pipeline(**ask)
        case = {key: len(context[: best[key]].encode("utf-16-le")) // 2 for key in ("start", "end")}
        none = not pipeline(**ask, handle_impossible_answer=True)["answer"]
        scored = {"score": round(best["score"], 6), "none": none}
        cases.append({"first": question, "second": context} | case | scored)
    return cases


def main() -> None:
    short, _, _, odd, long = json.loads((TASKS / "embedders.json").read_text())[0]["texts"]
    pairs = [
        ("Which city is the film about?", short),
        ("Who did Zoë meet?", odd),
        ("Where?", odd),
        ("Who spoke at last?", long),
        ("Where did Tomás wait?", long),
        ("😀", "x"),
    ]
    tokenizer = transformers.AutoTokenizer.from_pretrained(PUBLISHED)
    files = {"answers": [{"name": PUBLISHED, "cases": answered(PUBLISHED, tokenizer, pairs)}]}

    tokenizer = transformers.AutoTokenizer.from_pretrained(
        RESOURCES / "tokenizers/bert-cased", model_max_length=TINY_LIMIT
    )
    letters = json.loads((TASKS / "tiny-taggers.json").read_text())[0]["cases"][-1]["text"]
    pairs = [("She?", "The parser reads."), ("a", " 😀 ΟΔΟΣ café, 我们 "), ("We?", letters)]
    cases = answered(str(TASKS / "bert-answerer"), tokenizer, pairs)
    files["tiny-answers"] = [{"name": "bert", "tokenizer": "bert-cased", "cases": cases}]
    for name, content in files.items():
        (TASKS / f"{name}.json").write_text(json.dumps(content, ensure_ascii=False) + "\n")


if __name__ == "__main__":
    main()
