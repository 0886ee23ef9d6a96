"""Python providers."""

import pickle
from typing import Any

from paddle.config.data import Data, FileList, TestData, TrainData
from paddle.config.fields import set_fields
from paddle.config.state import Message
from paddle.config.unsupported import USE_A_PROVIDER, unsupported
from paddle.errors import ConfigError

__all__ = ["define_py_data_sources", "define_py_data_sources2"]

define_py_data_sources = unsupported(f"define_py_data_sources is not supported; {USE_A_PROVIDER}")


def train_and_test(value: Any) -> tuple[Any, Any]:
    return (
        (value[0], value[1])
        if isinstance(value, list | tuple) and len(value) == 2
        else (value, value)
    )


def pickled(args: Any) -> str:
    if args is None or isinstance(args, str):
        return args or ""
    return (args if isinstance(args, bytes) else pickle.dumps(args, protocol=0)).decode("latin-1")


def provider_source(files: FileList, module: str, obj: str, args: Any) -> Message:
    source = Data("py2", files)
    set_fields(source, load_data_module=module, load_data_object=obj, load_data_args=pickled(args))
    return source


def define_py_data_sources2(
    train_list: FileList | None,
    test_list: FileList | None,
    module: str | tuple[str, str],
    obj: str | tuple[str, str],
    args: Any = None,
) -> None:
    """Reads samples from a `@provider` function, which is called for each entry of a list.

    Args:
        train_list, test_list: a text file with an entry on each line, or a Python list of
            entries. One of the two may be None.
        module, obj: the provider's module and its name there.
        args: a dict of keyword arguments for the provider's `init_hook`.

    `module`, `obj` and `args` may each be a pair, for training and for testing.

    Example:
        define_py_data_sources2("train.list", "test.list", module="provider", obj="process")
    """
    if train_list is None and test_list is None:
        raise ConfigError("define_py_data_sources2 needs a train_list or a test_list")
    sides = zip(
        (TrainData, TestData),
        (train_list, test_list),
        *map(train_and_test, (module, obj, args)),
        strict=True,
    )
    for install, files, *provider in sides:
        if files is not None:
            install(provider_source(files, *provider))
