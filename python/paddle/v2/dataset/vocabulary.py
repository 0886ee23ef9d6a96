"""Numbers the words of the text data sets. Words are bytes here, whatever the caller's dialect."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

from paddle.python2.strings import as_bytes
from paddle.v2.caller import Caller

UNKNOWN = b"<unk>"


def by_frequency(counts: Counter[bytes], cutoff: float) -> dict[bytes, int]:
    """Ids for the words above the cutoff: the most frequent first, ties in byte order."""
    words = [word for word, count in counts.items() if count > cutoff and word != UNKNOWN]
    return by_position([*sorted(words, key=lambda word: (-counts[word], word)), UNKNOWN])


def by_position(words: Iterable[bytes]) -> dict[bytes, int]:
    return {word.strip(): number for number, word in enumerate(words)}


def for_caller(ids: Mapping[bytes, int], encoding: str = "utf-8") -> dict[str, int]:
    caller = Caller()
    pairs = [(caller.text(word, encoding), number) for word, number in ids.items()]
    result: dict[str, int] = caller.mapping(pairs)
    return result


def from_caller(word_idx: Mapping[Any, int]) -> dict[bytes, int]:
    """The caller's dict may have text of either dialect, or bytes."""
    ids = {bytes(as_bytes(word)): number for word, number in word_idx.items()}
    if UNKNOWN not in ids:
        raise KeyError("word_idx has no '<unk>', which stands for the words that it lacks")
    return ids
