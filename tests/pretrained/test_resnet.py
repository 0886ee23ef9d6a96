"""A ResNet through pretrained_layer. recorded.json has Transformers' results."""

import json
import re
import shutil

import numpy as np
import PIL.Image  # A config that is a function gets another `Image` among its globals.
import pytest
import safetensors.numpy
import tiny_resnets as tiny
from conftest import assert_mentions
from exported import Exported
from test_manual import ROOT, follow
from test_transformers import IMPORTS, RECORDED, output_of, records

from paddle import trainer_config_helpers as h
from paddle.errors import UserError
from paddle.pretrained import hub
from paddle.pretrained.model import fetch_files
from paddle.trainer.config_parser import parse_config

IMAGE = f'data_layer("image", {tiny.PIXELS.size}, height={tiny.HEIGHT}, width={tiny.WIDTH})'
TIMM_NAMES = {
    r"resnet\.": "",
    r"embedder\.embedder": "layer.0",
    r"encoder\.stages\.(\d)\.layers": lambda found: f"layer{int(found[1]) + 1}",
    r"layer\.(\d)\.convolution": lambda found: f"conv{int(found[1]) + 1}",
    r"layer\.(\d)\.normalization": lambda found: f"bn{int(found[1]) + 1}",
    r"shortcut\.convolution": "downsample.0",
    r"shortcut\.normalization": "downsample.1",
    r"classifier\.1": "fc",
}


def write_for_timm(folder):
    tensors = {}
    for name, tensor in tiny.tensors_of("basic").items():
        for pattern, replacement in TIMM_NAMES.items():
            name = re.sub(pattern, replacement, name)
        tensors[name] = tensor
    pixels = {"mean": tiny.MEAN, "std": tiny.STD}
    config = {"architecture": "tiny", "num_classes": 3, "pretrained_cfg": pixels}
    tiny.write_files(folder, config, tensors)


def write_photos(folder, count):
    for name, color in [("green", (40, 200, 40)), ("red", (200, 40, 40))]:
        (folder / name).mkdir(parents=True)
        for number in range(count):
            noise = np.random.RandomState(number).randint(-30, 30, (10, 10, 3))
            PIL.Image.fromarray(np.uint8(noise + color)).save(folder / name / f"{number}.png")


def test_both_layouts_compute_what_transformers_does(project):
    for kind in tiny.KINDS:
        tiny.write_model(project.folder / kind, kind)
    write_for_timm(project.folder / "timm")
    PIL.Image.fromarray(tiny.PIXELS).save(project.folder / "noise.png")
    project.write(
        "config.py",
        f"""{IMPORTS}
from paddle.trainer_config_helpers.pretrained.resnet import TIMM_SHAPES, Shape
TIMM_SHAPES["tiny"] = Shape({tiny.DEPTHS}, False, widths={tiny.WIDTHS}, stem_width={tiny.STEM})
define_image_sources(None, "noise.png")
settings(batch_size=1)
image = {IMAGE}
outputs([pretrained_layer(image, model, name=f"{{model}}.{{part}}", head=part == "head")
         for model in ("basic", "bottleneck", "timm") for part in ("states", "head")])
""",
    )
    (record,) = records(project, "--config=config.py", "--top_k=0")
    for model, kind in [("basic", "basic"), ("bottleneck", "bottleneck"), ("timm", "basic")]:
        for part, wanted in RECORDED[kind].items():
            np.testing.assert_allclose(record[f"{model}.{part}.value"], wanted, 1e-4, 1e-4)


def test_a_fixed_resnet_keeps_its_statistics_and_passes_gradients(project):
    tiny.write_model(project.folder / "model", "basic")
    write_photos(project.folder / "photos", 2)
    project.write(
        "config.py",
        f"""{IMPORTS}
define_image_sources("photos", None)
settings(batch_size=2, learning_rate=0.01)
image = img_conv_layer({IMAGE}, 1, 3, act=SigmoidActivation())
scores = pretrained_layer(image, "model", name="net", trainable=False, num_classes=2)
outputs(classification_cost(scores, data_layer("label", 2)))
""",
    )
    project.check_gradients()
    project.train()
    for name, given in tiny.tensors_of("basic").items():
        if name.startswith("resnet."):
            saved = project.values(f"out/pass-00001/_net.{name.removeprefix('resnet.')}")
            assert np.array_equal(saved, given.ravel()), name


