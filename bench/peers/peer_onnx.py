"""BERT, alone or with a head, as an ONNX Runtime graph.

The graph is written out with the runtime's fused Attention, SkipLayerNormalization and BiasGelu.
Its optimiser makes the same of an export only when it recognises that exporter's patterns.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy
import onnx
import onnxruntime
import torch
from onnx import TensorProto, helper, numpy_helper
from onnxruntime.quantization import quantize_dynamic
from transformers import AutoConfig, AutoModel, AutoModelForMaskedLM

import peer_texts
from peer_job import Job, Pass, converted, kept
from peer_torch import LABEL_SIZE, LEAK, Batch, Parser, pad, pretrained

FUSED = "com.microsoft"
INPUTS = {
    "ids": (TensorProto.INT64, ["B", "P"]),
    "positions": (TensorProto.INT64, ["B", "P"]),
    "lengths": (TensorProto.INT32, ["B"]),
    "pooling": (TensorProto.FLOAT, ["B", "W", "P"]),
    "head_mask": (TensorProto.FLOAT, ["B", 1, "W"]),
    "rows": (TensorProto.INT64, ["N"]),
    "roots": (TensorProto.INT64, ["N"]),
}


class Graph:
    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.weights: list[onnx.TensorProto] = []

    def add(self, operator: str, *inputs: str | torch.Tensor, **attributes: Any) -> str:
        """Adds a node, and returns its output's name. Tensors become constants."""
        names = [x if isinstance(x, str) else self.constant(x) for x in inputs]
        name = f"{operator}_{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, names, [name], name, **attributes))
        return name

    def constant(self, tensor: torch.Tensor) -> str:
        name = f"weight_{len(self.weights)}"
        self.weights.append(numpy_helper.from_array(tensor.detach().contiguous().numpy(), name))
        return name

    def product(self, x: str, linear: torch.nn.Linear) -> str:
        return self.add("MatMul", x, linear.weight.T)

    def linear(self, x: str, linear: torch.nn.Linear) -> str:
        return self.add("Add", self.product(x, linear), linear.bias)

    def norm(self, x: str, residual: str, norm: torch.nn.LayerNorm, *bias: torch.Tensor) -> str:
        inputs = (x, residual, norm.weight, norm.bias, *bias)
        return self.add("SkipLayerNormalization", *inputs, domain=FUSED, epsilon=norm.eps)

    def rows(self, x: str, indices: str) -> str:
        return self.add("Gather", self.add("Flatten", x, axis=2), indices)

    def model(self, inputs: dict[str, Any], outputs: list[onnx.ValueInfoProto]) -> onnx.ModelProto:
        fed = [helper.make_tensor_value_info(name, *kind) for name, kind in inputs.items()]
        return helper.make_model(
            helper.make_graph(self.nodes, "peer", fed, outputs, self.weights),
            opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(FUSED, 1)],
            ir_version=9,
        )


def encode(graph: Graph, bert: Any) -> str:
    """Each segment has its own run of positions, so that one lookup gives both vectors."""
    tables = bert.embeddings
    segments = tables.token_type_embeddings.weight[:, None]
    positions = (segments + tables.position_embeddings.weight).flatten(0, 1)
    x = graph.norm(
        graph.add("Gather", tables.word_embeddings.weight, "ids"),
        graph.add("Gather", positions, "positions"),
        tables.LayerNorm,
    )
    for layer in bert.encoder.layer:
        qkv = [layer.attention.self.query, layer.attention.self.key, layer.attention.self.value]
        weight, bias = torch.cat([p.weight for p in qkv]).T, torch.cat([p.bias for p in qkv])
        heads = bert.config.num_attention_heads
        mixed = graph.add("Attention", x, weight, bias, "lengths", domain=FUSED, num_heads=heads)
        out, up, down = layer.attention.output, layer.intermediate.dense, layer.output
        x = graph.norm(graph.product(mixed, out.dense), x, out.LayerNorm, out.dense.bias)
        inner = graph.add("BiasGelu", graph.product(x, up), up.bias, domain=FUSED)
        x = graph.norm(graph.product(inner, down.dense), x, down.LayerNorm, down.dense.bias)
    return x


