"""Resizing and augmentation, as an `ImageSource` message describes them."""

import math
from random import Random
from typing import Any

from paddle.config.state import Message
from paddle.images.decoding import Image, ImageEnhance, decode
from paddle.proto.DataConfig_pb2 import ImageSource

MAX_STRETCH = 4 / 3  # Of a random crop's aspect ratio.

Box = tuple[float, float, float, float]  # Left, top, right, bottom.


def crop_box(size: tuple[int, int], source: Message, random: Random | None) -> Box:
    width, height = map(float, size)
    if source.resize == ImageSource.CROP:
        scale = min(width / source.width, height / source.height)
        width, height = scale * source.width, scale * source.height
    if random and source.random_crop:
        area = random.uniform(source.random_crop, 1)
        stretch = MAX_STRETCH ** random.uniform(-1, 1)
        width, height = width * math.sqrt(area * stretch), height * math.sqrt(area / stretch)
        x, y = random.random(), random.random()
    else:
        width, height, x, y = width * source.center_crop, height * source.center_crop, 0.5, 0.5
    left, top = x * max(size[0] - width, 0), y * max(size[1] - height, 0)
    return left, top, min(left + width, size[0]), min(top + height, size[1])


def resized(image: Any, box: Box, source: Message) -> Any:
    size = source.width, source.height
    if source.resize != ImageSource.PAD:
        return image.resize(size, Image.Resampling.BICUBIC, box)
    sides = box[2] - box[0], box[3] - box[1]
    scale = min(size[0] / sides[0], size[1] / sides[1])
    width, height = (max(round(side * scale), 1) for side in sides)
    padded = Image.new(image.mode, size)
    corner = (size[0] - width) // 2, (size[1] - height) // 2
    padded.paste(image.resize((width, height), Image.Resampling.BICUBIC, box), corner)
    return padded


def augmented(image: Any, source: Message, random: Random) -> Any:
    if source.flip and random.random() < 0.5:
        image = image.transpose(Image.Transpose.FLIP_LEFT_RIGHT)
    if source.flip_vertically and random.random() < 0.5:
        image = image.transpose(Image.Transpose.FLIP_TOP_BOTTOM)
    if jitter := source.color_jitter:
        for enhancer in (ImageEnhance.Brightness, ImageEnhance.Contrast, ImageEnhance.Color):
            image = enhancer(image).enhance(1 + random.uniform(-jitter, jitter))
    if degrees := source.rotation:
        image = image.rotate(random.uniform(-degrees, degrees), Image.Resampling.BILINEAR)
    return image


def pixels_of(path: str, source: Message, random: Random | None) -> bytes:
    """In CHW order. Only with `random` is the image augmented."""
    kept = min(source.center_crop, math.sqrt(source.random_crop or 1))
    least_side = math.ceil(2 * max(source.width, source.height) / kept)
    image = decode(path, "RGB" if source.channels == 3 else "L", least_side)
    image = resized(image, crop_box(image.size, source, random), source)
    if random:
        image = augmented(image, source, random)
    return b"".join(channel.tobytes() for channel in image.split())
