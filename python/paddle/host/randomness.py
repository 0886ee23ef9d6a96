"""The global generators of `random` and NumPy, which providers use to shuffle and augment.

They are seeded from --seed and their state is saved with a checkpoint, so that such providers
repeat and resume exactly.
"""

import json
import random

import numpy as np

from paddle.errors import UserError


def seed(number: int) -> None:
    random.seed(number)
    np.random.seed(number)


def branch(number: int) -> None:
    """Reseeds from the current state and `number`, to give each rank its own stream."""
    seed(random.getrandbits(32) ^ number)


def get_state() -> str:
    state = {"random": random.getstate(), "numpy": np.random.get_state()}
    return json.dumps(state, default=np.ndarray.tolist)


def set_state(text: str) -> None:
    try:
        state = json.loads(text)
        version, words, next_gauss = state["random"]
        random.setstate((version, tuple(words), next_gauss))
        np.random.set_state(tuple(state["numpy"]))
    except (ValueError, TypeError, LookupError, OverflowError):
        raise UserError("the provider's random state in the resume file is damaged") from None


class IsolatedState:
    """A context in which the global generators use a separate state.

    The test provider has one, so that how often it is read makes no difference to training.
    """

    def __init__(self, state: str) -> None:
        self.other_state = state

    def swap(self) -> None:
        state = get_state()
        set_state(self.other_state)
        self.other_state = state

    def __enter__(self) -> None:
        self.swap()

    def __exit__(self, *exception: object) -> None:
        self.swap()