def convert(model: Parser) -> onnx.ModelProto:
    graph = Graph()
    words = graph.add("MatMul", "pooling", encode(graph, model.encoder))
    arc_dependent, arc_head, label_dependent, label_head = (
        graph.add("LeakyRelu", graph.linear(words, mlp.linear), alpha=LEAK)
        for mlp in (model.arc_dependent, model.arc_head, model.label_dependent, model.label_head)
    )
    transposed = graph.add("Transpose", arc_head, perm=[0, 2, 1])
    arcs = graph.add("MatMul", graph.linear(arc_dependent, model.arcs), transposed)
    arcs = graph.rows(graph.add("Add", arcs, "head_mask"), "rows")
    heads = graph.add("ArgMax", arcs, axis=1, keepdims=0)
    left = graph.linear(graph.rows(label_dependent, "rows"), model.labels)
    left = graph.add("Reshape", left, torch.tensor([0, -1, LABEL_SIZE + 1]))
    right = graph.rows(label_head, graph.add("Add", "roots", heads))
    right = graph.add("Pad", right, torch.tensor([0, 0, 0, 1]), torch.tensor(1.0))
    labels = graph.add("MatMul", left, graph.add("Unsqueeze", right, torch.tensor([2])))
    outputs = [
        helper.make_tensor_value_info(arcs, TensorProto.FLOAT, ["N", "W"]),
        helper.make_tensor_value_info(labels, TensorProto.FLOAT, ["N", "L", 1]),
    ]
    return graph.model(INPUTS, outputs)


def feed(batch: Batch) -> dict[str, Any]:
    tensors = batch._asdict() | {
        "positions": torch.arange(batch.ids.shape[1]).expand_as(batch.ids).contiguous(),
        "lengths": batch.piece_mask.sum(1).int(),
    }
    return {name: tensors[name].numpy() for name in INPUTS}


def convert_encoder(job: Job) -> onnx.ModelProto:
    """Only the masked words' head is large enough to count, so only it is not skipped."""
    graph = Graph()
    names = ["ids", "positions", "lengths"]
    if job.name == "fill":
        model = pretrained(AutoModelForMaskedLM, job.encoder)
        head = model.cls.predictions
        norm = head.transform.LayerNorm
        x = graph.rows(encode(graph, model.bert), "rows")
        x = graph.add("Gelu", graph.linear(x, head.transform.dense), domain=FUSED)
        x = graph.add("LayerNormalization", x, norm.weight, norm.bias, epsilon=norm.eps)
        x = graph.add("Softmax", graph.linear(x, head.decoder))
        names.append("rows")
    else:
        x = encode(graph, pretrained(AutoModel, job.encoder))
    output = helper.make_tensor_value_info(x, TensorProto.FLOAT, None)
    return graph.model({name: INPUTS[name] for name in names}, [output])


def open_session(job: Job, name: str, graph: Callable[[], onnx.ModelProto]) -> Any:
    if AutoConfig.from_pretrained(job.encoder).model_type != "bert":
        raise NotImplementedError("the fused graph is written for BERT alone")

    def write(file: Path) -> None:
        if job.precision == "int8":
            # Shape inference does not see through the fused operators.
            hints = {"DefaultTensorType": TensorProto.FLOAT}
            quantize_dynamic(graph(), file, ["MatMul", "Attention"], extra_options=hints)
        else:
            onnx.save(graph(), file)

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = job.threads
    file = converted(job, f"{name}-{job.precision}-{onnxruntime.__version__}.onnx", write)
    return kept(file, lambda: onnxruntime.InferenceSession(file, options, ["CPUExecutionProvider"]))


def checked_parser(job: Job) -> onnx.ModelProto:
    """Fails unless the graph scores the longest and the shortest sentence as PyTorch does."""
    model = Parser(job).eval()
    graph = convert(model)
    batch = pad([job.batches[-1][-1], job.batches[0][0]], "cpu", torch.float32)
    arcs, labels = onnxruntime.InferenceSession(graph.SerializeToString()).run(None, feed(batch))
    with torch.inference_mode():
        expected_arcs, expected_labels = model(batch, torch.from_numpy(arcs.argmax(1)))
    numpy.testing.assert_allclose(arcs, expected_arcs, rtol=1e-3, atol=1e-3)
    numpy.testing.assert_allclose(labels[..., 0], expected_labels, rtol=1e-3, atol=1e-3)
    return graph


def parser(job: Job) -> Pass:
    """Returns a pass that finds the best head and label of each word, and no tree."""
    session = open_session(job, f"parser-{job.labels}", lambda: checked_parser(job))
    feeds = [feed(pad(sentences, "cpu", torch.float32)) for sentences in job.batches]

    def parse() -> None:
        for inputs in feeds:
            session.run(None, inputs)[1].argmax(1)

    return parse


def encoder(job: Job) -> Pass:
    fills = job.name == "fill"
    session = open_session(job, "fill" if fills else "encoder", lambda: convert_encoder(job))
    longest = AutoConfig.from_pretrained(job.encoder).max_position_embeddings
    gap = peer_texts.tokenizer(job).token_to_id("[MASK]")

    def forward(batch: peer_texts.Padded) -> Any:
        inputs = {
            "ids": batch.ids,
            "positions": numpy.arange(batch.ids.shape[1]) + batch.segments * longest,
            "lengths": batch.mask.sum(1, dtype=numpy.int32),
        }
        if not fills:
            return session.run(None, inputs)[0]
        rows = numpy.flatnonzero(batch.ids == gap)
        return numpy.argpartition(session.run(None, inputs | {"rows": rows})[0], -5)

    return peer_texts.encoding(job, forward)
