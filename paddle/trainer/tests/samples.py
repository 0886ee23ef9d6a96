"""Seeded samples that can be learned. A list entry is their number."""

import random

from paddle.trainer.PyDataProvider2 import *


@provider(input_types=[dense_vector(5), integer_value(3)])
def points(settings, count):
    rng = random.Random(count)
    for label in rng.choices(range(3), k=int(count)):
        yield [rng.gauss(2 * (axis == label), 0.5) for axis in range(5)], label


@provider(input_types=[integer_value(65536), integer_value(3)])
def words(settings, count):
    for word in random.Random(count).choices(range(0, 65536, 1999), k=int(count)):
        yield word, word % 3
