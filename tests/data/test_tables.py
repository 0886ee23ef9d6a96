"""CSV and LIBSVM sources, from the config's side. paddle/data/tests has the untidy files."""

import csv
import json
import os
import shutil
from pathlib import Path

import pytest
from conftest import assert_mentions, progress_lines
from tiny_tables import TREES, use_tables

from paddle.errors import ConfigError
from paddle.trainer.config_parser import parse_config
from paddle.trainer_config_helpers import *

FIXTURES = Path(__file__).parents[1] / "fixtures"
SPARSE_CONFIG = """\
from paddle.trainer_config_helpers import *
define_table_sources("train.svm", None, {"x": as_sparse(), "y": as_class("label")}, format="libsvm")
settings(batch_size=2, learning_rate=0.1, learning_method=AdamOptimizer())
scores = fc_layer(input=data_layer("x", 5), size=2, act=SoftmaxActivation())
outputs(classification_cost(input=scores, label=data_layer("y", 2)))
"""


def test_a_table_trains_as_its_provider_does_and_its_classes_are_saved(project):
    expected = project.trained()
    use_tables(project)
    log = project.train("--save_dir=tables")
    assert project.saved("tables/pass-00001") == expected
    saved = json.loads((project.folder / "tables/pass-00001/columns.json").read_text())
    assert saved["inputs"][2]["classes"] == TREES

    for file in project.folder.glob("trees-*"):
        file.unlink()
    tested = project.train("--job=test", "--save_dir=tables", "--test_pass=1")
    assert progress_lines(tested)[-1].split()[-1] == progress_lines(log)[-1].split()[-1]


def test_columns_of_version_1_give_the_class_names(project):
    use_tables(project)
    project.train()
    (project.folder / "out/pass-00001/resume.state").unlink()  # It holds the checksums.
    saved = FIXTURES / "columns_1.json"
    project.write("out/pass-00001/columns.json", saved.read_text().replace('"elm"', '"yew"'))
    header = project.run("predict", "--model_dir=out", "--top_k=0").stdout.partition("\n")[0]
    assert header == "value_ash,value_yew,value_oak"


def test_a_pipe_is_refused(project):
    use_tables(project)
    os.mkfifo(project.folder / "trees-piped.csv.gz")
    assert_mentions(project.refusal(), "trees-piped.csv.gz", "cannot be a pipe")


def test_a_damaged_or_later_columns_file_is_refused(project):
    use_tables(project)
    project.train()
    (project.folder / "out/pass-00001/resume.state").unlink()  # It holds the checksums.
    path = project.folder / "out/pass-00001/columns.json"
    text = path.read_text()
    for old, new, cause in [('"version": 2', '"version": 3', "version 3"), ('"a",', "", "damaged")]:
        path.write_text(text.replace(old, new))
        assert_mentions(project.refusal("--start_pass=2"), "columns.json", cause)


@pytest.mark.parametrize(
    "config, fact",
    [
        (lambda: as_numbers(), "needs a column"),
        (lambda: as_numbers(1.5), "1.5"),
        (lambda: as_numbers("a", missing="mode"), "'mode'"),
        (lambda: as_class(["a", "b"]), "one column"),
        (lambda: as_class("a", names=["x", "x"]), "different"),
        (lambda: define_table_sources("a", 1.5, {"x": as_class(0)}), "between 0 and 1"),
        (lambda: define_table_sources("a", None, {"x": "a"}), "as_numbers"),
        (lambda: define_table_sources("a", None, {"x": as_class("a")}, header=False), "positions"),
        (lambda: define_table_sources("a", None, {}, separator="::"), "one ASCII"),
        (lambda: define_table_sources("a", None, {}, encoding="ansi-1"), "'ansi-1'"),
    ],
)
def test_a_mistake_is_named(config, fact):
    with pytest.raises(ConfigError, match=fact):
        parse_config(config, "")


def approximate(text):
    return pytest.approx(float(text), rel=1e-4)


def rows_of(text, number=float):
    def parsed(cell):
        try:
            return number(cell)
        except ValueError:
            return cell

    return [[parsed(cell) for cell in row] for row in csv.reader(text.splitlines())]


@pytest.fixture
def trees(project):
    """A config with a class and a standardized target, and its checkpoint of version 1."""
    shutil.copytree(FIXTURES / "tables_1", project.folder, dirs_exist_ok=True)
    return project


