"""WordNet's definitions and their lexicographer classes, from Debian's wordnet-base package.

WordNet was written and classified by lexicographers at Princeton University.
"""

import re
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from paddle.trainer.PyDataProvider2 import (
    CacheType,
    integer_value,
    integer_value_sequence,
    provider,
    sparse_binary_vector,
)

FOLDER = Path("/usr/share/wordnet")
CLASSES = 45


def glosses(part: str) -> Iterator[tuple[str, int]]:
    """Every tenth one is held out, as the part "test"."""
    for kind in ("noun", "verb", "adj", "adv"):
        lines = (FOLDER / f"data.{kind}").read_text(encoding="utf-8").splitlines()
        entries = (line for line in lines if not line.startswith(" "))  # The licence is indented.
        for number, entry in enumerate(entries):
            if (number % 10 == 9) == (part == "test"):
                yield entry.partition("|")[2], int(entry.split()[1])


def unlabelled(path: str) -> Iterator[tuple[str, None]]:
    """A definition on each line."""
    lines = Path(path).read_text(encoding="utf-8").splitlines()
    return ((line, None) for line in lines if line.strip())


def declare(settings: Any, *, buckets: int, ordered: bool, **_: Any) -> None:
    settings.buckets, settings.ordered = buckets, ordered
    words = integer_value_sequence if ordered else sparse_binary_vector
    settings.input_types = {"words": words(buckets), "label": integer_value(CLASSES)}


@provider(init_hook=declare, cache=CacheType.CACHE_PASS_IN_MEM)
def examples(settings: Any, entry: str) -> Iterator[dict[str, Any]]:
    """The entry is "train" or "test", or for `paddle predict` a text file."""
    for gloss, label in glosses(entry) if entry in ("train", "test") else unlabelled(entry):
        words = re.findall(r"\w+|[^\w\s]", gloss.lower())
        ids = [zlib.crc32(word.encode()) % settings.buckets for word in words]
        yield {
            "words": ids if settings.ordered else sorted(set(ids)),
            "label": label,
            "text": gloss,
        }
