"""Times what a provider does with words, in each dialect. Prints seconds of CPU time.

usage: PYTHONPATH=build/python python benchmark/dialects.py
"""

import os
import random
import tempfile
import time

from paddle.python2 import loading, project

WORDS = 1_000_000
SIGNS = {"Python 3": "import pathlib", "Python 2": "xrange", "undecided": ""}
STEPS = {
    "count 1M distinct words": """
counts = {}
for line in open("words"):
    for word in line.split():
        counts[word] = counts.get(word, 0) + 1
""",
    "number them": "ids = {word: number for number, word in enumerate(counts)}",
    "read 100k samples of 10": """
for line in open("words"):
    sample = {"words": [ids[word] for word in line.split()], "label": 0}
""",
    "a set of them, listed": """
distinct = set()
for word in words:
    distinct.add(word)
list(distinct)
""",
}


def main() -> None:
    rng = random.Random(1)
    words = [f"{rng.getrandbits(36):x}" for _ in range(WORDS)]
    with open("words", "w") as file:
        file.writelines(" ".join(words[i : i + 10]) + "\n" for i in range(0, WORDS, 10))
    for dialect, sign in SIGNS.items():
        scope = {"words": words}
        for step, code in STEPS.items():
            project.begin_config()
            start = time.process_time()
            loading.run(f"{sign}\n{code}".encode(), "provider.py", scope)
            print(f"{dialect:10} {step:26} {time.process_time() - start:5.2f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        main()
