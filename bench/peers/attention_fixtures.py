"""Records what transformers gives inside two of the tiny encoders: a head's attention, and more.

Usage: attention_fixtures.py
"""

from pathlib import Path
from typing import Any

import torch
import transformers
from safetensors.torch import load_file, save_file

ENCODERS = Path(__file__).resolve().parents[2] / "transformer/src/test/resources/encoders"
LAYER, HEAD = 1, 2


def load(folder: Path) -> Any:
    """XLNet's fixture is in torch.save's older format, which from_pretrained does not read."""
    if (folder / "model.safetensors").exists():
        return transformers.AutoModel.from_pretrained(folder, attn_implementation="eager")
    model = transformers.XLNetLMHeadModel(transformers.XLNetConfig.from_pretrained(folder))
    model.load_state_dict(torch.load(folder / "pytorch_model.bin", weights_only=False))
    return model.transformer


def record(family: str) -> dict[str, torch.Tensor]:
    """The loss is the sum of the squares of that head's probabilities."""
    model = load(ENCODERS / family)
    expected = load_file(ENCODERS / family / "expected.safetensors")
    lengths = expected["lengths"].long().tolist()
    rows, states = [], []
    for ids in expected["ids"].long().split(lengths):
        inputs = {"input_ids": ids[None]}
        if family == "xlnet":
            inputs["token_type_ids"] = torch.tensor([[0] * (len(ids) - 1) + [2]])
        output = model.eval()(**inputs, output_attentions=True, output_hidden_states=True)
        probabilities = output.attentions[LAYER][0, HEAD]
        rows.append(torch.nn.functional.pad(probabilities, (0, max(lengths) - len(ids))))
        states.append(output.hidden_states[LAYER][0])
    attention = torch.cat(rows)
    attention.square().sum().backward()
    return {
        f"{family}.attention": attention.detach(),
        f"{family}.states": torch.cat(states).detach(),
        f"{family}.gradient": model.get_input_embeddings().weight.grad,
    }


if __name__ == "__main__":
    save_file(record("bert") | record("xlnet"), ENCODERS / "attention.safetensors")
