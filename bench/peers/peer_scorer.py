"""The official scorer of Universal Dependencies, from two files to their scores."""

from udtools import udeval

from peer_job import Job, Pass


def scorer(job: Job) -> Pass:
    def score() -> None:
        udeval.evaluate(*(udeval.load_conllu_file(file) for file in job.files))

    return score
