"""Compares the predictions in a CSV file with the exact solution, and fails if they are far off."""

import csv
import math
import sys
from pathlib import Path

from oscillator import DAMPING, STIFFNESS

TOLERANCE = 0.01


def exact(t: float) -> float:
    decay = DAMPING / 2
    frequency = math.sqrt(STIFFNESS - decay**2)
    angle = frequency * t
    return math.exp(-decay * t) * (math.cos(angle) + decay / frequency * math.sin(angle))


def main(predictions: str) -> None:
    rows = csv.DictReader(Path(predictions).read_text().splitlines())
    solution = [(float(row["time"]), float(row["value"])) for row in rows]
    print("    t  network    exact")
    for t, u in solution[:: len(solution) // 12]:
        print(f"{t:5.2f}{u:9.4f}{exact(t):9.4f}")
    errors = [abs(u - exact(t)) for t, u in solution]
    print(f"The largest error at {len(solution)} times is {max(errors):.1e}")
    if not all(error <= TOLERANCE for error in errors):
        sys.exit(f"That is above the tolerance of {TOLERANCE}")


if __name__ == "__main__":
    main(sys.argv[1])
