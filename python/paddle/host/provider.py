"""Opens a `@provider`: imports it, runs its hook, and matches its types with the data layers."""

import logging
import os
import pickle
import sys
from collections.abc import Callable, Iterable
from types import SimpleNamespace
from typing import Any

from paddle.config.check_sources import check_labels
from paddle.config.fields import as_int, positive_int
from paddle.config.no_effect import no_effect, report
from paddle.config.state import Message, current
from paddle.errors import UserError, did_you_mean
from paddle.proto.Host_pb2 import ProviderInfo
from paddle.python2 import rerun
from paddle.python2.arguments import load_arguments
from paddle.python2.strings import as_unicode
from paddle.tracebacks import user_code
from paddle.trainer.PyDataProvider2 import CacheType, DataProvider, DataType, InputType

SampleGenerator = Callable[[Any, str], Iterable[Any]]

MAX_COUNT = 2**62
MAX_WORKERS = 256


def find_provider(module_name: str, name: str) -> DataProvider:
    if os.getcwd() not in sys.path:
        sys.path.insert(0, os.getcwd())
    module = rerun.import_provider(module_name)
    if not hasattr(module, name):
        raise UserError(f"module '{module_name}' has no '{name}'{did_you_mean(name, vars(module))}")
    if not isinstance(found := getattr(module, name), DataProvider):
        raise UserError(f"'{name}' must be a function under @provider(...)")
    return found


def hook_arguments(pickled: str, generator: object) -> dict[str, Any]:
    arguments = load_arguments(pickled.encode("latin-1"), generator) if pickled else {}
    if not isinstance(arguments, dict):
        raise UserError(f"args must be a dict, not {type(arguments).__name__}")
    return arguments


def with_dict_samples(
    generator: SampleGenerator, types: Any, training_inputs: list[str], needed: list[str]
) -> tuple[SampleGenerator, Any]:
    """Adapts a training provider for prediction, where the model needs only some inputs.

    It returns the generator and types in dict form, from which the `needed` inputs can be picked.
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


class ProviderInstance:
    """One data source: the user's `@provider` function with its own `settings`.

    Attributes:
        names: the data layers, in input order.
        types: their input types, in the same order.
        by_name: whether samples may be dicts.
        training_inputs: under `paddle predict`, all the data layers that training had.
        key: under `paddle predict`, the sample's item that --key names, if any.
    """

    def __init__(self, request: Message) -> None:
        config = request.config
        self.is_train: bool = request.is_train
        self.entries = [os.fsdecode(entry) for entry in request.entries]
        self.file_list = [os.fsdecode(entry) for entry in request.file_list]
        self.random_branch: int = request.random_branch
        self.version1_order: bool = config.version1_order
        self.names: list[str] = list(request.input_order)
        self.training_inputs: list[str] = list(config.prediction.training_inputs)
        self.key: str = config.prediction.key
        with user_code(f"provider {config.load_data_module}.{config.load_data_object}"):
            self.declared = find_provider(config.load_data_module, config.load_data_object)
            self.generator = self.declared.generator
            self.settings = self.run_hook(config.load_data_args)
            if self.training_inputs:  # These would look at labels, skip samples or hold them all.
                vars(self.settings).update(calc_batch_size=None, check=False, cache=0)
            self.types, self.by_name = self.resolve_types()
            self.settings.slots = self.types
            self.info = self.describe()
            self.workers = self.count_workers()
            self.check_effects(config.load_data_args)

    def run_hook(self, pickled_arguments: str) -> SimpleNamespace:
        lists = {
            "file_list": self.file_list,
            "input_order": list(self.training_inputs or self.names),
        }
        settings = SimpleNamespace(
            logger=logging.getLogger(),
            input_types=None,
            generator=self.declared.generator,
            **lists,
            **self.declared.options,
        )
        if self.declared.init_hook:
            given = hook_arguments(pickled_arguments, self.declared.generator)
            arguments = {**given, **lists, "is_train": self.is_train}
            self.declared.init_hook(settings, **arguments)
        return settings

    def resolve_types(self) -> tuple[list[InputType], bool]:
        candidates = (
            self.settings.input_types,
            self.declared.input_types,
            getattr(self.settings, "slots", None),
        )
        given = next((types for types in candidates if types is not None), None)
        if self.training_inputs:
            self.generator, given = with_dict_samples(
                self.generator, given, self.training_inputs, self.names
            )
        if isinstance(given, dict):
            spellings = {as_unicode(str(key)): key for key in given}  # Python 2's are bytes.
            self.names = [spellings.get(name, name) for name in self.names]
            for name in self.names:
                if name not in given:
                    raise UserError(f"input_types lacks data layer '{name}'; it has {list(given)}")
            types = [given[name] for name in self.names]
        elif not isinstance(given, list | tuple):
            raise UserError(
                "it needs input_types, a list or dict, from @provider or from its init_hook"
            )
        elif len(types := list(given)) != len(self.names):
            raise UserError(
                f"it has {len(types)} input_types, but the model's inputs are {self.names}"
            )

        for name, found in zip(self.names, types, strict=True):
            if (
                not isinstance(found, InputType)
                or found.type not in range(4)
                or found.seq_type not in range(3)
            ):
                raise UserError(f"the input type of '{name}' must be one like dense_vector(3)")
        return [
            InputType(dimension(n, t), t.seq_type, t.type)
            for n, t in zip(self.names, types, strict=True)
        ], isinstance(given, dict)

    def count_workers(self) -> int:
        wanted = positive_int(self.declared.num_workers, "num_workers")
        if wanted > MAX_WORKERS:
            raise UserError(f"num_workers is {wanted}; it must be at most {MAX_WORKERS}")
        if wanted == 1 or not self.is_train or self.training_inputs:
            return 1
        if self.settings.should_shuffle is False:
            no_effect("num_workers", "beside should_shuffle=False", line="")
            return 1
        return max(1, min(wanted, len(self.entries)))

    def check_effects(self, pickled_arguments: str) -> None:
        """Reports the settings that have no effect, including those of `@provider`."""
        has_arguments = pickled_arguments not in ("", pickle.dumps({}, protocol=0).decode())
        if self.is_train and has_arguments and not self.declared.init_hook:
            no_effect("args", "without an init_hook", "give @provider one", line="")
        if self.declared.check_fail_continue and not (self.settings.check or self.training_inputs):
            no_effect("check_fail_continue", "without check", "give @provider check=True", line="")
        kinds = zip(self.names, self.types, strict=True)
        check_labels(current(), {name: kind.type == DataType.Index for name, kind in kinds})
        report(current())

    def describe(self) -> Message:
        settings = self.settings
        info = ProviderInfo(
            slots=[{"kind": t.type, "level": t.seq_type, "dim": t.dim} for t in self.types],
            can_over_batch_size=bool(settings.can_over_batch_size),
            cache=settings.cache == CacheType.CACHE_PASS_IN_MEM,
        )
        if isinstance(settings.should_shuffle, bool):
            info.should_shuffle = settings.should_shuffle
        for option in ("pool_size", "min_pool_size"):
            if 0 <= (size := as_int(getattr(settings, option), option)) < MAX_COUNT:
                setattr(info, option, size)
        return info


def dimension(name: str, input_type: InputType) -> int:
    """Validates a slot's dimension. That of an id is only a hint, so it may be any integer."""
    check = as_int if input_type.type == DataType.Index else positive_int
    return min(check(input_type.dim, f"the dimension of '{name}'"), MAX_COUNT)
