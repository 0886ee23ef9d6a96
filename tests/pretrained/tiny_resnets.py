"""Folders of tiny ResNets, and an image for them."""

import json
from pathlib import Path

import numpy as np
import safetensors.numpy
from tiny_transformers import CLASSES, values

STEM, WIDTHS, DEPTHS = 4, [4, 8], [1, 2]
MEAN, STD = [0.5, 0.4, 0.3], [0.2, 0.3, 0.4]
HEIGHT, WIDTH = 20, 27
PIXELS = np.random.RandomState(1).randint(0, 256, (HEIGHT, WIDTH, 3)).astype(np.uint8)
KINDS = ("basic", "bottleneck")


def convolution(module, filters, channels, side):
    name = f"{module}.convolution.weight"
    tensors = {name: values(name, (filters, channels, side, side)) / side}
    for part in ("weight", "bias", "running_mean", "running_var"):
        name = f"{module}.normalization.{part}"
        tensors[name] = values(name, filters) / 2 + (0 if part == "running_mean" else 0.5)
    return tensors


def tensors_of(kind):
    tensors, before = convolution("resnet.embedder.embedder", STEM, 3, 7), STEM
    for stage, (width, depth) in enumerate(zip(WIDTHS, DEPTHS, strict=True)):
        for number in range(depth):
            block, inner = f"resnet.encoder.stages.{stage}.layers.{number}", width // 4
            steps = [(width, before, 3), (width, width, 3)]
            if kind == "bottleneck":
                steps = [(inner, before, 1), (inner, inner, 3), (width, inner, 1)]
            for index, step in enumerate(steps):
                tensors |= convolution(f"{block}.layer.{index}", *step)
            if before != width:
                tensors |= convolution(f"{block}.shortcut", width, before, 1)
            before = width
    head = {"classifier.1.weight": (len(CLASSES), before), "classifier.1.bias": len(CLASSES)}
    return tensors | {name: values(name, shape) / 4 for name, shape in head.items()}


def write_files(folder, config, tensors):
    (folder := Path(folder)).mkdir(parents=True, exist_ok=True)
    (folder / "config.json").write_text(json.dumps(config))
    safetensors.numpy.save_file(tensors, folder / "model.safetensors", {"format": "pt"})
    return folder


def write_model(folder, kind, **changes):
    config = {
        "model_type": "resnet",
        "layer_type": kind,
        "embedding_size": STEM,
        "hidden_sizes": WIDTHS,
        "depths": DEPTHS,
        "id2label": dict(enumerate(CLASSES)),
    }
    folder = write_files(folder, config | changes, tensors_of(kind))
    statistics = {"image_mean": MEAN, "image_std": STD}
    (folder / "preprocessor_config.json").write_text(json.dumps(statistics))
    return folder
