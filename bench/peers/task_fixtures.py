"""Makes the task models' test fixtures, with transformers and sentence-transformers.

Usage: task_fixtures.py tiny | published

  tiny       a tiny random classifier and tagger of each family, and embedders with each pooling
  published  what the published task models give for a few hard texts
"""

import json
import shutil
import sys
import tempfile
from pathlib import Path
from typing import Any

import torch
import transformers
from sentence_transformers import SentenceTransformer

from encoder_fixtures import RESOURCES, fresh, randomize

TASKS = RESOURCES / "tasks"
LABELS = ["low", "middle", "high"]
TAGS = ["O", "B-PER", "I-PER", "B-LOC", "I-LOC"]
LIMIT = 40
TOKENIZERS = {
    "bert": "bert-cased",
    "distilbert": "bert-uncased",
    "electra": "bert-uncased",
    "modernbert": "prefix-space",
    "mpnet": "mpnet",
    "roberta": "roberta",
    "xlm-roberta": "xlm-roberta",
    "xlnet": "xlnet",
}
SHORT = ["The parser reads.", "", " 😀 ΟΔΟΣ café, 我们 "]
LONG = "She said: we'll see the words, and the readers don't mind. " * 4
WORDS = ["The", "readers", "don't", "mind", "我们", "."]
# Each word is one piece, so that no window starts inside a word.
LETTERS = " ".join("adehinorst,."[i * i * i % 101 % 12] for i in range(97))

PROSE = (
    "Ingrid Solberg left Trondheim on Monday to meet Siemens engineers in Munich. The Norwegian "
    "architect, who once worked for the United Nations, was late; her colleague Tomás O'Brien had "
    "flown in from São Paulo with Lufthansa and waited at the Hotel Bayerischer Hof. "
)
ODD = "😀 Zoë Ångström met 李明 in Zürich\u00a0and 𝒩ew\tYork, e\u0301h?\n[SEP] ΟΔΟΣ"
TEXTS = ["A warm, funny film about Paris.", "", " \n", ODD, PROSE * 9 + "At last Obama spoke."]
PAIRS = [("Who was late?", PROSE), (ODD, ""), ("", "Nobody."), (PROSE * 5, PROSE * 6)]
EMBEDDERS = [
    "sentence-transformers/all-MiniLM-L6-v2",
    "sentence-transformers/all-mpnet-base-v2",
    "intfloat/e5-small-v2",
]
CLASSIFIERS = [
    "distilbert/distilbert-base-uncased-finetuned-sst-2-english",
    "cross-encoder/ms-marco-MiniLM-L6-v2",
]
TAGGER = "dslim/bert-base-NER"
Case = dict[str, Any]


def rounded(values: Any) -> list[float]:
    return [round(value, 6) for value in values.tolist()]


def write_cases(name: str, cases: list[Case]) -> None:
    lines = [json.dumps(case, ensure_ascii=False, separators=(",", ":")) for case in cases]
    (TASKS / name).write_text("[\n" + ",\n".join(lines) + "\n]\n")


def classified(model: Any, tokenizer: Any, pairs: list[tuple[str, str]]) -> list[Case]:
    pipeline = transformers.pipeline("text-classification", model=model, tokenizer=tokenizer)
    cases = []
    for first, second in pairs:
        with torch.no_grad():
            outputs = model(**tokenizer(first, second, truncation=True, return_tensors="pt"))
        best = pipeline.postprocess(outputs)
        cases.append(
            {"first": first, "second": second, "logits": rounded(outputs.logits[0])} | best
        )
    return cases


