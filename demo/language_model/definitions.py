"""WordNet's definitions, from Debian's wordnet-base package. As a script, writes their vocabulary.

WordNet was written by lexicographers at Princeton University.
"""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

FOLDER = Path("/usr/share/wordnet")
VOCABULARY = Path("output/vocabulary.txt")
SIZE = 2048
WORDS = 1536


def definitions(part: str) -> Iterator[str]:
    """Without their examples. Every fiftieth is held out, as the part "test"."""
    for kind in ("noun", "verb", "adj", "adv"):
        lines = (FOLDER / f"data.{kind}").read_text(encoding="utf-8").splitlines()
        entries = (line for line in lines if not line.startswith(" "))  # The licence is indented.
        for number, entry in enumerate(entries):
            if (number % 50 == 49) == (part == "test"):
                yield entry.partition("|")[2].partition(";")[0].strip()


def choose_tokens() -> list[str]:
    """All characters, the commonest words with the space before them, and pieces of the others."""
    text = "\n".join(definitions("train"))
    words = Counter(re.findall(r" ?[A-Za-z]+", text)).most_common()
    pieces: Counter[str] = Counter()
    for word, count in words[WORDS:]:
        for length in (2, 3, 4):
            for start in range(len(word) - length + 1):
                pieces[word[start : start + length]] += count
    tokens = ["<s>", "</s>", *map(chr, range(32, 127))]
    tokens += [token for token, _ in words[:WORDS] + pieces.most_common()]
    return list(dict.fromkeys(tokens))[:SIZE]


if __name__ == "__main__":
    VOCABULARY.parent.mkdir(exist_ok=True)
    VOCABULARY.write_text("".join(f"{token}\n" for token in choose_tokens()), encoding="utf-8")
