"""Sequence generation by beam search."""

from collections.abc import Callable, Sequence
from typing import Any

from paddle.config.fields import as_list
from paddle.config.groups import Generator, set_generator
from paddle.errors import ConfigError

from ...attrs import ParamAttr
from ...layer_output import LayerOutput, Layers, as_layers, auto_name
from ..dense.ids import eos_layer, maxid_layer
from ..dense.linear import embedding_layer
from .group import memory, recurrent_group

__all__ = ["BaseGeneratedInput", "GeneratedInput", "beam_search"]

PREDICTION = "__beam_search_predict__"


class BaseGeneratedInput:
    """The base of inputs through which `beam_search` feeds back the word that it chose.

    `beam_search` sets the attributes `bos_id` and `eos_id`.
    """

    def __init__(self) -> None:
        self.bos_id: int | None = None
        self.eos_id: int | None = None

    def before_real_step(self) -> LayerOutput:
        """Makes the layer that the step gets in this object's place."""
        raise NotImplementedError

    def after_real_step(self, input: Layers) -> list[LayerOutput]:
        """Makes the group's outputs, the ids first, from what the step returned."""
        raise NotImplementedError


class GeneratedInput(BaseGeneratedInput):
    """The embedding of the word that the search chose at the previous step.

    Args:
        size: the number of words.
        embedding_name: the parameter that holds the table, as the training config calls it.
        embedding_size: its width.

    Example:
        GeneratedInput(size=30000, embedding_name="target_words", embedding_size=256)
    """

    def __init__(self, size: int, embedding_name: str, embedding_size: int) -> None:
        super().__init__()
        self.size = size
        self.embedding_name = embedding_name
        self.embedding_size = embedding_size

    def before_real_step(self) -> LayerOutput:
        word = memory(name=PREDICTION, size=self.size, boot_with_const_id=self.bos_id)
        table = ParamAttr(name=self.embedding_name)
        return embedding_layer(input=word, size=self.embedding_size, param_attr=table)

    def after_real_step(self, input: Layers) -> list[LayerOutput]:
        probabilities, *others = as_layers(input)
        return [maxid_layer(input=probabilities, name=PREDICTION), *others]


def beam_search(
    step: Callable[..., Layers],
    input: BaseGeneratedInput | Sequence[object],
    bos_id: int,
    eos_id: int,
    beam_size: int,
    max_length: int = 500,
    name: str | None = None,
    num_results_per_sample: int | None = None,
) -> Any:
    """Generates each sample's most likely sequences by beam search. A score is the sum of ln p.

    Args:
        step: as for `recurrent_group`. It returns the next word's probabilities, or a list with
            those first; the other layers are then gathered along each result.
        input: one `GeneratedInput`, and any number of `StaticInput`s and values that are no layers.
        bos_id: the beginning-of-sequence word, which the first step gets.
        eos_id: the end-of-sequence word. It is part of the result.
        beam_size: how many hypotheses stay alive. With 1 the search is greedy.
        max_length: a result is cut off at this many words.
        name: that of the training config's group, so that the parameters' names match.
        num_results_per_sample: the length of the n-best list; by default `beam_size`.

    Example:
        words = GeneratedInput(size=30000, embedding_name="target_words", embedding_size=256)
        best = beam_search(decode, [StaticInput(encoded), words], bos_id=0, eos_id=1, beam_size=4)
    """
    name, items = auto_name(name, "beam_search"), as_list(input)
    varying = [item for item in items if isinstance(item, BaseGeneratedInput | LayerOutput)]
    if len(varying) != 1 or not isinstance(generated := varying[0], BaseGeneratedInput):
        raise ConfigError(
            f"beam_search '{name}' takes one GeneratedInput, and no layer outside a StaticInput"
        )
    at = next(at for at, item in enumerate(items) if item is generated)
    generated.bos_id, generated.eos_id = bos_id, eos_id
    results = beam_size if num_results_per_sample is None else num_results_per_sample
    eos_name = f"__{name}_eos_layer__"

    def generating_step(*arguments: LayerOutput) -> list[LayerOutput]:
        set_generator(Generator(max_length, eos_name, results, beam_size))
        word = generated.before_real_step()
        outputs = as_list(generated.after_real_step(step(*arguments[:at], word, *arguments[at:])))
        eos_layer(input=outputs[0], eos_id=eos_id, name=eos_name)
        return outputs

    return recurrent_group(generating_step, items[:at] + items[at + 1 :], name=name)
