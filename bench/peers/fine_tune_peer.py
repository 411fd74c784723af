"""The examples TrainClassifier and TrainTagger, in transformers.

Usage: fine_tune_peer.py (classifier | tagger) ENCODER TRAIN TEST START [fp32 | exact]

It first saves the encoder with a new head in the folder START. Give that to the example as its
encoder, and both begin with the same weights. Both take the same batches too, so that only dropout
and rounding differ. Products are in bf16, as Stemma's are where that is faster. With `exact`,
START has no dropout and products are in fp32, and each step's loss is printed.
"""

import csv
import io
import sys
import time
from pathlib import Path
from typing import Any

import torch
import transformers

BATCH = 16
RATE = 2e-4
SKIP = -100
MASK_64 = 2**64 - 1
Example = tuple[list[str], list[str]]  # A text and its label, or words and their tags.


class SplittableRandom:
    """Java's generator, which orders the batches of Stemma's Batches.shuffled."""

    def __init__(self, seed: int) -> None:
        self.seed = seed

    def mixed(self, *rounds: tuple[int, int]) -> int:
        z = self.seed = (self.seed + 0x9E3779B97F4A7C15) & MASK_64
        for shift, factor in rounds:
            z = (z ^ z >> shift) * factor & MASK_64
        return z

    def next_long(self) -> int:
        return self.mixed((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1))

    def below(self, bound: int) -> int:
        bits = self.mixed((33, 0x62A9D9ED799705F5), (28, 0xCB24D0A5C88C35B3)) >> 32
        if bound.bit_count() == 1:
            return bits % bound
        half = bits >> 1
        return half % bound if half - half % bound + bound <= 2**31 else self.below(bound)


def shuffled(examples: list[Example], epoch: int) -> list[Example]:
    random = SplittableRandom(SplittableRandom(1).next_long() + epoch)
    order = list(examples)
    for size in range(len(order), 1, -1):
        other = random.below(size)
        order[size - 1], order[other] = order[other], order[size - 1]
    return order


def batches(examples: list[Example]) -> list[list[Example]]:
    return [examples[i : i + BATCH] for i in range(0, len(examples), BATCH)]


def read(file: str, tagging: bool) -> list[Example]:
    text = Path(file).read_text()
    if not tagging:
        pairs = (row for row in csv.reader(io.StringIO(text), delimiter="\t") if row)
        return [([pair[0]], [pair[1]]) for pair in pairs]
    blocks = (block.split("\n") for block in text.strip().split("\n\n"))
    tables = ([line.split("\t") for line in lines if line[0] != "#"] for lines in blocks)
    return [([row[1] for row in rows], [row[2] for row in rows]) for rows in tables]


def entities(tags: list[str]) -> set[tuple[str, int, int]]:
    found: list[tuple[str, int, int]] = []
    for i, tag in enumerate(tags):
        if tag != "O":
            goes_on = tag[0] == "I" and found and found[-1][::2] == (tag[2:], i)
            found.append((tag[2:], found.pop()[1] if goes_on else i, i + 1))
    return set(found)


class Peer:
    def __init__(self, encoder: str, labels: list[str], tagging: bool, exact: bool) -> None:
        t = transformers
        auto = (
            t.AutoModelForTokenClassification if tagging else t.AutoModelForSequenceClassification
        )
        config = t.AutoConfig.from_pretrained(encoder, id2label=dict(enumerate(labels)))
        config.update({key: 0.0 for key in config.to_dict() if exact and "dropout" in key})
        self.model = auto.from_pretrained(encoder, config=config)
        self.tokenizer = t.AutoTokenizer.from_pretrained(encoder)
        self.labels = labels
        self.tagging = tagging

    def inputs(self, batch: list[Example]) -> tuple[Any, torch.Tensor]:
        """With a target for each text, or for each word's first piece."""
        texts = [words if self.tagging else words[0] for words, _ in batch]
        inputs = self.tokenizer(
            texts,
            is_split_into_words=self.tagging,
            padding=True,
            truncation=True,
            return_tensors="pt",
        )
        if not self.tagging:
            return inputs, torch.tensor([self.labels.index(label) for _, [label] in batch])
        targets = torch.full_like(inputs["input_ids"], SKIP)
        for row, (_, tags) in enumerate(batch):
            for word, tag in enumerate(tags):
                if pieces := inputs.word_to_tokens(row, word):
                    targets[row, pieces.start] = self.labels.index(tag)
        return inputs, targets

    def train(self, examples: list[Example], epochs: int, bf16: bool) -> list[float]:
        weights = list(self.model.train().parameters())
        groups = [
            {"params": [w for w in weights if w.dim() > 1], "weight_decay": 0.01},
            {"params": [w for w in weights if w.dim() == 1], "weight_decay": 0.0},
        ]
        optimizer = torch.optim.AdamW(groups, lr=RATE, fused=True)
        every = [batch for epoch in range(epochs) for batch in batches(shuffled(examples, epoch))]
        warm_up = round(0.1 * len(every))
        # Stemma's warm-up is a step ahead of transformers', whose first step has a rate of zero.
        schedule = torch.optim.lr_scheduler.LambdaLR(
            optimizer, lambda i: min((i + 1) / warm_up, (len(every) - i) / (len(every) - warm_up))
        )
        losses = []
        for batch in every:
            inputs, targets = self.inputs(batch)
            with torch.autocast("cpu", torch.bfloat16, enabled=bf16):
                loss = self.model(**inputs, labels=targets).loss
            loss.backward()
            torch.nn.utils.clip_grad_norm_(weights, 1)
            optimizer.step()
            schedule.step()
            optimizer.zero_grad()
            losses.append(loss.item())
        return losses

    @torch.inference_mode()
    def score(self, examples: list[Example]) -> float:
        """The entities' F1, or the accuracy: the F1 of one answer a text."""
        self.model.eval()
        right = total = 0
        for batch in batches(sorted(examples, key=lambda example: len(" ".join(example[0])))):
            inputs, targets = self.inputs(batch)
            for pair in zip(self.model(**inputs).logits.argmax(-1), targets, strict=True):
                found, gold = ([self.labels[i] for i in row[pair[1] != SKIP]] for row in pair)
                a, b = (entities(row) if self.tagging else set(row) for row in (found, gold))
                right, total = right + len(a & b), total + len(a) + len(b)
        return 2 * right / total


def main(task: str, encoder: str, train: str, test: str, start: str, mode: str) -> None:
    tagging = task == "tagger"
    examples = read(train, tagging)
    torch.manual_seed(1)
    labels = sorted({label for _, labels in examples for label in labels})
    peer = Peer(encoder, labels, tagging, mode == "exact")
    peer.model.save_pretrained(start)
    peer.tokenizer.save_pretrained(start)
    before = time.process_time()
    losses = peer.train(examples, 2 if tagging else 1, mode == "bf16")
    if mode == "exact":
        print("Losses:", *(f"{loss:.6f}" for loss in losses))
    print(f"Training took {time.process_time() - before:.1f} s of CPU time.", flush=True)
    print(f"{'F1' if tagging else 'Accuracy'}: {100 * peer.score(read(test, tagging)):.2f}")


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["classifier" | "tagger" as task, encoder, train, test, start, *rest]:
            main(task, encoder, train, test, start, rest[0] if rest else "bf16")
        case _:
            sys.exit(__doc__)
