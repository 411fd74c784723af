"""The peers of `bin/bench tasks`: forward passes alone, on sorted batches made beforehand.

Each line of standard input is a JSON request, and gets one line in reply:

    {"task", "folder", "peer", "seconds"}  ->  {"passesPerSecond", "version"}

The folder has a checkpoint, and in pieces.json each sequence's ids and segments.
"""

import json
import logging
import os
import sys
import time
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numpy
import onnxruntime
import torch
import transformers
from onnx import TensorProto, helper
from torch.nn.utils.rnn import pad_sequence

from peer_onnx import FUSED, INPUTS, Graph, encode, open_session

BATCH = 32
FED = ("ids", "positions", "lengths", "rows")
CLASSES = {
    "fill": transformers.AutoModelForMaskedLM,
    "answer": transformers.AutoModelForQuestionAnswering,
    "zero-shot": transformers.AutoModelForSequenceClassification,
}
Batch = dict[str, torch.Tensor]


def batches(task: str, folder: str, model: Any) -> list[Batch]:
    """`rows` are those that the head reads, so no peer scores the vocabulary at every piece."""
    pieces = sorted(
        json.loads(Path(folder, "pieces.json").read_text()), key=lambda p: len(p["ids"])
    )
    mask = transformers.AutoTokenizer.from_pretrained(folder).mask_token_id
    result = []
    for first in range(0, len(pieces), BATCH):
        some = pieces[first : first + BATCH]
        ids, segments = (
            pad_sequence([torch.tensor(p[key]) for p in some], batch_first=True)
            for key in ("ids", "segments")
        )
        lengths = torch.tensor([len(p["ids"]) for p in some], dtype=torch.int32)
        places = torch.arange(ids.shape[1]).expand_as(ids)
        seen = places < lengths[:, None]
        read = {"fill": ids == mask, "answer": seen, "zero-shot": places == 0}[task]
        result.append(
            {"ids": ids, "segments": segments, "seen": seen, "lengths": lengths}
            | {"positions": places + segments * model.config.max_position_embeddings}
            | {"rows": read.flatten().nonzero()[:, 0]}
        )
    return result


@torch.inference_mode()
def logits(task: str, model: Any, batch: Batch) -> Any:
    states = model.bert(batch["ids"], batch["seen"], batch["segments"])
    if task == "zero-shot":
        return model.classifier(states.pooler_output)
    head = model.cls if task == "fill" else model.qa_outputs
    return head(states.last_hidden_state.flatten(0, 1)[batch["rows"]])


def convert(task: str, model: Any) -> Any:
    graph = Graph()
    x = graph.rows(encode(graph, model.bert), "rows")
    if task == "fill":
        head = model.cls.predictions
        norm = head.transform.LayerNorm
        x = graph.add("Gelu", graph.linear(x, head.transform.dense), domain=FUSED)
        x = graph.add("LayerNormalization", x, norm.weight, norm.bias, epsilon=norm.eps)
        x = graph.linear(x, head.decoder)
    elif task == "answer":
        x = graph.linear(x, model.qa_outputs)
    else:
        x = graph.add("Tanh", graph.linear(x, model.bert.pooler.dense))
        x = graph.linear(x, model.classifier)
    output = helper.make_tensor_value_info(x, TensorProto.FLOAT, ["N", "L"])
    return graph.model({name: INPUTS[name] for name in FED}, [output])


@cache
def prepared(task: str, folder: str, peer: str) -> Callable[[], None]:
    """A warm pass. In fp32, ONNX Runtime must agree with PyTorch."""
    dtype = torch.bfloat16 if peer == "PyTorch bf16" else torch.float32
    model = CLASSES[task].from_pretrained(folder, dtype=dtype).eval()
    every = batches(task, folder, model)
    session = None
    if peer.startswith("ONNX"):
        session = open_session(convert(task, model), peer.split()[-1], torch.get_num_threads())

    def forward(batch: Batch) -> Any:
        if session is None:
            return logits(task, model, batch)
        return torch.from_numpy(session.run(None, {key: batch[key].numpy() for key in FED})[0])

    def run() -> None:
        for batch in every:
            found = forward(batch)
            if task == "fill":
                found.softmax(1).topk(5)

    if peer == "ONNX Runtime fp32":
        expected = logits(task, model, every[0])
        numpy.testing.assert_allclose(forward(every[0]), expected, rtol=1e-3, atol=1e-3)
    run()
    return run


def main() -> None:
    # Whatever the libraries print goes to standard error, not among the replies.
    replies = os.fdopen(os.dup(1), "w", encoding="utf-8")
    os.dup2(2, 1)
    logging.disable(logging.WARNING)
    transformers.logging.disable_progress_bar()
    version = f"PyTorch {torch.__version__} and ONNX Runtime {onnxruntime.__version__}"
    for line in sys.stdin:
        request = json.loads(line)
        run = prepared(request["task"], request["folder"], request["peer"])
        passes, began = 0, time.perf_counter()
        while time.perf_counter() < began + request["seconds"]:
            run()
            passes += 1
        rate = passes / (time.perf_counter() - began)
        print(json.dumps({"passesPerSecond": rate, "version": version}), file=replies, flush=True)


if __name__ == "__main__":
    main()
