"""From texts to an encoder's states, for any engine. The tokenizer is Hugging Face's, in Rust."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy
from tokenizers import Tokenizer

from peer_job import Job, Pass, converted, kept

LONGEST = 512


class Padded(NamedTuple):
    """Each is [B, P]."""

    ids: Any
    mask: Any
    segments: Any


def tokenizer(job: Job) -> Any:
    def write(file: Path) -> None:
        from transformers import AutoTokenizer  # Slow, and not needed again.

        published = AutoTokenizer.from_pretrained(job.encoder)
        published.backend_tokenizer.enable_padding(pad_id=published.pad_token_id)
        published.backend_tokenizer.enable_truncation(LONGEST)
        published.backend_tokenizer.save(str(file))

    file = converted(job, "tokenizer.json", write)
    return kept(file, lambda: Tokenizer.from_file(str(file)))


def pad(pieces: Any, texts: list[Any]) -> Padded:
    """A text is a string, or a list of two."""
    found = pieces.encode_batch_fast(texts)
    columns = [(each.ids, each.attention_mask, each.type_ids) for each in found]
    return Padded(*(numpy.array(column, numpy.int64) for column in zip(*columns, strict=True)))


def encoding(
    job: Job, forward: Callable[[Padded], Any], each: Any = map, wait: Any = lambda found: found
) -> Pass:
    """For `embed`, a pass goes on to unit vectors. For other tasks it ends where `forward` does.

    An engine that runs batches side by side begins them all in `each`, and ends one in `wait`.
    """
    pieces = tokenizer(job)

    def begin(texts: list[Any]) -> tuple[Padded, Any]:
        batch = pad(pieces, texts)
        return batch, forward(batch)

    def end(batch: Padded, begun: Any) -> Any:
        found = wait(begun)
        if job.name != "embed":
            return None
        if found.ndim == 3:  # The states, and not yet their sums.
            found = (batch.mask[:, None].astype(numpy.float32) @ found)[:, 0]
        return found / numpy.linalg.norm(found, axis=1, keepdims=True)

    # The longest go first, so that the streams end together.
    return lambda: [end(*begun) for begun in each(begin, reversed(job.batches))][-1]
