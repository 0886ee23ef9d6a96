"""Turns a folder of images for each label into pickled batches of JPEG data."""

import io
import os
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from paddle.outputs import require_replaceable
from paddle.utils import image_util
from paddle.utils.preprocess_util import (
    DataBatcher,
    Dataset,
    DatasetCreater,
    Label,
    list_dirs,
    list_images,
    save_file,
)


@dataclass(frozen=True)
class DiskImage:
    """An image that is loaded lazily, so that memory holds one batch at most."""

    path: str
    target_size: int
    color: bool

    def read(self) -> Image.Image:
        image = image_util.load_image(self.path).convert("RGB" if self.color else "L")
        return image_util.resize_image(image, self.target_size)

    def centre(self) -> image_util.Array:
        pixels = image_util.channels_first(self.read())
        return image_util.crop_img(pixels, self.target_size, self.color)

    def convert_to_paddle_format(self) -> bytes:
        self.read().save(jpeg := io.BytesIO(), "jpeg")
        return jpeg.getvalue()


class ImageClassificationDatasetCreater(DatasetCreater):
    """Reads `train/LABEL/*` and `test/LABEL/*` under `data_path`. With `from_list`, `train` and
    `test` are text files instead, whose lines are `PATH LABEL`."""

    def __init__(self, data_path: str, target_size: int, color: bool = True) -> None:
        super().__init__(data_path)
        self.target_size = target_size
        self.color = color

    def create_batches(self) -> str:
        """Writes the batches, their two lists, the labels and the mean. Returns their folder."""
        output = os.path.join(self.data_path, self.batch_dir_name)
        if os.path.exists(os.path.join(output, self.train_list_name)) and not self.overwrite:
            return output

        lists = [Path(self.data_path, name) for name in (self.train_dir_name, self.test_dir_name)]
        for name in (
            self.train_list_name,
            self.test_list_name,
            self.label_set_name,
            self.meta_filename,
        ):
            require_replaceable(Path(output, name), lists)

        train, test = self.images_in(self.train_dir_name), self.images_in(self.test_dir_name)
        if odd := sorted(train.keys() ^ test.keys()):
            raise ValueError(f"{self.data_path}: only training or only test data has labels {odd}")
        labels = {name: label for label, name in enumerate(train)}
        batcher = DataBatcher(self.dataset(train, labels), self.dataset(test, labels), labels)
        if not batcher.train_data.data:
            raise ValueError(f"{self.data_path}: there are no images in {self.train_dir_name}")

        os.makedirs(output, exist_ok=True)
        save_file(self.meta(batcher), os.path.join(output, self.meta_filename))
        batcher.train_data.shuffle(even_key="labels")
        batcher.test_data.shuffle()
        batcher.num_per_batch = self.num_per_batch
        batcher.create_batches_and_list(
            output, self.train_list_name, self.test_list_name, self.label_set_name
        )
        return output

    def images_in(self, part: str) -> dict[str, list[str]]:
        """The paths for each label, with the labels in order."""
        path = os.path.join(self.data_path, part)
        if not self.from_list:
            return {os.path.basename(folder): list_images(folder) for folder in list_dirs(path)}
        images: dict[str, list[str]] = {}
        lines = Path(path).read_text("utf-8-sig", "surrogateescape").split("\n")
        for line in filter(None, map(str.strip, lines)):
            if len(words := line.rsplit(maxsplit=1)) != 2:
                raise ValueError(f"{path}: expected PATH LABEL, but got {line!r}")
            images.setdefault(words[1], []).append(words[0])
        names = sorted(images, key=int) if "".join(images).isdecimal() else sorted(images)
        return {name: images[name] for name in names}

    def dataset(self, images: dict[str, list[str]], labels: dict[str, int]) -> Dataset:
        return Dataset(
            [
                (DiskImage(path, self.target_size, self.color), Label(labels[name], name))
                for name, paths in images.items()
                for path in paths
            ],
            ["images", "labels"],
        )

    def meta(self, batcher: DataBatcher) -> dict[str, object]:
        samples = batcher.train_data.data
        mean = np.divide(sum(image.centre() for image, _ in samples), len(samples))
        return {
            "data_mean": mean.astype(np.int32).flatten(),
            "image_size": self.target_size,
            "mean_image_size": self.target_size,
            "num_classes": len(batcher.label_set),
            "color": self.color,
        }
