"""Writes WordNet's definitions and their classes as CSV, from Debian's wordnet-base package.

WordNet was written and classified by lexicographers at Princeton University.
"""

import csv
import random
from pathlib import Path

FOLDER = Path("/usr/share/wordnet")
CLASSES = (Path(__file__).parent / "../text_classification/classes.txt").read_text().split()
SAMPLES = 6000

if __name__ == "__main__":
    parts: dict[str, list[tuple[str, str]]] = {"train": [], "test": []}
    for kind in ("noun", "verb", "adj", "adv"):
        lines = (FOLDER / f"data.{kind}").read_text(encoding="utf-8").splitlines()
        entries = (line for line in lines if not line.startswith(" "))  # The licence is indented.
        for number, entry in enumerate(entries):
            row = entry.partition("|")[2].strip(), CLASSES[int(entry.split()[1])]
            parts["test" if number % 10 == 9 else "train"].append(row)

    Path("data").mkdir(exist_ok=True)
    for part, count in [("train", SAMPLES), ("test", 2000)]:
        with open(f"data/{part}.csv", "w", newline="", encoding="utf-8") as file:
            rows = random.Random(1).sample(parts[part], count)
            csv.writer(file).writerows([("definition", "class"), *rows])
