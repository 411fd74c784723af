"""An encoder on OpenVINO, under its hint for latency or for throughput. NNCF makes the int8."""

import itertools
import os
import sys
from pathlib import Path
from typing import Any

# OpenVINO and NNCF report to Intel through this package. Where they cannot import it, each takes a
# stub that sends nothing. Intel's own opt-out would change a file of the user's.
sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]

import openvino

import peer_texts
from peer_job import Job, Pass, converted, kept


def convert(job: Job, folder: Path) -> None:
    import nncf  # These are slow to import, and not needed again.
    import torch
    from transformers import AutoModel

    from peer_torch import pretrained

    class States(torch.nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.model = pretrained(AutoModel, job.encoder).eval()

        def forward(self, ids: Any, mask: Any, segments: Any) -> Any:
            pairs = {"token_type_ids": segments} if self.model.config.model_type == "bert" else {}
            return self.model(input_ids=ids, attention_mask=mask, **pairs)[0]

    pieces = peer_texts.tokenizer(job)
    example = peer_texts.pad(pieces, [job.examples[0], job.examples[-1]])
    free = {0: torch.export.Dim.DYNAMIC, 1: torch.export.Dim.DYNAMIC}
    exported = torch.export.export(
        States(), tuple(map(torch.from_numpy, example)), dynamic_shapes=[free] * len(example)
    )
    model = openvino.convert_model(exported)
    if job.precision == "int8":
        data = nncf.Dataset([list(peer_texts.pad(pieces, [text])) for text in job.examples])
        model = nncf.quantize(model, data, model_type=nncf.ModelType.TRANSFORMER)
    openvino.save_model(model, folder / "model.xml", compress_to_fp16=False)


def encoder(job: Job) -> Pass:
    name = f"openvino-{job.precision}-{openvino.__version__.split('-')[0]}"
    folder = converted(job, name, lambda folder: convert(job, folder))
    settings: dict[str, Any] = {"INFERENCE_NUM_THREADS": job.threads, "PERFORMANCE_HINT": "LATENCY"}
    if job.streams > 1:
        settings |= {"PERFORMANCE_HINT": "THROUGHPUT", "PERFORMANCE_HINT_NUM_REQUESTS": job.streams}
    # It takes bf16 where the processor has it, even if oneDNN may not use it.
    if job.precision == "fp32" or os.environ.get("ONEDNN_MAX_CPU_ISA") == "AVX2":
        settings["INFERENCE_PRECISION_HINT"] = "f32"
    model = kept(
        (folder, job.streams), lambda: openvino.compile_model(folder / "model.xml", "CPU", settings)
    )
    if job.streams == 1:
        lone = model.create_infer_request()
        return peer_texts.encoding(job, lambda batch: lone.infer(list(batch), True, True)[0])

    # Calling `infer` from several Python threads can deadlock, so one thread queues all batches.
    requests = itertools.cycle([model.create_infer_request() for _ in job.batches])

    def start(batch: peer_texts.Padded) -> Any:
        request = next(requests)
        request.start_async(list(batch))
        return request

    def wait(request: Any) -> Any:
        request.wait()
        return request.get_output_tensor().data

    return peer_texts.encoding(job, start, lambda begin, all_: [begin(x) for x in all_], wait)
