#!/usr/bin/env python3
"""Writes recorded.json: what Transformers computes for the tiny models.

It needs PyTorch and Transformers, which the tests do not.
"""

import json
import tempfile
from pathlib import Path

import tiny_resnets
import tiny_transformers as tiny
import torch
import transformers


def load(architecture, folder):
    model, found = getattr(transformers, architecture).from_pretrained(
        folder, output_loading_info=True, use_kernels=False
    )
    missing = [name for name in found["missing_keys"] if "num_batches_tracked" not in name]
    assert not missing and not found["unexpected_keys"], found
    return model.eval()


def rounded(values):
    return [round(value, 6) for value in values.flatten().tolist()]


def text_model(architecture, folder):
    """The state and the probabilities at the last token of each text."""
    model, results = load(architecture, tiny.write_model(folder, architecture)), []
    for texts in tiny.TEXTS:
        ids = tiny.ids_of(*texts, is_bert=tiny.takes_pairs(architecture))
        inputs = {"input_ids": torch.tensor([ids])}
        if architecture.startswith("Bert"):
            inputs["token_type_ids"] = (torch.arange(len(ids))[None] > ids.index(3)).long()
        logits = model(**inputs).logits.flatten(0, -2)[-1]
        states = model.base_model(**inputs).last_hidden_state[0, -1]
        results.append({"states": rounded(states), "head": rounded(logits.softmax(0))})
    return results


def resnet(kind, folder):
    model = load("ResNetForImageClassification", tiny_resnets.write_model(folder, kind))
    pixels = (tiny_resnets.PIXELS / 255 - tiny_resnets.MEAN) / tiny_resnets.STD
    image = torch.tensor(pixels).float().permute(2, 0, 1)[None]
    states = model.base_model(image).last_hidden_state
    return {"states": rounded(states), "head": rounded(model(image).logits.softmax(1))}


def main():
    recorded = {"transformers": transformers.__version__}
    with torch.no_grad(), tempfile.TemporaryDirectory() as scratch:
        for name in tiny.MODELS:
            recorded[name] = text_model(name, Path(scratch, name))
        for kind in tiny_resnets.KINDS:
            recorded[kind] = resnet(kind, Path(scratch, kind))
    lines = [f"{json.dumps(name)}: {json.dumps(value)}" for name, value in recorded.items()]
    Path(__file__).with_name("recorded.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    main()
