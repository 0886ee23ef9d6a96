"""Lets a provider that was written for training feed a model that has lost its labels."""

from collections.abc import Callable, Iterable
from typing import Any

Generator = Callable[[Any, str], Iterable[Any]]


def narrowed(
    generator: Generator, types: Any, training_inputs: list[str], needed: list[str]
) -> tuple[Generator, Any]:
    """The same samples and types as dicts, from which the `needed` inputs can be picked.

    The types show which data layers a tuple's items stand for. A tuple may end early.
    """
    if isinstance(types, dict):
        layers = [name for name in training_inputs if name in types]
    elif isinstance(types, list | tuple) and len(types) in (len(needed), len(training_inputs)):
        layers = needed if len(types) == len(needed) else training_inputs
        types = dict(zip(layers, types, strict=True))
    else:
        return generator, types

    def as_dict(sample: Any) -> dict[str, Any]:
        if isinstance(sample, dict):
            return sample
        items = sample if len(layers) > 1 and isinstance(sample, list | tuple) else [sample]
        return dict(zip(layers, items, strict=False))

    return lambda settings, entry: map(as_dict, generator(settings, entry)), types
