"""define_image_sources: folders as people have them, and runs that repeat."""

import json
import os
import shutil
from random import Random

import numpy as np
import PIL.Image  # A config that is a function gets another `Image` among its globals.
import PIL.ImageOps
import pytest
from conftest import Project, assert_mentions

from paddle import trainer_config_helpers as h
from paddle.errors import UserError
from paddle.host.images import ImageReader
from paddle.images.decoding import BrokenImage
from paddle.images.folders import classes_in, split_position
from paddle.images.transforms import pixels_of
from paddle.proto.DataConfig_pb2 import ImageSource
from paddle.proto.Host_pb2 import Block, OpenProvider
from paddle.trainer.config_parser import parse_config

NOISE = np.random.RandomState(1).randint(0, 256, (4, 6, 3)).astype(np.uint8)
COLORS = {"blue": (40, 40, 200), "grün, hell": (40, 200, 40), "red": (200, 40, 40)}
CONFIG = """\
from paddle.trainer_config_helpers import *

define_image_sources(
    "photos", 0.2, flip=True, random_crop=0.5, rotation=10, color_jitter=0.1)
settings(batch_size=8, learning_rate=0.02, learning_method=AdamOptimizer())
image = data_layer("image", 3 * 4 * 6, height=4, width=6)
scores = fc_layer(name="scores", input=image, act=SoftmaxActivation())
outputs(classification_cost(scores, data_layer("label")))
"""


def read(path, random=None, channels=3, height=4, width=6, **fields):
    source = ImageSource(channels=channels, height=height, width=width, **fields)
    pixels = np.frombuffer(pixels_of(str(path), source, random), np.uint8)
    return pixels.reshape(channels, height, width).transpose(1, 2, 0)


