"""Streams the result of a parameter's Python initializer to the trainer."""

import zlib

import numpy as np

from paddle.config.initializers import initial_values
from paddle.config.state import Message
from paddle.host import randomness


class InitialValues:
    def __init__(self) -> None:
        self.values = np.empty(0, np.float32)

    def piece(self, request: Message) -> bytes:
        """Pieces are asked for in order."""
        if request.first == 0:
            # A resumed run calls no initializer, and its provider must draw the same numbers.
            with randomness.IsolatedState(randomness.get_state()):
                randomness.seed(request.seed ^ zlib.crc32(request.parameter.name.encode()))
                self.values = initial_values(request.parameter, request.columns)
        end = request.first + request.count
        piece = self.values[request.first : end].tobytes()
        if end >= self.values.size:
            self.values = np.empty(0, np.float32)
        return piece
