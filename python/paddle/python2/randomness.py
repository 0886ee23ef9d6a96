"""Python 2.7's `random`, which has today's generator but draws integers in another way."""

import math
import random
from typing import Any

from paddle.python2.containers.hashing import WORD, old_hash

EXACT_IN_A_FLOAT = 2**53


class Random(random.Random):
    """A seeded shuffle or split of the data comes out as it did in v1."""

    def seed(self, a: Any = None) -> None:  # type: ignore[override]
        super().seed(old_seed(a))

    def _randbelow(self, n: int) -> int:
        """The primitive behind `randrange`, `randint`, `choice` and `sample`."""
        if n < EXACT_IN_A_FLOAT:
            return int(self.random() * n)
        bits = int(1.00001 + math.log(n - 1, 2.0))
        while (drawn := self.getrandbits(bits)) >= n:
            pass
        return drawn

    def randrange(self, *bounds: Any) -> int:
        return super().randrange(
            *(int(bound) if bound == int(bound) else bound for bound in bounds)
        )

    def shuffle(self, x: Any, random: Any = None) -> None:
        draw = random or self.random
        for last in reversed(range(1, len(x))):
            other = int(draw() * (last + 1))
            x[last], x[other] = x[other], x[last]

    def sample(self, population: Any, k: int) -> list[Any]:  # type: ignore[override]
        is_indexed = hasattr(population, "__getitem__") and not hasattr(population, "keys")
        if is_indexed and not isinstance(population, list | tuple | range | str):
            return [population[i] for i in super().sample(range(len(population)), k)]
        return super().sample(population if is_indexed else list(population), k)


class Shared(Random):
    """Draws from the module's own generator, which the trainer seeds and saves."""

    def __init__(self) -> None:
        self.random, self.getrandbits = random.random, random.getrandbits  # type: ignore[method-assign]


def old_seed(seed: Any) -> int | None:
    return seed if seed is None or isinstance(seed, int) else old_hash(seed) & WORD


SHARED = Shared()
MEMBERS = {
    **{name: getattr(SHARED, name) for name in "choice randint randrange sample shuffle".split()},
    "Random": Random,
    "seed": lambda a=None: random.seed(old_seed(a)),
}
