"""Tokenizes the text of tables for the trainer, a chunk of rows at a time."""

from itertools import accumulate, chain

import numpy as np

from paddle.config.state import Message
from paddle.errors import about
from paddle.pretrained.tokenizer import Text, Tokenizer


class Tokenizers:
    def __init__(self) -> None:
        self.opened: list[tuple[str, Tokenizer]] = []  # Each with its subject for messages.

    def open(self, request: Message) -> int:
        subject = f"model '{request.source}'"
        with about(subject):
            self.opened.append((subject, Tokenizer(request.json, request.max_length)))
        return len(self.opened) - 1

    def tokenize(self, request: Message, column: Message) -> None:
        """The trainer has checked that the texts are UTF-8."""
        firsts, seconds = ([*map(bytes.decode, t)] for t in (request.texts, request.second_texts))
        texts: list[Text] = [*zip(firsts, seconds, strict=True)] if seconds else [*firsts]
        subject, tokenizer = self.opened[request.tokenizer]
        with about(subject):
            sequences = tokenizer.encode(texts)
        starts = [0, *accumulate(map(len, sequences))]
        column.ids = np.fromiter(chain.from_iterable(sequences), np.int32, starts[-1]).tobytes()
        column.sequence_starts = np.array(starts, np.int32).tobytes()
