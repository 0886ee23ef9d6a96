"""Python 2 files. Those in fixtures/python2 assert what each construct must do."""

import random
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import assert_mentions

from paddle.python2 import loading
from paddle.python2.methods import METHODS
from paddle.python2.project import Project
from paddle.python2.strings import as_bytes, as_text

FIXTURES = Path(__file__).parents[1] / "fixtures/python2"


@pytest.fixture
def project(project):
    """Without the one sign of Python 3 in it."""
    project.edit("entry: str", "entry")
    project.edit(" / 8 ", " / 8.0 ")
    return project


def run(source, choice="auto", **options):
    scope = {}
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PADDLE_PYTHON_DIALECT", str(choice))
        patch.setattr("paddle.python2.project._current", Project())
        loading.run(source.encode(), "user.py", scope, **options)
    return scope


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("constructs", ["syntax.py", "meaning.py"])
def test_each_construct_in_a_config_a_provider_and_a_module(project, constructs):
    shutil.copytree(FIXTURES, project.folder, dirs_exist_ok=True)
    project.environment["LC_ALL"] = "C"
    project.edit("x = data_layer", f"import {constructs[:-3]}\nx = data_layer")
    project.edit("rng = random.Random(entry)", "rng = random.Random(len(entry))")
    project.edit("x = [rng", "x = map(float, [rng")
    project.edit("in range(3)]", "in xrange(3)])")
    for name in ("config.py", "provider.py"):
        path = project.folder / name
        path.write_bytes((FIXTURES / constructs).read_bytes() + path.read_bytes())
    assert "samples=24 " in project.train("--num_passes=1")


@pytest.mark.parametrize(
    "sign",
    [
        'f"{1}"',
        "size: int = 1",
        "def f(a: int): pass",
        "def f() -> None: pass",
        "def f(*, a): pass",
        "def f(): yield from ()",
        "a, *b = 1, 2",
        "(a := 1)",
        "size = 1_000",
        'lambda: open("a", encoding="utf-8")',
        'print(end="")',
        'name = "größe"',
        "from __future__ import annotations",
    ],
)
def test_a_sign_of_python_3_keeps_its_meaning_unless_forced(sign):
    source = f"{sign}\nseen = 7 / 2, type(map(int, ())), round(2.5)"
    assert run(source)["seen"] == (3.5, map, 2)
    assert run(source, choice=2)["seen"] == (3, list, 3)


FLOAT_INDICES = """
import numpy as np
table, two, half = np.arange(12).reshape(4, 3), np.sum([]) + 2, np.float32(0.5)
class Holder(object):
    rows = table
    firsts = [table[k, 0] for k in table[0, :two] * 1.0]
table[two, 0] = -1
table[two:, 1.0] += 100
counts = {}
counts[2.0] = counts[two] = 1
seen = (
    table[two].tolist(), Holder.rows[two - 1:two + 1, -1.0].tolist(), Holder.firsts,
    table[::two][half * 2][len(counts)], table[(lambda: (two, two))()], [type(k) for k in counts],
)
"""


@pytest.mark.parametrize("dialect", [2, "auto"])
def test_a_whole_valued_float_indexes_an_array(dialect):
    assert run(FLOAT_INDICES, dialect)["seen"] == ([-1, 107, 8], [5, 8], [0, 3], 107, 8, [float])
    for wrong, error in [
        ("table[half]", IndexError),
        ("table[:half] = 0", TypeError),
        ("table[two * 2]", IndexError),
        ("[1, 2, 3][two]", TypeError),
    ]:
        with pytest.raises(error):
            run(FLOAT_INDICES + wrong, dialect)
    with pytest.raises(TypeError):
        run(FLOAT_INDICES, 3)


def test_the_open_of_io_took_an_encoding_in_python_2_too():
    assert (
        run("from io import open\nlambda: open('a', encoding='gbk')\nn = xrange(7 / 2)")["n"].stop
        == 3
    )


def test_a_python_2_name_in_a_python_3_file_is_explained(project):
    project.edit("x = data_layer", "size: int = len(xrange(3))\nx = data_layer")
    assert_mentions(project.refusal(), "xrange", "read as Python 3")


def test_future_imports_change_only_what_they_name(capsys):
    scope = run(
        "# coding: utf-8\n"
        "from __future__ import division, print_function, unicode_literals\n"
        "print(1, 2, end='')\n"
        "seen = 7 / 2, map(len, ['é']), 1L"
    )
    assert (scope["seen"], capsys.readouterr().out) == ((3.5, [1], 1), "1 2")


def test_print_is_a_function_in_a_config_and_a_statement_elsewhere(capsys):
    source = "print('a', 7 / 2)\nprint()\nimport sys, cPickle\n"
    run(source + "print(1, file=sys.stdout)", is_config=True)
    run(source)
    run(source + "print >>sys.stdout, 1, 2")
    assert capsys.readouterr().out == "a 3\n\n1\n" + "('a', 3)\n()\n" * 2 + "1 2\n"


def test_dicts_and_sets_have_the_order_of_python_2(monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["orders.py", "108"])
    run((FIXTURES / "orders.py").read_text())
    assert (
        capsys.readouterr().out.splitlines() == (FIXTURES / "orders.txt").read_text().splitlines()
    )


