"""Passes a config's `args` to a provider, which may run in another dialect."""

import io
import pickle
from collections.abc import Callable
from typing import Any

from paddle.errors import UserError
from paddle.python2 import full_emulation, pickles, project, runtimes
from paddle.python2.strings import ESCAPED_BYTE, as_bytes
from paddle.python2.undecided.text import text_of

TEXT_OPCODES = (pickle.UNICODE, pickle.BINUNICODE, pickle.SHORT_BINUNICODE, pickle.BINUNICODE8)


def converting(opcode: bytes) -> Callable[[Any], None]:
    def load(unpickler: Any) -> None:
        pickle._Unpickler.dispatch[opcode[0]](unpickler)
        if not unpickler.stack[-1].isascii():
            unpickler.stack[-1] = unpickler.convert(as_bytes(unpickler.stack[-1]))

    return load


class TextUnpickler(pickle._Unpickler):
    convert: Callable[[bytes], str]
    dispatch = pickle._Unpickler.dispatch | {code[0]: converting(code) for code in TEXT_OPCODES}


def holds_words_of_python3(value: Any) -> bool:
    """Whether a container holds non-ASCII text. A lone string is probably a file name."""
    return isinstance(value, dict | frozenset | list | set | tuple) and any(
        (isinstance(item, str) and not item.isascii() and not ESCAPED_BYTE.search(item))
        or holds_words_of_python3(item)
        for item in ([*value, *value.values()] if isinstance(value, dict) else value)
    )


def for_python2(data: bytes) -> Any:
    arguments = pickles.loads(data, kind=full_emulation.Unpickler)
    config = project.current().config_file()
    is_mixed = config and config.dialect != 2 and isinstance(arguments, dict)
    if is_mixed and any(map(holds_words_of_python3, arguments.values())):
        raise UserError(
            "args holds words beyond ASCII from a Python 3 config, which the Python 2 provider's "
            "bytes will not equal. Read them in the provider, or give --python=2 or --python=3"
        )
    return arguments


def load_arguments(data: bytes, generator: object) -> Any:
    """Unpickles `args`, with strings in the form that the provider gets from reading a file."""
    runtime = runtimes.runtime_running(generator)
    if runtime is runtimes.PYTHON2:
        return for_python2(data)
    if project.checkpoint_info.keeps_insertion_order or (data.isascii() and b"\\u" not in data):
        return pickle.loads(data, errors="surrogateescape")
    unpickler = TextUnpickler(io.BytesIO(data), errors="surrogateescape")
    unpickler.convert = text_of if runtime else lambda text: text.decode(errors="surrogateescape")
    return unpickler.load()
