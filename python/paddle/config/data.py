"""Data sources in the low-level language."""

import os
from collections.abc import Sequence
from typing import Any

from paddle.config.fields import positive_int, set_fields
from paddle.config.no_effect import no_effect
from paddle.config.state import Message, current, predefined
from paddle.errors import ConfigError
from paddle.proto.DataConfig_pb2 import DataConfig

FileList = str | os.PathLike[str] | list[str] | tuple[str, ...]

PROTO_TYPES = ["proto", "proto_sequence", "proto_group", "proto_sequence_group"]


@predefined
def Data(
    type: str,
    files: FileList | None = None,
    feat_dim: int | None = None,
    slot_dims: Sequence[int] | None = None,
    context_len: int | None = None,
    buffer_capacity: int | None = None,
    async_load_data: bool = False,
    constant_slots: Sequence[float] | None = None,
    data_ratio: int = 1,
    is_main_data: bool = True,
    usage_ratio: float | None = None,
) -> Message:
    """A `DataConfig` with these fields, for `TrainData` or `TestData`.

    Args:
        files: a text file with an entry on each line, or a Python list of entries.
        constant_slots: after the source's own slots, each gives a dense one of width 1.
    """
    if data_ratio != 1 or not is_main_data:
        no_effect("data_ratio or is_main_data", "outside MultiData", "mix the data in a provider")
    source = DataConfig()
    set_fields(source, type=type, feat_dim=feat_dim, slot_dims=slot_dims, context_len=context_len)
    set_fields(source, async_load_data=async_load_data, constant_slots=constant_slots)
    set_fields(source, data_ratio=data_ratio, is_main_data=is_main_data, usage_ratio=usage_ratio)
    if buffer_capacity is not None:
        source.buffer_capacity = positive_int(buffer_capacity, "buffer_capacity")
    if isinstance(files, list | tuple):
        set_fields(source, file_entries=[os.fsdecode(entry).removesuffix("\n") for entry in files])
    elif files is not None:
        set_fields(source, files=os.fsdecode(files))
    return source


@predefined
def SimpleData(
    files: FileList | None = None,
    feat_dim: int | None = None,
    context_len: int | None = None,
    buffer_capacity: int | None = None,
    *more: Any,
    **options: Any,
) -> Message:
    """Text files whose lines are `LABEL V1 ... Vn`, with n = feat_dim * (2 * context_len + 1).

    The slots are the vector and then the label. `options` are those of `Data`.

    Args:
        buffer_capacity: how many samples are shuffled together; by default, all.

    Example:
        TrainData(SimpleData(files="train.list", feat_dim=3))
    """
    if files is None:
        raise ConfigError("SimpleData needs files, the list of its text files")
    feat_dim = positive_int(feat_dim, "SimpleData's feat_dim")
    return Data("simple", files, feat_dim, None, context_len, buffer_capacity, *more, **options)


@predefined
def ProtoData(
    files: FileList | None = None,
    type: str | None = None,
    file_group_queue_capacity: int | None = None,
    load_file_count: int | None = None,
    constant_slots: Sequence[float] | None = None,
    load_thread_num: int | None = None,
    **options: Any,
) -> Message:
    """Files of v1 0.10's binary format: a `DataHeader` and then `DataSample` messages.

    Args:
        type: "proto" if a record is a row, or "proto_sequence" if it is a whole sample. With
            "_group" after either, only `load_file_count` files are held at a time.
        options: those of `Data`.

    Example:
        TrainData(ProtoData(files="train.list", type="proto_sequence"))
    """
    if files is None:
        raise ConfigError("ProtoData needs files, the list of its data files")
    if (type := type or "proto") not in PROTO_TYPES:
        raise ConfigError(f"ProtoData's type is {type!r}; it must be one of {PROTO_TYPES}")
    if load_file_count is not None and not type.endswith("_group"):
        no_effect("load_file_count", f"under type '{type}'", f"use '{type}_group', or remove it")
    source = Data(type, files, constant_slots=constant_slots, **options)
    set_fields(
        source.file_group_conf,
        queue_capacity=file_group_queue_capacity,
        load_file_count=load_file_count,
        load_thread_num=load_thread_num,
    )
    return source


def install(field: str, source: Message, for_test: bool, async_load_data: bool | None) -> None:
    config = current().config
    if not isinstance(source, DataConfig):
        raise ConfigError(f"expected a data source, as SimpleData returns it, but got {source!r}")
    if config.HasField(field):
        raise ConfigError(f"the {'test' if for_test else 'training'} data is defined twice")
    installed = getattr(config, field)
    installed.CopyFrom(source)
    installed.for_test = for_test
    if async_load_data is not None:
        installed.async_load_data = async_load_data


@predefined
def TrainData(data_config: Message, async_load_data: bool | None = None) -> None:
    """Makes a `DataConfig` the training source."""
    install("data_config", data_config, False, async_load_data)


@predefined
def TestData(data_config: Message, async_load_data: bool | None = None) -> None:
    """Makes a `DataConfig` the test source."""
    install("test_data_config", data_config, True, async_load_data)
