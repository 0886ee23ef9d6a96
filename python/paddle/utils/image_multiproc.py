"""Decodes, resizes, crops and centres images in a pool of processes."""

import functools
import io
import multiprocessing
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from PIL import Image

from paddle.python2.strings import as_bytes
from paddle.utils.image_util import Array, ImageTransformer, resize_image


class PILTransformer(ImageTransformer):
    """Scales the shorter side to `min_size` and cuts a square: the central one or, in training,
    a random one that is mirrored half of the time. Then it does what `ImageTransformer` does."""

    def __init__(
        self,
        min_size: int | None = None,
        crop_size: int | None = None,
        transpose: Sequence[int] | None = (2, 0, 1),
        channel_swap: Sequence[int] | None = None,
        mean: Any = None,
        is_train: bool = True,
        is_color: bool = True,
    ) -> None:
        super().__init__(transpose, channel_swap, mean, is_color)
        self.min_size = min_size
        self.crop_size = crop_size
        self.is_train = is_train

    def transform(self, im: Image.Image) -> Array:
        im = im.convert("RGB" if self.is_color else "L")
        pixels = np.array(resize_image(im, self.min_size) if self.min_size else im, np.float32)
        if size := self.crop_size:
            if size > min(pixels.shape[:2]):
                raise ValueError(f"crop_size={size} exceeds an image of shape {pixels.shape}")
            top, left = (
                np.random.randint(side - size + 1) if self.is_train else (side - size) // 2
                for side in pixels.shape[:2]
            )
            pixels = pixels[top : top + size, left : left + size]
        if self.is_train and np.random.randint(2):
            pixels = pixels[:, ::-1]
        return self.transformer(np.atleast_3d(pixels))

    def transform_from_string(self, data: bytes) -> Array:
        return self.transform(Image.open(io.BytesIO(as_bytes(data))))

    def transform_from_file(self, file: str) -> Array:
        with Image.open(file) as image:
            return self.transform(image)


def transformed(transform: Any, task: tuple[Any, Any, int]) -> tuple[Array, Any]:
    image, label, seed = task
    np.random.seed(seed)  # So that the crop does not depend on which process draws it.
    return transform(image), label


class MultiProcessImageTransformer:
    """`PILTransformer` in `procnum` processes, on files' contents or, if not `is_img_string`,
    on their paths."""

    def __init__(
        self,
        procnum: int = 10,
        resize_size: int | None = None,
        crop_size: int | None = None,
        transpose: Sequence[int] | None = (2, 0, 1),
        channel_swap: Sequence[int] | None = None,
        mean: Any = None,
        is_train: bool = True,
        is_color: bool = True,
        is_img_string: bool = True,
    ) -> None:
        each = PILTransformer(
            resize_size, crop_size, transpose, channel_swap, mean, is_train, is_color
        )
        self.transform = each.transform_from_string if is_img_string else each.transform_from_file
        self.pool = multiprocessing.get_context("fork").Pool(procnum)

    def run(self, data: Iterable[Any], label: Iterable[Any]) -> Iterator[tuple[Array, Any]]:
        """Each image with its label, in the order given, so that runs repeat."""
        tasks = [(*pair, np.random.randint(2**32)) for pair in zip(data, label, strict=True)]
        return self.pool.imap(functools.partial(transformed, self.transform), tasks, chunksize=32)
