"""Reads folders of images for the trainer, to which it looks like a provider."""

import hashlib
import os
from collections import deque
from concurrent.futures import ThreadPoolExecutor
from random import Random
from typing import NamedTuple

import numpy as np

from paddle.config.state import Message
from paddle.errors import UserError
from paddle.images.decoding import BrokenImage
from paddle.images.folders import files_of, split_position
from paddle.images.transforms import pixels_of
from paddle.log import logger
from paddle.proto.Host_pb2 import ProviderInfo
from paddle.trainer.PyDataProvider2 import DataType

MIN_BLOCK = 32  # So that small batches too are decoded on several cores.
MAX_WARNINGS = 20
UNSEEN_CLASS = -(2**31)  # kUnseenClass in the trainer.


class Sample(NamedTuple):
    path: str
    label: int
    entry: int
    number: int  # From 1, among all entries. In a prediction, 0 marks an unreadable image.


def shown(path: str) -> str:
    return os.fsencode(path).decode(errors="backslashreplace")


class ImageReader:
    """It shuffles the list of files, so no more than a few blocks of pixels are ever in memory.

    An image's augmentation depends only on the pass's seed and its path, and so does its place in
    the order. So deleting a file that is skipped changes nothing for the others.
    """

    def __init__(self, request: Message) -> None:
        config = request.config
        self.source: Message = config.images
        self.image_size: int = self.source.channels * self.source.height * self.source.width
        self.layers: list[str] = [*request.input_order]
        self.predicts: bool = config.HasField("prediction")
        self.scores_unseen: bool = config.load_data_args == "scores_unseen"
        self.shard = slice(request.shard, None, request.shards)
        self.entries = [*map(os.fsdecode, request.entries)]
        self.pool = ThreadPoolExecutor(request.threads)
        self.samples = self.find_samples(request.is_train, config.for_test)
        self.waiting: deque[Sample] = deque()
        self.seed: int | None = None
        self.broken: set[str] = set()

    def describe(self) -> Message:
        """A pool of one sample has the trainer send a seed, and leave the order as it is."""
        info, source = ProviderInfo(pool_size=1, min_pool_size=1), self.source
        for layer in self.layers:
            if layer == source.image_layer:
                info.slots.add(kind=DataType.Dense, dim=self.image_size)
            else:
                info.slots.add(kind=DataType.Index, dim=len(source.class_names))
        return info

    def find_samples(self, is_train: bool, is_test: bool) -> list[Sample]:
        ids = {name: id for id, name in enumerate(self.source.class_names)}
        has_labels = self.source.label_layer in self.layers
        samples: list[Sample] = []
        skipped: dict[str, list[str]] = {}
        unseen: dict[str, str] = {}  # The class of each such file.
        for index, entry in enumerate(self.entries):
            for path, name, is_image in files_of(entry):
                if not is_image:
                    skipped.setdefault("Files that are not images", []).append(path)
                elif not has_labels or name in ids:
                    samples.append(Sample(path, ids.get(name or "", 0), index, len(samples) + 1))
                elif name and is_train:
                    raise UserError(f"{shown(path)}: its class '{name}' is not among the names=")
                elif name:
                    samples.append(Sample(path, UNSEEN_CLASS, index, len(samples) + 1))
                    unseen[path] = name
                else:
                    skipped.setdefault("Images outside the classes' folders", []).append(path)
        for what, paths in skipped.items():
            logger.warning("%s are skipped: %d, such as %s", what, len(paths), shown(paths[0]))
        where = f"{', '.join(map(shown, self.entries)):.200}"
        if all(sample.label == UNSEEN_CLASS for sample in samples):
            raise UserError(f"there are no images in {'a class folder of ' * has_labels}{where}")
        if share := self.source.held_out:
            places = map(split_position, (sample.path for sample in samples))
            kept = [s for s, at in zip(samples, places, strict=True) if (at < share) == is_test]
            if not kept:
                raise UserError(
                    f"holding out {share:g} of the {len(samples)} images in {where} leaves none to "
                    f"{'test' if is_test else 'train'} on; give another share"
                )
            samples = kept
        if paths := [sample.path for sample in samples if sample.label == UNSEEN_CLASS]:
            self.report_unseen(paths, unseen[paths[0]])
        if not self.predicts:
            logger.info("%d images to %s on", len(samples), "train" if is_train else "test")
        return samples

    def report_unseen(self, paths: list[str], name: str) -> None:
        if not self.scores_unseen:
            raise UserError(
                f"{shown(paths[0])}: training did not have its class '{shown(name)}', and the "
                "model's costs or evaluators cannot score such a class. Move that folder away"
            )
        logger.warning(
            "Images of classes that training did not have count as errors: %d, such as %s",
            len(paths),
            shown(paths[0]),
        )

    def start(self, seed: int | None) -> None:
        """Only training has a seed."""
        self.seed, order = seed, self.samples[self.shard]
        if seed is not None:
            order = sorted(order, key=self.seed_of)
        self.waiting = deque(order)

    def seed_of(self, sample: Sample) -> bytes:
        path = sample.path.removeprefix(self.entries[sample.entry]).lstrip("/")
        return hashlib.sha256(os.fsencode(f"{self.seed} {sample.entry} {path}")).digest()

    def load(self, sample: Sample) -> bytes | BrokenImage:
        random = None if self.seed is None else Random(self.seed_of(sample))
        try:
            return pixels_of(sample.path, self.source, random)
        except BrokenImage as reason:
            return reason

    def report(self, path: str, reason: BrokenImage) -> None:
        problem = f"{shown(path)} cannot be read: {reason}"
        if path in self.broken:
            return
        self.broken.add(path)
        if self.predicts and len(self.broken) == len(self.samples):
            raise UserError(problem + ". Nor can any other image" * (len(self.broken) > 1))
        if len(self.broken) <= MAX_WARNINGS:
            outcome = "Its record is empty" if self.predicts else "It is skipped"
            logger.warning("%s. %s", problem, outcome)
        if not self.predicts and len(self.broken) > max(len(self.samples[self.shard]) // 10, 3):
            raise UserError(
                f"{problem}. That makes over a tenth of the images; convert or remove them"
            )

    def read(self, count: int, block: Message) -> bool:
        """Returns whether more may follow."""
        count = max(count, MIN_BLOCK)
        samples: list[Sample] = []
        images: list[bytes] = []
        while wanted := min(count - len(images), len(self.waiting)):
            taken = [self.waiting.popleft() for _ in range(wanted)]
            for sample, image in zip(taken, self.pool.map(self.load, taken), strict=True):
                if isinstance(image, BrokenImage):
                    self.report(sample.path, image)
                    if self.predicts:  # Grey pixels keep its place in the batch.
                        samples.append(sample._replace(number=0))
                        images.append(b"\x80" * self.image_size)
                else:
                    samples.append(sample)
                    images.append(image)

        def ints(field: str) -> bytes:
            return np.array([getattr(sample, field) for sample in samples], np.int32).tobytes()

        for layer in self.layers:
            if layer == self.source.image_layer:
                block.columns.add(pixels=b"".join(images))
            else:
                block.columns.add(ids=ints("label"))
        block.entries, block.numbers = ints("entry"), ints("number")
        block.weights = np.ones(len(samples), np.int32).tobytes()
        if self.predicts:
            block.keys.extend(shown(sample.path).encode() for sample in samples)
        return bool(self.waiting)
