"""spaCy's small English pipeline, with only the parts that a task needs, fed through `pipe`.

As a script, it parses its one argument, for the time from a process's start.
"""

import sys
from pathlib import Path
from typing import Any

import spacy
import thinc.api

from peer_job import Job, Pass, kept

MODEL = "en_core_web_sm"
PARAGRAPHS_AT_ONCE = 32


def load(task: str) -> Any:
    # Its own BLIS has only plain C for processors that it does not know, such as Zen 5.
    thinc.api.set_current_ops(thinc.api.NumpyOps(use_blis=False))
    if task == "text":
        return spacy.load(MODEL, exclude=["ner", "senter"])
    others = ["tok2vec", "tagger", "parser", "attribute_ruler", "lemmatizer", "ner"]
    pipeline = spacy.load(MODEL, exclude=others)
    pipeline.enable_pipe("senter")
    return pipeline


def pipeline(job: Job) -> Pass:
    nlp = kept(job.task, lambda: load(job.task))

    def run() -> None:
        for text in job.batches:
            nlp(text)
        for file in job.files:
            paragraphs = Path(file).read_text(encoding="utf-8").split("\n\n")
            for _ in nlp.pipe(paragraphs, batch_size=PARAGRAPHS_AT_ONCE):
                pass

    return run


if __name__ == "__main__":
    print([(word.text, word.head.i, word.dep_) for word in load("text")(sys.argv[1])])
