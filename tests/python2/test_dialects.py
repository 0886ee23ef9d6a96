"""Which dialect a file runs in, and what a file that shows neither may do."""

import csv
import gzip
import pickle
import sys
import textwrap
from pathlib import Path

import pytest
from conftest import assert_mentions

from paddle import trainer_config_helpers
from paddle.errors import UserError
from paddle.python2 import loading, name_hints, rerun
from paddle.python2 import project as projects
from paddle.python2.arguments import load_arguments
from paddle.python2.project import Undecided
from paddle.python2.scanner import ProjectScanner
from paddle.trainer.config_parser import parse_config

ROOT = Path(__file__).parents[2]
HEAD = "from paddle.trainer_config_helpers import *\n"
TAIL = '\noutputs(fc_layer(input=data_layer("x", 2), size=size))\n'
SOURCES = 'define_py_data_sources2(["a"], None, module=%s, obj="rows")\n'
FLAGS = ("--python=2", "--python=3")


@pytest.fixture(autouse=True)
def fresh(tmp_path, monkeypatch):
    """An empty project in an empty folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(projects, "checkpoint_info", projects.CheckpointInfo({}))
    monkeypatch.setattr(projects, "_current", projects.Project())
    yield
    for name, module in list(sys.modules.items()):
        if str(tmp_path) in str(vars(module).get("__file__")):
            del sys.modules[name]


def write(**modules):
    for name, text in modules.items():
        path = Path(name.replace("__", "/") + ".py")
        path.parent.mkdir(exist_ok=True)
        path.write_text(textwrap.dedent(text))


def run(source):
    scope = {"__name__": "user"}
    with loading.import_hook():
        loading.run(textwrap.dedent(source).encode(), "user.py", scope)
    return scope


def size_in(config, **modules):
    write(config=HEAD + textwrap.dedent(config) + TAIL, **modules)
    return parse_config("config.py").model_config.layers[-1].size


def provider_named(name):
    with loading.import_hook():
        return rerun.import_provider(name)


def shows(source):
    return ProjectScanner().add("user.py", textwrap.dedent(source).encode()).detected


# ---- Signs


@pytest.mark.parametrize(
    ("dialect", "sources"),
    [
        (
            2,
            ["print 1", "print >>log, 1", "xrange(3)", "d.iteritems()", "d.has_key(1)", "f.next()"],
        ),
        (
            2,
            ["import cPickle", "from itertools import izip", "import sys; sys.maxint", "file('a')"],
        ),
        (2, ["sorted(a, cmp=f)", "import pathlib; xrange(1)", "isinstance(a, (int, long))"]),
        (3, ["import pathlib", "from collections.abc import Set", "import urllib.request"]),
        (3, ["define_table_sources()", "as_class('a')", "FileNotFoundError", "next(zip(a, b))"]),
        (3, ["import os; os.makedirs('a', exist_ok=True)", "a.items() & b", "f'{xrange}'"]),
        (3, ["np.random.default_rng(0)", "import bz2; bz2.open('a')"]),
        (None, ["print(1)", "u'a'", "from __future__ import division", "file = 1; print(file)"]),
        (None, ["from six.moves import xrange; xrange(1)", "import six; six.iteritems(d)"]),
        (None, ["from functools import reduce; reduce(f, a)", "def as_class(): 0\nas_class()"]),
        (None, ["try:\n import cPickle\nexcept ImportError:\n import pickle", "a = = 1"]),
        (None, ["if sys.version_info[0] == 2: text = unicode", "import tarfile; t.next()"]),
    ],
)
def test_what_a_file_shows(dialect, sources):
    assert {source: shows(source) for source in sources} == dict.fromkeys(sources, dialect)


def test_the_users_own_names_are_no_hints():
    write(statistics="", commands="", mine="def as_class(): pass\nunicode = str")
    assert shows("import statistics, commands\nfrom mine import *\nas_class(unicode)") is None
    write(batches="class Reader:\n    def next(self): pass")
    assert shows("import batches, pandas\nbatches.Reader().next(), row.iteritems()") is None


def test_each_helper_that_v1_lacks_is_a_sign():
    with open(ROOT / "tests/conformance/config-names.tsv") as table:
        old = {row["name"] for row in csv.DictReader(table, delimiter="\t")}
    old |= {"define_py_data_sources", "HookAttribute", "huber_cost", "mse_cost", "reset_parser"}
    old |= {"img_separable_conv", "upsample_layer"}  # From 2018, and so still Python 2.
    helpers = {name for name in trainer_config_helpers.__all__ if not name.startswith("parse_")}
    callables = {name for name in helpers if callable(getattr(trainer_config_helpers, name))}
    assert callables - old == name_hints.NEW_CONFIG_NAMES, (
        "list new helpers in name_hints.NEW_CONFIG_NAMES"
    )


def test_our_own_projects_show_python_3():
    folders = ("demo/*", "python/paddle/templates/*", "benchmark")
    paths = [path for folder in folders for path in ROOT.glob(f"{folder}/*.py")]
    assert len(paths) > 20
    assert [
        path for path in paths if ProjectScanner().add(str(path), path.read_bytes()).detected != 3
    ] == []


# ---- Projects


@pytest.mark.parametrize(("sign", "size"), [("xrange", 3), ("import pathlib", 5)])
@pytest.mark.parametrize(
    "reference",
    [
        "import first, witness",
        "def later():\n    import witness",
        SOURCES % '"witness"',
        SOURCES % '"feed"',
        SOURCES % '"wit" + "ness"',
        'import sys; sys.path.append("lib")\nimport first, hidden',
        'import first; __import__("wit" + "ness")',
        'Import("witness.py")',
        "import package.inner",
    ],
)
def test_an_undecided_file_takes_the_dialect_of_the_others(reference, sign, size):
    modules = {"witness": sign, "lib__hidden": sign, "package__deep": sign}
    modules |= {"feed": "import witness", "package__inner": "from . import deep"}
    config = f"size = 5 if 1 / 2 else 3\n{reference}"
    assert size_in(config, first="HALF = 1 / 2", **modules) == size
    assert {file.dialect for file in projects.files()} == {2 if size == 3 else 3}


def test_a_file_that_nothing_refers_to_has_no_say():
    write(stray="print 1")
    with pytest.raises(Undecided):
        run("7 / 2")


def test_among_files_of_both_dialects_an_undecided_one_stays_so():
    write(old="HALF = 7L / 2", new="HALF: float = 7 / 2")
    assert run("import old, new\nhalves = old.HALF, new.HALF")["halves"] == (3, 3.5)
    with pytest.raises(Undecided, match="old.py is Python 2 and new.py is Python 3"):
        run("import old, new\n7 / 2")


def test_a_provider_is_imported_again_if_what_it_imports_decides():
    write(feed='import sys; sys.path.append("lib")\nimport old\nWORDS = list({"b": 0, "a": 0})')
    write(lib__old="xrange")
    assert provider_named("feed").WORDS == ["a", "b"]


def test_a_checkpoint_pins_dialects_and_the_flag_wins(monkeypatch):
    projects.pin("user.py", 2)
    assert run("half = 7 / 2; f'{half}'")["half"] == 3
    assert [(file.path, file.module, file.dialect) for file in projects.files()] == [
        ("user.py", None, 2)
    ]
    monkeypatch.setenv("PADDLE_PYTHON_DIALECT", "3")
    assert run("half = 7 / 2")["half"] == 3.5


def test_a_checkpoint_of_version_1_runs_its_files_as_they_ran():
    projects.use_version1_dialects()
    projects.keep_insertion_order()
    scope = run(
        "import pathlib, random\nseen = 7 / 2, list({'b': 0, 'a': 0}), hash('a'), random.Random"
    )
    assert scope["seen"] == (3, ["b", "a"], hash("a"), sys.modules["random"].Random)


def test_a_config_is_new_by_what_it_imports_and_not_by_its_provider():
    size_in(SOURCES % '"new"' + "size = 1", new="import pathlib")
    assert not projects.config_is_new()
    size_in("import new\nsize = 1")
    assert projects.config_is_new()


def test_a_config_that_a_script_parses_is_a_project_of_its_own():
    script = """
        from paddle.trainer.config_parser import parse_config
        size = parse_config("config.py").model_config.layers[-1].size + len(xrange(0))
        import helper
    """
    write(config=f"{HEAD}size = 5 if 1 / 2 else 3{TAIL}", helper="HALF = 1 / 2", new="import enum")
    assert run(script)["size"] == 3
    write(config=f"{HEAD}size = 5 if 1 / 2 else 3{TAIL}" + SOURCES % '"new"')
    scope = run(script)
    assert (scope["size"], scope["helper"].HALF) == (5, 0)


# ---- An undecided config


def test_a_dropped_remainder_counts_only_if_the_config_differs(capsys):
    assert (
        size_in(
            "import half\nprint('once')\nsize = int(7 / 2) + half.of(5)",
            half="of = lambda n: int(n / 2)",
        )
        == 5
    )
    assert capsys.readouterr().out == "once\n"
    for config in ("size = 7 / 2", "size = 1 / 2", "size = 1; settings(1, learning_rate=1 / 8)"):
        with pytest.raises(Undecided) as stop:
            size_in(config)
        assert_mentions(str(stop.value), "config.py:2", *FLAGS)


def test_an_error_in_both_dialects_is_reported_as_itself():
    with pytest.raises(NameError):
        size_in("size = int(7 / 2) + missing")


def test_a_remainder_counts_in_a_module_that_the_provider_shares():
    with pytest.raises(Undecided, match="common.py:1"):
        config = "import common\nsize = 1\n" + SOURCES % '"feed"'
        size_in(config, common="SCALE = 1 / 255", feed="import common")


# ---- Undecided code


@pytest.fixture
def words():
    Path("words").write_bytes("Été 你好\tb,c\r\nplain\n".encode())
    return "import csv, collections, re\nimport numpy as np\nline = next(open('words'))\n"


@pytest.mark.parametrize(
    "operation",
    [
        *(
            "7 / 2",
            "np.arange(3, dtype='u1') / 255",
            "n = 7; n /= 2",
            "round(2.5)",
            "eval('1 / 2')",
        ),
        *(
            "len(line)",
            "rows = map(str, iter([1])); sum(1 for _ in rows for _ in rows)",
            "re.split(' *', 'a bc')",
            "line[1]",
            "line[:2]",
            "list(line)",
            "line.lower()",
            "line.find('b')",
        ),
        *("[c for c in line.split()[1]]", "collections.Counter(line.strip())"),
        *(
            "map(len, line.split())",
            "map(str.lower, line.split())",
            "len('<' + line)",
            "len('<%s' % line)",
            "len('{}'.format(line))",
        ),
        *("len(' '.join(line.split()))", "len(open('words').read())", "re.findall(r'\\w+', line)"),
        *(
            "len(next(csv.reader(open('words')))[0])",
            "map(len, csv.DictReader(open('words')).fieldnames)",
        ),
        *(
            "open('words', 'rb').read()[0]",
            "list(b'ab')",
            "open('words').read(2)",
            "open('returns', 'w').write('a\\rb\\r'); list(open('returns'))",
            "len(re.match('(.*) ', line).group(1))",
            "import codecs; len(next(codecs.open('words')))",
            "len(line) > 12",
            "int(-7 / 2)",
            "counts = collections.Counter(); counts[7 / 2]",
            "len('\\xe9')",
            "line.split()[0].isalpha()",
        ),
    ],
)
def test_it_stops_where_the_dialects_differ(words, operation):
    with pytest.raises(Undecided) as stop:
        run(f"{words}try: {operation}\nexcept: pass")
    assert_mentions(str(stop.value), "<string>:1" if "eval" in operation else "user.py:4", *FLAGS)


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("8 / 2, 7 / 2.0, 7 // 2, round(3.5), round(2.6) / 2", (4, 3.5, 3, 4, 1.5)),
        ("line[:-1].split('\\t'), line[-2], bool(line)", (["Été 你好", "b,c"], "c", True)),
        ("{u'\\u4f60\\u597d': 1}[line.split()[1].lower()]", 1),
        (
            "len(line.decode('utf-8')), len(line.encode('utf-8')), line.startswith('a')",
            (11, 17, False),
        ),
        ("re.split('\\t', line)[1], re.match('(.*) ', line).group(1)", ("b,c\n", "Été")),
        ("list(csv.reader(open('words')))", [["Été 你好\tb", "c"], ["plain"]]),
        ("open('words').read().split('\\n')[0][-1], len(open('words').readlines()[1])", ("c", 6)),
        (
            "[row.split(',')[-1].split(b'\\r')[0] for row in open('words', 'rb')]",
            [b"c", b"plain\n"],
        ),
        ("np.frombuffer(open('words', 'rb').read()[:2], 'u1').tolist()", [195, 137]),
        ("[n for _, n in zip('ab', (map(str, iter(int, 1)), 0)[0])]", ["0", "0"]),
        ("map(str.strip, open('words'))[1], np.array(map(int, iter('1'))).shape", ("plain", (1,))),
        ("len(line) > 0, line[0] == '#', line.find('b') != -1", (True, False, True)),
        ("[len(w) != 0 for w in line.split() if len(w) and w[:1] in '#b' or not len(w)]", [True]),
        ("[(w[len(w) / 2], w[: 1 + 3 / 2]) for w in ['abc']]", [("b", "ab")]),
        (
            "int(7 / 2), list(range(5 / 2)), line.translate(None, ', \\t\\n')",
            (3, [0, 1], "Été你好bc"),
        ),
        ("(np.array([0, 255], 'u1') / 255 * 2 - 1).tolist()", [-1, 1]),
        (
            "{'a': 1, 'b': 2}.keys() == {'b': 1, 'a': 2}.keys(), {}.keys().isdisjoint('a')",
            (True, True),
        ),
        (
            "__import__('zlib').crc32('abcd'), __import__('zlib').crc32(b'abcd')",
            (-310194927, 3984772369),
        ),
        ("__import__('sys').intern(line.split()[1])", "你好"),
        ("type(line), type(b''), type(round(1.2))", (str, bytes, int)),
        ("map(int, '12')[1:] + range(2) + {3: 0}.keys()", [2, 0, 1, 3]),
        ("list(zip(iter(int, 1), 'a')), list({'b': 0, 'a': 0})", ([(0, "a")], ["b", "a"])),
    ],
)
def test_it_runs_where_they_agree_or_only_one_works(words, expression, value):
    assert run(f"{words}value = {expression}")["value"] == value


def test_latin_1_gzip_and_old_pickles_serve_as_in_v1():
    Path("titles").write_bytes(b"Am\xe9lie caf\xc3\xa9\n")
    Path("titles.gz").write_bytes(gzip.compress(b"caf\xc3\xa9 b\n"))
    Path("ids").write_bytes(b"(dS'caf\\xc3\\xa9'\nI1\nsS'am\\xe9lie'\nI2\ns.")
    scope = run("""
        import gzip, pickle
        ids, (film, cafe) = pickle.load(open("ids")), open("titles").read().split()
        zipped = gzip.open("titles.gz", "rb").readline().split(" ")[0]
        seen = ids[film.lower()], len(film), ids[cafe], ids[zipped]
    """)
    assert scope["seen"] == (2, 6, 1, 1)


def test_binary_data_may_be_read_without_b():
    Path("labels").write_bytes(bytes([200, 200, 7]))
    assert run("f = open('labels')\nseen = [ord(f.read(1)) for _ in 'abc']")["seen"] == [
        200,
        200,
        7,
    ]


def test_checksums_are_signed_in_python_2():
    scope = run("import binascii, zlib\nseen = zlib.crc32('abcd'), binascii.crc32('a', 7L)")
    assert scope["seen"] == (-310194927, 1993550816)


def test_only_ascii_blanks_part_words(caplog):
    Path("review").write_text("good\x85bad é\n")
    assert run("words = open('review').read().split()")["words"] == ["good\x85bad", "é"]
    assert_mentions(caplog.text, "user.py:1", "--python=3")


def test_a_stop_iteration_ends_a_generator_only_where_that_is_meant():
    generator = "def rows():\n    yield 1\n    {}\nseen = list(rows())\n"
    assert run(generator.format("raise StopIteration"))["seen"] == [1]
    with pytest.raises(Undecided, match="user.py:3"):
        run(generator.format("next(iter(()))"))
    assert run(generator.format("iter(()).next()"))["seen"] == [1]


def test_a_stop_iteration_in_a_python_3_provider_is_an_error(project):
    project.before_yield("next(iter(()))", only=("north", 3))
    assert_mentions(project.refusal(), "north, sample 3", "StopIteration")


# ---- Order, in an undecided project

COUNTS = "import collections\ncounts = collections.Counter('the cat sat on the mat'.split())\n"


@pytest.mark.parametrize(
    "use",
    [
        *("for word in counts: pass", "{w: i for i, w in enumerate(set(counts))}", "hash('a') % 9"),
        *(
            "dict(zip(counts.keys(), range(5)))",
            "sorted(counts, key=counts.get)",
            "set(counts).pop()",
        ),
        *(
            "counts.most_common(3)",
            "for w in counts.copy(): counts[w] = len(counts)",
            "for w in counts.copy(): counts[0] = w",
            "import zlib; zlib.crc32(b'abcd')",
            "[w for w, n in counts.items()]",
            "min(counts, key=counts.get)",
        ),
    ],
)
def test_order_that_can_matter_stops_a_run_only_with_v1s_parameters(use):
    run(COUNTS + use)
    for action in (projects.expect_v1_parameters, lambda: run(COUNTS + use)):
        with pytest.raises(Undecided) as stop:
            action()
        assert_mentions(str(stop.value), "user.py:3", "order", *FLAGS)


def test_a_program_that_loads_our_own_checkpoint_is_not_stopped():
    Path("out/pass-00000").mkdir(parents=True)
    Path("out/pass-00000/resume.state").touch()
    run(COUNTS + "list(counts)")
    projects.expect_parameters_in("out")
    projects.expect_parameters_in("out/pass-00000")
    Path("out/pass-00000/resume.state").unlink()
    with pytest.raises(Undecided):
        projects.expect_parameters_in("out/pass-00000")


def test_a_python_2_program_does_not_renumber_the_words_of_undecided_training(project):
    project.write(
        "provider.py",
        """
        from paddle.trainer.PyDataProvider2 import *
        IDS = {word: index for index, word in enumerate({"b": 0, "a": 0})}
        @provider(input_types=[dense_vector(2)])
        def rows(settings, entry):
            yield [IDS["a"], IDS["b"]]
        """,
    )
    cost = 'outputs(sum_cost(fc_layer(data_layer("x", 2), 1)))'
    project.write("config.py", HEAD + SOURCES % '"provider"' + "settings(1)\n" + cost)
    project.train("--num_passes=1", "--save_dir=out")
    script = "xrange\nfrom paddle.trainer.config_parser import parse_config\n"
    run(script + "parse_config('config.py')")
    projects.expect_parameters_in("out")
    with pytest.raises(Undecided, match="provider.py had Python 3's order"):
        run(script + "import provider")


def test_order_that_cannot_matter_stops_nothing():
    projects.expect_v1_parameters()
    uses = """
        {word: n + 1 for word, n in counts.items()}, dict((w, 0) for w in counts)
        frequent = {}
        for word, n in counts.items():
            if n > 1:
                frequent[word] = n
        sum(counts.values()), max(counts, key=counts.get), list({0: 5, 1: 6}), len(counts.keys())
        list(collections.OrderedDict([("b", 0), ("a", 0)]).items())
        ranks = [word for word, _ in sorted(counts.items(), key=lambda pair: (-pair[1], pair[0]))]
    """
    assert run(COUNTS + textwrap.dedent(uses))["ranks"] == ["the", "cat", "mat", "on", "sat"]


# ---- A provider's arguments

READ = "ids = {word: 1 for word in open('words').read().split()}\nrows = lambda: 0\n"
SIGNS = {2: "xrange", 3: "import pathlib", None: ""}


@pytest.mark.parametrize(("config", "provider"), [(2, 2), (2, 3), (3, 3), (None, None), (3, 2)])
def test_words_in_args_equal_those_that_the_provider_reads(words, config, provider):
    source = SOURCES % '"feed"'
    text = f"{SIGNS[config]}\n{READ}{source.replace(')', ', args=dict(ids=ids))')}size = 1"
    write(config=HEAD + text + TAIL, feed=f"{SIGNS[provider]}\n{READ}")
    pickled = parse_config("config.py").data_config.load_data_args.encode("latin-1")
    assert b"paddle" not in pickled
    feed = provider_named("feed")
    if (config, provider) == (3, 2):
        with pytest.raises(UserError, match="will not equal"):
            load_arguments(pickled, feed.rows)
    else:
        assert load_arguments(pickled, feed.rows)["ids"] == feed.ids


def test_args_have_the_order_that_v1s_pickle_gave_them():
    """In Python 2.7, two keys that collide can change places each time that they are inserted."""
    scope = run("ids = {}\nfor key in 7L, 15: ids[key] = 0\nrows = lambda: 0")
    received = load_arguments(pickle.dumps({"ids": scope["ids"]}, 0), scope["rows"])
    assert (list(scope["ids"]), list(received["ids"])) == ([15, 7], [7, 15])


def test_the_commands_stop_too_and_the_flag_cures_it(project):
    project.edit("entry: str", "entry")
    assert_mentions(project.refusal(), "provider.py:12", *FLAGS)
    assert "samples=24 " in project.train("--python=3", "--num_passes=1")
    project.write("script.py", "print(7 / 2)")
    done = project.run("python", "script.py")
    assert done.returncode == 1
    assert_mentions(done.stderr, "ERROR: script.py:1", *FLAGS)
