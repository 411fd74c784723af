"""Makes the task models' test fixtures, with transformers and sentence-transformers.

Usage: task_fixtures.py tiny | published [FILE...]

  tiny       a tiny random model of each family for each task, and embedders with each module
  published  what the published task models give for a few hard texts

The answers to questions come from answer_fixtures.py, which runs after this.
"""

import json
import shutil
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
import transformers
from safetensors.torch import save_file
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
FILLERS = ["distilbert/distilbert-base-uncased", "FacebookAI/roberta-base"]
GAPS = ["The capital of France is {}.", "{}", ODD + " un{}able", "{} and\n{}  went to {}!"]
ENTAILMENT = "cross-encoder/nli-MiniLM2-L6-H768"
TOPICS = ["travel", "cooking", "a film's review", "旅行 {}"]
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


def filled(model: Any, tokenizer: Any, texts: list[str]) -> list[Case]:
    pipeline = transformers.pipeline("fill-mask", model=model, tokenizer=tokenizer)
    cases = []
    for text in (text.replace("{}", tokenizer.mask_token) for text in texts):
        found = pipeline(text)
        masks = found if isinstance(found[0], list) else [found]
        ranked = [[[p["token_str"], round(p["score"], 6)] for p in mask] for mask in masks]
        cases.append({"text": text, "masks": ranked})
    return cases


def pretrained(model: Any, tokenizer: Any, texts: list[str], rate: float) -> Case:
    """Six steps of AdamW with no dropout, each on the texts as transformers' collator masks them."""
    torch.manual_seed(1)
    collator = transformers.DataCollatorForLanguageModeling(tokenizer, mlm_probability=0.3)
    optimizer = torch.optim.AdamW(model.eval().parameters(), lr=rate, weight_decay=0)
    steps = []
    for _ in range(6):
        batch = [collator([{"input_ids": tokenizer(text)["input_ids"]}]) for text in texts]
        for one in batch:  # PyTorch gives the padding's row no gradient from a lookup.
            one["input_ids"][one["input_ids"] == model.config.pad_token_id] = (
                tokenizer.mask_token_id
            )
        logits = torch.cat([model(input_ids=one["input_ids"]).logits[0] for one in batch])
        loss = torch.nn.functional.cross_entropy(logits, torch.cat([b["labels"][0] for b in batch]))
        loss.backward()
        optimizer.step()
        optimizer.zero_grad()
        masked = [[one[key][0].tolist() for key in ("input_ids", "labels")] for one in batch]
        steps.append({"batch": masked, "loss": round(loss.item(), 6)})
    return {"rate": rate, "steps": steps}


def zero_shot(model: Any, tokenizer: Any, texts: list[str], labels: list[str]) -> list[Case]:
    pipeline = transformers.pipeline("zero-shot-classification", model=model, tokenizer=tokenizer)
    usual = "This example is {}."
    calls = [(text, labels, usual, False) for text in texts]
    calls += [(texts[0], labels, "On {}", True), (texts[0], labels[:1], usual, False)]
    cases = []
    for text, some, template, several in calls:
        found = pipeline(text, some, hypothesis_template=template, multi_label=several)
        ranked = [
            [label, round(p, 6)] for label, p in zip(found["labels"], found["scores"], strict=True)
        ]
        cases.append({"text": text, "template": template, "multiLabel": several, "ranked": ranked})
    return cases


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
        "filler": (transformers.AutoModelForMaskedLM, LABELS[:2]),
        "answerer": (transformers.AutoModelForQuestionAnswering, LABELS[:2]),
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


def tiny_filler(family: str, scratch: Path) -> Case:
    model, tokenizer = tiny_model(family, "filler", scratch)
    if family == "modernbert":  # Its tokenizer names no special piece.
        tokenizer.mask_token, tokenizer.pad_token = "<mask>", "<pad>"
    cases = filled(model, tokenizer, ["The {} reads.", "{} 我们{}"])
    return {"cases": cases} | pretrained(model, tokenizer, [SHORT[0], " ".join(WORDS)], 0.01)


def tiny_answerer(family: str, scratch: Path) -> Case:
    """The loss of the answer "parser", in one window."""
    model, tokenizer = tiny_model(family, "answerer", scratch)
    inputs = tokenizer("She?", SHORT[0], return_tensors="pt")
    start, end = (torch.tensor([inputs.char_to_token(0, at, 1)]) for at in (4, 9))
    return gradients(model, model(**inputs, start_positions=start, end_positions=end).loss)


