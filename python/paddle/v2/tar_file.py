"""The tar file that holds parameters. doc/reference/file-formats.md has its layout."""

import gzip
import io
import lzma
import math
import posixpath
import tarfile
import zlib
from collections.abc import Iterable
from typing import Any, Self

import numpy as np
from google.protobuf.message import DecodeError

from paddle.config.state import Message
from paddle.outputs import PARAMETER_HEADER
from paddle.proto.ParameterConfig_pb2 import ParameterConfig
from paddle.v2.streams import File, binary, name_of
from py_paddle.arrays import Array

CONFIG_SUFFIX = ".protobuf"
BLOCK = tarfile.BLOCKSIZE
CHUNK = 1 << 20
# Fields of a header.
CHECKSUM = slice(148, 156)
DEVICE_NUMBERS = slice(329, 345)


def parameter_file(values: Array) -> bytes:
    return PARAMETER_HEADER.pack(0, 4, values.size) + values.astype("<f4", copy=False).tobytes()


def values_in(data: bytes | bytearray, config: Message) -> Array:
    """Like v2, it does not look at the header."""
    if len(data) != (size := PARAMETER_HEADER.size + 4 * config.size):
        raise ValueError(
            f"parameter '{config.name}' has {config.size} values, which take {size} bytes, "
            f"but there are {len(data)}"
        )
    return np.frombuffer(data, "<f4", offset=PARAMETER_HEADER.size)


def header(name: str, size: int) -> bytes:
    """As Python 2 wrote it, with octal zeros where Python 3 leaves the device numbers empty."""
    member = tarfile.TarInfo(name)
    member.size = size
    blocks = member.tobuf(tarfile.GNU_FORMAT, "utf-8")
    last = bytearray(blocks[-BLOCK:])
    last[DEVICE_NUMBERS] = b"0000000\0" * 2
    last[CHECKSUM] = b" " * 8
    last[CHECKSUM] = b"%06o\0 " % sum(last)
    return blocks[:-BLOCK] + last


def write_tar(file: File, parameters: Iterable[tuple[Message, Array]]) -> None:
    stream = binary(file)
    for config, values in parameters:
        members = {"": parameter_file(values), CONFIG_SUFFIX: config.SerializeToString()}
        for suffix, data in members.items():
            for part in (header(config.name + suffix, len(data)), data, bytes(-len(data) % BLOCK)):
                stream.write(part)
    stream.write(bytes(2 * BLOCK))
    stream.flush()


class StrictHeader(tarfile.TarInfo):
    """tarfile takes a damaged or partial header for the end of the archive."""

    @classmethod
    def fromtarfile(cls, archive: Any) -> Self:
        try:
            return super().fromtarfile(archive)
        except tarfile.HeaderError as error:
            if type(error).__name__ in ("InvalidHeaderError", "TruncatedHeaderError"):
                raise tarfile.ReadError(error) from None
            archive.has_closing_blocks = type(error).__name__ == "EOFHeaderError"
            raise


def read_all(stream: Any) -> bytearray:
    """In chunks, so that a size in a damaged header allocates nothing."""
    data = bytearray()
    while chunk := stream.read(CHUNK):
        data += chunk
    return data


def read_members(stream: Any) -> dict[str, bytearray]:
    members: dict[str, bytearray] = {}
    name = None
    try:
        with tarfile.open(fileobj=stream, tarinfo=StrictHeader, encoding="utf-8") as archive:
            for member in archive:
                if member.isreg() and not member.issparse():
                    name = member.name
                    members[name] = read_all(archive.extractfile(member))
            while archive.fileobj and archive.fileobj.read(CHUNK):
                pass  # A gzip file's checksum is at its end.
    except (EOFError, gzip.BadGzipFile, lzma.LZMAError, tarfile.TarError, zlib.error):
        if name is None:
            raise ValueError("it is empty, cut off or damaged, or is not a tar file") from None
        raise ValueError(f"it is cut off or damaged, in or after its member '{name}'") from None
    # v2 wrote no closing blocks, so only this shows a cut between a parameter's two members.
    if name and not getattr(archive, "has_closing_blocks", False):
        data = members[name]
        count = (len(data) - PARAMETER_HEADER.size) // 4
        is_parameter = count > 0 and data.startswith(PARAMETER_HEADER.pack(0, 4, count))
        if is_parameter and name + CONFIG_SUFFIX not in members:
            raise ValueError(f"it is cut off before its member '{name}{CONFIG_SUFFIX}'")
    return members


def config_in(data: bytearray, member: str) -> Message:
    try:
        config = ParameterConfig.FromString(bytes(data))
    except DecodeError:
        config = ParameterConfig()
    is_complete = config.IsInitialized() and isinstance(config.name, str) and config.size > 0
    if not is_complete or math.prod(config.dims or [config.size]) != config.size:
        raise ValueError(f"its member '{member}' is not a parameter's config")
    return config


def read_tar(file: File) -> list[tuple[Message, Array]]:
    """Each parameter's config and flat values. The tar may be compressed."""
    stream = binary(file)
    if not getattr(stream, "seekable", bool)():
        stream = io.BytesIO(stream.read())
    parameters = []
    try:
        members = read_members(stream)
        for member, data in members.items():
            # macOS's tar adds a file "._NAME" for each NAME.
            if not member.endswith(CONFIG_SUFFIX) or posixpath.basename(member).startswith("._"):
                continue
            config = config_in(data, member)
            values = members.get(member.removesuffix(CONFIG_SUFFIX), members.get(config.name))
            if values is None:
                raise ValueError(f"it has no values for parameter '{config.name}'")
            parameters.append((config, values_in(values, config)))
        if members and not parameters:
            raise ValueError(
                f"it has no member NAME{CONFIG_SUFFIX}; for a checkpoint, use from_checkpoint"
            )
    except ValueError as error:
        raise ValueError(f"cannot load parameters from {name_of(file)}: {error}") from None
    return parameters
