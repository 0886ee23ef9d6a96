"""Loading, resizing and cropping images, as v2 did with OpenCV.

An image is a uint8 array of height × width × 3 in BGR order, or of height × width if it is grey.
"""

import io
import os
import pickle
import shutil
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from paddle.errors import UserError
from paddle.python2.strings import as_bytes
from paddle.v2.data_files import tar_members
from paddle.v2.minibatch import batch
from paddle.v2.reader.decorator import require_count

__all__ = [
    "batch_images_from_tar",
    "center_crop",
    "left_right_flip",
    "load_and_transform",
    "load_image",
    "load_image_bytes",
    "random_crop",
    "resize_short",
    "simple_transform",
    "to_chw",
]

Array = np.ndarray[Any, Any]

CUBIC_A = -0.75  # OpenCV's parameter of Keys' kernel.


def decode(data: bytes, is_color: bool, source: str) -> Array:
    try:
        from PIL import Image, ImageOps
    except ImportError:
        raise UserError("images need Pillow: pip install pillow, or Debian's python3-pil") from None
    try:
        image = Image.open(io.BytesIO(data))
        if not is_color:
            image.draft("L", None)  # A JPEG's own luminance, as OpenCV takes it.
        image = ImageOps.exif_transpose(image)
        if image.mode.startswith("I"):  # 16 bits, which `convert` would clip.
            image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
        pixels = np.asarray(image.convert("RGB" if is_color else "L"))
    except Image.UnidentifiedImageError:
        raise UserError(f"cannot read {source}: it is not an image") from None
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError) as error:
        raise UserError(f"cannot read {source}: {error}") from None
    return (pixels[..., ::-1] if is_color else pixels).copy()


def load_image_bytes(bytes: Any, is_color: bool = True) -> Array:
    """Decodes the contents of an image file."""
    return decode(as_bytes(bytes), is_color, "the image's bytes")


def load_image(file: Any, is_color: bool = True) -> Array:
    path = os.fsdecode(file)
    return decode(Path(path).read_bytes(), is_color, path)


def resize_rows(im: Array, count: int) -> Array:
    """Cubic interpolation along the first axis, without antialiasing. The edges are repeated."""
    places = (np.arange(count) + 0.5) * len(im) / count - 0.5
    result = np.zeros((count, *im.shape[1:]), np.float32)
    for offset in range(-1, 3):
        rows = np.floor(places).astype(int) + offset
        x = np.abs(places - rows)
        near = ((CUBIC_A + 2) * x - (CUBIC_A + 3)) * x * x + 1
        far = CUBIC_A * (x - 1) * (x - 2) ** 2
        weights = np.where(x < 1, near, far).astype(np.float32)
        result += im.take(rows, axis=0, mode="clip") * weights.reshape(-1, *[1] * (im.ndim - 1))
    return result


def resize_short(im: Array, size: int) -> Array:
    """Scales the image bicubically, so that its shorter side is `size`."""
    size = require_count(size, "size")
    height, width = (size * side // min(im.shape[:2]) for side in im.shape[:2])
    columns = np.ascontiguousarray(resize_rows(im, height).swapaxes(0, 1))
    resized = resize_rows(columns, width).swapaxes(0, 1)
    if im.dtype.kind in "iu":
        resized = resized.round().clip(np.iinfo(im.dtype).min, np.iinfo(im.dtype).max)
    return resized.astype(im.dtype, order="C")


def to_chw(im: Array, order: Sequence[int] = (2, 0, 1)) -> Array:
    """Puts the channels first."""
    return im.transpose(order)


def margins(im: Array, size: int) -> tuple[int, int]:
    height, width = im.shape[:2]
    if require_count(size, "size") > min(height, width):
        raise ValueError(f"a crop of size {size} does not fit an image of {height} x {width}")
    return height - int(size), width - int(size)


def center_crop(im: Array, size: int, is_color: bool = True) -> Array:
    top, left = (margin // 2 for margin in margins(im, size))
    return im[top : top + int(size), left : left + int(size)]


def random_crop(im: Array, size: int, is_color: bool = True) -> Array:
    """A square at any place that fits, by `numpy.random`."""
    top, left = (np.random.randint(margin + 1) for margin in margins(im, size))
    return im[top : top + int(size), left : left + int(size)]


def left_right_flip(im: Array, is_color: bool = True) -> Array:
    return im[:, ::-1]


def simple_transform(
    im: Array,
    resize_size: int,
    crop_size: int,
    is_train: bool,
    is_color: bool = True,
    mean: Any = None,
) -> Array:
    """Resizes, crops, puts the channels first, and subtracts `mean`. The result is float32.

    In training the crop is random, and mirrored half of the time. `mean` has a number for each
    channel, or for each element of the result.
    """
    im = resize_short(im, resize_size)
    im = random_crop(im, crop_size) if is_train else center_crop(im, crop_size)
    if is_train and np.random.randint(2) == 0:
        im = left_right_flip(im)
    im = (to_chw(im) if im.ndim == 3 else im).astype(np.float32, order="C")
    if mean is None:
        return im
    given = np.asarray(mean, np.float32)
    channels = len(im) if im.ndim == 3 else 1
    if given.size in (1, channels):
        im -= given.reshape(-1, *[1] * (im.ndim - 1))
    elif given.shape in (im.shape, (im.size,)):
        im -= given.reshape(im.shape)
    else:
        raise ValueError(
            f"mean has the shape {given.shape}; it needs a number for each of the {channels} "
            f"channels, or the shape {im.shape}"
        )
    return im


def load_and_transform(
    filename: Any,
    resize_size: int,
    crop_size: int,
    is_train: bool,
    is_color: bool = True,
    mean: Any = None,
) -> Array:
    im = load_image(filename, is_color)
    return simple_transform(im, resize_size, crop_size, is_train, is_color, mean)


def batch_images_from_tar(
    data_file: str, dataset_name: str, img2label: Mapping[str, Any], num_per_batch: int = 1024
) -> str:
    """Pickles the members in `img2label` with their labels, unless that has been done.

    Returns the path of a file that lists the pickles.
    """
    folder = Path(f"{data_file}_batch", dataset_name)
    listing = f"{data_file}_batch/{dataset_name}.txt"
    if folder.exists():
        return listing
    labels = {as_bytes(name): label for name, label in img2label.items()}
    members = batch(
        lambda: tar_members(data_file, lambda name: as_bytes(name) in labels, "img2label's images"),
        num_per_batch,
    )
    folder.parent.mkdir(parents=True, exist_ok=True)
    scratch = tempfile.mkdtemp(dir=folder.parent)  # So that a failure leaves no folder to trust.
    try:
        (staged := Path(scratch, "batches")).mkdir()
        paths = []
        for number, taken in enumerate(members()):
            contents = {
                "data": [data for _, data in taken],
                "label": [labels[as_bytes(name)] for name, _ in taken],
            }
            (staged / f"batch_{number}").write_bytes(pickle.dumps(contents))
            paths.append(os.fsencode(os.path.abspath(folder / f"batch_{number}")) + b"\n")
        Path(listing).write_bytes(b"".join(paths))
        staged.rename(folder)
    finally:
        shutil.rmtree(scratch)
    return listing
