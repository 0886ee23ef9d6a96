"""Text to ids and back, by the `tokenizers` library."""

import functools
import os
from collections.abc import Sequence
from typing import Any

from paddle.errors import ConfigError
from paddle.pretrained.libraries import library

Text = str | tuple[str, str]  # One text, or a pair.


@functools.lru_cache(maxsize=4)
def load(definition: bytes) -> Any:
    """The library's tokenizer, on one thread, since the trainer's own fill the cores."""
    os.environ.setdefault("TOKENIZERS_PARALLELISM", "false")
    tokenizers = library("tokenizers")
    try:
        loaded = tokenizers.Tokenizer.from_str(definition.decode())
        if not hasattr(loaded, "compile"):
            return loaded
        tokenizers.set_max_threads(1)
        return loaded.compile()
    except Exception as error:  # Before release 1.0 it raises nothing more specific.
        raise ConfigError(f"tokenizer.json cannot be read: {error}") from None


class Tokenizer:
    """Adds the special tokens, and ignores the padding and truncation that the file asks for.

    The library's interface changed with release 1.0, and Transformers needs an earlier one. So
    both are served.
    """

    def __init__(self, definition: bytes, max_length: int | None = None) -> None:
        self.inner = load(definition)
        self.max_length = max_length

    def encodings(self, texts: Sequence[Text], spare: int = 0) -> Any:
        """A text may have `spare` ids more than `max_length`."""
        length = self.max_length + spare if self.max_length else None
        if hasattr(self.inner, "no_padding"):
            self.inner.no_padding()
            self.inner.no_truncation()
            if length:
                self.inner.enable_truncation(length)
            options = {}
        else:
            cut = library("tokenizers").Truncation(length) if length else None
            options = {"padding": None, "truncation": cut}
        try:
            return self.inner.encode_batch(texts, **options)
        except Exception as error:
            raise ConfigError(f"tokenizer.json cannot encode a text: {error}") from None

    def encode(self, texts: Sequence[Text]) -> list[list[int]]:
        return [encoding.ids for encoding in self.encodings(texts)]

    def next_ids(self, texts: Sequence[Text], end: int) -> list[list[int]]:
        """For each id that `encode` gives, the one after it. A text that is cut does not `end`."""
        sequences = (encoding.ids for encoding in self.encodings(texts, spare=1))
        return [[*ids, end][1:][: self.max_length or None] for ids in sequences]

    def decode(self, ids: Sequence[int]) -> str:
        """Leaves out the special tokens."""
        return str(self.inner.decode(ids))

    def id_of(self, token: str) -> int:
        """-1 if there is no such token."""
        found = self.inner.token_to_id(token)
        return -1 if found is None else int(found)

    def vocabulary_size(self) -> int:
        return int(max(self.inner.get_vocab().values(), default=0)) + 1

    def agrees_with(self, other: "Tokenizer") -> bool:
        """Whether most tokens have the same ids in both. Either may have added or renamed some."""
        ours, theirs = self.inner.get_vocab(), other.inner.get_vocab()
        return 2 * len(ours.items() & theirs.items()) > min(len(ours), len(theirs))

    def special_tokens(self, is_pair: bool) -> int:
        """How many it adds to a text or a pair."""
        return len(self.encode([("", "") if is_pair else ""])[0])

    def separator_id(self) -> int | None:
        """The token after which a pair has the type 1. None if it has the type 0 throughout."""
        (pair,) = self.encodings([("a", "a")])
        ids, types = pair.ids, pair.type_ids
        if not any(types):
            return None
        first = types.count(0)
        is_usual = first and types == [0] * first + [1] * (len(ids) - first)
        if not is_usual or ids.index(ids[first - 1]) != first - 1:
            raise ConfigError(
                f"tokenizer.json gives a pair the token types {types}, which is not supported: "
                "they must change from 0 to 1 after the first separator"
            )
        return int(ids[first - 1])
