"""PyTorch's counterparts of the attention and biaffine kernels, forward with backward."""

from collections.abc import Callable

import torch
from torch.nn import functional

from peer_job import Job, Pass
from peer_torch import ARC_SIZE, LABEL_SIZE, pad, prepare

HEADS = 12
HEAD_SIZE = 64


def kernel(job: Job) -> Pass:
    """Returns calls at BERT-base's shapes, on the lengths of the job's first batch."""
    dtype = prepare(job)
    batch = pad(job.batches[0], job.device, dtype)
    count, words, pieces = batch.pooling.shape
    rows = len(batch.rows) + count
    mask = batch.piece_mask.bool()[:, None, None, :]

    def attention(q: torch.Tensor, k: torch.Tensor, v: torch.Tensor) -> torch.Tensor:
        return functional.scaled_dot_product_attention(q, k, v, mask, dropout_p=0.1)

    def arcs(left: torch.Tensor, right: torch.Tensor) -> torch.Tensor:
        return torch.einsum("bid,bjd->bij", left, right)

    def labels(left: torch.Tensor, right: torch.Tensor) -> torch.Tensor:
        return torch.einsum("nld,nd->nl", left, right)

    kernels: dict[str, tuple[Callable[..., torch.Tensor], list[tuple[int, ...]]]] = {
        "attention": (attention, [(count, HEADS, pieces, HEAD_SIZE)] * 3),
        "arcs": (arcs, [(count, words, ARC_SIZE)] * 2),
        "labels": (labels, [(rows, job.labels, LABEL_SIZE), (rows, LABEL_SIZE)]),
    }
    forward, shapes = kernels[job.name]
    inputs = [torch.rand(s, device=job.device, dtype=dtype, requires_grad=True) for s in shapes]
    gradient = torch.rand_like(forward(*inputs))

    def both_passes() -> None:
        for _ in range(job.calls):
            torch.autograd.grad(forward(*inputs), inputs, gradient)

    return both_passes
