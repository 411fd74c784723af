"""Runs one engine for `bin/bench table`, which keeps this process alive and calls its turns.

Each line of standard input is a JSON request, and gets one line in reply:

    {"do": "open", "slot", "job"}                ->  {"version", "vectors"}
    {"do": "turn", "slot", "seconds", "cpuTime"} ->  {"passesPerSecond"}
    {"do": "forget"}                             ->  {}

A peer that was not made for a job answers with {"declined"}, and one that fails with {"error"}.
"""

import json
import logging
import os
import sys
import time
import warnings
from importlib import import_module
from importlib.metadata import version
from typing import Any

from peer_job import LOADED, Job, Pass

# By runtime: the package that does the work, and for each task the function that makes a pass.
RUNTIMES = {
    "torch": (
        "torch",
        {
            "train": "peer_torch.trainer",
            "parse": "peer_torch.parser",
            "encode": "peer_transformers.encoder",
            "finetune": "peer_transformers.fine_tuner",
            "operation": "peer_operations.operation",
            "kernel": "peer_kernels.kernel",
        },
    ),
    "compile": ("torch", {"train": "peer_torch.trainer"}),
    "graph": ("torch", {"train": "peer_graph.trainer"}),
    "onnx": ("onnxruntime", {"parse": "peer_onnx.parser", "encode": "peer_onnx.encoder"}),
    "ctranslate2": ("ctranslate2", {"encode": "peer_ctranslate2.encoder"}),
    "openvino": ("openvino", {"encode": "peer_openvino.encoder"}),
    "spacy": ("spacy", {"text": "peer_spacy.pipeline", "segment": "peer_spacy.pipeline"}),
    "scorer": ("udtools", {"eval": "peer_scorer.scorer"}),
}

WARM_UP_SECONDS = 0.05  # A short pass runs many times, until its heap has stopped growing.

slots: dict[str, tuple[Job, Pass]] = {}


def open_slot(slot: str, job: Job) -> dict[str, Any]:
    """Meets every shape, so that what is compiled or cached by shape is ready."""
    package, makers = RUNTIMES[job.runtime]
    module, function = makers[job.task].split(".")
    slots[slot] = job, getattr(import_module(module), function)(job)
    deadline = time.process_time() + WARM_UP_SECONDS
    vectors = whole_pass(*slots[slot])
    while time.process_time() < deadline:
        whole_pass(*slots[slot])
    return {
        "version": f"{package} {version(package)}",
        "vectors": [] if vectors is None else vectors.tolist(),
    }


def whole_pass(job: Job, run: Pass) -> Any:
    result = run()
    if job.on_gpu:
        import_module("torch").cuda.synchronize()
    return result


def turn(slot: str, seconds: float, cpu_time: bool) -> float:
    clock = time.process_time if cpu_time else time.perf_counter
    began, passes = clock(), 0
    while not passes or clock() < began + seconds:
        whole_pass(*slots[slot])
        passes += 1
    return passes / (clock() - began)


def answer(request: dict[str, Any]) -> dict[str, Any]:
    if request["do"] == "open":
        return open_slot(request["slot"], Job(**request["job"]))
    if request["do"] == "turn":
        return {"passesPerSecond": turn(request["slot"], request["seconds"], request["cpuTime"])}

    slots.clear()
    LOADED.clear()
    return {}


def main() -> None:
    # Whatever the libraries print goes to standard error, not among the replies.
    replies = os.fdopen(os.dup(1), "w", encoding="utf-8")
    os.dup2(2, 1)
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    for line in sys.stdin:
        try:
            reply = answer(json.loads(line))
        except NotImplementedError as reason:
            reply = {"declined": str(reason)}
        except Exception as error:  # noqa: BLE001 - The caller reports it.
            reply = {"error": f"{type(error).__name__}: {' '.join(str(error).split())[:300]}"}
        print(json.dumps(reply), file=replies, flush=True)


if __name__ == "__main__":
    main()