def saved(path, pixels, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    (PIL.Image.fromarray(pixels) if isinstance(pixels, np.ndarray) else pixels).save(
        path, **options
    )
    return path


def write_photos(folder, count=20):
    for name, color in COLORS.items():
        for number in range(count):
            noise = np.random.RandomState(number).randint(-40, 40, (9, 7 + number, 3))
            saved(folder / name / f"{number}.png", np.uint8(noise + color))
    return folder


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_photo_is_turned_as_its_exif_says(tmp_path, orientation):
    exif = PIL.Image.Exif()
    exif[274] = orientation
    path = saved(tmp_path / "a.jpg", NOISE, exif=exif)
    wanted = np.asarray(PIL.ImageOps.exif_transpose(PIL.Image.open(path)))
    assert np.array_equal(read(path, height=len(wanted), width=wanted.shape[1]), wanted)


def test_every_kind_of_pixel_becomes_rgb_or_grey(tmp_path):
    def color(mode, value, name="a.png", channels=3, **options):
        image = PIL.Image.new(mode, (6, 4), value)
        if mode == "P":
            image.putpalette([0, 0, 0, 10, 20, 30])
        return read(saved(tmp_path / name, image, **options), channels=channels)[0, 0].tolist()

    assert color("L", 70) == color("I;16", 70 * 257) == [70] * 3
    assert color("1", 1) == color("LA", (0, 0)) == color("P", 1, transparency=1) == [255] * 3
    assert color("P", 1) == color("P", 1, "a.gif") == [10, 20, 30]
    assert color("RGBA", (255, 0, 0, 128)) == [255, 127, 127]
    assert color("CMYK", (255, 0, 0, 0), "a.tif") == [0, 255, 255]
    assert color("RGB", (255, 0, 0), channels=1) == [76]
    with pytest.raises(BrokenImage, match="floats"):
        color("F", 0.5, "a.tif")


def test_an_image_is_cropped_stretched_or_padded(tmp_path):
    path = saved(tmp_path / "a.png", NOISE)
    assert np.array_equal(read(path, width=4), NOISE[:, 1:5])
    assert np.array_equal(read(path, height=2, width=2, center_crop=0.5), NOISE[1:3, 2:4])
    padded = np.pad(NOISE, [(1, 1), (0, 0), (0, 0)])
    assert np.array_equal(read(path, height=6, resize="PAD"), padded)
    stretched = PIL.Image.fromarray(NOISE).resize((4, 4), PIL.Image.Resampling.BICUBIC)
    assert np.array_equal(read(path, width=4, resize="STRETCH"), stretched)


@pytest.mark.parametrize(
    "fields, kinds",
    [
        ({}, 1),
        ({"flip": True}, 2),
        ({"flip": True, "flip_vertically": True}, 4),
        ({"random_crop": 0.3}, 12),
        ({"rotation": 90}, 12),
        ({"color_jitter": 0.5}, 12),
    ],
)
def test_only_training_is_augmented(tmp_path, fields, kinds):
    path = saved(tmp_path / "a.png", NOISE)
    assert np.array_equal(read(path, **fields), NOISE)
    assert len({read(path, Random(seed), **fields).tobytes() for seed in range(12)}) == kinds


def test_classes_are_the_visible_subfolders_with_images(tmp_path):
    for name in ["10/a.PNG", "9/deep/a.png", "cafe\u0301/a.png", ".cache/a.png", "__MACOSX/a.png"]:
        saved(tmp_path / name, NOISE)
    saved(tmp_path / "bare/no_suffix", NOISE, format="PNG")
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes/a.txt").write_text("no image")
    (tmp_path / "notes/up").symlink_to("..")
    os.mkfifo(tmp_path / "notes/pipe.png")
    assert classes_in([str(tmp_path)]) == ["9", "10", "bare", "café"]


def reader_of(folder, for_test=False, shard=0, shards=1, **fields):
    shape = {"channels": 3, "height": 2, "width": 2, "image_layer": "x", "label_layer": "y"}
    config = {"for_test": for_test, "images": shape | {"class_names": COLORS} | fields}
    request = OpenProvider(config=config, input_order="xy", is_train=not for_test)
    request.MergeFrom(OpenProvider(entries=[os.fsencode(folder)], shard=shard, shards=shards))
    return ImageReader(request)


def test_an_image_stays_on_its_side_of_the_split_and_its_copies_too(tmp_path):
    def side(for_test):
        samples = reader_of(tmp_path, for_test, held_out=0.3).samples
        return {open(sample.path, "rb").read() for sample in samples}  # noqa: SIM115

    write_photos(tmp_path)
    train, test = side(False), side(True)
    assert not train & test and len(train | test) == 60 and 10 < len(test) < 26
    shutil.copytree(tmp_path / "red", tmp_path / "red/copies")
    assert (side(False), side(True)) == (train, test)


def test_the_hash_of_the_split_never_changes(tmp_path):
    """A resumed run would otherwise test on images that it has trained on."""
    (tmp_path / "file").write_bytes(bytes(range(251)) * 100)
    assert split_position(str(tmp_path / "file")) == 0.49183029611594975


def test_each_pass_has_a_new_order_and_each_rank_its_own_images(tmp_path):
    def order(seed, **shard):
        reader, block = reader_of(tmp_path, **shard), Block()
        reader.start(seed)
        reader.read(100, block)
        return np.frombuffer(block.numbers, np.int32).tolist()

    write_photos(tmp_path, 5)
    assert order(1) == order(1) != order(2)
    parts = order(1, shard=0, shards=2) + order(1, shard=1, shards=2)
    assert sorted(parts) == order(None) == [*range(1, 16)]


def test_many_broken_images_stop_training(tmp_path):
    for path in write_photos(tmp_path, 5).glob("red/*"):
        path.write_bytes(b"")
    reader = reader_of(tmp_path)
    reader.start(1)
    with pytest.raises(UserError, match="a tenth"):
        reader.read(100, Block())


@pytest.mark.parametrize(
    "folder, options, size, fact",
    [
        ("absent", {}, 3, "absent"),
        ("set", {}, 3, "set/train"),
        ("set/train/red", {}, 3, "a subfolder of images for each class"),
        ("set/train", {}, 2, "3 classes"),
        ("set/train", {}, 5, "5 outputs, but there are 3 classes"),
        ("set/train", {"image": "pixels"}, 3, "image="),
        ("set/train", {"random_crop": True}, 3, "random_crop"),
    ],
)
def test_a_mistake_in_the_config_is_named(tmp_path, folder, options, size, fact):
    def config():
        h.define_image_sources(tmp_path / folder, None, **options)
        h.settings(batch_size=1)
        x = h.fc_layer(h.data_layer("image", 4, height=2, width=2), size, h.SoftmaxActivation())
        h.outputs(h.classification_cost(x, h.data_layer("label", size)))

    write_photos(tmp_path / "set/train", 1)
    with pytest.raises(UserError, match=fact):
        parse_config(config, "")


@pytest.mark.parametrize("layer, fact", [("image", "3 times"), ("y", "image= or label=")])
def test_a_data_layer_without_a_size_is_told_what_it_needs(tmp_path, layer, fact):
    def config():
        h.define_image_sources(tmp_path, None, names=["a", "b"])
        h.data_layer(layer)

    with pytest.raises(UserError, match=fact):
        parse_config(config, "")


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("images"))
    photos = write_photos(project.folder / "photos")
    (photos / "red/Thumbs.db").write_text("no image")
    (photos / "red/._0.png").write_text("no image")
    (photos / "red/cut.png").write_bytes((photos / "red/9.png").read_bytes()[:200])
    project.write("config.py", CONFIG)
    project.log = project.train("--threads=2", "--saving_period_by_batches=5")
    return project


def test_stray_and_broken_files_are_skipped_and_named(trained):
    assert "Thumbs.db" in trained.log and "._0.png" not in trained.log
    assert trained.log.count("photos/red/cut.png cannot be read") == 1


def test_threads_and_resuming_change_no_bit(trained):
    shutil.copytree(trained.folder / "out/pass-00000-001", trained.folder / "again/pass-00000-001")
    trained.train("--threads=1", "--save_dir=again", "--resume")
    assert trained.saved("again/pass-00001") == trained.saved()


