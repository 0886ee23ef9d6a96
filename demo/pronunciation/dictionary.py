"""Carnegie Mellon University's pronouncing dictionary, from Debian's pocketsphinx-en-us package."""

import functools
import re
import zlib
from pathlib import Path

FILE = Path("/usr/share/pocketsphinx/model/en-us/cmudict-en-us.dict")
LETTERS = "abcdefghijklmnopqrstuvwxyz'"
START, END = 0, 1


@functools.cache
def entries() -> dict[str, list[list[str]]]:
    """Each word with its pronunciations, of which the file calls the second "word(2)"."""
    found: dict[str, list[list[str]]] = {}
    for line in FILE.read_text(encoding="utf-8").splitlines():
        head, *sounds = line.split()
        if word := re.fullmatch(rf"([{LETTERS}]+)(\(\d\))?", head):
            found.setdefault(word[1], []).append(sounds)
    return found


@functools.cache
def phonemes() -> list[str]:
    used = {sound for ways in entries().values() for way in ways for sound in way}
    return ["<start>", "<end>", *sorted(used)]


def words(part: str) -> list[str]:
    """One word in twenty is held out, as the part "test"."""
    return [word for word in entries() if (zlib.crc32(word.encode()) % 20 == 0) == (part == "test")]
