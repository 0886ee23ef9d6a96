"""`beam_search`, a recurrent group that makes its own input; and the cost of a beam of choices."""

from collections.abc import Callable, Sequence
from typing import Any

from paddle.config.fields import as_list
from paddle.config.groups import Generator, set_generator
from paddle.errors import ConfigError

from ..attrs import ParamAttr
from ..layer_base import LayerOutput, Layers, add_layer, layers_of, named
from .basic import embedding_layer
from .groups import StaticInput, memory, recurrent_group
from .ids import eos_layer, maxid_layer

__all__ = [
    "BaseGeneratedInput",
    "BeamInput",
    "GeneratedInput",
    "beam_search",
    "cross_entropy_over_beam",
]

PREDICTION = "__beam_search_predict__"


class BaseGeneratedInput:
    """How a search feeds its choices back. `beam_search` sets `bos_id` and `eos_id`."""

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
    """The embedding of the word that the search chose at the step before.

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
        probabilities, *others = layers_of(input)
        return [maxid_layer(input=probabilities, name=PREDICTION), *others]


def beam_search(
    step: Callable[..., Layers],
    input: BaseGeneratedInput | Sequence[BaseGeneratedInput | StaticInput],
    bos_id: int,
    eos_id: int,
    beam_size: int,
    max_length: int = 500,
    name: str | None = None,
    num_results_per_sample: int | None = None,
) -> Any:
    """Searches for each sample's likeliest sequences of words, by the sum of ln p.

    Args:
        step: as for `recurrent_group`. It returns the next word's probabilities, or a list with
            those first; the other layers are then gathered along each result.
        input: one `GeneratedInput`, and any number of `StaticInput`s.
        bos_id: the word before the first one.
        eos_id: the word that ends a result, and is part of it.
        beam_size: how many hypotheses stay alive. With 1 the search is greedy.
        max_length: a result is cut off at this many words.
        name: that of the training config's group, so that the parameters' names match.
        num_results_per_sample: by default `beam_size`.

    Example:
        words = GeneratedInput(size=30000, embedding_name="target_words", embedding_size=256)
        best = beam_search(decode, [StaticInput(encoded), words], bos_id=0, eos_id=1, beam_size=4)
    """
    name, items = named(name, "beam_search"), as_list(input)
    statics = [item for item in items if isinstance(item, StaticInput)]
    others = [item for item in items if not isinstance(item, StaticInput)]
    if len(others) != 1 or not isinstance(generated := others[0], BaseGeneratedInput):
        raise ConfigError(
            f"beam_search '{name}' takes one GeneratedInput, and every other input must be a "
            "StaticInput"
        )
    generated.bos_id, generated.eos_id = bos_id, eos_id
    results = beam_size if num_results_per_sample is None else num_results_per_sample
    eos_name = f"__{name}_eos_layer__"

    def generating_step(*arguments: LayerOutput) -> list[LayerOutput]:
        set_generator(Generator(max_length, eos_name, results, beam_size))
        at = items.index(generated)
        word = generated.before_real_step()
        outputs = as_list(generated.after_real_step(step(*arguments[:at], word, *arguments[at:])))
        eos_layer(input=outputs[0], eos_id=eos_id, name=eos_name)
        return outputs

    return recurrent_group(generating_step, statics, name=name)


class BeamInput:
    """One choice for `cross_entropy_over_beam`.

    Args:
        candidate_scores: of size 1. For the first choice a sequence; for a later one nested, with a
            list for each candidate that the choice before selected.
        selected_candidates: the `kmax_seq_score_layer` of those.
        gold: the right position, in the list that continues the right path.

    Example:
        BeamInput(scores, kmax_seq_score_layer(input=scores, beam_size=3), gold=answer)
    """

    def __init__(
        self, candidate_scores: LayerOutput, selected_candidates: LayerOutput, gold: LayerOutput
    ) -> None:
        self.candidate_scores = candidate_scores
        self.selected_candidates = selected_candidates
        self.gold = gold


def cross_entropy_over_beam(
    input: BeamInput | Sequence[BeamInput], name: str | None = None
) -> LayerOutput:
    """-ln softmax(scores of the paths in the beam)[the right path], for several choices in a row.

    A path's score is the sum of its candidates' scores. The paths end at the first choice where
    the right one falls out of the beam.

    Args:
        input: a `BeamInput` for each choice.

    Example:
        cost = cross_entropy_over_beam(input=[sentence, start, end])
    """
    name, parents = named(name, "cross_entropy_over_beam"), []
    for choice in as_list(input):
        if not isinstance(choice, BeamInput):
            raise ConfigError(f"layer '{name}': expected a BeamInput, but got {choice!r}")
        parents += layers_of([choice.candidate_scores, choice.selected_candidates, choice.gold])
    cost = add_layer(name, "cross_entropy_over_beam", parents)
    cost.size = 1
    return cost
