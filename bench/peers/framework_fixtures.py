"""Records what PyTorch computes, for the tests of the autograd and nn modules.

operations.safetensors holds each case of OperationCases.java: its inputs `<case>.0`, `<case>.1`...
its result `<case>.y`, and for the gradient `<case>.dY` of that the gradients `<case>.d0`...
adamw.safetensors holds the runs of OptimizersTest.java.
"""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import torch
import torch.nn.functional as F
from safetensors.torch import save_file
from torch import Tensor

ROOT = Path(__file__).resolve().parents[2]

LENGTHS = [3, 1, 4]
SEGMENTS = torch.tensor([0, 0, 1, 0, 0, 0, 0, 2])
HEADS = 2
MASKED = -1e9


def positive(*shape: int) -> Tensor:
    return torch.rand(shape) + 0.3


def signed(*shape: int) -> Tensor:
    """Away from zero, where quotients blow up and ReLU has no derivative."""
    return positive(*shape) * (torch.randint(2, shape) * 2 - 1)


def by_head(x: Tensor) -> Tensor:
    return x.unflatten(1, (HEADS, -1)).transpose(0, 1)


def relative_bias(rows: Tensor, queries: Tensor, keys: Tensor, segment_scores: Tensor) -> Tensor:
    distances = rows[None, :] - rows[:, None] + len(keys) // 2
    bias = torch.einsum("hid,hijd->hij", by_head(queries[rows]), by_head(keys)[:, distances])
    differ = SEGMENTS[rows][:, None] != SEGMENTS[rows][None, :]
    scale: float = (queries.shape[1] // HEADS) ** -0.5
    return (bias + segment_scores[rows].T[:, :, None] * differ) * scale


def attend(qkv: Tensor, *relative: Tensor) -> Tensor:
    results = []
    for rows in torch.arange(sum(LENGTHS)).split(LENGTHS):
        q, k, v = (by_head(part) for part in qkv[rows].chunk(3, dim=1))
        bias = relative_bias(rows, *relative) if relative else None
        results.append(F.scaled_dot_product_attention(q, k, v, bias).transpose(0, 1).flatten(1))
    return torch.cat(results)


def all_pairs(left: Tensor, right: Tensor) -> Tensor:
    squares = [a @ b.T for a, b in zip(left.split(LENGTHS), right.split(LENGTHS), strict=True)]
    return torch.cat([F.pad(s, (0, max(LENGTHS) - len(s)), value=MASKED) for s in squares])


def all_labels(left: Tensor, right: Tensor) -> Tensor:
    return torch.einsum("nld,nd->nl", left.unflatten(1, (-1, right.shape[1])), right)


def windows(x: Tensor) -> Tensor:
    padded = [F.pad(sequence, (0, 0, 2, 2)) for sequence in x.split(LENGTHS)]
    return torch.cat([p.unfold(0, 5, 1).transpose(1, 2).flatten(1) for p in padded])


def pool(x: Tensor) -> Tensor:
    return torch.stack([x[[0, 1, 3]].mean(0), torch.zeros(3), x[1], x[[2, 2, 0]].mean(0)])


def norm(x: Tensor, gain: Tensor, bias: Tensor) -> Tensor:
    return F.layer_norm(x, gain.shape, gain, bias, eps=0.01)


def cross_entropy(x: Tensor, weight: Tensor | None = None, smoothing: float = 0) -> Tensor:
    targets = torch.tensor([2, -1, 0, 2])
    return F.cross_entropy(
        x, targets, weight, ignore_index=-1, reduction="sum", label_smoothing=smoothing
    )


def weighted_binary_cross_entropy(x: Tensor, weights: Tensor) -> Tensor:
    targets = torch.tensor([[1, 0, -1], [0.25, -1, 1]])
    losses = F.binary_cross_entropy_with_logits(x, targets, reduction="none")
    return (losses * weights)[targets >= 0].sum()


def binary_cross_entropy(x: Tensor) -> Tensor:
    targets = torch.tensor([[1, 0, -1], [0.25, -1, 1]])
    return F.binary_cross_entropy_with_logits(
        x[targets >= 0], targets[targets >= 0], reduction="sum"
    )


Case = Callable[..., None]
Window = tuple[int, int]


def general_attention(
    key_lengths: list[int], window: Window, scale: float | None, *inputs: Tensor
) -> tuple[Tensor, Tensor]:
    """The result, and the weights of head 1. After q, k and v come a bias or relative terms."""
    q, k, v, *extra = inputs
    results, weights = [], []
    key_rows = torch.arange(len(k)).split(key_lengths)
    for rows, keys in zip(torch.arange(len(q)).split(LENGTHS), key_rows, strict=True):
        ahead = torch.arange(len(keys)) - torch.arange(len(keys) - len(rows), len(keys))[:, None]
        bias = torch.where((ahead >= -window[0]) & (ahead <= window[1]), 0.0, -torch.inf)
        if len(extra) == 1:
            bias = bias + extra[0][rows, :, : len(keys)].transpose(0, 1)
        elif extra:
            bias = bias + relative_bias(rows, *extra)
        one_hot = torch.eye(len(keys), max(key_lengths)).expand(HEADS, -1, -1)
        attended, probabilities = (
            F.scaled_dot_product_attention(by_head(q[rows]), by_head(k[keys]), x, bias, scale=scale)
            for x in (by_head(v[keys]), one_hot)
        )
        results.append(attended.transpose(0, 1).flatten(1))
        weights.append(probabilities[1])
    return torch.cat(results), torch.cat(weights)


def attention_cases(case: Case) -> None:
    everything = (9, 9)
    kinds: dict[str, tuple[list[int], Window, float | None, list[Tensor]]] = {
        "scaled": (LENGTHS, everything, 0.9, []),
        "causal": (LENGTHS, (9, 0), None, []),
        "sliding": (LENGTHS, (1, 2), None, []),
        "biased": (LENGTHS, everything, None, [signed(8, HEADS, 4)]),
        "crossed": ([2, 5, 1], everything, None, [signed(8, HEADS, 5)]),
        "cached": ([3, 3, 5], (2, 0), None, []),
        "by distance": (LENGTHS, (1, 2), None, [signed(8, 4), signed(9, 4), signed(8, HEADS)]),
    }
    for kind, (lengths, window, scale, extra) in kinds.items():
        both = partial(general_attention, lengths, window, scale)
        inputs = [signed(8, 4), signed(sum(lengths), 4), signed(sum(lengths), 4), *extra]
        case(f"attend {kind}", lambda *x, f=both: f(*x)[0], *inputs)
        case(f"weights {kind}", lambda *x, f=both: f(*x)[1], *inputs)


def distinct(*shape: int) -> Tensor:
    """No two so close that a nudge would change their order."""
    count = torch.Size(shape).numel()
    return (torch.randperm(count) / 16 - count / 32).view(shape)


def rotate(x: Tensor) -> Tensor:
    angles = torch.tensor([0, 1, 7])[:, None, None] / 100 ** (torch.arange(3) / 3)
    turned = torch.complex(*x.view(3, 2, 6).chunk(2, -1)) * torch.polar(torch.ones(1), angles)
    return torch.cat([turned.real, turned.imag], -1).flatten(1)


def axis_cases(case: Case) -> None:
    for axis in [0, 1, -1]:
        along: dict[str, Callable[..., Tensor]] = {
            "sum": partial(torch.sum, keepdim=True),
            "mean": partial(torch.mean, keepdim=True),
            "max": partial(torch.amax, keepdim=True),
            "argmax": partial(torch.argmax, keepdim=True),
            "softmax": torch.softmax,
            "logSoftmax": torch.log_softmax,
            "slice": partial(torch.narrow, start=1, length=2),
            "select": partial(torch.index_select, index=torch.tensor([2, 0, 2])),
        }
        for name, f in along.items():
            case(f"{name} {axis}", partial(f, dim=axis), distinct(3, 4, 3))
        parts = signed(2, 3, 2), signed(2, 3, 2).narrow(axis, 0, 1)
        case(f"concatenate {axis}", lambda a, b, d=axis: torch.cat([a, b, a], d), *parts)
    case("matmul batched", torch.matmul, signed(2, 3, 4), signed(2, 4, 2))
    case("matmul broadcast", torch.matmul, signed(2, 1, 3, 2), signed(3, 2, 2))
    case("matmul of a matrix", torch.matmul, signed(3, 4), signed(2, 4, 2))
    case("matmul by a matrix", torch.matmul, signed(2, 3, 4), signed(4, 2))
    case("permute", lambda x: x.permute(0, 2, 1, 3), signed(2, 3, 4, 2))
    case("permute five", lambda x: x.permute(4, 3, 0, 2, 1), signed(2, 3, 2, 2, 2))
    case("expand", lambda x: x.expand(2, 3, 2, 4), signed(3, 1, 4))
    case("linear of three axes", F.linear, signed(2, 3, 4), signed(2, 4), signed(2))
    case("rmsNorm", lambda x, g: F.rms_norm(x, g.shape, g, 0.01), signed(2, 2, 5), signed(5))
    case("rotate", rotate, signed(3, 12))


def index_cases(case: Case) -> None:
    indices = torch.tensor([2, 0, 2, 1, 0, 0, 1, 2]).view(2, 2, 2)
    chosen = torch.tensor([[True], [False], [True]])
    taken, kept = torch.tensor([[5, 0], [0, 5]]), torch.tensor([[1, 0], [1, 1]])
    case("add a constant", lambda x: x + 1.5, signed(2, 3))
    case("abs", torch.abs, signed(2, 3))
    case("greater", torch.gt, distinct(2, 3), distinct(3) + 1 / 64)
    case("equal", lambda x: x == x.amax(0), distinct(3, 4))
    case("where", partial(torch.where, chosen), signed(3, 4), signed(4))
    case("take", lambda x: x.take(taken) * kept, signed(2, 3))
    case("gather along an axis", lambda x: x.gather(1, indices), signed(2, 3, 2))
    case("scatterAdd", lambda x, y: x.scatter_add(1, indices, y), signed(2, 3, 2), signed(2, 2, 2))
    # A nudge from these stays exact in bf16, and the gradient passes in fp32.
    case("cast BF16", lambda x: x + (x.bfloat16().float() - x).detach(), distinct(2, 3) + 1.5001)


def formula_cases(case: Case) -> None:
    for p in [1.0, 2.0, 3.0, 4.0, 0.5, -0.5, -1.0, -2.0, 1.7, 0.0]:
        case(f"pow {p}", partial(torch.pow, exponent=p), positive(2, 3) + 0.5)
    case("apply softplus", F.softplus, torch.tensor([-9, -2, -0.1, 0, 0.9, 3, 9]))
    case("apply gated", lambda a, b: a.tanh() * b.sigmoid() / 3, signed(2, 1, 3), signed(4, 1))
    case("sin", torch.sin, signed(3, 4) * 9)
    case("cos", torch.cos, signed(3, 4) * 9)
    case("pow of negatives", lambda x: x**5, signed(2, 3))
    case("pow by a tensor", torch.pow, positive(2, 3), signed(3))
    case("clamp", lambda x: x.clamp(-0.1, 0.15), distinct(3, 4))
    case("leakyRelu", lambda x: F.leaky_relu(x, 0.01), signed(2, 3))
    case("maximum", torch.maximum, distinct(2, 3), distinct(3) + 1 / 64)
    case("maximum of equals", lambda x: torch.maximum(x, x), signed(2, 3))
    case("minimum", torch.minimum, distinct(2, 3), distinct(3) + 1 / 64)


def loss_cases(case: Case) -> None:
    weight = torch.tensor([0.5, 1, 2])
    case("crossEntropy weighted", partial(cross_entropy, weight=weight), signed(4, 3))
    case("crossEntropy smoothed", partial(cross_entropy, smoothing=0.2), signed(4, 3))
    both = partial(cross_entropy, weight=weight, smoothing=0.2)
    case("crossEntropy with both", both, signed(4, 3))
    soft = partial(F.cross_entropy, reduction="sum")
    case("crossEntropy of distributions", soft, signed(4, 3), signed(4, 3).softmax(1))
    case("binaryCrossEntropy weighted", weighted_binary_cross_entropy, signed(2, 3), positive(3))
    case("squaredError", partial(F.mse_loss, reduction="sum"), signed(2, 3), signed(2, 3))
    apart = distinct(2, 3), distinct(2, 3) + 1 / 32
    case("absoluteError", partial(F.l1_loss, reduction="sum"), *apart)


def operations() -> dict[str, Tensor]:
    tensors: dict[str, Tensor] = {}

    def case(name: str, function: Callable[..., Tensor], *inputs: Tensor) -> None:
        leaves = [x.clone().requires_grad_() for x in inputs]
        y = torch.atleast_2d(function(*leaves)).float()
        found = {"y": y} | {str(i): x for i, x in enumerate(inputs)}
        if y.requires_grad:
            found["dY"] = signed(*y.shape)
            gradients = torch.autograd.grad(y, leaves, found["dY"], materialize_grads=True)
            found |= {f"d{i}": gradient for i, gradient in enumerate(gradients)}
        tensors.update({f"{name}.{k}": x.detach().contiguous().clone() for k, x in found.items()})

    broadcasts = {
        "alike": ((3, 4), (3, 4)),
        "by a row": ((3, 4), (4,)),
        "of a column": ((3, 1), (3, 4)),
        "by a cell": ((3, 4), (1,)),
        "of a column by a row": ((3, 1), (1, 4)),
        "by a middle axis": ((2, 3, 4), (3, 1)),
        "of crossed axes": ((2, 1, 3), (4, 1)),
    }
    binaries = {"add": torch.add, "subtract": torch.sub, "multiply": torch.mul, "divide": torch.div}
    for name, binary in binaries.items():
        for kind, (first, second) in broadcasts.items():
            case(f"{name} {kind}", binary, signed(*first), signed(*second))
        case(f"{name} itself", lambda x, f=binary: f(x, x), signed(2, 3))
        rows = signed(2, 3, 4), signed(6, 1)
        case(f"{name} by all rows", lambda a, b, f=binary: f(a, b.view(2, 3, 1)), *rows)

    activations: dict[str, Callable[[Tensor], Tensor]] = {
        "NONE": lambda x: x,
        "GELU": F.gelu,
        "RELU": F.relu,
        "LEAKY_RELU": F.leaky_relu,
        "LEAKY_RELU_TENTH": lambda x: F.leaky_relu(x, 0.1),
        "TANH": torch.tanh,
        "SIGMOID": torch.sigmoid,
        "SILU": F.silu,
        "GELU_TANH": partial(F.gelu, approximate="tanh"),
    }
    for name, f in activations.items():
        case(f"activate {name}", f, torch.tensor([-9, -5, -2, -0.7, -0.1, 0.1, 0.9, 3, 6, 9]))
        operands = signed(3, 4), signed(2, 4), signed(2)
        case(f"linear {name}", lambda *x, f=f: f(F.linear(*x)), *operands)

    case("scale", lambda x: x * -1.5, signed(2, 3))
    case("exp", torch.exp, signed(2, 3))
    case("log", torch.log, positive(2, 3))
    case("sqrt", torch.sqrt, positive(2, 3))
    case("dropout", lambda x: x, signed(4, 5))

    case("matmul", torch.matmul, signed(3, 4), signed(4, 2))
    case("matmul itself", lambda x: x @ x, signed(3, 3))
    case("linear without bias", F.linear, signed(3, 4), signed(5, 4))
    case("linear itself", lambda x: F.linear(x, x), signed(3, 4))

    case("rowSums", lambda x: x.sum(1, keepdim=True), signed(3, 4))
    case("columnSums", lambda x: x.sum(0), signed(3, 4))
    case("sum", torch.sum, signed(3, 4))
    case("mean", torch.mean, signed(3, 4))
    case("softmax", lambda x: x.softmax(1), signed(3, 4) + torch.tensor([[0], [120], [-120]]))

    case("reshape", lambda x: x.reshape(4, 3), signed(2, 3, 2))
    case("transpose", lambda x: x.T, signed(3, 4))
    case("slice", lambda x: x[:, 1:3], signed(3, 4))
    case("concatenate", lambda a, b: torch.cat([a, b, a], 1), signed(3, 2), signed(3, 1))
    case("gather", lambda x: x[[3, 0, 3, 1]], signed(5, 3))
    case("pool", pool, signed(5, 3))
    case("windows", windows, signed(8, 2))

    case("addNorm", norm, signed(3, 5), signed(5), signed(5))
    case("addNorm itself", lambda x, g, b: norm(x + x, g, b), signed(3, 5), signed(5), signed(5))
    for name in ["addNorm residual", "addNorm dropout"]:
        inputs = signed(3, 5), signed(3, 5), signed(5), signed(5)
        case(name, lambda x, r, g, b: norm(x + r, g, b), *inputs)

    for name in ["attend", "attend dropout"]:
        case(name, attend, signed(8, 18))
    for name in ["attend relative", "attend relative dropout"]:
        case(name, attend, signed(8, 18), signed(8, 6), signed(9, 6), signed(8, HEADS))

    case("allPairs", all_pairs, signed(8, 3), signed(8, 3))
    case("allPairs itself", lambda x: all_pairs(x, x), signed(8, 3))
    case("allLabels", all_labels, signed(3, 8), signed(3, 2))
    case("crossEntropy", cross_entropy, signed(4, 3) + torch.tensor([[0], [0], [120], [-120]]))
    case("binaryCrossEntropy", binary_cross_entropy, signed(2, 3) * torch.tensor([1, 4, 100]))
    for cases in [axis_cases, index_cases, loss_cases, attention_cases, formula_cases]:
        cases(case)
    return tensors


IDS = [[0, 1, 1], [2, 0, 4], [1, 1, 1], [4, 2, 0], [0, 1, 2], [2, 2, 4]]
TARGETS = torch.tensor([2, 0, 1])
FACTORS = [0.5, 1, 1, 0.75, 0.5, 0.25]


def optimizer_run(kind: str, start: dict[str, Tensor]) -> dict[str, Tensor]:
    """Trains an embedding and a norm at one rate and a linear layer at another."""
    p = {name: value.clone().requires_grad_() for name, value in start.items()}
    table = p["table.weight"]
    p["norm.weight"].requires_grad_(kind != "groups")
    own = {"lr": 0.01, "weight_decay": 0.5} if kind == "groups" else {"lr": 0.2}
    groups: list[dict[str, Any]] = [
        {"params": [table], "lr": 0.05},
        {"params": [p["norm.weight"], p["norm.bias"]], "lr": 0.05, "weight_decay": 0},
        {"params": [p["out.weight"]], **own},
        {"params": [p["out.bias"]], "lr": 0.2, "weight_decay": 0},
    ]
    epsilon = 0.01 if kind == "idle" else 1e-8
    optimizer = (
        torch.optim.SGD(groups, momentum=0.7, weight_decay=0.1)
        if kind.endswith("sgd")
        else torch.optim.AdamW(groups, betas=(0.8, 0.95), eps=epsilon, weight_decay=0.1)
    )
    schedule = torch.optim.lr_scheduler.LambdaLR(optimizer, lambda step: (FACTORS + [0])[step])
    norms = []
    for ids in IDS:
        hidden = norm(table[ids], p["norm.weight"], p["norm.bias"])
        if kind.startswith("idle") and ids[0] % 4 != 0:
            hidden = table[ids]
        logits = F.linear(hidden, p["out.weight"], p["out.bias"])
        optimizer.zero_grad()
        F.cross_entropy(logits, TARGETS, reduction="sum").backward()
        norms.append(torch.nn.utils.clip_grad_norm_(p.values(), 6.0))
        # The lazy optimiser is the dense one with its work on the unused rows undone.
        unused = [row for row in range(len(table)) if kind == "lazy" and row not in ids]
        moments = [m for m in optimizer.state[table].values() if m.shape == table.shape]
        kept = [(x, x[unused].clone()) for x in [table.data, *moments]]
        optimizer.step()
        schedule.step()
        for x, rows in kept:
            x[unused] = rows
    if kind in ["dense", "lazy", "sgd"]:  # The others are not about clipping.
        assert min(norms) < 6 < max(norms), "some steps must be clipped, and some not"
    return {name: value.detach() for name, value in p.items()} | {"norms": torch.stack(norms)}


def adamw() -> dict[str, Tensor]:
    start = {
        "table.weight": signed(5, 4),
        "norm.weight": positive(4),
        "norm.bias": signed(4),
        "out.weight": signed(3, 4),
        "out.bias": signed(3),
    }
    tensors = dict(start)
    for name in ["dense", "lazy", "sgd", "groups", "idle", "idle sgd"]:
        tensors |= {f"{name}/{k}": v for k, v in optimizer_run(name, start).items()}
    return tensors


def main() -> None:
    for module, make in [("autograd", operations), ("nn", adamw)]:
        torch.manual_seed(1)
        folder = ROOT / module / "src/test/resources"
        folder.mkdir(parents=True, exist_ok=True)
        save_file(make(), folder / f"{make.__name__}.safetensors")


if __name__ == "__main__":
    main()
