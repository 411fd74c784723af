"""transformers' own models on PyTorch: an encoder, and a classifier's fine-tuning."""

from typing import Any

import torch
from transformers import AutoModel, AutoModelForSequenceClassification

import peer_texts
from peer_job import Job, Pass, kept
from peer_torch import frozen, prepare, pretrained, training


def arguments(job: Job, batch: peer_texts.Padded) -> dict[str, Any]:
    """Only pairs need segments, which some families lack."""
    arrays = {"input_ids": batch.ids, "attention_mask": batch.mask}
    arrays |= {"token_type_ids": batch.segments} if batch.segments.any() else {}
    return {name: torch.from_numpy(array).to(job.device) for name, array in arrays.items()}


def encoder(job: Job) -> Pass:
    def load() -> Any:
        model = pretrained(AutoModel, job.encoder)
        model.pooler = None
        return frozen(model, job)

    prepare(job)
    model = kept((job.encoder, job.precision), load)

    @torch.inference_mode()
    def forward(batch: peer_texts.Padded) -> Any:
        inputs = arguments(job, batch)
        states = model(**inputs)[0]
        if job.name != "embed":
            return states
        # Summed here, so that a GPU sends back only the vectors.
        return (inputs["attention_mask"][:, None].to(states) @ states)[:, 0].float().cpu().numpy()

    return peer_texts.encoding(job, forward)


def fine_tuner(job: Job) -> Pass:
    """The texts are tokenized beforehand, as a data loader's workers would."""

    def load() -> Any:
        model = pretrained(AutoModelForSequenceClassification, job.encoder, num_labels=2)
        if job.name != "lora":
            return model
        import peft  # A GPU host need not have it.

        adapters = peft.LoraConfig(r=8, lora_alpha=16, task_type="SEQ_CLS")
        return peft.get_peft_model(model, adapters)

    prepare(job)
    model = kept((job.encoder, job.name), load)
    batches = [
        arguments(job, peer_texts.pad(peer_texts.tokenizer(job), texts))
        | {"labels": torch.arange(len(texts), device=job.device) % 2}
        for texts in job.batches
    ]
    return training(job, model, lambda batch: model(**batch).loss, batches)
