"""`Parameters`: values by name. Once there is a trainer, they are those that it trains."""

import copy
import io
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from paddle.config.initializers import as_parameter_values, squeeze
from paddle.config.state import Message
from paddle.errors import about, did_you_mean
from paddle.host.packing import plain_array
from paddle.python2.strings import as_unicode
from paddle.trainer_config_helpers.layer_output import Layers
from paddle.v2.checkpoint_folder import read_checkpoint, write_checkpoint
from paddle.v2.streams import File, binary, name_of
from paddle.v2.tar_file import parameter_file, read_tar, values_in, write_tar
from paddle.v2.topology import Topology
from py_paddle import _native
from py_paddle.arrays import Array
from py_paddle.constants import PARAMETER_VALUE
from py_paddle.parameter import Parameter

__all__ = ["Parameters", "create"]


def shape_of(config: Message) -> tuple[int, ...]:
    return tuple(config.dims) or (1, config.size)


def buffer_of(parameter: Parameter) -> Any:
    return parameter.getBuf(PARAMETER_VALUE)


@dataclass(eq=False)
class Owner:
    """A trainer's parameters, and a function from the index of one to its gradient."""

    parameters: dict[str, Parameter]
    gradient: Callable[[int], Array]


class Parameters:
    def __init__(self) -> None:
        self._configs: dict[str, Message] = {}
        # A parameter's values are with its owner, the last trainer that used it; or else here; or
        # else they are yet to be drawn.
        self._owners: dict[str, Owner] = {}
        self._values: dict[str, Array] = {}
        self._last_owner: Owner | None = None

    def names(self) -> list[str]:
        return list(self._configs)

    keys = names

    def __iter__(self) -> Iterator[str]:
        return iter(self.names())

    def __len__(self) -> int:
        return len(self._configs)

    def has_key(self, name: object) -> bool:
        return isinstance(name, str) and as_unicode(name) in self._configs

    __contains__ = has_key

    def _config(self, name: str) -> Message:
        if not isinstance(name, str):
            raise ValueError(f"expected the name of a parameter, but got {name!r}")
        if name not in self:
            raise ValueError(f"there is no parameter '{name}'{did_you_mean(name, self._configs)}")
        return self._configs[as_unicode(name)]

    def get_shape(self, name: str) -> tuple[int, ...]:
        return shape_of(self._config(name))

    def get(self, name: str) -> Array:
        """The values in their shape. Once there is a trainer, a flat copy."""
        config = self._config(name)
        if owner := self._owners.get(config.name):
            return np.asarray(buffer_of(owner.parameters[config.name]).copyToNumpyArray())
        if config.name not in self._values:
            drawn = np.frombuffer(_native.drawValues(config.SerializeToString()), np.float32)
            self._values[config.name] = drawn.reshape(shape_of(config))
        values = self._values[config.name]
        return values.flatten() if self._last_owner else values

    def set(self, name: str, value: Array) -> None:
        """`value` is an array in the parameter's shape, or flat."""
        config = self._config(name)
        values = checked_values(value, config)
        if owner := self._owners.get(config.name):
            buffer_of(owner.parameters[config.name]).copyFromNumpyArray(values.reshape(-1))
        else:
            self._values[config.name] = values

    __getitem__ = get
    __setitem__ = set

    def get_grad(self, name: str) -> Array:
        """A flat copy of the gradient, which is zero except at `EndForwardBackward`."""
        config = self._config(name)
        if owner := self._owners.get(config.name):
            return owner.gradient(owner.parameters[config.name].getID())
        return np.zeros(config.size, np.float32)

    # ---- Files

    def serialize(self, name: str, f: File) -> None:
        """Writes one of v1's parameter files."""
        binary(f).write(parameter_file(self.get(name)))

    def deserialize(self, name: str, f: File) -> None:
        config = self._config(name)
        try:
            self.set(name, values_in(binary(f).read(), config))
        except ValueError as error:
            raise ValueError(f"cannot load {name_of(f)}: {error}") from None

    def _items(self) -> Iterator[tuple[Message, Array]]:
        return ((config, self.get(name)) for name, config in self._configs.items())

    @staticmethod
    def _from_items(items: Iterable[tuple[Message, Array]], source: str) -> "Parameters":
        parameters = Parameters()
        for config, values in items:
            parameters._configs[config.name] = config
            try:
                parameters.set(config.name, values)
            except ValueError as error:
                raise ValueError(f"cannot load parameters from {source}: {error}") from None
        return parameters

    def to_tar(self, f: File) -> None:
        """Writes the current values, and not the averaged ones."""
        write_tar(f, self._items())

    @staticmethod
    def from_tar(f: File) -> "Parameters":
        return Parameters._from_items(read_tar(f), name_of(f))

    def init_from_tar(self, f: File, exclude_params: Iterable[str] = ()) -> None:
        """Sets the parameters that the tar has too. If one does not fit, none is set."""
        saved = Parameters.from_tar(f)
        excluded = [exclude_params] if isinstance(exclude_params, str) else exclude_params
        wanted = self._configs.keys() - map(as_unicode, excluded)
        names = [name for name in saved if name in wanted]
        for name in names:
            if saved.get_shape(name) != self.get_shape(name):
                raise ValueError(
                    f"parameter '{name}' has the shape {self.get_shape(name)}, "
                    f"but {saved.get_shape(name)} in {name_of(f)}"
                )
        for name in names:
            self.set(name, saved.get(name))

    def to_checkpoint(self, folder: str | os.PathLike[str], layers: Layers | None = None) -> None:
        """Writes a new folder. With the output `layers`, it also holds their network."""
        if layers is None:
            return write_checkpoint(folder, list(self._items()))
        topology = Topology(layers)
        model = topology.proto()
        write_checkpoint(folder, self._items_for(model), (model, topology.data_type()))

    @staticmethod
    def from_checkpoint(path: str | os.PathLike[str], layers: Layers | None = None) -> "Parameters":
        """Loads a checkpoint or a save_dir. One of v1's needs `layers`, for the shapes."""
        model = None if layers is None else Topology(layers).proto()
        return Parameters._from_items(read_checkpoint(path, model), os.fspath(path))

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle or a copy holds the current values, and belongs to no trainer."""
        self.to_tar(tar := io.BytesIO())
        return Parameters.from_tar, (io.BytesIO(tar.getvalue()),)

    # ---- For trainers and for inference

    def _add_missing(
        self, model: Message, initializers: Mapping[str, Callable[[str], Any]]
    ) -> None:
        for config in model.parameters:
            if config.name in self._configs:
                continue
            if initializer := initializers.get(config.name):
                with about(f"the initializer of parameter '{config.name}'"):
                    values = as_parameter_values(initializer(config.name), config)
                self._values[config.name] = values.reshape(shape_of(config)).copy()
            self._configs[config.name] = copy.deepcopy(config)

    def _require_fit(self, model: Message) -> None:
        """Those that the model has too must have its shapes, apart from sides of 1."""
        for config in model.parameters:
            if (own := self._configs.get(config.name)) is None:
                continue
            is_other = squeeze(shape_of(own)) != squeeze(shape_of(config))
            if own.size != config.size or (own.dims and config.dims and is_other):
                raise ValueError(
                    f"parameter '{config.name}' has the shape {shape_of(own)}, "
                    f"but the network needs {shape_of(config)}"
                )

    def _require_all(self, model: Message) -> None:
        for config in model.parameters:
            if config.name not in self._configs:
                hint = did_you_mean(config.name, self._configs)
                raise ValueError(
                    f"the network needs parameter '{config.name}', which is not among those "
                    f"given{hint} (automatic names count on through the whole program)"
                )
        self._require_fit(model)

    def _items_for(self, model: Message) -> list[tuple[Message, Array]]:
        self._require_all(model)
        return [(config, self.get(config.name)) for config in model.parameters]

    def _copy_to(self, parameter: Parameter) -> None:
        buffer_of(parameter).copyFromNumpyArray(self.get(parameter.getName()).reshape(-1))

    def _hand_to(self, owner: Owner) -> None:
        """Gives a trainer the current values, and reads them from it until another takes them."""
        if owner is self._last_owner:
            return
        for name, parameter in owner.parameters.items():
            if self._owners.get(name) is not owner:
                self._copy_to(parameter)
                self._owners[name] = owner
                self._values.pop(name, None)
        self._last_owner = owner


def checked_values(value: object, config: Message) -> Array:
    """A float32 copy in the parameter's shape."""
    name, shape = config.name, shape_of(config)
    if not isinstance(value, np.ndarray) or value.dtype.kind not in "biuf":
        found = f"one of {value.dtype}" if isinstance(value, np.ndarray) else type(value).__name__
        raise ValueError(f"parameter '{name}' needs a NumPy array of numbers, not {found}")
    if value.shape not in (shape, (config.size,)):
        raise ValueError(f"parameter '{name}' has the shape {shape}, and not {value.shape}")
    with np.errstate(over="ignore"):
        values: Array = plain_array(value).astype(np.float32, order="C").reshape(shape)
    if not (is_finite := np.isfinite(values)).all():
        raise ValueError(
            f"value {is_finite.argmin()} of parameter '{name}' is not finite in float32"
        )
    return values


def create(layers: Layers) -> Parameters:
    """The parameters that these layers depend on."""
    topology = Topology(layers)
    parameters = Parameters()
    parameters._add_missing(topology.proto(), topology.state.initializers)
    return parameters
