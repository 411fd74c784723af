"""Runs one peer for `bin/bench peers`, which keeps this process alive and calls their turns.

Each line of standard input is a JSON request, and gets one line in reply:

    {"do": "open", "job", "task", "runtime", "precision"}  ->  {"version"}
    {"do": "turn", "seconds"}                              ->  {"passesPerSecond"}

A peer that cannot run here answers with {"error"}.
"""

import json
import logging
import os
import sys
import time
import warnings
from collections.abc import Callable
from importlib.metadata import version
from typing import Any

import torch
import transformers

import peer_graph
import peer_kernels
import peer_torch
from peer_job import Job

QUEUED_KERNELS = 20


class Peer:
    def __init__(self, job: Job, task: str, runtime: str, precision: str) -> None:
        torch.set_num_threads(job.threads)
        self.on_gpu = job.device.startswith("cuda")
        if self.on_gpu:
            torch.cuda.set_device(torch.device(job.device).index or 0)
            # cuDNN's attention takes about a second to plan each new shape.
            torch.backends.cuda.enable_cudnn_sdp(False)
        self.queued = 1
        self.version = f"PyTorch {torch.__version__}, transformers {transformers.__version__}"
        self.run: Callable[[], None]
        if runtime == "onnx":
            import peer_onnx  # A GPU host need not have it.

            self.run = peer_onnx.parser(job, precision)
            self.version = f"ONNX Runtime {version('onnxruntime')}"
        elif runtime == "graph":
            self.run = peer_graph.trainer(job, precision)
        elif task == "train":
            self.run = peer_torch.trainer(job, precision, runtime == "compile")
        elif task == "parse":
            self.run = peer_torch.parser(job, precision)
        else:
            self.run = peer_kernels.kernel(job, task, precision)
            self.queued = QUEUED_KERNELS if self.on_gpu else 1
        # Every shape is met once, so what is compiled or cached by shape is ready.
        self.seconds()

    def seconds(self) -> float:
        """The time of one pass, by CUDA events on a GPU."""
        if not self.on_gpu:
            began = time.perf_counter()
            self.run()
            return time.perf_counter() - began
        start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
        start.record()
        for _ in range(self.queued):
            self.run()
        end.record()
        end.synchronize()
        return float(start.elapsed_time(end)) / 1000 / self.queued

    def turn(self, least_seconds: float) -> float:
        deadline = time.perf_counter() + least_seconds
        times = [self.seconds()]
        while time.perf_counter() < deadline:
            times.append(self.seconds())
        return len(times) / sum(times)


def main() -> None:
    # Whatever the libraries print goes to standard error, not among the replies.
    replies = os.fdopen(os.dup(1), "w", encoding="utf-8")
    os.dup2(2, 1)
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    transformers.logging.disable_progress_bar()
    peer = None
    for line in sys.stdin:
        try:
            request = json.loads(line)
            reply: dict[str, Any]
            if peer is None:
                job = Job.read(request["job"])
                peer = Peer(job, request["task"], request["runtime"], request["precision"])
                reply = {"version": peer.version}
            else:
                reply = {"passesPerSecond": peer.turn(request["seconds"])}
        except Exception as error:  # noqa: BLE001 - The caller reports it.
            reply = {"error": f"{type(error).__name__}: {' '.join(str(error).split())[:300]}"}
        print(json.dumps(reply), file=replies, flush=True)


if __name__ == "__main__":
    main()
