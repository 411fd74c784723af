"""Runs the PyTorch column of docs/pytorch.md, for PyTorchPageTest.java.

Under each expression's own text the file holds `|y`, its result, and `|d NAME`, the gradients of
the sum of cos(i) * y[i] by the inputs and weights that have one. A layer's weights are `|w NAME`.
"""

import re
from pathlib import Path
from typing import Any

import torch
import torch.nn.functional as F
from safetensors.torch import save_file
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_sequence, unpack_sequence

ROOT = Path(__file__).resolve().parents[2]
PAGE = (ROOT / "docs/pytorch.md").read_text()

LENGTHS = [3, 5, 2]
TEXTS = [[3, 1, 4], [1, 5, 9, 2, 6], [5, 19]]
TARGETS = [0, 5, -1, 2, 2, 1, 4, -1, 3, 0]
SHAPES = {"x": (10, 6), "y": (10, 6), "p": (10, 6), "t": (2, 3, 4), "w": (4, 6), "b": (4,)}
SHAPES |= {"g": (6,), "q": (10, 8), "k": (10, 8), "v": (10, 8), "k2": (10, 4), "v2": (10, 4)}


def expressions(heading: str) -> list[str]:
    section = PAGE.split(f"\n## {heading}\n")[1].split("\n## ")[0]
    cells = re.findall(r"(?m)^\| (`.*?) \|", section)
    return [code for cell in cells for code in re.findall(r"`(.*?)`", cell)]


def sdpa(*qkv: Tensor, **settings: Any) -> Tensor:
    results = []
    for rows in torch.arange(sum(LENGTHS)).split(LENGTHS):
        q, k, v = (x[rows].unflatten(1, (-1, 2)).transpose(0, 1) for x in qkv)
        results.append(F.scaled_dot_product_attention(q, k, v, **settings).transpose(0, 1))
    return torch.cat(results).flatten(1)


def forward(layer: nn.Module, x: Tensor) -> Any:
    if isinstance(layer, nn.Embedding):
        return layer(torch.tensor([i for text in TEXTS for i in text]))
    if isinstance(layer, nn.Conv1d):
        return torch.cat([layer(s.T).T for s in x.split(LENGTHS)])
    if isinstance(layer, nn.RNNBase):  # The output, the last state, and the output from that.
        packed = pack_sequence(list(x.split(LENGTHS)), enforce_sorted=False)
        first, state = layer(packed)
        outputs = [torch.cat(unpack_sequence(y)) for y in (first, layer(packed, state)[0])]
        states = state if isinstance(state, tuple) else [state]
        return torch.cat([y.flatten() for y in (*outputs, *states)])
    if type(layer).__module__.startswith("torch"):
        return layer(x)
    return layer([torch.tensor(text) for text in TEXTS])


def record(heading: str, code: str, inputs: dict[str, Tensor]) -> dict[str, Tensor]:
    leaves = {name: inputs[name].clone().requires_grad_() for name in SHAPES}
    names: dict[str, Any] = {"__name__": "page", "torch": torch, "nn": nn, "F": F, "sdpa": sdpa}
    names |= {"pack_sequence": pack_sequence, "targets": torch.tensor(TARGETS), **leaves}
    names["index"] = inputs["index"].long()
    for block in re.findall(r"(?s)```python\n(class .*?)```", PAGE):
        exec(block, names)  # noqa: S102
    saved = {}
    if heading == "Pooling":
        y = torch.stack([eval(code, {"s": s}) for s in leaves["x"].split(LENGTHS)])
    elif heading == "Layers":
        layer = eval(code, names)
        for name, weight in layer.named_parameters():
            saved[f"w {name}"] = nn.init.normal_(weight, std=0.5)
            leaves[name] = weight
        y = forward(layer, leaves["x"])
    else:
        y = eval(code, names)
    if y.requires_grad:
        (y.flatten() * torch.arange(y.numel()).cos()).sum().backward()
    saved |= {f"d {name}": x.grad for name, x in leaves.items() if x.grad is not None}
    saved["y"] = y
    return {f"{code}|{key}": x.detach().float().contiguous().clone() for key, x in saved.items()}


def main() -> None:
    torch.manual_seed(1)
    inputs = {name: torch.randn(shape) for name, shape in SHAPES.items()}
    inputs["p"] = inputs["p"].abs() + 0.3
    inputs["index"] = torch.randint(6, (10, 6)).float()
    tensors = dict(inputs)
    for heading in ["Layers", "Operations", "Pooling", "Attention"]:
        for code in expressions(heading):
            tensors |= record(heading, code, inputs)
    save_file(tensors, ROOT / "checks/src/test/resources/pytorch.safetensors")


if __name__ == "__main__":
    main()