def test_the_guide_to_images_runs_and_its_model_exports(project):
    """On a folder that has the name of its model."""
    guide, folder = "doc/how-to/train-on-images.md", project.folder
    (name,) = re.findall(r'\nMODEL = "(.*)"', (ROOT / guide).read_text())
    tiny.write_model(folder / name, "basic")
    write_photos(folder / "photos", 16)
    (folder / "new").mkdir()
    shutil.copy(folder / "photos/red/0.png", folder / "new")
    assert re.search(r"^file,class,score\nnew/0.png,(red|green),", follow(guide, folder), re.M)
    shutil.rmtree(folder / name)
    shutil.rmtree(folder / "photos")

    model = "--model_dir=output/model"
    output_of(project, "export", model, "--format=huggingface", "--output=tuned")
    tensors = safetensors.numpy.load_file(folder / "tuned/model.safetensors")
    given = tiny.tensors_of("basic")
    assert {name for name in tensors if "num_batches_tracked" not in name} == given.keys()
    assert not [name for name in given if np.array_equal(tensors[name], given[name])]
    labels = json.loads((folder / "tuned/config.json").read_text())["id2label"]
    assert labels == {"0": "green", "1": "red"}

    PIL.Image.new("RGB", (9, 9), (255, 0, 51)).save(folder / "plain.png")
    (record,) = records(project, model, "--input=plain.png", "--top_k=0")
    output_of(project, "export", model, "--format=onnx", "--output=model.onnx")
    sample = {"image": np.repeat([1, 0, 0.2], 224 * 224).tolist()}
    Exported(folder / "model.onnx").check([sample], json.dumps({"value": record["value"]}))


def test_an_export_asks_for_images_of_the_size_that_it_was_trained_on(project):
    tiny.write_model(project.folder / "basic", "basic")
    write_for_timm(project.folder / "timm")
    write_photos(project.folder / "photos", 1)
    project.write(
        "config.py",
        f"""{IMPORTS}
from paddle.trainer_config_helpers.pretrained.resnet import TIMM_SHAPES, Shape
TIMM_SHAPES["tiny"] = Shape({tiny.DEPTHS}, False, widths={tiny.WIDTHS}, stem_width={tiny.STEM})
define_image_sources("photos", None)
settings(batch_size=2, learning_rate=0.01)
image, label = data_layer("image", 3 * 16 * 24, height=16, width=24), data_layer("label")
outputs([classification_cost(pretrained_layer(image, model, name=model, num_classes=2), label)
         for model in ("basic", "timm")])
""",
    )
    project.train("--num_passes=1")

    def exported(model, file):
        flags = ["--model_dir=out", f"--layer={model}", f"--output=tuned/{model}"]
        output_of(project, "export", "--format=huggingface", *flags)
        return json.loads((project.folder / "tuned" / model / file).read_text())

    (project.folder / "tuned").mkdir()
    timm = exported("timm", "config.json")["pretrained_cfg"]
    assert (timm["input_size"], timm["crop_pct"], timm["mean"]) == ([3, 16, 24], 1, tiny.MEAN)
    basic = exported("basic", "preprocessor_config.json")
    assert (basic["size"], basic["crop_pct"]) == ({"shortest_edge": 16}, 1)
    assert basic["image_mean"] == tiny.MEAN


def test_the_hub_is_not_asked_for_a_resnets_vocabulary(tmp_path, monkeypatch):
    def download(source, names, *_, **__):
        asked.extend(names)
        return tiny.write_model(tmp_path, "basic")

    asked = []
    monkeypatch.setattr(hub, "download", download)
    monkeypatch.setattr(hub, "snapshot_of", hub.snapshot_of.__wrapped__)
    assert "config.json" in fetch_files("owner/resnet")
    assert "vocab.txt" not in asked


@pytest.mark.parametrize(
    "changes, channels, options, fact",
    [
        ({}, 1, {}, "3 channels"),
        ({}, 3, {"lora_rank": 2}, "lora_rank"),
        ({"downsample_in_first_stage": True}, 3, {}, "downsample_in_first_stage"),
        ({"depths": [1, 10**9]}, 3, {}, "stages.1.layers.2"),
        ({"model_type": None, "architecture": "resnet50d"}, 3, {}, "resnet50d"),
    ],
)
def test_what_is_not_built_is_refused_by_name(tmp_path, changes, channels, options, fact):
    def config():
        h.pretrained_layer(h.data_layer("x", channels * 64, height=8, width=8), tmp_path, **options)

    tiny.write_model(tmp_path, "basic", **changes)
    with pytest.raises(UserError) as caught:
        parse_config(config, "")
    assert_mentions(str(caught.value), tmp_path, fact)


def test_a_new_head_grows_for_a_new_class_of_images(project):
    tiny.write_model(project.folder / "model", "basic")
    photos = project.folder / "photos"
    write_photos(photos, 1)
    project.write(
        "config.py",
        f"""{IMPORTS}
classes = define_image_sources("photos", None)
settings(batch_size=2, learning_rate=0)
scores = pretrained_layer({IMAGE}, "model", num_classes=len(classes))
outputs(classification_cost(scores, data_layer("label")))
""",
    )
    project.train("--num_passes=1")
    shutil.copytree(next(photos.iterdir()), photos / "added")
    project.train("--num_passes=1", "--continue_from=out", "--save_dir=next")
    before, after = (
        records(project, f"--model_dir={run}", "--input=photos", "--top_k=9")[0]["class"]
        for run in ("out", "next")
    )
    assert sorted(after) == sorted([*before, "added"])
