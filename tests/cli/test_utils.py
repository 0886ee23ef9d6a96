"""The modules of `paddle.utils` that v1's projects import."""

import gzip
import io
import pickle
from pathlib import Path

import numpy as np
import pytest
from conftest import assert_mentions
from PIL import Image

from paddle.proto.DataFormat_pb2 import DataHeader, DataSample
from paddle.utils import image_util, plotcurve, preprocess_util, show_pb
from paddle.utils.image_multiproc import MultiProcessImageTransformer
from paddle.utils.preprocess_img import ImageClassificationDatasetCreater

GRID = np.arange(20).reshape(4, 5)


def png(pixels):
    Image.fromarray(np.uint8(pixels)).save(data := io.BytesIO(), "png")
    return data.getvalue()


def test_resizing_rounds_half_up():
    assert image_util.resize_image(Image.new("L", (4, 5)), 2).size == (2, 3)


def test_decoding_puts_channels_first():
    colour = np.stack([GRID, GRID + 1, GRID + 2])
    assert (image_util.decode_jpeg(png(colour.transpose(1, 2, 0))) == colour).all()
    assert (image_util.decode_jpeg(png(GRID)) == GRID).all()


def test_a_central_crop_rounds_down_and_pads():
    assert image_util.crop_img(GRID, 2, color=False).tolist() == [[6, 7], [11, 12]]
    padded = image_util.crop_img(np.ones((3, 1, 7), np.uint8), 4)
    assert (padded.dtype, padded[2].tolist()) == (np.float64, [[0] * 4, [1] * 4, [0] * 4, [0] * 4])


def test_training_crops_reach_every_offset_and_both_ways_round():
    np.random.seed(1)
    crops = [image_util.preprocess_img(GRID, 1, 3, True, color=False) for _ in range(200)]
    starts = {(crop[0] + 1, crop[1] - crop[0]) for crop in crops}
    corners = (0, 1, 2, 5, 6, 7)
    assert starts == {(n, 1) for n in corners} | {(n + 2, -1) for n in corners}


def test_the_mean_comes_from_an_npz_or_a_pickle(tmp_path):
    np.savez(tmp_path / "a.npz", data_mean=np.arange(48))
    preprocess_util.save_file({"data_mean": np.arange(48)}, tmp_path / "b.meta")
    for name in ("a.npz", "b.meta"):
        mean = image_util.load_meta(tmp_path / name, 4, 1)
        assert (mean.dtype, mean.tolist()) == (np.float32, [[[5]], [[21]], [[37]]])
    with pytest.raises(ValueError, match="48 values"):
        image_util.load_meta(tmp_path / "a.npz", 5, 1)


def test_oversampling_gives_corners_centre_and_mirrors():
    crops = image_util.oversample([GRID[..., None]] * 2, (2, 2))
    assert (crops.shape, crops.dtype) == ((20, 2, 2, 1), np.float32)
    assert crops[:10, 0, 0, 0].tolist() == [0, 3, 10, 13, 6, 1, 4, 11, 14, 7]


def test_the_transformer_permutes_swaps_and_subtracts_in_that_order():
    transformer = image_util.ImageTransformer((2, 0, 1), (2, 1, 0))
    transformer.set_mean(np.array([1, 2, 3]))
    assert transformer.transformer(np.float32([[[10, 20, 30]]])).tolist() == [[[29]], [[18]], [[7]]]


def test_a_pool_of_processes_repeats():
    workers = MultiProcessImageTransformer(2, crop_size=3, is_color=False)
    runs = []
    with workers.pool:
        for _ in range(2):
            np.random.seed(1)
            runs.append([(n, im.tobytes()) for im, n in workers.run([png(GRID)] * 99, range(99))])
    assert runs[0] == runs[1]
    assert [n for n, _ in runs[0]] == [*range(99)]
    assert len({pixels for _, pixels in runs[0]}) == 12


@pytest.fixture
def pictures(tmp_path):
    for part, count in (("train", 6), ("test", 1)):
        lines = ""
        for name, shade in (("light", 201), ("dark", 10)):
            (folder := tmp_path / part / name).mkdir(parents=True)
            for stray in (".hidden.png", "notes.txt", "0.png~"):
                (folder / stray).touch()
            for number in range(count):
                (folder / f"{number} a.PNG").write_bytes(png(np.full((8, 12, 3), shade)))
                lines += f"{folder}/{number} a.PNG {name}\r\n"
        (tmp_path / f"{part}.txt").write_text(f"\ufeff{lines}\r\n")
    return tmp_path


