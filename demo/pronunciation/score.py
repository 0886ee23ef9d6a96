"""Prints some of the pronunciations in a result file, and its word and phoneme error rates.

A word is scored against the nearest of its pronunciations in the dictionary.
"""

import sys
from pathlib import Path

from dictionary import END, entries, phonemes, words


def edit_distance(a: list[str], b: list[str]) -> int:
    row = list(range(len(b) + 1))
    for i, x in enumerate(a, 1):
        above, row = row, [i]
        for j, y in enumerate(b):
            row.append(min(row[j] + 1, above[j + 1] + 1, above[j] + (x != y)))
    return row[-1]


def main(result: str) -> None:
    lines = Path(result).read_text(encoding="utf-8").splitlines()
    wrong_words = edits = length = 0
    for number, (word, line) in enumerate(zip(words("test"), lines, strict=True)):
        said = [phonemes()[id_] for id_ in map(int, line.split()[1:]) if id_ != END]
        distance, nearest = min((edit_distance(said, way), way) for way in entries()[word])
        wrong_words += distance > 0
        edits += distance
        length += len(nearest)
        if number % 600 == 300:
            correction = f"  (should be {' '.join(nearest)})" if distance else ""
            print(f"{word:16}{' '.join(said)}{correction}")
    print(
        f"{len(lines)} unseen words: word error rate {wrong_words / len(lines):.1%}, "
        f"phoneme error rate {edits / length:.1%}"
    )


if __name__ == "__main__":
    main(sys.argv[1])
