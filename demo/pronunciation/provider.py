"""Spellings, with their phonemes for training and without them for generating."""

from collections.abc import Iterator
from typing import Any

from dictionary import END, LETTERS, START, entries, phonemes, words

from paddle.trainer.PyDataProvider2 import CacheType, integer_value_sequence, provider

SPELLING = {"letters": integer_value_sequence(len(LETTERS))}
SOUNDS = integer_value_sequence(len(phonemes()))


def spell(word: str) -> list[int]:
    return [LETTERS.index(letter) for letter in word]


@provider(
    input_types={**SPELLING, "previous": SOUNDS, "next": SOUNDS}, cache=CacheType.CACHE_PASS_IN_MEM
)
def pairs(settings: Any, part: str) -> Iterator[dict[str, list[int]]]:
    for word in words(part):
        for way in entries()[word]:
            ids = [phonemes().index(sound) for sound in way]
            yield {"letters": spell(word), "previous": [START, *ids], "next": [*ids, END]}


@provider(input_types=SPELLING)
def spellings(settings: Any, part: str) -> Iterator[dict[str, list[int]]]:
    for word in words(part):
        yield {"letters": spell(word)}
