"""An encoder on CTranslate2. Many batches run side by side, as its page on parallelism advises."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import ctranslate2
import numpy
import transformers

import peer_texts
from peer_job import Job, Pass, converted, kept

TYPES = {"int8": "int8", "fp32": "float32"}


def encoder(job: Job) -> Pass:
    family = transformers.AutoConfig.from_pretrained(job.encoder).model_type
    if family not in ("bert", "distilbert", "roberta", "xlm-roberta"):
        raise NotImplementedError(f"it has no {family}")

    def write(folder: Path) -> None:
        transformers.logging.disable_progress_bar()
        converter = ctranslate2.converters.TransformersConverter(job.encoder)
        converter.convert(str(folder), quantization=TYPES[job.precision])

    folder = converted(job, f"ctranslate2-{job.precision}-{ctranslate2.__version__}", write)
    threads = {"inter_threads": job.streams, "intra_threads": job.threads // job.streams}
    model = kept((folder, job.streams), lambda: ctranslate2.Encoder(str(folder), **threads))

    def forward(batch: peer_texts.Padded) -> Any:
        ids, lengths = (
            ctranslate2.StorageView.from_array(array.astype(numpy.int32))
            for array in (batch.ids, batch.mask.sum(1))
        )
        segments = batch.segments.tolist() if batch.segments.any() else None
        return numpy.asarray(model.forward_batch(ids, lengths, segments).last_hidden_state)

    each = ThreadPoolExecutor(job.streams).map if job.streams > 1 else map
    return peer_texts.encoding(job, forward, each)
