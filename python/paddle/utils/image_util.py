"""Loading, cropping and centring images, for providers and predictors.

Unless a function says otherwise, an array is channels × height × width, or height × width if grey.
"""

import io
from collections.abc import Sequence
from typing import Any

import numpy as np
from PIL import Image

from paddle.python2.pickles import load_numpy
from paddle.python2.strings import as_bytes

# v1's `import *` hands on the two modules, and its demos rely on that.
__all__ = ["Image", "np", "ImageTransformer", "crop_img", "decode_jpeg", "flip", "load_image"]
__all__ += ["load_meta", "oversample", "preprocess_img", "resize_image"]

Array = np.ndarray[Any, Any]


def load_image(img_path: str, is_color: bool = True) -> Image.Image:
    """The image as it is stored. As in v1, `is_color` changes nothing."""
    image = Image.open(img_path)
    image.load()
    return image


def resize_image(img: Image.Image, target_size: int) -> Image.Image:
    """Scales the image so that its shorter side is `target_size`."""
    width, height = (int(side * target_size / min(img.size) + 0.5) for side in img.size)
    return img.resize((width, height), Image.Resampling.LANCZOS)


def channels_first(image: Image.Image) -> Array:
    pixels = np.array(image)
    return pixels.transpose(2, 0, 1) if pixels.ndim == 3 else pixels


def decode_jpeg(jpeg_string: bytes) -> Array:
    """The pixels of a file's contents, in any format that Pillow reads."""
    return channels_first(Image.open(io.BytesIO(as_bytes(jpeg_string))))


def flip(im: Array) -> Array:
    """Swaps left and right."""
    return im[..., ::-1]


def crop_img(im: Array, inner_size: int, color: bool = True, test: bool = True) -> Array:
    """A square of the image, as float64. A side that is too short is padded with zeros first.

    It is the central square if `test`, and otherwise a random one, mirrored half of the time.
    """
    if im.ndim != (3 if color else 2):
        raise ValueError(f"color={color} does not fit an image of shape {im.shape}")
    sides = np.array(im.shape[-2:])
    if (deficits := np.maximum(inner_size - sides, 0)).any():
        margins = [(deficit // 2, deficit - deficit // 2) for deficit in deficits]
        im = np.pad(im, [(0, 0), *margins][-im.ndim :])
    top, left = (
        excess // 2 if test else np.random.randint(excess + 1)
        for excess in sides + deficits - inner_size
    )
    square = im[..., top : top + inner_size, left : left + inner_size].astype(np.float64)
    return square if test or np.random.randint(2) else flip(square)


def preprocess_img(
    im: Array, img_mean: Array, crop_size: int, is_train: bool, color: bool = True
) -> Array:
    """A flat crop of the image, less the mean. Only training crops at random."""
    centred: Array = crop_img(im, crop_size, color, test=not is_train) - img_mean
    return centred.flatten()


def load_meta(meta_path: str, mean_img_size: int, crop_size: int, color: bool = True) -> Array:
    """The centre of the mean image, which is the item `data_mean` of an .npz or a pickled dict."""
    mean = np.asarray(load_numpy(meta_path)["data_mean"])
    shape = (3, mean_img_size, mean_img_size) if color else (mean_img_size, mean_img_size)
    if mean.size != np.prod(shape):
        raise ValueError(f"{meta_path}: data_mean has {mean.size} values, so it cannot be {shape}")
    return crop_img(mean.reshape(shape), crop_size, color).astype(np.float32)


def oversample(img: Sequence[Array], crop_dims: Sequence[int]) -> Array:
    """Ten crops of each height × width × channels image: the corners and the centre, and then
    those five mirrored."""
    height, width = crop_dims
    crops = []
    for image in img:
        bottom, right = image.shape[0] - height, image.shape[1] - width
        origins = [(0, 0), (0, right), (bottom, 0), (bottom, right), (bottom // 2, right // 2)]
        five = [image[top : top + height, left : left + width] for top, left in origins]
        crops += five + [crop[:, ::-1] for crop in five]
    return np.array(crops, np.float32)


class ImageTransformer:
    """Permutes an array's axes, reorders its first axis and subtracts a mean, if each is set."""

    def __init__(
        self,
        transpose: Sequence[int] | None = None,
        channel_swap: Sequence[int] | None = None,
        mean: Any = None,
        is_color: bool = True,
    ) -> None:
        self.is_color = is_color
        self.set_transpose(transpose)
        self.set_channel_swap(channel_swap)
        self.set_mean(mean)

    def set_transpose(self, order: Sequence[int] | None) -> None:
        self.transpose = order

    def set_channel_swap(self, order: Sequence[int] | None) -> None:
        self.channel_swap = order

    def set_mean(self, mean: Any) -> None:
        """A whole image, or a number for each channel."""
        self.mean = np.reshape(mean, (-1, 1, 1)) if np.ndim(mean) == 1 else mean

    def transformer(self, data: Array) -> Array:
        """The mean is subtracted in place from an array of floats, as in v1."""
        if self.transpose is not None:
            data = data.transpose(self.transpose)
        if self.channel_swap is not None:
            data = data[list(self.channel_swap)]
        if self.mean is not None:
            data = data if data.dtype.kind == "f" else data.astype(np.float32)
            data -= self.mean
        return data