@pytest.mark.parametrize("from_list", [False, True])
def test_folders_of_images_become_balanced_batches(pictures, from_list):
    creater = ImageClassificationDatasetCreater(str(pictures), 4)
    creater.num_per_batch = 4
    if from_list:
        vars(creater).update(from_list=True, train_dir_name="train.txt", test_dir_name="test.txt")
    output = Path(creater.create_batches())

    paths = (output / "train.list").read_text().split("\n")
    assert paths == [f"{pictures}/batches/train_batch_00{n}" for n in range(3)]
    for batch in (pickle.loads(Path(path).read_bytes()) for path in paths):
        assert sorted(batch["labels"]) == [0, 0, 1, 1]
        images = [image_util.decode_jpeg(jpeg) for jpeg in batch["images"]]
        assert [image.mean() > 100 for image in images] == batch["labels"]
        assert images[0].shape == (3, 4, 6)
    meta = pickle.loads((output / "batches.meta").read_bytes())
    assert meta.pop("data_mean").tolist() == [105] * 48
    assert meta == {"image_size": 4, "mean_image_size": 4, "num_classes": 2, "color": True}
    assert pickle.loads((output / "labels.pkl").read_bytes()) == {"dark": 0, "light": 1}

    (output / "labels.pkl").unlink()
    creater.create_batches()
    assert not (output / "labels.pkl").exists()


def test_a_label_without_test_images_is_named(pictures):
    (pictures / "train/grey").mkdir()
    with pytest.raises(ValueError, match="grey"):
        ImageClassificationDatasetCreater(str(pictures), 4).create_batches()


def test_a_python_2_project_prepares_images_and_trains_on_them(project, pictures):
    project.write(
        "prepare.py",
        """\
        from paddle.utils.preprocess_img import ImageClassificationDatasetCreater
        print ImageClassificationDatasetCreater(".", 6).create_batches()
        """,
    )
    assert project.run("python", "prepare.py").stdout == "./batches\n"
    project.write(
        "provider.py",
        """\
        import io
        from paddle.trainer.PyDataProvider2 import *
        from paddle.utils.image_util import *

        def hook(settings, is_train, **rest):
            settings.is_train = is_train
            settings.mean = load_meta("batches/batches.meta", 6, 9 / 2)
            settings.slots = [dense_vector(48), integer_value(1)]

        @provider(init_hook=hook, min_pool_size=0)
        def process(settings, name):
            batch = cPickle.load(io.open(name, "rb"))
            for i in xrange(len(batch["labels"])):
                image = decode_jpeg(batch["images"][i])
                crop = preprocess_img(image, settings.mean, 4, settings.is_train)
                yield crop.astype(np.float) / 100, batch["labels"][i]
        """,
    )
    project.write(
        "config.py",
        """\
        from paddle.trainer_config_helpers import *

        define_py_data_sources2("batches/train.list", "batches/test.list", "provider", "process")
        settings(batch_size=4, learning_rate=0.01)
        scores = fc_layer(data_layer("image", 48), 2, act=SoftmaxActivation())
        outputs(classification_cost(scores, data_layer("label", 2)))
        """,
    )
    lines = project.train().splitlines()
    curves = plotcurve.read_curves(["AvgCost", "classification_error_evaluator"], lines)
    assert curves["test AvgCost"][1] < curves["test AvgCost"][0] < curves["AvgCost"][0]
    assert curves["test classification_error_evaluator"][1] == 0


def test_plotcurve_honours_the_format_and_names_a_missing_key(tmp_path, capsys):
    (tmp_path / "log").write_bytes(b"\xff\n Pass=0 AvgCost=2\n Test samples=3 cost=1e-05\r\n")
    files = ["-i", str(tmp_path / "log"), "-o", str(tmp_path / "plot")]
    assert plotcurve.main([*files, "--format=svg"]) == 0
    assert "test AvgCost" in (tmp_path / "plot").read_text()
    assert plotcurve.main([*files, "auc"]) == 1
    assert "auc=" in capsys.readouterr().err


def test_show_pb_prints_records_until_the_damage(tmp_path, capsys):
    header = DataHeader(slot_defs=[{"type": "INDEX", "dim": 7}]).SerializeToString()
    sample = DataSample(id_slots=[5] * 130).SerializeToString()
    data = bytes([len(header)]) + header + bytes([len(sample), 1]) + sample
    (path := tmp_path / "data.gz").write_bytes(gzip.compress(data))
    assert show_pb.main([str(path)]) == 0
    assert_mentions(capsys.readouterr().out, "dim: 7", "id_slots: 5\n" * 130)
    path.write_bytes(data[:-1])
    assert show_pb.main([str(path)]) == 1
    assert "cut short" in capsys.readouterr().err
