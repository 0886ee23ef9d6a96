"""Folders of images. They are read without a provider."""

import os
import unicodedata
from collections.abc import Iterable
from typing import Literal

from paddle.config import saved
from paddle.config.data import Data, FileList, TestData, TrainData
from paddle.config.fields import as_float, as_list, set_fields
from paddle.config.no_effect import no_effect, quote_names
from paddle.config.state import Message, current
from paddle.errors import ConfigError, about
from paddle.log import logger
from paddle.proto.DataConfig_pb2 import ImageSource

__all__ = ["define_image_sources"]

CLASS_COSTS = (
    "multi-class-cross-entropy",
    "multi_class_cross_entropy_with_selfnorm",
    "multi_binary_label_cross_entropy",
)


def define_image_sources(
    train: FileList | None,
    test: FileList | float | None,
    *,
    image: str = "image",
    label: str | None = "label",
    names: Iterable[str] | None = None,
    resize: Literal["crop", "stretch", "pad"] = "crop",
    center_crop: float = 1,
    flip: bool = False,
    flip_vertically: bool = False,
    random_crop: float | None = None,
    rotation: float = 0,
    color_jitter: float = 0,
) -> list[str]:
    """Reads images from a folder with a subfolder for each class. Returns the classes' names.

    Each image is resized to the height and width of its data layer, which has 1 or 3 channels.
    Pixels go from 0 to 1. `flip` and the arguments after it augment the training images.

    Args:
        train, test: a folder, or a Python list of folders. One of the two may be None. `test` may
            also be the share of the training images to hold out.
        image, label: the names of the two data layers. With `label=None` there are no classes.
        names: the classes, by id. By default they are the training folder's subfolders, sorted.
        resize: "crop" takes the largest middle part that has the layer's shape, "stretch" the whole
            image, and "pad" the whole image between black bars.
        center_crop: the share of each side of that part which is kept.
        flip, flip_vertically: mirrors half of the images, left to right or top to bottom.
        random_crop: in place of `center_crop`, takes a part at a random place, with from this share
            to all of the area, and an aspect ratio that is changed by up to 4/3.
        rotation: turns each image by up to so many degrees, either way.
        color_jitter: changes the brightness, contrast and saturation by up to this share.

    Example:
        classes = define_image_sources("photos", 0.1, flip=True, random_crop=0.5)
    """
    is_share = isinstance(test, int | float)
    if train is None and (test is None or is_share):
        raise ConfigError("define_image_sources needs a folder to train or test on")
    if resize not in ("crop", "stretch", "pad"):
        raise ConfigError(f'resize must be "crop", "stretch" or "pad", not {resize!r}')
    source = ImageSource(resize=resize.upper())
    set_fields(source, image_layer=image, label_layer=label)
    set_fields(source, center_crop=within("center_crop", center_crop, 0.01, 1))
    augmentation = {
        "flip": flip,
        "flip_vertically": flip_vertically,
        "random_crop": None if random_crop is None else within("random_crop", random_crop, 0.01, 1),
        "rotation": within("rotation", rotation, 0, 180),
        "color_jitter": within("color_jitter", color_jitter, 0, 1),
    }
    set_fields(source, **augmentation)
    for name, value in augmentation.items():
        if value and train is None:
            no_effect(name, "without training images")
    if isinstance(test, int | float):
        if not 0 < as_float(test, "test") < 1:
            raise ConfigError(f"the share of images to test on must be between 0 and 1, not {test}")
        source.held_out, test = test, train

    train_folders, test_folders = folders_of(train), folders_of(test)
    if label is not None:
        source.class_names.extend(class_names(names, train_folders))
    elif names is not None:
        no_effect("names", "beside label=None")
    for folders, install in [(train_folders, TrainData), (test_folders, TestData)]:
        if folders:
            data = Data("images", folders)
            data.images.CopyFrom(source)
            install(data)
    current().last_steps.append(fit_to_layers)
    return [*source.class_names]


def within(what: str, value: float, least: float, most: float) -> float:
    if isinstance(value, bool) or not least <= as_float(value, what) <= most:
        raise ConfigError(f"{what} must be from {least} to {most}, not {value}")
    return value


def folders_of(given: FileList | None) -> list[str]:
    listed = [] if given is None else as_list(given)
    if not all(isinstance(each, str | os.PathLike) for each in listed):
        raise ConfigError(f"expected a folder or a list of folders, but got {given!r}")
    return [os.path.expanduser(each) for each in listed]


def class_names(names: Iterable[str] | None, folders: list[str]) -> list[str]:
    if names is None:
        if not folders or (saved.image_classes and not saved.trains):
            return saved.image_classes
        from paddle.images.folders import classes_in  # Only here does a config need Pillow.

        found = classes_in(folders)
        if known := {*saved.image_classes}:
            if new := [name for name in found if name not in known]:
                logger.info("Classes that the checkpoint lacks: %d, %s", len(new), quote_names(new))
            return saved.image_classes + new
        if len(found) < 2:
            has = f"only in its subfolder '{found[0]}'" if found else "in none"
            raise ConfigError(
                f"{', '.join(folders)} needs a subfolder of images for each class, but has images "
                f"{has}. If the images need no classes, give label=None"
            )
        return found
    listed = [unicodedata.normalize("NFC", str(name)) for name in names]
    if isinstance(names, str) or not listed or not all(listed) or len(set(listed)) < len(listed):
        raise ConfigError(f"names must be a list of different class names, not {names!r}")
    return listed


def fit_to_layers() -> None:
    """Runs at the config's end, when the data layers are known."""
    state = current()
    for data in (state.config.data_config, state.config.test_data_config):
        if not data.HasField("images"):
            continue
        source, inputs = data.images, state.model.input_layer_names
        for name in inputs:
            with about(f"data layer '{name}'"):
                if name == source.image_layer:
                    take_shape(state.layers[name], source)
                elif name == source.label_layer:
                    check_classes(state.layers[name], data)
                else:
                    raise ConfigError(
                        "define_image_sources does not give it; name it there with image= or label="
                    )


def take_shape(layer: Message, source: Message) -> None:
    pixels = layer.height * layer.width
    if layer.size not in (pixels, 3 * pixels):
        raise ConfigError("it needs a height, a width, and a size of 1 or 3 times their product")
    set_fields(source, channels=layer.size // pixels, height=layer.height, width=layer.width)


def check_classes(layer: Message, data: Message) -> None:
    count = len(data.images.class_names)
    if not count:
        raise ConfigError("without training images, define_image_sources needs the classes' names=")
    if layer.size < count:
        raise ConfigError(f"it has size {layer.size}, but there are {count} classes")
    for name in layers_that_predict(layer.name):
        if (size := current().layers[name].size) > count:
            raise ConfigError(
                f"layer '{name}' predicts it with {size} outputs, but there are {count} classes, "
                f"so some predictions would have no name. Give that layer size={count}, or "
                f"num_classes={count} if it is a pretrained_layer"
            )


def layers_that_predict(label: str) -> list[str]:
    model = current().model
    pairs = [
        [input.input_layer_name for input in layer.inputs]
        for layer in model.layers
        if layer.type in CLASS_COSTS
    ]
    pairs += [each.input_layers for each in model.evaluators if each.type == "classification_error"]
    return [names[0] for names in pairs if names[1:2] == [label]]
