"""What library modules had in 2016. Only Python 2 files see this: the modules stay as they are."""

import collections.abc
import functools
import importlib.machinery
import itertools
import json
import math
import operator
import os
import pickle
import random
import string
import struct
import sys
import time
from collections.abc import Callable
from types import ModuleType
from typing import Any

from paddle.python2 import division, files, pickles
from paddle.python2.strings import Binary, as_bytes

Function = Callable[..., Any]


def binary(module: str, *names: str) -> dict[str, Function]:
    """These functions, such that their first argument and their result are Python 2's `str`."""

    def adapted(name: str) -> Function:
        def call(*arguments: Any, **keywords: Any) -> Any:
            function = getattr(sys.modules[module], name)
            result = function(*map(as_bytes, arguments[:1]), *arguments[1:], **keywords)
            return Binary(result) if type(result) is bytes else result

        return call

    return {name: adapted(name) for name in names}


def numpy_fromstring(string: Any, dtype: Any = float, count: int = -1, sep: str = "") -> Any:
    import numpy as np

    if sep:
        return np.fromstring(string, dtype, count, sep=sep)
    return np.frombuffer(as_bytes(string), dtype, count).copy()


def load_json(text: Any, encoding: str = "utf-8", **options: Any) -> Any:
    return json.loads(as_bytes(text).decode(encoding), **options)


def sample(population: Any, k: int) -> list[Any]:
    is_sequence = isinstance(population, collections.abc.Sequence)
    return random.sample(population if is_sequence else list(population), k)


STRING_IO = ModuleType("StringIO")
vars(STRING_IO)["StringIO"] = files.StringIO

RENAMED_MODULES = {
    "__builtin__": "builtins",
    "commands": "subprocess",
    "ConfigParser": "configparser",
    "copy_reg": "copyreg",
    "cPickle": "pickle",
    "HTMLParser": "html.parser",
    "Image": "PIL.Image",
    "Queue": "queue",
    "thread": "_thread",
    "urllib2": "urllib.request",
    "urlparse": "urllib.parse",
}

ABSTRACT_CLASSES = "Callable Iterable Iterator Mapping MutableMapping Sequence Set".split()
STRING_FUNCTIONS = "find lower lstrip replace rstrip split strip upper".split()

AMENDMENTS: dict[str, dict[str, Any]] = {
    "base64": binary("base64", "b64decode", "b64encode"),
    "binascii": binary("binascii", "crc32", "hexlify", "unhexlify"),
    "bz2": {"BZ2File": files.BZ2File},
    "collections": {name: getattr(collections.abc, name) for name in ABSTRACT_CLASSES},
    "gzip": {"open": files.open_gzip, "GzipFile": files.GzipFile},
    "hashlib": binary("hashlib", "md5", "sha1", "sha224", "sha256", "sha384", "sha512"),
    "io": {"BytesIO": files.StringIO, "open": files.open_as_io},
    "itertools": {
        "ifilter": filter,
        "ifilterfalse": itertools.filterfalse,
        "imap": map,
        "izip": zip,
        "izip_longest": itertools.zip_longest,
    },
    "json": {"loads": load_json},
    "math": {"ceil": lambda x: float(math.ceil(x)), "floor": lambda x: float(math.floor(x))},
    "numpy": {
        **{kind.__name__: kind for kind in (bool, float, int, object, str)},
        **binary("numpy", "frombuffer"),
        **{"Inf": math.inf, "NaN": math.nan},
        "asscalar": operator.methodcaller("item"),
        "fromstring": numpy_fromstring,
        "load": pickles.load_numpy,
    },
    "operator": {"div": division.divide},
    "os": {"popen": files.open_pipe},
    "pickle": {
        "dumps": lambda *arguments, **options: Binary(pickle.dumps(*arguments, **options)),
        "load": pickles.load,
        "loads": pickles.loads,
        "Unpickler": pickles.Unpickler,
    },
    "PIL.Image": {"ANTIALIAS": 1},  # Now LANCZOS.
    "random": {"sample": sample},
    "string": {
        **{name: getattr(str, name) for name in STRING_FUNCTIONS},
        "atof": float,
        "atoi": int,
        "join": lambda words, sep=" ": sep.join(words),
        "letters": string.ascii_letters,
        "lowercase": string.ascii_lowercase,
        "maketrans": lambda old, new: Binary(bytes.maketrans(as_bytes(old), as_bytes(new))),
        "uppercase": string.ascii_uppercase,
    },
    "struct": {
        "pack": lambda *arguments: Binary(struct.pack(*map(as_bytes, arguments))),
        "unpack": lambda layout, data: struct.unpack(layout, as_bytes(data)),
    },
    "subprocess": binary("subprocess", "check_output"),
    "sys": {"maxint": sys.maxsize, "setdefaultencoding": lambda name: None},
    "time": {"clock": time.process_time},
    "types": {f"{t.__name__.title()}Type": t for t in (dict, float, int, list, tuple)},
    "zlib": binary("zlib", "adler32", "compress", "crc32", "decompress"),
}
AMENDED_NAMES = {name for names in AMENDMENTS.values() for name in names} | {"stdin"}


@functools.cache
def standard_input() -> files.Reader:
    return files.open_file(os.dup(0))  # type: ignore[no-any-return]


def attribute(owner: Any, name: str) -> Any:
    if name == "stdin" and owner is sys and sys.stdin is sys.__stdin__:
        return standard_input()
    if type(owner) is ModuleType and name in (amended := AMENDMENTS.get(owner.__name__, {})):
        return amended[name]
    return getattr(owner, name)


def amended_copy(module: ModuleType) -> ModuleType:
    """For `from module import ...` to take from."""
    if not (amended := AMENDMENTS.get(getattr(module, "__name__", ""))):
        return module
    copy = ModuleType(module.__name__)
    vars(copy).update(vars(module), **amended)
    return copy


def has_sibling(importer: dict[str, Any], name: str) -> bool:
    """Whether Python 2 would have found the module in the importing file's own package."""
    package = sys.modules.get(importer.get("__package__") or "")
    if package is None or "absolute_import" in importer:
        return False
    return importlib.machinery.PathFinder.find_spec(name, package.__path__) is not None


def import_module(
    name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
) -> ModuleType:
    """Python 2's `__import__`."""
    if level <= 0:
        level = int(has_sibling(globals or {}, name.partition(".")[0]))
    try:
        module = __import__(name, globals, locals, fromlist, level)
    except ModuleNotFoundError:
        if name in ("StringIO", "cStringIO"):
            return STRING_IO
        if name not in RENAMED_MODULES:
            raise
        module = importlib.import_module(RENAMED_MODULES[name])
    return amended_copy(module) if fromlist else module