def predictions(project, *flags):
    done = project.run("predict", "--use_gpu=false", *flags)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_version_1_keeps_its_holdout_classes_and_units_also_when_resumed(trees):
    def check(name):
        found = predictions(trees, "--model_dir=out", "--key=girth")
        assert rows_of(found) == rows_of((trees.folder / name).read_text(), approximate)

    check("after_1_pass.csv")
    trees.train("--resume")
    assert json.loads((trees.folder / "out/pass-00001/columns.json").read_text())["version"] == 2
    check("after_2_passes.csv")


def test_version_2_is_written_as_its_fixture_and_answers_in_the_users_units(trees):
    log = trees.train("--save_dir=new")
    assert "Rows without a target are skipped" in log
    saved = json.loads((trees.folder / "new/pass-00001/columns.json").read_text())
    assert saved == json.loads((FIXTURES / "columns_2.json").read_text(), parse_float=approximate)

    trees.write("new.csv", "girth;0\n10,5;a\n1.000;b\n")
    found = predictions(trees, "--model_dir=new", "--input=new.csv", "--key=0", "--layer=guess")
    (_, (key, near), (_, far)) = rows_of(found)
    assert (key, near, far) == ("a", pytest.approx(200, rel=0.05), pytest.approx(10095, rel=0.2))


def test_a_class_that_only_the_test_data_has_is_an_error(project):
    use_tables(project)
    project.write("test.csv", "tree,a,b,c,word\nyew,1,0,0,1\nfir,0,1,0,77\n?,0,0,1,2\n")
    log = project.train()
    assert_mentions(log, "count as errors: 2, the first 'yew' in test.csv, line 2")
    assert_mentions(progress_lines(log)[-1], "samples=2 cost=64 ", "evaluator=1")


def test_a_sparse_index_that_training_never_saw_counts_for_nothing(project):
    project.write("train.svm", "1 1:1 4:1\n-1 2:1\n? 5:1\n")
    project.write("new.svm", "1:1\n1:1 3:7\n1:1 5:7\n1:1 6:7\n1:1 4:7\n")
    project.write("sparse.py", SPARSE_CONFIG)
    project.train("--config=sparse.py", "--save_dir=sparse")
    _, *alike, seen = predictions(project, "--model_dir=sparse", "--input=new.svm").split()
    assert alike == [alike[0]] * 4
    assert seen != alike[0]


NUMBERS_CONFIG = """\
from paddle.trainer_config_helpers import *
define_table_sources(FILES, None, {"x": as_numbers("a"), "y": as_class("y")})
settings(batch_size=2, learning_rate=0.1)
scores = fc_layer(input=data_layer("x", 1), size=2, act=SoftmaxActivation())
outputs(classification_cost(input=scores, label=data_layer("y", 2)))
"""


def test_a_table_with_a_denormal_number_resumes_inside_a_pass(project):
    project.write("config.py", NUMBERS_CONFIG.replace("FILES", '"a.csv"'))
    project.write("a.csv", "a,y\n" + "1e-40,0\n1,1\n" * 6)
    flags = "--saving_period_by_batches=3", "--num_passes=1"
    project.train(*flags)
    unbroken = project.saved("out/pass-00000")
    shutil.rmtree(project.folder / "out/pass-00000")
    project.train(*flags, "--resume")
    assert project.saved("out/pass-00000") == unbroken


def test_the_first_skipped_row_is_that_of_the_first_file_in_the_list(project):
    project.write("config.py", NUMBERS_CONFIG.replace("FILES", '["b.csv", "a.csv"]'))
    for name in ("a.csv", "b.csv"):
        project.write(name, "a,y\n1,0\n2,1\n3,\n")
    assert_mentions(project.train(), "skipped: 2, the first in b.csv, line 4")


@pytest.mark.parametrize(
    "options",
    [
        {"ngrams": 0},
        {"ngrams": 2.5},
        {"ngrams": True},
        {"chars": (5, 3)},
        {"chars": (1, 2, 3)},
        {"chars": 17},
    ],
)
def test_an_impossible_length_of_ngrams_is_refused(options):
    with pytest.raises(ConfigError, match=f"{next(iter(options))} must be"):
        as_word_bag("text", **options)


def test_bigrams_tell_the_order_of_words_also_in_predictions(project):
    config = NUMBERS_CONFIG.replace("FILES", '"a.csv"').replace('"x", 1', '"x", 1000')
    project.write(
        "config.py", config.replace('as_numbers("a")', 'as_word_bag("a", ngrams=2, chars=3)')
    )
    project.write("a.csv", "a,y\n" + "dog bites man,usual\nman bites dog,news\n" * 20)
    project.train()
    done = project.run("predict", "--model_dir=out", "--input=a.csv")
    assert [row["class"] for row in csv.DictReader(done.stdout.splitlines())] == [
        "usual",
        "news",
    ] * 20
