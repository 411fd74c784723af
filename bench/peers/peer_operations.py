"""PyTorch's side of the general operations: each with a sum and the backward pass."""

from collections.abc import Callable
from functools import cache

import torch
import torch.nn.functional as F
from torch import Tensor

from peer_job import Job, Pass


@cache
def operations(device: str) -> dict[str, Callable[..., Tensor]]:
    """The indices are those of GeneralOperations.java."""

    def spread(count: int, limit: int) -> Tensor:
        return torch.arange(count, device=device) * 7919 % limit

    columns, rows, classes = spread(384, 768), spread(512, 512), spread(512, 768)
    indices = spread(512 * 768, 768).view(512, 768)
    return {
        "add": torch.add,
        "multiply by a row": torch.mul,
        "multiply by a middle axis": torch.mul,
        "divide": torch.div,
        "exp": torch.exp,
        "log": torch.log,
        "sqrt": torch.sqrt,
        "abs": torch.abs,
        "sin": torch.sin,
        "pow": lambda x: x**1.7,
        "clamp": lambda x: x.clamp(0.7, 1.2),
        "tanh": torch.tanh,
        "gelu": F.gelu,
        "silu": F.silu,
        "softplus, a user's formula": F.softplus,
        "where": lambda a, b: torch.where(a > b, a, b),
        "sum, last axis": lambda x: x.sum(-1),
        "mean, first axis": lambda x: x.mean(0),
        "max, middle axis": lambda x: x.amax(1),
        "softmax, last axis": lambda x: x.softmax(-1),
        "softmax, middle axis": lambda x: x.softmax(1),
        "logSoftmax": lambda x: x.log_softmax(-1),
        "rmsNorm": lambda x, gain: F.rms_norm(x, gain.shape, gain, 1e-5),
        "layerNorm": lambda x, gain, bias: F.layer_norm(x, gain.shape, gain, bias),
        "crossEntropy": lambda x: F.cross_entropy(x, classes, reduction="sum"),
        # Stemma's results are dense, so these four are made so too.
        "transpose": lambda x: x.T.contiguous(),
        "permute": lambda x: x.permute(0, 2, 1, 3).contiguous(),
        "slice": lambda x: x[:, 128:512].contiguous(),
        "expand": lambda x: x.expand(8, 64, 768).contiguous(),
        "concatenate": lambda a, b: torch.cat([a, b], -1),
        "select columns": lambda x: x.index_select(1, columns),
        "gather rows": lambda x: F.embedding(rows, x),
        "gather": lambda x: x.gather(1, indices),
        "scatterAdd": lambda x, source: x.scatter_add(1, indices, source),
        "batched matmul": torch.matmul,
        "linear, one row": F.linear,
    }


def operation(job: Job) -> Pass:
    torch.set_num_threads(job.threads)
    f = operations(job.device)[job.name]
    inputs = [(torch.rand(s, device=job.device) + 0.5).requires_grad_() for s in job.shapes]

    def both_passes() -> None:
        for x in inputs:
            x.grad = None
        f(*inputs).sum().backward()

    return both_passes
