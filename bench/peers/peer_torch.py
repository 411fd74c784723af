"""Stemma's biaffine parser in PyTorch, as fast as a careful user would make it."""

from collections.abc import Callable
from typing import Any

import torch
from torch import nn
from torch.fx.experimental import _config as shape_config
from torch.nn import functional
from transformers import AutoConfig, AutoModel

from peer_job import Batch, Job, pad

ARC_SIZE = 500
LABEL_SIZE = 100
LEAK = 0.1
DROPOUT = 0.33
CLIP = 5.0


class Mlp(nn.Module):
    def __init__(self, width: int, size: int) -> None:
        super().__init__()
        self.linear = nn.Linear(width, size)

    def forward(self, words: torch.Tensor) -> torch.Tensor:
        y = functional.leaky_relu(self.linear(words), LEAK)
        if not self.training:
            return y
        return y * functional.dropout(torch.ones_like(y[:, :1]), DROPOUT)  # One mask a sentence.


class Parser(nn.Module):
    def __init__(self, job: Job) -> None:
        super().__init__()
        torch.manual_seed(1)
        config = AutoConfig.from_pretrained(job.encoder)
        self.is_xlnet = config.model_type == "xlnet"
        # transformers has no fused attention for XLNet.
        attention = "eager" if self.is_xlnet else "sdpa"
        self.encoder = AutoModel.from_pretrained(
            job.encoder, attn_implementation=attention, dtype=torch.float32
        )
        self.encoder.pooler = None
        self.arc_dependent = Mlp(config.hidden_size, ARC_SIZE)
        self.arc_head = Mlp(config.hidden_size, ARC_SIZE)
        self.label_dependent = Mlp(config.hidden_size, LABEL_SIZE)
        self.label_head = Mlp(config.hidden_size, LABEL_SIZE)
        # A biaffine form is a linear layer on the dependent, then a product with the head.
        self.arcs = nn.Linear(ARC_SIZE, ARC_SIZE)
        self.labels = nn.Linear(LABEL_SIZE, job.labels * (LABEL_SIZE + 1))

    def forward(
        self, batch: Batch, heads: torch.Tensor | None = None
    ) -> tuple[torch.Tensor, torch.Tensor]:
        """Scores all arcs [N, W], and the labels [N, labels] at the heads given or the best."""
        extra = {"token_type_ids": batch.segments, "use_mems": False} if self.is_xlnet else {}
        pieces = self.encoder(input_ids=batch.ids, attention_mask=batch.piece_mask, **extra)[0]
        return self.score(batch, batch.pooling @ pieces, heads)

    def score(
        self, batch: Batch, words: torch.Tensor, heads: torch.Tensor | None
    ) -> tuple[torch.Tensor, torch.Tensor]:
        """The same from the words' vectors [B, W, width]."""
        arcs = self.arcs(self.arc_dependent(words)) @ self.arc_head(words).mT + batch.head_mask
        arcs = arcs.flatten(0, 1).index_select(0, batch.rows)
        if heads is None:
            heads = arcs.argmax(1)
        left = self.labels(self.label_dependent(words).flatten(0, 1).index_select(0, batch.rows))
        right = self.label_head(words).flatten(0, 1).index_select(0, batch.roots + heads)
        right = functional.pad(right, (0, 1), value=1.0)
        return arcs, (left.unflatten(1, (-1, LABEL_SIZE + 1)) @ right[:, :, None]).squeeze(2)


def trainer(job: Job, precision: str, compiled: bool) -> Callable[[], None]:
    """Returns a pass of training steps over the job's batches. Weights stay fp32."""
    model = Parser(job).to(job.device).train()
    parameters = list(model.parameters())
    optimiser = torch.optim.AdamW(parameters, lr=5e-5, weight_decay=0.01, fused=True)
    batches = [pad(sentences, job.device, torch.float32) for sentences in job.batches]

    def loss(batch: Batch) -> torch.Tensor:
        with torch.autocast(batch.ids.device.type, torch.bfloat16, enabled=precision == "bf16"):
            arcs, labels = model(batch, batch.heads)
            arc_loss = functional.cross_entropy(arcs, batch.heads)
            return arc_loss + functional.cross_entropy(labels, batch.labels)

    # Or two sizes that happen to be equal in the first batch are compiled as one.
    shape_config.use_duck_shape = False
    forward = torch.compile(loss, dynamic=True) if compiled else loss

    def train() -> None:
        for batch in batches:
            forward(batch).backward()
            nn.utils.clip_grad_norm_(parameters, CLIP, foreach=True)
            optimiser.step()
            optimiser.zero_grad()

    return train


def parser(job: Job, precision: str) -> Callable[[], None]:
    """Returns a pass that finds the best head and label of each word, and no tree."""
    dtype = torch.bfloat16 if precision == "bf16" else torch.float32
    model: Any = Parser(job).to(job.device, dtype).eval()
    if precision == "int8":
        model = torch.ao.quantization.quantize_dynamic(model, {nn.Linear}, inplace=True)
    batches = [pad(sentences, job.device, dtype) for sentences in job.batches]

    def parse() -> None:
        with torch.inference_mode():
            for batch in batches:
                model(batch)[1].argmax(1)

    return parse