def tiny_zero_shot(scratch: Path) -> list[Case]:
    folder = scratch / "bert-classifier"
    names = {0: "entailment", 1: "neutral", 2: "contradiction"}
    model = transformers.AutoModelForSequenceClassification.from_pretrained(
        folder, id2label=names, label2id={name: i for i, name in names.items()}
    )
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder, model_max_length=LIMIT)
    return zero_shot(model, tokenizer, [SHORT[0], SHORT[2], LONG], ["the", "words", "a b c d e f"])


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
    linear = {"bias": False, "activation_function": "torch.nn.modules.linear.Identity"}
    dense = pooled(pooling_mode=["cls", "mean", "max"], include_prompt=False) | {
        "modules.json": modules("Pooling", "Dense", "Normalize", "Dense"),
        "2_Dense/config.json": {"in_features": 24, "out_features": 6},
        "4_Dense/config.json": {"in_features": 6, "out_features": 4} | linear,
        "config_sentence_transformers.json": {
            "prompts": {"query": "She: ", "document": "we read "}
        },
    }
    variants.insert(-1, dense)
    weights = TASKS / "dense"
    for name, shape in (("2_Dense", (6, 24)), ("4_Dense", (4, 6))):
        bias = {"linear.bias": torch.randn(6)} if name == "2_Dense" else {}
        (weights / name).mkdir(parents=True, exist_ok=True)
        save_file(
            {"linear.weight": torch.randn(shape) / 4} | bias, weights / name / "model.safetensors"
        )
    cases = []
    for number, files in enumerate(variants):
        folder = shutil.copytree(scratch / "bert-classifier", scratch / f"embedder-{number}")
        shutil.copytree(weights, folder, dirs_exist_ok=True)
        for name, settings in files.items():
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_text(json.dumps(settings))
        cases.append({"files": files} | embedded(str(folder), [*SHORT, LONG], 1))
    return cases


def embedded(name: str, texts: list[str], stride: int) -> Case:
    model = SentenceTransformer(name, device="cpu")

    def vectors(prompt: str | None) -> list[list[float]]:
        return [rounded(v[::stride]) for v in model.encode(texts, prompt_name=prompt, batch_size=1)]

    prompted = {prompt: vectors(prompt) for prompt, text in model.prompts.items() if text}
    return {"texts": texts, "stride": stride, "vectors": vectors(None), "prompted": prompted}


def write_tiny() -> None:
    for folder in TASKS.glob("*/"):
        fresh(folder)
    with tempfile.TemporaryDirectory() as scratch:
        for name, make in (
            ("classifiers", tiny_classifier),
            ("taggers", tiny_tagger),
            ("fillers", tiny_filler),
            ("answerers", tiny_answerer),
        ):
            cases = [
                {"name": family, "tokenizer": tokenizer} | make(family, Path(scratch))
                for family, tokenizer in TOKENIZERS.items()
                if (name, family) != ("fillers", "xlnet")
            ]
            write_cases(f"tiny-{name}.json", cases)
        write_cases("tiny-embedders.json", tiny_embedders(Path(scratch)))
        write_cases(
            "tiny-zero-shot.json", [{"name": "bert", "cases": tiny_zero_shot(Path(scratch))}]
        )


def published(auto: Any, name: str) -> tuple[Any, Any]:
    return auto.from_pretrained(name).eval(), transformers.AutoTokenizer.from_pretrained(name)


def published_filler(name: str) -> Case:
    both = published(transformers.AutoModelForMaskedLM, name)
    found = {"cases": filled(*both, GAPS)}
    return found | pretrained(*both, [TEXTS[0], PROSE], 5e-5) if name == FILLERS[0] else found


def write_published(wanted: list[str]) -> None:
    pairs = [(text, "") for text in TEXTS] + PAIRS
    sequences = transformers.AutoModelForSequenceClassification
    tokens = transformers.AutoModelForTokenClassification
    texts = [text for text in TEXTS if text]
    makers: dict[str, tuple[list[str], Callable[[str], Case]]] = {
        "embedders.json": (EMBEDDERS, lambda n: embedded(n, TEXTS, 7)),
        "classifiers.json": (
            CLASSIFIERS,
            lambda n: {"cases": classified(*published(sequences, n), pairs)},
        ),
        "taggers.json": ([TAGGER], lambda n: {"cases": tagged(*published(tokens, n), TEXTS)}),
        "fillers.json": (FILLERS, published_filler),
        "zero-shot.json": (
            [ENTAILMENT],
            lambda n: {"cases": zero_shot(*published(sequences, n), texts, TOPICS)},
        ),
    }
    for file in wanted or makers:
        names, make = makers[file]
        write_cases(file, [{"name": name} | make(name) for name in names])


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["tiny"]:
            write_tiny()
        case ["published", *wanted]:
            write_published(wanted)
        case _:
            sys.exit(__doc__)
