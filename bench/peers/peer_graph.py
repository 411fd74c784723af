"""PyTorch with no cost on the host: a packed training step, captured in a CUDA graph.

Each batch has a graph of its own, for its exact shapes, which a real epoch could not afford. So
this bounds what PyTorch's own kernels can do. On the CPU the same step runs uncaptured.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import torch
from torch import nn
from torch.nn import functional

from peer_job import Job, Pass
from peer_torch import CLIP, Batch, Parser, pad, prepare

WARM_UP_STEPS = 3


class Packed(NamedTuple):
    """The T real pieces of a batch that is padded to [B, P]."""

    padded: Batch
    ids: torch.Tensor  # [1, T]
    positions: torch.Tensor  # [1, T]
    places: torch.Tensor  # [T]: each piece's place among the B * P
    mask: torch.Tensor  # [B, 1, 1, P]


def pack(batch: Batch) -> Packed:
    places = batch.piece_mask.flatten().nonzero().squeeze(1)
    ids = batch.ids.flatten()[places]
    positions = places % batch.ids.shape[1]
    return Packed(batch, ids[None], positions[None], places, batch.piece_mask.bool()[:, None, None])


def unpack(x: torch.Tensor, batch: Packed) -> torch.Tensor:
    """[T, width] to [B, P, width], with zeros for padding."""
    rows = x.new_zeros(batch.padded.ids.numel(), x.shape[1]).index_copy(0, batch.places, x)
    return rows.unflatten(0, batch.padded.ids.shape)


def encode(model: Parser, batch: Packed) -> torch.Tensor:
    """BERT's own modules on packed rows. Only attention sees padding."""
    bert = model.encoder
    heads = bert.config.num_attention_heads
    dropout = bert.config.attention_probs_dropout_prob if model.training else 0.0
    segments = torch.zeros_like(batch.ids)
    x = bert.embeddings(batch.ids, token_type_ids=segments, position_ids=batch.positions)[0]
    for layer in bert.encoder.layer:
        own = layer.attention.self
        parts = (own.query, own.key, own.value)
        weight = torch.cat([part.weight for part in parts])
        qkv = functional.linear(x, weight, torch.cat([part.bias for part in parts]))
        q, k, v = unpack(qkv, batch).unflatten(2, (3, heads, -1)).permute(2, 0, 3, 1, 4)
        attended = functional.scaled_dot_product_attention(q, k, v, batch.mask, dropout_p=dropout)
        rows = attended.transpose(1, 2).reshape(-1, x.shape[1]).index_select(0, batch.places)
        x = layer.attention.output(rows, x)
        x = layer.output(layer.intermediate(x), x)
    return unpack(x, batch)


def captured(steps: list[Callable[[], None]]) -> list[Callable[[], None]]:
    """The graphs share their memory, so they must be replayed in this order."""
    side = torch.cuda.Stream()
    side.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(side):
        for step in steps[:1] * WARM_UP_STEPS + steps:
            step()
    torch.cuda.current_stream().wait_stream(side)
    pool = torch.cuda.graph_pool_handle()
    graphs = [torch.cuda.CUDAGraph() for _ in steps]
    for graph, step in zip(graphs, steps, strict=True):
        with torch.cuda.graph(graph, pool=pool):
            step()
    return [graph.replay for graph in graphs]


def trainer(job: Job) -> Pass:
    """Returns a pass of training steps over the job's batches, as peer_torch.trainer does."""
    rounded = prepare(job) == torch.bfloat16
    model = Parser(job).to(job.device).train()
    if model.encoder.config.model_type != "bert":
        raise NotImplementedError("the packed step is written for BERT's architecture")
    kind = torch.device(job.device).type
    parameters = list(model.parameters())
    optimiser = torch.optim.AdamW(
        parameters, lr=5e-5, weight_decay=0.01, fused=True, capturable=kind == "cuda"
    )

    def step(batch: Packed) -> None:
        gold = batch.padded
        with torch.autocast(kind, torch.bfloat16, enabled=rounded, cache_enabled=False):
            arcs, labels = model.score(gold, gold.pooling @ encode(model, batch), gold.heads)
            loss = functional.cross_entropy(arcs, gold.heads)
            loss = loss + functional.cross_entropy(labels, gold.labels)
        loss.backward()
        nn.utils.clip_grad_norm_(parameters, CLIP, foreach=True)
        optimiser.step()
        optimiser.zero_grad()

    steps: list[Callable[[], None]] = [
        partial(step, pack(pad(sentences, job.device, torch.float32))) for sentences in job.batches
    ]
    replays = captured(steps) if kind == "cuda" else steps

    def train() -> None:
        # The steps hold the weights and the batches, of which a graph knows only the addresses.
        for replay, _ in zip(replays, steps, strict=True):
            replay()

    return train