def test_what_python_3_would_silently_do_otherwise(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert run((FIXTURES / "exact.py").read_text())["error"].args == ("missing",)


def test_keys_that_python_2_hashed_by_address_have_one_order_in_each_run():
    source = """if xrange:
        keys = [type("Key", (), {"n": n})() for n in range(50)]
        d = dict.fromkeys(keys)
        for key in keys[::2]: del d[key]
        order = [key.n for key in d]
    """
    first, second = run(source), run(source)
    assert first["order"] == second["order"] and sorted(first["order"]) == list(range(1, 50, 2))


def test_a_loop_over_a_huge_range_makes_no_list():
    assert run("for n in range(10**15):\n    if n: break")["n"] == 1


def test_text_methods_agree_with_those_of_bytes():
    rng = random.Random(1)
    for _ in range(500):
        data = bytes(rng.choices(b"aB \t\r\n\x0b\x0c\x1c\x1f\x85\xa0\xc3\x80", k=rng.randrange(8)))
        for name in ("split", "rsplit", "splitlines"):
            assert list(map(as_bytes, METHODS[name](as_text(data)))) == getattr(data, name)()
        for name in ("strip", "lstrip", "rstrip", "lower", "upper"):
            assert as_bytes(METHODS[name](as_text(data))) == getattr(data, name)()


def test_a_syntax_error_behind_python_2_is_placed():
    with pytest.raises(SyntaxError, match="Python 2, it fails at line 3"):
        run("print 'a'\n\nb = = 1\n")


def test_the_flag_forces_either_meaning(project):
    project.edit("size=6", "size=13 / 2")
    assert_mentions(project.refusal(), "config.py:7", "drops a remainder")
    assert_mentions(project.refusal("--python=3"), "6.5", "//", "line 7")
    assert_mentions(project.refusal("--python=4"), "--python=4", "auto, 2 or 3")
    project.edit("size=13", 'size=int(f"13")')
    assert "size: 6\n" in project.run("dump_config", "--python=2", "config.py").stdout
    project.edit('"13"', '"12"')
    assert "size: 6\n" in project.run("dump_config", "config.py").stdout


def test_words_and_names_beyond_ascii_pass_from_config_to_provider(project):
    (project.folder / "wörter").write_bytes(b"caf\xc3\xa9\nAm\xe9lie\n")
    (project.folder / "train.list").rename(project.folder / "übung.list")
    project.edit('"train.list"', '"übung.list"')
    project.edit('"process"', '"process", args={"ids": {w: 7 for w in open("wörter")}}')
    project.edit('"word"', '"größe"')
    project.edit(
        "@provider(",
        "def hook(settings, ids, **rest):\n    settings.ids = ids\n@provider(init_hook=hook, ",
    )
    project.before_yield('print settings.ids["café\\n"] + settings.ids["Am\\xe9lie\\n"], "é"')
    for name in ("config.py", "provider.py"):
        project.write(name, "# coding: utf-8\n" + (project.folder / name).read_text())
    done = project.run(*project.train_arguments())
    assert (done.returncode, done.stdout[:6]) == (0, "14 é\n1"), done.stderr


def test_a_traceback_has_the_users_lines_and_nothing_on_disk_changes(project):
    project.environment["HOME"] = project.environment["XDG_CACHE_HOME"] = str(project.folder)
    (project.folder / "example").mkdir()
    project.write("example/__init__.py", "")
    project.write("example/helper.py", 'print """a\n"""\ndef f((a,\n b)):\n\treturn a.missing()\n')
    project.before_yield("import helper; helper.f((1L, 2))")
    project.edit('module="provider"', 'module="example.provider"')
    (project.folder / "provider.py").rename(project.folder / "example/provider.py")
    before = files_in(project.folder)
    message = project.refusal()
    assert_mentions(message, 'provider.py", line 14', 'helper.py", line 5', "return a.missing()")
    assert "/paddle/" not in message
    assert files_in(project.folder) == before


def test_installed_packages_are_left_alone(tmp_path, monkeypatch):
    for folder, name in (("own", "mine"), ("site-packages", "theirs"), ("target", "vendored")):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / f"{name}.py").write_text("HALF = 7 / 2")
        monkeypatch.syspath_prepend(tmp_path / folder)
    (tmp_path / "target/vendored-1.0.dist-info").mkdir()
    with loading.import_hook():
        scope = run("import mine, theirs, vendored, sys\nsys.maxint")
    assert [scope[name].HALF for name in ("mine", "theirs", "vendored")] == [3, 3.5, 3.5]
    assert not hasattr(sys, "maxint")


def test_the_hook_starts_no_import_of_its_own(tmp_path):
    """One from inside it would enter it again, which Python 3.13's sysconfig does not survive."""
    (tmp_path / "mine.py").write_text("x: int = 1")
    script = """if True:
        import sys
        from paddle.python2.loading import import_hook
        before = set(sys.modules)
        with import_hook():
            import mine
        print(*set(sys.modules) - before)
    """
    assert subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path) == b"mine\n"


def test_a_script_runs_with_its_arguments_and_neighbours(project):
    (project.folder / "tools").mkdir()
    project.write("tools/neighbour.py", "HALF = 7L / 2")
    project.write(
        "tools/script.py",
        """\
        import sys, neighbour
        from paddle.trainer.PyDataProvider2 import *
        if __name__ == "__main__":
            print sys.argv[1:], neighbour.HALF, cPickle.loads("S'a'\\n.")
            raise IOError, "the end"
        """,
    )
    for start in (["tools/script.py"], ["-m", "tools.script"]):
        project.write("tools/__init__.py", "")
        done = project.run("python", *start, "-x")
        assert (done.returncode, done.stdout) == (1, "['-x'] 3 a\n"), done.stderr
        assert_mentions(done.stderr, "line 5", "the end")


def test_fissix_is_not_loaded_for_a_file_that_python_3_parses(project):
    project.edit("x = data_layer", "import sys; assert 'fissix' not in sys.modules\nx = data_layer")
    assert project.run("dump_config", "config.py").returncode == 0
