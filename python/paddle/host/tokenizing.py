"""Turns text into ids and back for the trainer, many texts at a time."""

import os
from itertools import accumulate, chain
from typing import NamedTuple

import numpy as np

from paddle.config.state import Message
from paddle.errors import ConfigError, about
from paddle.pretrained.tokenizer import Text, Tokenizer


class Opened(NamedTuple):
    subject: str  # For messages.
    tokenizer: Tokenizer
    last_next_token: int | None


def as_text(text: bytes) -> str:
    try:
        return text.decode()
    except UnicodeDecodeError:
        raise ConfigError("the text is not UTF-8") from None


class Tokenizers:
    def __init__(self) -> None:
        self.opened: list[Opened] = []

    def open(self, request: Message) -> int:
        subject = f"model '{request.source}'"
        last = request.last_next_token if request.HasField("last_next_token") else None
        with about(subject):
            self.opened.append(Opened(subject, Tokenizer(request.json, request.max_length), last))
        return len(self.opened) - 1

    def tokenize(self, request: Message, column: Message) -> None:
        firsts, seconds = ([*map(as_text, t)] for t in (request.texts, request.second_texts))
        texts: list[Text] = [*zip(firsts, seconds, strict=True)] if seconds else [*firsts]
        subject, tokenizer, last = self.opened[request.tokenizer]
        with about(subject):
            sequences = tokenizer.encode(texts) if last is None else tokenizer.next_ids(texts, last)
        starts = [0, *accumulate(map(len, sequences))]
        column.ids = np.fromiter(chain.from_iterable(sequences), np.int32, starts[-1]).tobytes()
        column.sequence_starts = np.array(starts, np.int32).tobytes()

    def detokenize(self, request: Message) -> list[bytes]:
        """A continuation is decoded with its prompt, since a space or a character may span both."""
        decode, texts = self.opened[request.tokenizer].tokenizer.decode, []
        for each in request.continuations:
            whole = decode([*each.prompt, *each.ids])
            shared = os.path.commonprefix([decode([*each.prompt]), whole])
            texts.append(whole[len(shared) :].encode())
        return texts

    def find(self, request: Message) -> int:
        opened: Opened = self.opened[request.tokenizer]
        return opened.tokenizer.id_of(as_text(request.token))
