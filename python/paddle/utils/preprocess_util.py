"""For scripts that prepare a data set once, before training."""

import os
import pickle
import random
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from paddle.outputs import write_output
from paddle.python2.strings import as_bytes

__all__ = ["DataBatcher", "Dataset", "DatasetCreater", "Label", "exclude_pattern", "list_dirs"]
__all__ += ["get_label_set_from_dir", "list_files", "list_images", "save_file", "save_list"]

IMAGE_EXTENSIONS = frozenset({"jpg", "png", "bmp", "jpeg"})


def save_file(data: object, filename: str) -> None:
    write_output(filename, pickle.dumps(data, protocol=2))


def save_list(l: Iterable[str], outfile: str) -> None:  # noqa: E741 (v1's name)
    write_output(outfile, b"\n".join(map(as_bytes, l)))


def exclude_pattern(f: str) -> bool:
    """Whether the name is that of a hidden file or an editor's backup."""
    return f.startswith(".") or f.endswith("~")


def _list_paths(folder: str) -> list[str]:
    names = sorted(os.listdir(folder))
    return [os.path.join(folder, name) for name in names if not exclude_pattern(name)]


def list_dirs(path: str) -> list[str]:
    return [found for found in _list_paths(path) if os.path.isdir(found)]


def list_files(path: str) -> list[str]:
    return [found for found in _list_paths(path) if os.path.isfile(found)]


def list_images(path: str, exts: Collection[str] = IMAGE_EXTENSIONS) -> list[str]:
    wanted = {f".{extension.lower()}" for extension in exts}
    return [file for file in list_files(path) if Path(file).suffix.lower() in wanted]


def get_label_set_from_dir(path: str) -> dict[str, int]:
    """Numbers the sub-folders, in the order of their names."""
    return {os.path.basename(folder): label for label, folder in enumerate(list_dirs(path))}


@dataclass(frozen=True)
class Label:
    label: int
    name: str

    def convert_to_paddle_format(self) -> int:
        return int(self.label)


@dataclass
class Dataset:
    """Samples with an item for each key. An item is saved as its `convert_to_paddle_format()`."""

    data: list[Sequence[Any]]
    keys: Sequence[str]

    def shuffle(self, even_key: str | None = None) -> None:
        """Samples that have the same item for `even_key` end up spread evenly."""
        random.shuffle(self.data)
        if even_key is None:
            return
        groups = defaultdict(list)
        for sample in self.data:
            groups[sample[self.keys.index(even_key)]].append(sample)
        places = [
            ((rank + random.random()) / len(group), sample)
            for group in groups.values()
            for rank, sample in enumerate(group)
        ]
        self.data = [sample for _, sample in sorted(places, key=lambda place: place[0])]


@dataclass
class DataBatcher:
    """Writes two data sets as pickled dicts of lists, `num_per_batch` samples in each."""

    train_data: Dataset
    test_data: Dataset
    label_set: dict[str, int]
    num_per_batch: int = 5000

    def write_batches(self, dataset: Dataset, prefix: str) -> list[str]:
        paths: list[str] = []
        for start in range(0, len(dataset.data), self.num_per_batch):
            columns = zip(*dataset.data[start : start + self.num_per_batch], strict=True)
            batch = {
                key: [item.convert_to_paddle_format() for item in column]
                for key, column in zip(dataset.keys, columns, strict=True)
            }
            paths.append(f"{prefix}_batch_{len(paths):03}")
            save_file(batch, paths[-1])
        return paths

    def create_batches_and_list(
        self, output_path: str, train_list_name: str, test_list_name: str, label_set_name: str
    ) -> None:
        """The training list comes last, since it marks the work as done."""
        save_file(self.label_set, os.path.join(output_path, label_set_name))
        for dataset, prefix, list_name in (
            (self.test_data, "test", test_list_name),
            (self.train_data, "train", train_list_name),
        ):
            paths = self.write_batches(dataset, os.path.join(output_path, prefix))
            save_list(paths, os.path.join(output_path, list_name))


class DatasetCreater:
    """Where a data set is read and written. Users change the attributes, or subclass it."""

    def __init__(self, data_path: str) -> None:
        self.data_path = data_path
        self.train_dir_name = "train"
        self.test_dir_name = "test"
        self.batch_dir_name = "batches"
        self.output_path = os.path.join(data_path, self.batch_dir_name)
        self.num_per_batch = 50000
        self.meta_filename = "batches.meta"
        self.train_list_name = "train.list"
        self.test_list_name = "test.list"
        self.label_set_name = "labels.pkl"
        self.overwrite = False
        self.from_list = False
