"""Stemma's biaffine parser in PyTorch, as fast as a careful user would make it."""

from typing import Any, NamedTuple

import torch
import transformers
from torch import nn
from torch.fx.experimental import _config as shape_config
from torch.nn import functional
from transformers import AutoConfig, AutoModel

from peer_job import Job, Pass

ARC_SIZE = 500
LABEL_SIZE = 100
LEAK = 0.1
DROPOUT = 0.33
CLIP = 5.0
MASKED = -1e9


class Batch(NamedTuple):
    """Padded to P pieces and W words, the root first. N counts the real words."""

    ids: torch.Tensor  # [B, P]
    piece_mask: torch.Tensor  # [B, P]
    segments: torch.Tensor  # [B, P]
    pooling: torch.Tensor  # [B, W, P]: each word is the mean of its pieces
    head_mask: torch.Tensor  # [B, 1, W]: 0, or MASKED past the sentence's end
    rows: torch.Tensor  # [N]: each word's place among the B * W
    roots: torch.Tensor  # [N]: that of its sentence's root
    heads: torch.Tensor  # [N]
    labels: torch.Tensor  # [N]


def pad(sentences: list[dict[str, Any]], device: str, dtype: torch.dtype) -> Batch:
    """Done before the clock starts, as a data loader's workers would."""
    count = len(sentences)
    pieces = max(len(sentence["ids"]) for sentence in sentences)
    words = 1 + max(len(sentence["heads"]) for sentence in sentences)
    ids, piece_mask, segments = torch.zeros(3, count, pieces, dtype=torch.long)
    pooling = torch.zeros(count, words, pieces)
    head_mask = torch.full((count, 1, words), MASKED)
    for i, sentence in enumerate(sentences):
        length, root, starts = len(sentence["ids"]), sentence["root"], sentence["starts"]
        ids[i, :length] = torch.tensor(sentence["ids"])
        piece_mask[i, :length] = 1
        segments[i, root] = 2 if root else 0  # Only XLNet puts that piece last, in segment 2.
        pooling[i, 0, root] = 1
        for word in range(1, len(starts)):
            start, end = starts[word - 1], starts[word]
            pooling[i, word, start:end] = 1 / (end - start)
        head_mask[i, 0, : len(starts)] = 0
    per_word = [
        (i * words + word, i * words, head, label)
        for i, sentence in enumerate(sentences)
        for word, (head, label) in enumerate(
            zip(sentence["heads"], sentence["labels"], strict=True), 1
        )
    ]
    columns = torch.tensor(per_word).T.contiguous()
    tensors = [ids, piece_mask, segments, pooling.to(dtype), head_mask.to(dtype), *columns]
    return Batch(*(tensor.to(device, copy=True) for tensor in tensors))


def prepare(job: Job) -> torch.dtype:
    """Sets PyTorch up for the job. Returns the type of a frozen model's activations."""
    torch.set_num_threads(job.threads)
    if job.on_gpu:
        torch.cuda.set_device(torch.device(job.device).index or 0)
        # cuDNN's attention takes about a second to plan each new shape.
        torch.backends.cuda.enable_cudnn_sdp(False)
    elif job.precision == "bf16" and not torch.ops.mkldnn._is_mkldnn_bf16_supported():
        raise NotImplementedError("it has no bf16 products here")
    return torch.bfloat16 if job.precision == "bf16" else torch.float32


def pretrained(kind: Any, encoder: str, **options: Any) -> Any:
    """transformers takes fused attention for each family that has it."""
    transformers.logging.disable_progress_bar()
    return kind.from_pretrained(encoder, dtype=torch.float32, **options)


def frozen(model: Any, job: Job) -> Any:
    model = model.to(job.device, prepare(job)).eval()
    if job.precision == "int8":
        return torch.ao.quantization.quantize_dynamic(model, {nn.Linear}, inplace=True)
    return model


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
        self.encoder = pretrained(AutoModel, job.encoder)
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


def training(job: Job, model: Any, loss: Any, batches: list[Any]) -> Pass:
    """Returns a pass of training steps over the batches. Weights stay fp32."""
    prepare(job)
    model.to(job.device).train()
    parameters = [parameter for parameter in model.parameters() if parameter.requires_grad]
    optimiser = torch.optim.AdamW(parameters, lr=5e-5, weight_decay=0.01, fused=True)
    kind = torch.device(job.device).type

    def train() -> None:
        for batch in batches:
            with torch.autocast(kind, torch.bfloat16, enabled=job.precision == "bf16"):
                value = loss(batch)
            value.backward()
            nn.utils.clip_grad_norm_(parameters, CLIP, foreach=True)
            optimiser.step()
            optimiser.zero_grad()

    return train


def trainer(job: Job) -> Pass:
    model = Parser(job)

    def loss(batch: Batch) -> torch.Tensor:
        arcs, labels = model(batch, batch.heads)
        arc_loss = functional.cross_entropy(arcs, batch.heads)
        return arc_loss + functional.cross_entropy(labels, batch.labels)

    # Or two sizes that happen to be equal in the first batch are compiled as one.
    shape_config.use_duck_shape = False
    forward = torch.compile(loss, dynamic=True) if job.runtime == "compile" else loss
    batches = [pad(sentences, job.device, torch.float32) for sentences in job.batches]
    return training(job, model, forward, batches)


def parser(job: Job) -> Pass:
    """Returns a pass that finds the best head and label of each word, and no tree."""
    dtype = prepare(job)
    model = frozen(Parser(job), job)
    batches = [pad(sentences, job.device, dtype) for sentences in job.batches]

    def parse() -> None:
        with torch.inference_mode():
            for batch in batches:
                model(batch)[1].argmax(1)

    return parse
