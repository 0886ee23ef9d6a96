"""paddle.v2's `image` and `plot`."""

import pickle
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image
from tiny_datasets import image_file, write, write_tar

from paddle.errors import UserError
from paddle.v2 import image
from paddle.v2.plot import Ploter

RGB = np.random.default_rng(0).integers(0, 256, (6, 9, 3), np.uint8)
BGR = RGB[..., ::-1]


def test_any_image_loads_as_bgr_or_grey(tmp_path):
    loaded = image.load_image(write(tmp_path / "a.png", image_file(RGB)))
    assert loaded.dtype == np.uint8 and loaded.flags.writeable and (loaded == BGR).all()
    grey = image.load_image_bytes(image_file(RGB), is_color=False)
    np.testing.assert_allclose(grey, RGB @ [0.299, 0.587, 0.114], atol=1)
    for pixels in grey, grey.astype(np.uint16) * 256 + 7:
        assert (image.load_image_bytes(image_file(pixels)) == np.dstack([grey] * 3)).all()
    assert (image.load_image_bytes(image_file(np.dstack([RGB, grey]))) == BGR).all()
    (exif := Image.Exif())[0x112] = 6  # The camera was turned.
    assert (image.load_image_bytes(image_file(RGB, exif=exif)) == np.rot90(BGR, -1)).all()

    for contents in b"text", image_file(RGB)[:80]:
        with pytest.raises(UserError, match="cannot read .*b.png"):
            image.load_image(write(tmp_path / "b.png", contents))


def test_resizing_is_opencvs_bicubic():
    assert image.resize_short(BGR, 5).shape == (5, 7, 3)
    assert image.resize_short(BGR[..., 0].T, 13).shape == (19, 13)
    assert (image.resize_short(BGR, 6) == BGR).all()
    # Halfway between two pixels, the four weights are -3/32, 19/32, 19/32 and -3/32.
    stripes = np.array([[32, 64, 128, 96, 255, 255, 255, 0]] * 2, np.uint8)
    assert image.resize_short(stripes, 1).tolist() == [[42, 103, 255, 128]]


def test_crops_flips_and_transforms():
    assert (image.center_crop(BGR, 3) == BGR[1:4, 3:6]).all()
    assert (image.left_right_flip(BGR[..., 0], False) == BGR[:, ::-1, 0]).all()
    with pytest.raises(ValueError, match="7 does not fit an image of 6 x 9"):
        image.random_crop(BGR, 7)

    centre = BGR[1:5, 2:6].transpose(2, 0, 1).astype(np.float32)
    for mean, less in (None, 0), ([1, 2, 3], [[[1]], [[2]], [[3]]]), (centre, centre):
        found = image.simple_transform(BGR, 6, 4, False, mean=mean)
        assert found.dtype == np.float32 and (found == centre - less).all()
    assert (image.simple_transform(BGR[..., 0], 6, 4, False, False, [9]) == centre[0] - 9).all()
    with pytest.raises(ValueError, match="each of the 3 channels"):
        image.simple_transform(BGR, 6, 4, False, mean=[1, 2, 3, 4])

    np.random.seed(0)
    places = np.arange(6, dtype=np.uint8).reshape(2, 3)
    seen = {tuple(image.simple_transform(places, 2, 2, True, False)[0]) for _ in range(40)}
    assert seen == {(0, 1), (1, 0), (1, 2), (2, 1)}


def test_a_tars_images_are_batched_once_and_completely(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tar = write_tar(tmp_path / "all.tgz", {f"jpg/{n}": bytes([n]) * 9 for n in range(4)})
    labels = {"jpg/0": 5, "jpg/1": 6, "jpg/3": 7}
    whole = tar.read_bytes()
    tar.write_bytes(whole[:-4])
    with pytest.raises(UserError, match="cannot read all.tgz"):
        image.batch_images_from_tar("all.tgz", "train", labels, 2)
    assert not list(Path("all.tgz_batch").iterdir())

    tar.write_bytes(whole)
    listing = image.batch_images_from_tar("all.tgz", "train", labels, 2)
    tar.unlink()
    assert (
        image.batch_images_from_tar("all.tgz", "train", {}) == listing == "all.tgz_batch/train.txt"
    )
    paths = Path(listing).read_text().splitlines()
    assert paths == [str(tmp_path / f"all.tgz_batch/train/batch_{n}") for n in (0, 1)]
    assert [pickle.loads(Path(path).read_bytes()) for path in paths] == [
        {"data": [b"\0" * 9, b"\1" * 9], "label": [5, 6]},
        {"data": [b"\3" * 9], "label": [7]},
    ]


def test_a_ploter_draws_the_curves_that_have_points(tmp_path, monkeypatch, caplog):
    monkeypatch.delenv("DISABLE_PLOT", raising=False)
    ploter = Ploter("_cost in $\\x$", "unused")
    ploter.append("_cost in $\\x$", 1, 0.5)
    with pytest.raises(ValueError, match="no curve 'other'"):
        ploter.append("other", 1, 0.5)
    ploter.plot(tmp_path / "curves.svg")
    drawn = (tmp_path / "curves.svg").read_text()
    assert "_cost in $\\x$" in drawn and "unused" not in drawn
    ploter.reset()
    ploter.plot(tmp_path / "curves.svg")
    assert "_cost" not in (tmp_path / "curves.svg").read_text()

    ploter.plot(tmp_path / "bare")
    assert Image.open(tmp_path / "bare.png").format == "PNG"

    ploter.plot()
    ploter.plot()
    assert caplog.text.count("outside a notebook") == 1
    shown = []
    display = SimpleNamespace(
        Image=dict, clear_output=lambda wait: shown.clear(), display=shown.append
    )
    monkeypatch.setitem(sys.modules, "IPython", SimpleNamespace(get_ipython=object))
    monkeypatch.setitem(sys.modules, "IPython.display", display)
    shown.append("the cell's earlier output")
    ploter.plot()
    assert [picture["data"][1:4] for picture in shown] == [b"PNG"]


def test_a_disabled_ploter_needs_no_matplotlib(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    monkeypatch.setenv("DISABLE_PLOT", "True")
    (ploter := Ploter("cost")).append("cost", 1, 0.5)
    monkeypatch.delenv("DISABLE_PLOT")
    ploter.plot(tmp_path / "curves.png")
    assert not list(tmp_path.iterdir())
    with pytest.raises(UserError, match="DISABLE_PLOT"):
        Ploter("cost")
