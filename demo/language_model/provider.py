"""Each definition as ids, with the id that follows each."""

import re
from collections.abc import Iterator
from typing import Any

from definitions import SIZE, VOCABULARY, definitions

from paddle.trainer.PyDataProvider2 import integer_value_sequence, provider

TYPES = {"tokens": integer_value_sequence(SIZE), "next_tokens": integer_value_sequence(SIZE)}


@provider(input_types=TYPES)
def examples(settings: Any, entry: str) -> Iterator[dict[str, list[int]]]:
    """The entry is "train" or "test"."""
    tokens = VOCABULARY.read_text(encoding="utf-8").splitlines()
    id_of = {token: number for number, token in enumerate(tokens)}
    # It takes the longest token that fits, as `paddle generate --nodelimited` does with a prompt.
    pattern = re.compile("|".join(map(re.escape, sorted(tokens, key=len, reverse=True))))
    for text in definitions(entry):
        ids = [id_of[token] for token in ("<s>", *pattern.findall(text), "</s>")]
        yield {"tokens": ids[:-1], "next_tokens": ids[1:]}
