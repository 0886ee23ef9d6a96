"""A Python 2 program of each kind in v2's book. Each ends by printing its error."""

from pathlib import Path

import pytest

BOOK = Path(__file__).parent / "book"
LIMITS = {
    "digits": 0,
    "images": 0,
    "recommender": 0.3,
    "regression": 0.05,
    "sentiment": 0,
    "tagging": 0,
    "translation": 0,
    "word_vectors": 0,
}


@pytest.mark.parametrize("name", LIMITS)
def test_the_program_learns(project, name):
    project.environment["PADDLE_INIT_THREADS"] = "1"
    for arguments in [["train"], ["generate"]] if name == "translation" else [[]]:
        done = project.run("python", str(BOOK / f"{name}.py"), *arguments)
        assert done.returncode == 0, done.stderr
    assert float(done.stdout.rpartition("figure")[2]) <= LIMITS[name]


@pytest.mark.parametrize(("header", "quotient"), [("", "3"), ("import pathlib", "3.5")])
def test_a_script_that_shows_no_dialect_is_python_2(project, header, quotient):
    project.write("net.py", "import paddle.v2 as paddle\nhalf = 7 / 2\n")
    project.write("main.py", f"{header}\nimport net\nprint(net.half)\n")
    done = project.run("python", "main.py")
    assert done.stdout == f"{quotient}\n", done.stderr
