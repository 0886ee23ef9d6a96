"""Detects a file's dialect from the names and modules that it uses, when its syntax fits both."""

import ast
from collections.abc import Iterator

from paddle.python2.imports import find_user_module

OLD_BUILTINS = set("basestring cPickle StandardError unichr unicode xrange".split())
# These are also common names of variables, so only a call counts.
OLD_FUNCTIONS = set("apply buffer cmp execfile file intern long raw_input reduce reload".split())
OLD_METHODS = set("iteritems iterkeys itervalues viewitems viewkeys viewvalues xreadlines".split())
OLD_MODULES = set(
    """
    __builtin__ anydbm BaseHTTPServer commands ConfigParser cookielib copy_reg cPickle cStringIO
    exceptions htmlentitydefs HTMLParser httplib md5 Queue sets sha SocketServer StringIO thread
    Tkinter urllib2 urlparse UserDict UserList xmlrpclib
    """.split()
)
OLD_MEMBERS = set(
    """
    itertools.ifilter itertools.ifilterfalse itertools.imap itertools.izip itertools.izip_longest
    operator.div os.getcwdu string.atof string.atoi string.find string.join string.letters
    string.lower string.lowercase string.maketrans string.replace string.split string.strip
    string.upper string.uppercase sys.maxint sys.setdefaultencoding urllib.quote urllib.unquote
    urllib.urlopen urllib.urlretrieve
    """.split()
)

NEW_BUILTINS = set(
    """
    ascii breakpoint FileExistsError FileNotFoundError IsADirectoryError ModuleNotFoundError
    NotADirectoryError PermissionError RecursionError
    """.split()
)
NEW_CONFIG_NAMES = set(
    """
    as_categories as_category as_class as_numbers as_sparse as_word_bag as_word_sequence
    as_classes as_date as_date_parts as_target define_table_sources data_layer_size holdout
    attention_layer GeluActivation layer_norm_layer position_layer rms_norm_layer rotary_layer
    AdamWOptimizer gradient_layer SiluActivation transformer_decoder transformer_encoder
    define_image_sources
    as_next_tokens as_tokens pretrained_layer token_type_layer vocabulary_size
    calibration_evaluator ensemble_cost regression_evaluator run_settings tabular_network
    """.split()
)
NEW_MODULES = set(
    """
    asyncio concurrent configparser contextvars copyreg dataclasses enum faulthandler graphlib html
    http ipaddress lzma pathlib queue reprlib secrets selectors socketserver statistics tkinter
    tomllib tracemalloc typing xmlrpc zoneinfo
    """.split()
)
NEW_MEMBERS = set(
    """
    bytes.maketrans bz2.open collections.abc collections.ChainMap collections.UserDict
    collections.UserList contextlib.ExitStack contextlib.nullcontext contextlib.redirect_stdout
    contextlib.suppress datetime.timezone functools.cache functools.cached_property
    functools.lru_cache functools.partialmethod functools.singledispatch gzip.compress
    gzip.decompress importlib.metadata importlib.resources importlib.util int.from_bytes
    itertools.accumulate itertools.batched itertools.filterfalse itertools.pairwise
    itertools.zip_longest json.JSONDecodeError math.comb math.dist math.gcd math.inf math.isclose
    math.isfinite math.isqrt math.lcm math.log2 math.nan math.prod math.tau os.cpu_count os.fspath
    os.replace os.scandir random.choices re.ASCII re.fullmatch shutil.which str.maketrans
    subprocess.run tempfile.TemporaryDirectory textwrap.indent textwrap.shorten time.monotonic
    time.perf_counter time.process_time time.time_ns types.SimpleNamespace urllib.error urllib.parse
    urllib.request
    """.split()
)
NEW_METHODS = set("casefold default_rng isascii removeprefix removesuffix to_bytes".split())

MISSING_NAME_ERRORS = {"AttributeError", "ImportError", "ModuleNotFoundError", "NameError"}
VERSION_TESTS = {"hasattr", "PY2", "PY3", "python_version", "version", "version_info"}
LOOPS = (ast.For, ast.While, ast.With)
ITERATORS = ("filter", "map", "zip")


def identifiers_in(node: ast.AST) -> set[str]:
    return {getattr(part, field, "") for part in ast.walk(node) for field in ("id", "attr")} - {""}


def is_version_guard(node: ast.AST) -> bool:
    """Whether the node chooses between the two dialects, as `try: import cPickle` does."""
    if isinstance(node, ast.Try) and not any(isinstance(part, LOOPS) for part in node.body):
        return any(
            identifiers_in(handler.type) & MISSING_NAME_ERRORS
            if handler.type
            else isinstance(node.body[0], ast.Import | ast.ImportFrom)
            for handler in node.handlers
        )
    return isinstance(node, ast.If | ast.IfExp) and bool(identifiers_in(node.test) & VERSION_TESTS)


def unguarded(tree: ast.AST) -> Iterator[ast.AST]:
    pending = [tree]
    while pending:
        yield (node := pending.pop())
        pending += [part for part in ast.iter_child_nodes(node) if not is_version_guard(part)]