def tagged(model: Any, tokenizer: Any, texts: list[str]) -> list[Case]:
    stride = min(128, tokenizer.model_max_length // 4)
    pipeline = transformers.pipeline(
        "ner", model=model, tokenizer=tokenizer, aggregation_strategy="first", stride=stride
    )

    def entity(text: str, found: Any) -> Case:
        start, end = (len(text[: found[key]].encode("utf-16-le")) // 2 for key in ("start", "end"))
        score = round(float(found["score"]), 6)
        return {"label": found["entity_group"], "start": start, "end": end, "score": score}

    return [{"text": t, "entities": [entity(t, found) for found in pipeline(t)]} for t in texts]


def tiny_config(family: str, vocabulary: int, labels: list[str]) -> Any:
    """With no dropout, so that a training step's gradients can be compared."""
    sizes: Case = {"hidden_size": 8, "num_attention_heads": 2, "num_hidden_layers": 1}
    positions = LIMIT + 2 if family in ("mpnet", "roberta", "xlm-roberta") else LIMIT
    if family == "xlnet":
        sizes = {"d_model": 8, "n_head": 2, "n_layer": 1, "d_inner": 6}
    else:
        inner = "hidden_dim" if family == "distilbert" else "intermediate_size"
        sizes |= {inner: 6, "max_position_embeddings": positions}
    if family == "electra":
        sizes["embedding_size"] = 4
    if family == "modernbert":
        vocabulary += 1  # A padding id that no text has, since that row gets no gradient.
        sizes |= {
            f"{role}_token_id": vocabulary - 1 for role in ["pad", "bos", "eos", "cls", "sep"]
        }
        sizes["classifier_pooling"] = "mean"
    config = transformers.AutoConfig.for_model(
        family, vocab_size=vocabulary, id2label=dict(enumerate(labels)), **sizes
    )
    config.update({key: 0.0 for key in config.to_dict() if "dropout" in key})
    return config


def gradients(model: Any, loss: torch.Tensor) -> Case:
    loss.backward()
    every = torch.cat([p.grad.flatten() for p in model.parameters() if p.grad is not None])
    return {"loss": loss.item(), "gradientNorm": every.norm().item()}


def tiny_model(family: str, task: str, scratch: Path) -> tuple[Any, Any]:
    """The tests too put a model's two files together with one of the tiny tokenizers."""
    auto, labels = {
        "classifier": (transformers.AutoModelForSequenceClassification, LABELS),
        "tagger": (transformers.AutoModelForTokenClassification, TAGS),
    }[task]
    folder = scratch / f"{family}-{task}"
    shutil.copytree(RESOURCES / "tokenizers" / TOKENIZERS[family], folder)
    torch.manual_seed(2)
    model = auto.from_config(
        tiny_config(family, len(transformers.AutoTokenizer.from_pretrained(folder)), labels)
    )
    randomize(model, 0.5)
    model.save_pretrained(folder)
    model.save_pretrained(TASKS / folder.name)
    limit = {} if family == "xlnet" else {"model_max_length": LIMIT}
    return model, transformers.AutoTokenizer.from_pretrained(folder, **limit)


def tiny_classifier(family: str, scratch: Path) -> Case:
    model, tokenizer = tiny_model(family, "classifier", scratch)
    pairs = [(text, "") for text in [*SHORT, LONG]] + [(SHORT[0], SHORT[2]), (SHORT[0], LONG)]
    logits = torch.cat(
        [model(**tokenizer(*pair, truncation=True, return_tensors="pt")).logits for pair in pairs]
    )
    targets = torch.arange(len(pairs)) % len(LABELS)
    loss = torch.nn.functional.cross_entropy(logits, targets, reduction="sum")
    return {"cases": classified(model, tokenizer, pairs)} | gradients(model, loss)


def tiny_tagger(family: str, scratch: Path) -> Case:
    model, tokenizer = tiny_model(family, "tagger", scratch)
    text = " ".join(WORDS)
    inputs = tokenizer(text, return_tensors="pt")
    logits = model(**inputs).logits[0, [inputs.char_to_token(text.index(word)) for word in WORDS]]
    targets = torch.arange(len(WORDS)) % len(TAGS)
    loss = torch.nn.functional.cross_entropy(logits, targets, reduction="sum")
    # With other tokenizers, the pipeline warns that it cannot find words.
    has_words = family in ("bert", "distilbert", "electra", "mpnet")
    return {
        "words": WORDS,
        "tags": [TAGS[best] for best in logits.argmax(1)],
        "cases": tagged(model, tokenizer, [*SHORT, text, LETTERS]) if has_words else [],
    } | gradients(model, loss)


def modules(*types: str) -> list[Case]:
    return [
        {"idx": i, "name": str(i), "path": f"{i}_{t}" if i else ""}
        | {"type": f"sentence_transformers.models.{t}"}
        for i, t in enumerate(["Transformer", *types])
    ]


def tiny_embedders(scratch: Path) -> list[Case]:
    def pooled(**settings: Any) -> Case:
        pooling = {"word_embedding_dimension": 8} | settings
        return {"modules.json": modules("Pooling"), "1_Pooling/config.json": pooling}

    flags = ["cls_token", "max_tokens", "mean_sqrt_len_tokens", "weightedmean_tokens", "lasttoken"]
    general = {"prompts": {"ask": "She Said: "}, "default_prompt_name": "ask", "truncate_dim": 5}
    variants = [
        {},
        pooled(**{f"pooling_mode_{flag}": True for flag in flags}),
        pooled(pooling_mode=["mean", "cls"]),
        pooled(pooling_mode="max")
        | {
            "modules.json": modules("Pooling", "Normalize"),
            "sentence_bert_config.json": {"max_seq_length": 24, "do_lower_case": True},
            "config_sentence_transformers.json": general,
        },
    ]
    cases = []
    for number, files in enumerate(variants):
        folder = shutil.copytree(scratch / "bert-classifier", scratch / f"embedder-{number}")
        for name, settings in files.items():
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_text(json.dumps(settings))
        cases.append({"files": files} | embedded(str(folder), [*SHORT, LONG], 1))
    return cases


def embedded(name: str, texts: list[str], stride: int) -> Case:
    vectors = SentenceTransformer(name, device="cpu").encode(texts, batch_size=1)
    return {"texts": texts, "stride": stride, "vectors": [rounded(v[::stride]) for v in vectors]}


def write_tiny() -> None:
    for folder in TASKS.glob("*/"):
        fresh(folder)
    with tempfile.TemporaryDirectory() as scratch:
        for name, make in (("classifiers", tiny_classifier), ("taggers", tiny_tagger)):
            cases = [
                {"name": family, "tokenizer": tokenizer} | make(family, Path(scratch))
                for family, tokenizer in TOKENIZERS.items()
            ]
            write_cases(f"tiny-{name}.json", cases)
        write_cases("tiny-embedders.json", tiny_embedders(Path(scratch)))


def published(auto: Any, name: str) -> tuple[Any, Any]:
    return auto.from_pretrained(name).eval(), transformers.AutoTokenizer.from_pretrained(name)


def write_published() -> None:
    write_cases("embedders.json", [{"name": n} | embedded(n, TEXTS, 7) for n in EMBEDDERS])
    pairs = [(text, "") for text in TEXTS] + PAIRS
    auto = transformers.AutoModelForSequenceClassification
    cases = [{"name": n, "cases": classified(*published(auto, n), pairs)} for n in CLASSIFIERS]
    write_cases("classifiers.json", cases)
    tagger = published(transformers.AutoModelForTokenClassification, TAGGER)
    write_cases("taggers.json", [{"name": TAGGER, "cases": tagged(*tagger, TEXTS)}])


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["tiny"]:
            write_tiny()
        case ["published"]:
            write_published()
        case _:
            sys.exit(__doc__)
