"""The Python 2 versions of library modules. Only Python 2 files see them; nothing is patched."""

import array
import builtins
import collections.abc
import importlib.util
import itertools
import json
import math
import operator
import os
import random
import string
import struct
import sys
import time
import urllib.parse
from collections.abc import Callable
from types import ModuleType
from typing import Any

from paddle.python2 import division, files, pickles
from paddle.python2.strings import Binary, as_bytes, as_text

Function = Callable[..., Any]
Overrides = dict[str, dict[str, Any]]  # By module, and by name in it.


def binary(module: str, *names: str) -> dict[str, Function]:
    """Wraps functions so that their first argument and their result are Python 2's `str`."""

    def adapted(name: str) -> Function:
        def call(*arguments: Any, **keywords: Any) -> Any:
            function = getattr(sys.modules[module], name)
            result = function(*map(as_bytes, arguments[:1]), *arguments[1:], **keywords)
            return Binary(result) if type(result) is bytes else result

        return call

    return {name: adapted(name) for name in names}


def deferred(module: str, name: str) -> Function:
    return lambda *arguments, **keywords: getattr(importlib.import_module(module), name)(
        *arguments, **keywords
    )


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


def make_module(name: str, **members: Any) -> ModuleType:
    vars(module := ModuleType(name)).update(members)
    return module


def digest_module(name: str, algorithm: str) -> ModuleType:
    def new(data: Any = b"") -> Any:
        return importlib.import_module("hashlib").new(algorithm, as_bytes(data))

    return make_module(name, new=new, **{name: new})


REMOVED_MODULES = {
    "cStringIO": make_module("cStringIO", StringIO=files.StringIO),
    "md5": digest_module("md5", "md5"),
    "sets": make_module("sets", Set=set, ImmutableSet=frozenset),
    "sha": digest_module("sha", "sha1"),
    "StringIO": make_module("StringIO", StringIO=files.StringIO),
}

RENAMED_MODULES = {
    "__builtin__": "builtins",
    "anydbm": "dbm",
    "BaseHTTPServer": "http.server",
    "commands": "subprocess",
    "ConfigParser": "configparser",
    "cookielib": "http.cookiejar",
    "copy_reg": "copyreg",
    "cPickle": "pickle",
    "exceptions": "builtins",
    "htmlentitydefs": "html.entities",
    "HTMLParser": "html.parser",
    "httplib": "http.client",
    "Image": "PIL.Image",
    "Queue": "queue",
    "SocketServer": "socketserver",
    "thread": "_thread",
    "Tkinter": "tkinter",
    "urllib2": "urllib.request",
    "urlparse": "urllib.parse",
    "UserDict": "collections",
    "UserList": "collections",
    "xmlrpclib": "xmlrpc.client",
}

ABSTRACT_CLASSES = """
Callable Container Hashable Iterable Iterator Mapping MutableMapping MutableSequence MutableSet
Sequence Set Sized
""".split()
STRING_FUNCTIONS = (
    "capitalize count find index lower lstrip replace rfind rstrip split strip upper zfill".split()
)

RESTORED: Overrides = {
    "base64": binary("base64", "b64decode", "b64encode"),
    "binascii": binary("binascii", "crc32", "hexlify", "unhexlify"),
    "bz2": {"BZ2File": files.BZ2File},
    "codecs": binary("codecs", "decode"),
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
    },
    "operator": {"div": division.divide},
    "os": {"getcwdu": os.getcwd, "popen": files.open_pipe},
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
        "unpack_from": lambda layout, data, offset=0: struct.unpack_from(
            layout, as_bytes(data), offset
        ),
    },
    "subprocess": binary("subprocess", "check_output"),
    "sys": {"maxint": sys.maxsize, "setdefaultencoding": lambda name: None},
    "time": {"clock": time.process_time},
    "types": {
        **{f"{kind.__name__.title()}Type": kind for kind in (dict, float, int, list, tuple)},
        **{"BooleanType": bool, "LongType": int, "StringType": str, "StringTypes": (str, bytes)},
    },
    "urllib": {
        "quote": lambda text, safe="/": urllib.parse.quote(as_bytes(text), safe),
        "unquote": lambda text: as_text(urllib.parse.unquote_to_bytes(as_bytes(text))),
        "urlopen": deferred("urllib.request", "urlopen"),
        "urlretrieve": deferred("urllib.request", "urlretrieve"),
    },
    "zlib": binary("zlib", "adler32", "compress", "crc32", "decompress"),
}


def combined(*layers: Overrides) -> Overrides:
    """Merges overrides. Later layers take precedence."""
    result: Overrides = {}
    for layer in layers:
        for module, members in layer.items():
            result[module] = result.get(module, {}) | members
    return result


def has_sibling(importer: dict[str, Any], name: str) -> bool:
    """Whether Python 2 would have found the module in the importing file's own package."""
    package = sys.modules.get(importer.get("__package__") or "")
    if package is None or "absolute_import" in importer:
        return False
    return bool(name) and importlib.util.find_spec(f"{package.__name__}.{name}") is not None


class Library:
    """Applies overrides to a file's imports and to its attribute lookups on modules."""

    def __init__(self, *layers: Overrides, open: Function = files.open_file) -> None:
        self.overrides = combined(*layers)
        self.names = {name for members in self.overrides.values() for name in members} | {"stdin"}
        self.open = open
        self.standard_input: Any = None

    def attribute(self, owner: Any, name: str) -> Any:
        if type(owner) is ModuleType:
            if name in (overridden := self.overrides.get(owner.__name__, {})):
                return overridden[name]
            if name == "stdin" and owner is sys and sys.stdin is sys.__stdin__:
                self.standard_input = self.standard_input or self.open(os.dup(0))
                return self.standard_input
        elif name == "fromstring" and isinstance(owner, array.array):
            return lambda data: owner.frombytes(as_bytes(data))
        return getattr(owner, name)

    def overridden_copy(self, module: ModuleType, names: Any) -> ModuleType:
        """A copy of the module with its overrides, for `from module import ...`."""
        if not (overridden := self.overrides.get(getattr(module, "__name__", ""))):
            return module
        copy = make_module(module.__name__)
        vars(copy).update(vars(module), **overridden)
        if module is sys and "stdin" in names:
            vars(copy)["stdin"] = self.attribute(sys, "stdin")
        if hasattr(module, "__all__"):
            vars(copy)["__all__"] = [*module.__all__, *(overridden.keys() - vars(builtins).keys())]
        return copy

    def prefers_sibling(self, importer: dict[str, Any], name: str) -> bool:
        return has_sibling(importer, name)

    def import_module(
        self, name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> ModuleType:
        """Python 2's `__import__`."""
        if level <= 0:
            level = int(self.prefers_sibling(globals or {}, name.partition(".")[0]))
        try:
            module = __import__(name, globals, locals, fromlist, level)
        except ModuleNotFoundError:
            if name in REMOVED_MODULES:
                module = REMOVED_MODULES[name]
            elif name in RENAMED_MODULES:
                module = importlib.import_module(RENAMED_MODULES[name])
            else:
                raise
        return self.overridden_copy(module, fromlist) if fromlist else module


BASIC = Library(RESTORED, pickles.members(pickles.Unpickler))
