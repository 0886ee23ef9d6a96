"""Opens an image file as a viewer shows it, with Pillow."""

import warnings
from typing import Any

import numpy as np

from paddle.errors import ConfigError
from paddle.installation import use_active_environment

use_active_environment()
try:
    from PIL import Image as Image
    from PIL import ImageEnhance as ImageEnhance
except ImportError as error:
    raise ConfigError(
        f"images need the Python package Pillow ({error}). Run `apt install python3-pil` if you "
        "built with make, or else `pip install '.[images]'` in the project's folder"
    ) from None

warnings.filterwarnings("ignore", module=r"PIL\.")  # About metadata, and without the file's name.
Image.init()

# Pillow reads more, but some of those by running other programs.
FORMATS = [name for name in "JPEG PNG BMP GIF TIFF WEBP PPM AVIF".split() if name in Image.OPEN]
EXIF_ORIENTATION = 274
UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


class BrokenImage(Exception):
    """The text is the reason."""


def looks_like_image(path: str) -> bool:
    try:
        Image.open(path, formats=FORMATS).close()
    except Exception:  # A decoder may raise anything.
        return False
    return True


def upright(image: Any) -> Any:
    try:
        turn = UPRIGHT.get(image.getexif().get(EXIF_ORIENTATION))
    except Exception:  # Viewers too pass over damaged metadata.
        return image
    # Pillow turns a TIFF as it loads it.
    return image if turn is None or image.format == "TIFF" else image.transpose(turn)


def in_mode(image: Any, mode: str, format: str) -> Any:
    if image.mode == "F" or (image.mode == "I" and format == "TIFF"):
        raise BrokenImage("its pixels are floats or signed numbers, whose range is not known")
    if image.mode.startswith("I"):  # 16 bits, which `convert` would clip.
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    if image.mode in ("RGBA", "LA", "PA") or "transparency" in image.info:
        white = Image.new("RGBA", image.size, "white")
        image = Image.alpha_composite(white, image.convert("RGBA"))
    return image if image.mode == mode else image.convert(mode)


def decode(path: str, mode: str, least_side: int) -> Any:
    """A large JPEG is decoded at a smaller scale, which is faster, but not below `least_side`."""
    try:
        with open(path, "rb") as file:
            image = Image.open(file, formats=FORMATS)
            image.draft(None, (least_side, least_side))
            image.load()
            return in_mode(upright(image), mode, image.format)
    except Image.UnidentifiedImageError:
        raise BrokenImage(f"it is damaged, or is none of {', '.join(FORMATS)}") from None
    except MemoryError:  # No fault of the file's.
        raise
    except Exception as error:
        raise BrokenImage(getattr(error, "strerror", None) or str(error)) from None
