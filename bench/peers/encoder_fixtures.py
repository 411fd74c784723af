"""Makes the encoders' test fixtures, and full-size random checkpoints, with transformers.

Usage: encoder_fixtures.py tiny | albert | weights | pairs | sample
       encoder_fixtures.py random (xlnet | electra) FOLDER

  tiny     a tiny random checkpoint of each family, with PyTorch's hidden states and gradients
  albert   the same for the example that adds ALBERT, with a head for each task
  weights  the files of torch.save and save_pretrained that the checkpoint readers are tested on
  pairs    what the tiny tokenizers make of pairs of texts, with truncation
  sample   a few of the published checkpoints' hidden states
  random   XLNet-base or ELECTRA-base with random weights, where the real one cannot be had:
           safetensors in FOLDER, and the published file format in FOLDER/as-published
"""

import collections
import itertools
import json
import shutil
import sys
from pathlib import Path
from typing import Any

import torch
import transformers
from huggingface_hub import hf_hub_download
from safetensors.torch import save_file

RESOURCES = Path(__file__).resolve().parents[2] / "transformer/src/test/resources"
VOCABULARY = ["[PAD]", "[unused]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *"abcdefghijklmnopqrstuvw"]
LENGTHS = [7, 1, 19, 2]
PUBLISHED = [
    "sentence-transformers/all-MiniLM-L6-v2",
    "google-bert/bert-base-cased",
    "distilbert/distilbert-base-uncased",
    "FacebookAI/roberta-base",
    "FacebookAI/xlm-roberta-base",
    "answerdotai/ModernBERT-base",
    "sentence-transformers/all-mpnet-base-v2",
]
# Their attention depends on distance, so they also get a text far longer than a window.
BY_DISTANCE = PUBLISHED[-2:]
SENTENCES = [
    "The ferry that left at dawn hadn't reached Skye by noon.",
    "Où a-t-elle rangé les 12 clés ?",
    "猫在窗台上睡觉。",
]

Weights = dict[str, torch.Tensor]


def tiny_models() -> dict[str, Any]:
    """Each has the head that its published checkpoint has, and sizes that all differ."""
    t = transformers
    words = {"vocab_size": len(VOCABULARY)}
    bert = words | {
        "hidden_size": 18,
        "num_attention_heads": 3,
        "intermediate_size": 22,
        "num_hidden_layers": 2,
        "max_position_embeddings": 19,
    }
    roberta = bert | {"max_position_embeddings": 21, "type_vocab_size": 1, "layer_norm_eps": 1e-2}
    xlnet = words | {"d_model": 18, "n_head": 3, "d_inner": 22, "n_layer": 2}
    modernbert: dict[str, Any] = bert | {"num_hidden_layers": 3, "global_attn_every_n_layers": 2}
    modernbert |= {"local_attention": 6, "pad_token_id": 0, "attention_dropout": 0.1}
    distilbert = words | {"dim": 18, "n_heads": 3, "hidden_dim": 22, "n_layers": 2}
    return {
        "bert": t.BertForPreTraining(t.BertConfig(**bert)),
        "roberta": t.RobertaForMaskedLM(t.RobertaConfig(**roberta)),
        "xlm-roberta": t.XLMRobertaModel(t.XLMRobertaConfig(**roberta, hidden_act="relu")),
        "distilbert": t.DistilBertForMaskedLM(
            t.DistilBertConfig(**distilbert, max_position_embeddings=19)
        ),
        "electra": t.ElectraForPreTraining(t.ElectraConfig(**bert, embedding_size=10)),
        "modernbert": t.ModernBertForMaskedLM(t.ModernBertConfig(**modernbert)),
        "mpnet": t.MPNetForMaskedLM(t.MPNetConfig(**bert | {"max_position_embeddings": 21})),
        "xlnet": t.XLNetLMHeadModel(t.XLNetConfig(**xlnet)),
        "xlnet-clamped": t.XLNetModel(t.XLNetConfig(**xlnet, clamp_len=3, ff_activation="relu")),
    }


def randomize(model: Any, deviation: float) -> None:
    """Moves biases and norms too, whose defaults of 0 and 1 would hide mistakes."""
    for name, parameter in model.named_parameters():
        is_gain = name.lower().endswith("norm.weight")
        parameter.data.normal_(1 if is_gain else 0, deviation)
    model.eval()


def save_older_format(weights: Any, file: Path) -> None:
    torch.save(weights, file, _use_new_zipfile_serialization=False)


def save_as_published(model: Any, folder: Path) -> None:
    model.config.save_pretrained(folder)
    weights = model.state_dict()
    if model.config.model_type in ("xlnet", "electra"):
        save_older_format(weights, folder / "pytorch_model.bin")
        return
    if model.config.model_type == "bert":
        weights = {
            name.replace("Norm.weight", "Norm.gamma").replace("Norm.bias", "Norm.beta"): tensor
            for name, tensor in weights.items()
        }
    save_file({k: v.clone() for k, v in weights.items()}, folder / "model.safetensors")


def gradients_as_declared(encoder: Any) -> Weights:
    """Stemma holds XLNet's projections as linear layers' weights."""
    gradients = {}
    for name, parameter in encoder.named_parameters():
        gradient = torch.zeros_like(parameter) if parameter.grad is None else parameter.grad
        if name[:-1].endswith("rel_attn."):
            gradient = gradient.flatten(1) if name.endswith("o") else gradient.flatten(1).T
            name += ".weight"
        if not name.startswith("pooler."):
            gradients["gradient." + name] = gradient
    return gradients


def expectations(encoder: Any) -> Weights:
    """Runs each sequence alone. The loss is the sum of the hidden states times `direction`."""
    is_xlnet = encoder.config.model_type == "xlnet"
    ids = torch.randint(2, len(VOCABULARY), (sum(LENGTHS),))

    def run(ids: torch.Tensor, segments: bool = True, layer: int = -1) -> torch.Tensor:
        states = []
        for sequence in ids.split(LENGTHS):
            inputs = {"input_ids": sequence[None]}
            if is_xlnet and segments:
                inputs["token_type_ids"] = torch.tensor([[0] * (len(sequence) - 1) + [2]])
            states.append(encoder(**inputs, output_hidden_states=True).hidden_states[layer][0])
        return torch.cat(states)

    def with_segments(sequence: torch.Tensor, segments: torch.Tensor) -> torch.Tensor:
        takes_them = is_xlnet or getattr(encoder.config, "type_vocab_size", 0) > 0
        inputs = {"token_type_ids": segments[None]} if takes_them else {}
        states: torch.Tensor = encoder(sequence[None], **inputs).last_hidden_state[0]
        return states

    def attention(sequence: torch.Tensor) -> torch.Tensor:
        """Of head 2 in layer 1."""
        segments = torch.tensor([[0] * (len(sequence) - 1) + [2]])
        inputs = {"token_type_ids": segments} if is_xlnet else {}
        weights = encoder(sequence[None], output_attentions=True, **inputs).attentions[1][0, 2]
        return torch.nn.functional.pad(weights, (0, max(LENGTHS) - len(sequence)))

    encoder.set_attn_implementation("eager")
    hidden = run(ids)
    direction = torch.randn_like(hidden)
    (hidden * direction).sum().backward()
    padded = ids.index_fill(0, torch.tensor([2, 7, 10, 11]), encoder.config.pad_token_id)
    second = int(getattr(encoder.config, "type_vocab_size", 2) > 1)
    segments = torch.cat([(torch.arange(n) > n // 2) * second for n in LENGTHS])
    pairs = map(with_segments, ids.split(LENGTHS), segments.split(LENGTHS))
    last_norm = getattr(encoder, "final_norm", torch.nn.Identity())
    return gradients_as_declared(encoder) | {
        "segments": segments,
        "hidden_of_pairs": torch.cat(list(pairs)),
        "attention": torch.cat([attention(sequence) for sequence in ids.split(LENGTHS)]),
        "lengths": torch.tensor(LENGTHS),
        "ids": ids,
        "padded_ids": padded,
        "direction": direction,
        "hidden": hidden,
        "hidden_of_padded": run(padded),
        "hidden_without_segments": run(ids, segments=False),
        "hidden_of_first_layer": last_norm(run(ids, layer=1)),
    }


def fresh(folder: Path) -> Path:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    return folder


def write_json(file: Path, value: Any) -> None:
    file.write_text(json.dumps(value, ensure_ascii=False) + "\n")


def write_tiny() -> None:
    for family, model in tiny_models().items():
        folder = fresh(RESOURCES / "encoders" / family)
        torch.manual_seed(1)
        randomize(model, 0.3)
        save_as_published(model, folder)
        # The tests give ids, so one kind of tokenizer serves every family.
        (folder / "vocab.txt").write_text("\n".join(VOCABULARY) + "\n")
        write_json(folder / "tokenizer_config.json", {"tokenizer_class": "BertTokenizer"})
        expected = {
            k: v.detach().float().contiguous() for k, v in expectations(model.base_model).items()
        }
        save_file(expected, folder / "expected.safetensors")


def write_albert() -> None:
    """One checkpoint holds all four heads, each of which transformers' own class then runs."""
    t = transformers
    folder = fresh(RESOURCES.parents[3] / "examples/src/test/resources/albert")
    sizes: dict[str, Any] = {"embedding_size": 10, "hidden_size": 18, "intermediate_size": 22}
    sizes |= {"num_attention_heads": 3, "num_hidden_layers": 3, "max_position_embeddings": 19}
    config = t.AlbertConfig(vocab_size=len(VOCABULARY), **sizes)
    heads: dict[str, Any] = {
        "sequence": t.AlbertForSequenceClassification,
        "token": t.AlbertForTokenClassification,
        "masked_word": t.AlbertForMaskedLM,
        "answer": t.AlbertForQuestionAnswering,
    }
    torch.manual_seed(1)
    weights: Weights = {}
    for head in heads.values():
        model = head(config)
        randomize(model, 0.3)
        weights |= {k: v.clone() for k, v in model.state_dict().items() if ".decoder." not in k}
    save_file(weights, folder / "model.safetensors")
    config.save_pretrained(folder)
    (folder / "vocab.txt").write_text("\n".join(VOCABULARY) + "\n")
    write_json(folder / "tokenizer_config.json", {"tokenizer_class": "BertTokenizer"})

    tokenizer = t.AutoTokenizer.from_pretrained(folder)
    pair = tokenizer("a b c", "d e", return_tensors="pt")
    encoder = t.AutoModel.from_pretrained(folder)
    hidden = encoder(**pair).last_hidden_state[0]
    hidden[:, 0].sum().backward()
    expected = gradients_as_declared(encoder) | {"hidden": hidden}
    masked = tokenizer("a [MASK] c", return_tensors="pt")
    for kind, head in heads.items():
        expected[kind] = torch.cat(head.from_pretrained(folder)(**masked).to_tuple())
    tensors = {k: v.detach().contiguous() for k, v in expected.items()}
    save_file(tensors, folder / "expected.safetensors")


class Greeting:
    """Unpickling it would call a function."""

    def __reduce__(self) -> tuple[Any, ...]:
        return print, ("hello",)


def write_weights() -> None:
    folder = fresh(RESOURCES / "weights")
    cells = torch.arange(24.0) - 4.5
    matrix = cells.view(4, 6)
    floats = {
        "matrix": matrix,
        "tied": matrix,
        "transposed": matrix.T,
        "window": matrix[1:3, 2:5],
        "every_fifth": cells[1::5],
        "permuted": cells.view(2, 3, 4).permute(2, 0, 1),
        "repeated": cells[:3].expand(2, 3),
        "scalar": cells[7],
        "parameter": torch.nn.Parameter(cells[:5] * 2),
        "half": matrix.half().T,
        "bfloat": matrix.bfloat16(),
    }
    weights = collections.OrderedDict(floats, position_ids=torch.arange(5).expand(1, -1))
    weights.__dict__["_metadata"] = {"": {"version": 1}}  # As state_dict() adds.
    dense = {k: v.detach().clone(memory_format=torch.contiguous_format) for k, v in weights.items()}
    save_file({name: dense[name].float() for name in floats}, folder / "expected.safetensors")

    torch.save(weights, folder / "zip.bin")
    torch.save(weights, folder / "protocol-4.bin", pickle_protocol=4)
    save_older_format(weights, folder / "older.bin")
    torch.save({"matrix": matrix, "extra": Greeting()}, folder / "calls-print.bin")
    save_older_format({"matrix": matrix, "extra": Greeting()}, folder / "calls-print-older.bin")
    torch.save(torch.nn.Linear(2, 2, bias=False).apply(zero), folder / "whole-module.bin")
    torch.save({"model": {"matrix": matrix}, "epoch": 3}, folder / "training-state.bin")
    torch.save({"huge": cells[:1].expand(40_000, 40_000)}, folder / "inflated.bin")
    large = torch.zeros(1024)
    torch.save({str(i): large for i in range(20)}, folder / "over-shared.bin")

    for stem, suffix, save in (
        ("model", "safetensors", save_file),
        ("pytorch_model", "bin", torch.save),
    ):
        shards = fresh(folder / f"sharded-{suffix}")
        shard_of = {
            name: f"{stem}-0000{i % 2 + 1}-of-00002.{suffix}" for i, name in enumerate(dense)
        }
        for shard in set(shard_of.values()):
            save({k: v for k, v in dense.items() if shard_of[k] == shard}, shards / shard)
        write_json(shards / f"{stem}.{suffix}.index.json", {"metadata": {}, "weight_map": shard_of})


def zero(module: Any) -> None:
    module.weight.data.zero_()


def write_pairs() -> None:
    short, long = "the cat", "She wants to leave before the others do."
    texts = [[long], [""], [short, long], [long, short], [long, long], [long, long + " Now."]]
    lines = []
    for name in ["bert-uncased", "mpnet", "roberta", "xlm-roberta", "xlnet"]:
        tokenizer = transformers.AutoTokenizer.from_pretrained(RESOURCES / "tokenizers" / name)
        cases = [(pair, limit, None) for pair, limit in itertools.product(texts, [11, 12, 200])]
        for pair, limit, overlap in [*cases, ([short, long], 20, 3), ([short, long], 200, 0)]:
            windows = {"truncation": "only_second", "stride": overlap}
            found = tokenizer(
                *[[text] for text in pair],
                **({"truncation": True} if overlap is None else windows),
                max_length=limit,
                return_overflowing_tokens=overlap is not None,
                return_token_type_ids=True,
            )
            for window, pieces in enumerate(found.encodings):
                case = {"tokenizer": name, "texts": pair, "limit": limit}
                case |= {} if overlap is None else {"overlap": overlap, "window": window}
                case |= {"ids": pieces.ids, "segments": pieces.type_ids}
                if window > 0 and name == "xlm-roberta":
                    # The library forgets its template here, which has only segment 0.
                    case["segments"] = [0] * len(pieces.ids)
                places = zip(pieces.sequence_ids, pieces.offsets, strict=True)
                case["places"] = " ".join(
                    f"{-1 if s is None else s}:{a}-{b}" for s, (a, b) in places
                )
                lines.append(json.dumps(case, separators=(",", ":")))
    (RESOURCES / "tokenizers/pairs.json").write_text("[\n" + ",\n".join(lines) + "\n]\n")


def write_sample() -> None:
    """A prime stride, so that the sample moves across the columns from piece to piece."""
    lines = []
    for name in PUBLISHED:
        tokenizer = transformers.AutoTokenizer.from_pretrained(name)
        model = transformers.AutoModel.from_pretrained(name).eval()
        long = [" ".join(SENTENCES[:2] * 10)] if name in BY_DISTANCE else []
        for text in SENTENCES + long:
            stride = 67 if text in SENTENCES else 1_009
            ids = tokenizer(text)["input_ids"]
            hidden = model(torch.tensor([ids])).last_hidden_state.flatten()[::stride]
            cells = [round(cell, 5) for cell in hidden.tolist()]
            sample = {"encoder": name, "text": text, "ids": ids, "stride": stride, "cells": cells}
            lines.append(json.dumps(sample, ensure_ascii=False, separators=(",", ":")))
    (RESOURCES / "encoders/published.json").write_text("[\n" + ",\n".join(lines) + "\n]\n")


def xlnet_tokenizer() -> Any:
    """XLNet's special pieces and pipeline over T5's pieces, an English vocabulary of its size."""
    special = ["<unk>", "<s>", "</s>", "<cls>", "<sep>", "<pad>", "<mask>", "<eod>", "<eop>"]
    t5 = json.loads(Path(hf_hub_download("google-t5/t5-small", "tokenizer.json")).read_text())
    pieces = [(piece, 0.0) for piece in special] + [tuple(p) for p in t5["model"]["vocab"][3:]]
    return transformers.XLNetTokenizer(vocab=pieces[:32000])


def write_random(family: str, folder: Path) -> None:
    t = transformers
    if family == "xlnet":
        tokenizer = xlnet_tokenizer()
        model = t.XLNetLMHeadModel(t.XLNetConfig(d_model=768, n_head=12, d_inner=3072, n_layer=12))
    else:
        tokenizer = t.AutoTokenizer.from_pretrained("distilbert/distilbert-base-uncased")
        sizes = {"hidden_size": 768, "num_attention_heads": 12, "intermediate_size": 3072}
        model = t.ElectraForPreTraining(t.ElectraConfig(embedding_size=768, **sizes))
        model.electra.embeddings_project = torch.nn.Linear(768, 768)  # Saved, and never used.
    torch.manual_seed(1)
    randomize(model, 0.03)
    # Both are published in torch.save's older format, which PyTorch's safe loader refuses.
    save_as_published(model, folder / "as-published")
    tokenizer.save_pretrained(folder / "as-published")
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["tiny"]:
            write_tiny()
        case ["albert"]:
            write_albert()
        case ["weights"]:
            write_weights()
        case ["pairs"]:
            write_pairs()
        case ["sample"]:
            write_sample()
        case ["random", "xlnet" | "electra" as family, folder]:
            write_random(family, Path(folder))
        case _:
            sys.exit(__doc__)