def bound_names(tree: ast.AST) -> set[str]:
    """The names that the file defines or imports in any scope, except imports from `paddle`."""
    names = set()
    for node in ast.walk(tree):
        match node:
            case ast.Name(name, ast.Store()) | ast.arg(name) | ast.ExceptHandler(name=str(name)):
                names.add(name)
            case ast.FunctionDef(name) | ast.ClassDef(name):
                names.add(name)
            case ast.ImportFrom(str(module)) if module.startswith("paddle."):
                pass
            case ast.Import(aliases) | ast.ImportFrom(_, aliases):
                names |= {alias.asname or alias.name.partition(".")[0] for alias in aliases}
    return names


def imported_names(node: ast.AST) -> list[str]:
    """The dotted names that a statement imports, such as `itertools.izip`."""
    match node:
        case ast.Import(aliases):
            return [alias.name for alias in aliases]
        case ast.ImportFrom(str(module), aliases, 0):
            return [module, *(f"{module}.{alias.name}" for alias in aliases)]
    return []


def calls_one_of(node: ast.AST, names: tuple[str, ...]) -> bool:
    return isinstance(node, ast.Call) and getattr(node.func, "id", None) in names


def is_view(node: ast.expr) -> bool:
    """Whether it calls `keys` or `items`, whose result supports set operations in Python 3."""
    return isinstance(node, ast.Call) and getattr(node.func, "attr", None) in ("items", "keys")


class NameHints:
    """Looks for names that only one dialect has, ignoring the user's own.

    `defined` are the names that `import *` brings from the user's other modules, and `nearby` all
    the names that the file's imports define.
    """

    def __init__(
        self, tree: ast.Module, defined: set[str], nearby: set[str], folder: str | None
    ) -> None:
        self.nodes = list(unguarded(tree))
        self.own = bound_names(tree) | defined
        self.methods = self.own | nearby
        self.folder = folder
        self.modules = {name for node in ast.walk(tree) for name in imported_names(node)}
        self.iterators = {
            target.id
            for node in self.nodes
            if isinstance(node, ast.Assign) and calls_one_of(node.value, ITERATORS)
            for target in node.targets
            if isinstance(target, ast.Name)
        }

    def uses_library(self, modules: set[str], members: set[str]) -> bool:
        used = {name for node in self.nodes for name in imported_names(node)}
        for node in self.nodes:
            match node:
                case ast.Attribute(ast.Name(owner), name) if (
                    owner in self.modules or owner not in self.own
                ):
                    used |= {f"{owner}.{name}"} & members
        packages = {
            name.partition(".")[0]
            for name in used
            if name in members or name.partition(".")[0] in modules
        }
        return any(not find_user_module(package, self.folder) for package in packages)

    def is_old(self, node: ast.AST) -> bool:
        match node:
            case ast.Name(name) if name in OLD_BUILTINS:
                return name not in self.own
            case ast.Call(ast.Name("isinstance" | "map"), arguments):
                names = {getattr(part, "id", "") for item in arguments for part in ast.walk(item)}
                return "long" in names - self.own
            case ast.Call(ast.Name(name)) if name in OLD_FUNCTIONS:
                return name not in self.own
            case ast.Call(ast.Name("sorted") | ast.Attribute(_, "sort"), _, keywords):
                return any(keyword.arg == "cmp" for keyword in keywords)
            case ast.FunctionDef("__cmp__") | ast.Assign([ast.Name("__metaclass__")]):
                return True
            case ast.Call(ast.Attribute(_, "has_key")):
                return "has_key" not in self.methods
            case ast.Call(ast.Attribute(_, "next"), [], []):
                return "next" not in self.methods and "tarfile" not in self.modules
            case ast.Call(ast.Attribute(_, name), [], []):
                is_of_pandas = name == "iteritems" and "pandas" in self.modules
                return name in OLD_METHODS and name not in self.methods and not is_of_pandas
        return False

    def is_new(self, node: ast.AST) -> bool:
        match node:
            case ast.Name(name):
                return name in NEW_BUILTINS | NEW_CONFIG_NAMES and name not in self.own
            case ast.Attribute(_, "define_table_sources"):
                return True
            case ast.Attribute(ast.Attribute(ast.Name("sys")), "buffer"):
                return True
            case ast.Call(ast.Name("next"), [ast.Name(name), *_]):
                return name in self.iterators and not self.own & {*ITERATORS}
            case ast.Call(ast.Name("next"), [source, *_]):
                return calls_one_of(source, ITERATORS) and not self.own & {*ITERATORS}
            case ast.Call(ast.Name("max" | "min" as name), _, keywords) if name not in self.own:
                return any(keyword.arg == "default" for keyword in keywords)
            case ast.Call(ast.Attribute(_, name), _, keywords):
                has_new_keyword = any(keyword.arg == "exist_ok" for keyword in keywords)
                return has_new_keyword or (name in NEW_METHODS and name not in self.methods)
            case ast.BinOp(left, ast.BitAnd() | ast.BitOr() | ast.BitXor() | ast.Sub(), right):
                return is_view(left) or is_view(right)
        return False

    def dialect(self) -> int | None:
        """A name that only Python 2 has comes first, since the file cannot run without it."""
        if any(map(self.is_old, self.nodes)) or self.uses_library(OLD_MODULES, OLD_MEMBERS):
            return 2
        if any(map(self.is_new, self.nodes)) or self.uses_library(NEW_MODULES, NEW_MEMBERS):
            return 3
        return None