def test_a_run_resumes_after_a_broken_image_is_deleted(trained, tmp_path):
    project = Project(tmp_path)
    project.write("config.py", CONFIG)
    shutil.copytree(trained.folder / "out/pass-00000-001", tmp_path / "out/pass-00000-001")
    shutil.copytree(trained.folder / "photos", tmp_path / "photos")
    (tmp_path / "photos/red/cut.png").unlink()
    (tmp_path / "photos/blue/0 (lost).png").symlink_to("absent")
    project.train("--resume")
    assert project.saved() == trained.saved()


def test_a_checkpoint_alone_names_the_class_of_each_file(trained, tmp_path):
    project = Project(tmp_path)
    shutil.copytree(trained.folder / "out/pass-00001", tmp_path / "model")
    write_photos(tmp_path / "new", 1)
    done = project.run("predict", "--model_dir=model", "--input=new")
    assert [line.rpartition(",")[0] for line in done.stdout.splitlines()] == [
        "file,class",
        "new/blue/0.png,blue",
        '"new/grün, hell/0.png","grün, hell"',
        "new/red/0.png,red",
    ], done.stderr

    # The ids are those of training, though a class is missing here and another is new.
    (tmp_path / "new/blue").rename(tmp_path / "new/violet")
    project.write("config.py", CONFIG)
    log = project.train("--job=test", "--init_model_path=model", "--input=new")
    assert_mentions(log, "samples=3", "classification_error_evaluator=0.333", "violet")

    (tmp_path / "new/empty.jpg").touch()
    done = project.run("predict", "--model_dir=model", "--input=new/*.jpg")
    assert done.returncode == 1 and "new/empty.jpg cannot be read" in done.stderr


def test_predictions_do_not_replace_an_image_that_a_pattern_matches(trained):
    saved(trained.folder / "other/a.png", NOISE)
    flags = ["--model_dir=out", "--input=other/*.png", "--output=other/a.png"]
    assert "would replace" in trained.run("predict", *flags).stderr


def test_a_new_class_is_refused_where_the_cost_cannot_score_it(tmp_path):
    project = Project(tmp_path)
    write_photos(tmp_path / "photos", 1)
    (write_photos(tmp_path / "new", 1) / "blue").rename(tmp_path / "new/violet")
    config = CONFIG.replace("0.2", '"new"').replace("classification_cost(scores", "hsigmoid(image")
    project.write("config.py", config)
    assert_mentions(project.refusal(), "'violet'", "cannot score")


def test_a_damaged_image_gets_an_empty_record(trained):
    (write_photos(trained.folder / "mixed", 1) / "cut.jpg").touch()
    flags = ["predict", "--model_dir=out", "--input=mixed"]
    done = trained.run(*flags)
    assert done.returncode == 0 and "mixed/cut.jpg cannot be read" in done.stderr
    lines = done.stdout.splitlines()
    assert len(lines) == 5 and lines[2] == "mixed/cut.jpg,,"
    assert lines[4].startswith("mixed/red/0.png,red,")
    lines = trained.run(*flags, "--format=jsonl", "--top_k=2").stdout.splitlines()
    nulls = [None, None]
    assert json.loads(lines[1]) == {"file": "mixed/cut.jpg", "class": nulls, "score": nulls}


def test_a_pattern_that_the_shell_has_expanded_is_named(trained):
    done = trained.run("predict", "--model_dir=out", "--input", "a.jpg", "b.jpg")
    assert done.returncode == 1
    assert_mentions(done.stderr, "--input", "'b.jpg'", "quotes")


@pytest.fixture
def copied(trained, tmp_path):
    project = Project(tmp_path)
    project.write("config.py", CONFIG)
    shutil.copytree(trained.folder / "out/pass-00001", tmp_path / "out/pass-00001")
    write_photos(tmp_path / "photos")
    return project


def classes_of(checkpoint):
    return json.loads((checkpoint / "columns.json").read_text())["inputs"][0]["classes"]


@pytest.mark.parametrize("has_state", [True, False])
def test_initial_values_keep_their_class_ids(copied, has_state):
    photos, flags = copied.folder / "photos", ["--init_model_path=out", "--save_dir=next"]
    if not has_state:
        (copied.folder / "out/pass-00001/resume.state").unlink()
    (photos / "blue").rename(photos / "violet")
    assert_mentions(copied.refusal(*flags), "'violet'", "--continue_from", "names=")
    shutil.rmtree(photos / "violet")
    copied.train(*flags)
    assert classes_of(copied.folder / "next/pass-00001") == [*COLORS]


def test_a_run_continues_with_a_new_class_as_resume_advises(copied):
    for number in range(20):
        saved(copied.folder / f"photos/black/{number}.png", np.full_like(NOISE, number))
    advice = "--continue_from=out/pass-00001"
    assert_mentions(copied.refusal("--resume", "--num_passes=3"), "'black'", advice)
    copied.train(advice, "--num_passes=6")
    assert classes_of(copied.folder / "out/pass-00005") == [*COLORS, "black"]
    log = copied.train("--resume", "--num_passes=7")
    assert "classification_error_evaluator=0" in log.rpartition("Test samples")[2].split()
