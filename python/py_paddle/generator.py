"""Beam search in Python, over a network that computes one time step."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from paddle.config.state import Message
from py_paddle.arguments import Arguments
from py_paddle.errors import UnsupportError, checked
from py_paddle.locking import Locked
from py_paddle.slot import Slot
from py_paddle.vectors import IVector


@dataclass(frozen=True)
class Hypothesis:
    ids: tuple[int, ...] = ()
    score: float = 0.0


class SequenceResults:
    """Best first. A sequence lacks the begin id, and has the end id if it got that far."""

    def __init__(self, results: list[Hypothesis], words: Sequence[str]) -> None:
        self._results = results
        self._words = words

    def getSize(self) -> int:
        return len(self._results)

    def _result(self, index: int) -> Hypothesis:
        return self._results[checked(index, len(self._results), "result")]

    def getSequence(self, index: int) -> list[int]:
        return list(self._result(index).ids)

    def getScore(self, index: int) -> float:
        return self._result(index).score

    def getSentence(self, index: int, split: bool = False) -> str:
        """With `split`, there are spaces between the words."""
        ids = self._result(index).ids
        words = (self._words[checked(id, len(self._words), "dictionary word")] for id in ids)
        return (" " if split else "").join(words)


@dataclass
class SequenceGenerator:
    """The model's last input is the word before, and its first output a maxid layer."""

    _steps: Locked
    _model: Message
    _words: Sequence[str]
    _begin_id: int
    _end_id: int
    _max_length: int
    _beam_size: int  # Below 1, that of the maxid layer.

    def setDict(self, words: Sequence[str]) -> None:
        self._words = words

    def setBos(self, id: int) -> None:
        self._begin_id = id

    def setEos(self, id: int) -> None:
        self._end_id = id

    def setMaxLength(self, length: int) -> None:
        self._max_length = length

    def setBeamSize(self, size: int) -> None:
        self._beam_size = size

    def generateSequence(self, inputs: Arguments) -> SequenceResults:
        """`inputs` has one row for each input but the last."""
        others = inputs._slots[: len(self._model.input_layer_names) - 1]
        live, width = [Hypothesis()], 1
        ended: list[Hypothesis] = []
        for _ in range(self._max_length):
            longer = []
            for hypothesis in live:
                choices = self._choices(others, hypothesis.ids)
                width = len(choices)
                longer += [
                    Hypothesis((*hypothesis.ids, id), hypothesis.score + math.log(probability))
                    for id, probability in choices
                    if probability > 0
                ]
            ended = best(ended + [each for each in longer if each.ids[-1] == self._end_id], width)
            # A score only falls, so what is below a full list of results cannot get onto it.
            threshold = ended[-1].score if len(ended) == width else -math.inf
            unfinished = [each for each in longer if each.ids[-1] != self._end_id]
            live = best([each for each in unfinished if each.score > threshold], width)
            if not live:
                break
        return SequenceResults(best(ended + live, width), self._words)

    def _choices(self, others: list[Slot], ids: tuple[int, ...]) -> list[tuple[int, float]]:
        """The likeliest next words. Recurrent layers get their state by reading the words again."""
        words = (self._begin_id, *ids)
        one_step = IVector(np.array([0, 1], np.int32))
        with self._steps.lock:
            for word in words if self._steps.forgetState() else words[-1:]:
                slots = [*others, Slot(ids=IVector(np.array([word], np.int32)))]
                batch = Arguments(replace(slot, starts=one_step) for slot in slots)
                self._steps.forward(batch._as_inputs(), False)
            name = self._model.output_layer_names[0]
            output = Slot.from_output(*self._steps.output(name, int(self._beam_size)))
        if output.ids is None or output.scores is None:
            raise UnsupportError(f"the first output, '{name}', must be a maxid_layer")
        return list(zip(output.ids.getData(), output.scores.getData(), strict=True))


def best(hypotheses: list[Hypothesis], count: int) -> list[Hypothesis]:
    return sorted(hypotheses, key=lambda each: -each.score)[:count]
