"""--continue_from."""

import json
import tarfile

import numpy as np
import pytest
from conftest import assert_mentions

CONFIG = """
from paddle.trainer_config_helpers import *
define_table_sources("monday.csv", None, shuffle=False, columns={
    "x": as_numbers("x", standardize=True),
    "shop": as_categories("town", "shop", min_count=2),
    "note": as_word_sequence("note"),
    "label": as_class("label")})
rate = get_config_arg("rate", float, 0.01)
settings(batch_size=4, learning_rate=rate, learning_method=AdamOptimizer())
words = embedding_layer(data_layer("note"), 2, "words", ParamAttr(sparse_update=True))
hidden = fc_layer([data_layer("x"), data_layer("shop"), pooling_layer(words)], 3, name="hidden")
scores = fc_layer(hidden, act=SoftmaxActivation(), name="scores")
outputs(classification_cost(scores, data_layer("label")))
"""
HEADER = "x,town,shop,note,label\n"
MONDAY = HEADER + "1,rome,a,so good,yes\n2,oslo,b,bad,no\n" * 4 + "3,once,a,so,yes\n"
TUESDAY = HEADER + "0,bern,c,so new,maybe\n3,oslo,a,bad,no\n" * 4


@pytest.fixture
def monday(project):
    project.write("config.py", CONFIG)
    project.write("monday.csv", MONDAY)
    project.write("tuesday.csv", TUESDAY)
    return project


def files_in(folder):
    return {
        path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()
    }


def columns_of(project, run):
    schema = json.loads((project.folder / run / "pass-00001/columns.json").read_text())
    return {input["declared"]["layer"]: input for input in schema["inputs"]}


def continued(project, *flags):
    return project.train("--continue_from=out", "--save_dir=next", *flags)


def hidden_values(project, run):
    done = project.run("predict", f"--model_dir={run}", "--input=tuesday.csv", "--layer=hidden")
    return np.loadtxt(done.stdout.splitlines()[1:], delimiter=",")


def test_on_the_same_data_it_is_as_if_the_run_went_on(monday):
    monday.train("--num_passes=4", "--save_dir=whole", "--config_args=rate=0.1")
    monday.train("--config_args=rate=0.1")
    with tarfile.open(monday.folder / "out.tar", "w") as tar:
        tar.add(monday.folder / "out", "out")
    continued(monday, "--continue_from=out.tar")
    assert monday.saved("next/pass-00001") == monday.saved("whole/pass-00003")


def test_new_ids_follow_the_old_which_keep_their_meaning(monday):
    monday.train()
    before, old = files_in(monday.folder / "out"), columns_of(monday, "out")
    log = continued(monday, "--input=tuesday.csv", "--config_args=rate=1e-12")
    new = columns_of(monday, "next")
    assert_mentions(log, "New classes of 'label': 1", "maybe", "optimizer's state")
    assert new["x"] == old["x"]
    assert new["label"]["classes"] == ["no", "yes", "maybe"]
    assert new["shop"]["vocabulary"] == [*old["shop"]["vocabulary"], "bern", "c"]
    assert new["note"]["vocabulary"] == [*old["note"]["vocabulary"], "new"]
    np.testing.assert_allclose(
        hidden_values(monday, "next"), hidden_values(monday, "out"), atol=1e-6
    )
    weights = monday.values("next/pass-00001/_scores.w0").reshape(3, 3)
    np.testing.assert_allclose(
        weights[:, :2].ravel(), monday.values("out/pass-00001/_scores.w0"), atol=1e-6
    )
    assert files_in(monday.folder / "out") == before


def test_the_optimizers_state_moves_with_the_elements_of_a_grown_parameter(monday):
    """The new word is on a row whose weight is 0, so that nothing else differs."""
    monday.edit('data_layer("label"))', 'data_layer("label"), weight=data_layer("weight"))')
    monday.edit('"label": as', '"weight": as_numbers("weight"), "label": as')
    rows = MONDAY.replace("\n", ",1\n").replace("label,1", "label,weight")
    monday.write("monday.csv", rows + "1,rome,a,so,yes,0\n" * 2)
    monday.write("tuesday.csv", rows + "1,bern,a,so,yes,0\n" * 2)
    monday.train("--num_passes=4", "--save_dir=whole")
    continued(monday, "--continue_from=whole/pass-00001", "--input=tuesday.csv")
    grown, whole = (
        monday.values(f"{run}/_hidden.w1") for run in ("next/pass-00001", "whole/pass-00003")
    )
    np.testing.assert_allclose(grown[:-3], whole, atol=1e-6)


def test_a_new_class_is_learned_with_a_fresh_schedule_and_average(monday):
    monday.edit(
        "AdamOptimizer()",
        "AdamOptimizer(), model_average=ModelAverage(1, 10000), "
        "learning_rate_schedule='cosine', learning_rate_decay_a=80",
    )
    monday.train("--num_passes=10", "--config_args=rate=0.2")
    flags = ["--continue_from=out", "--input=tuesday.csv", "--save_dir=next", "--resume"]
    monday.train(*flags, "--num_passes=10")
    monday.train(*flags, "--num_passes=11")
    assert "earlier-run-1" not in {path.name for path in (monday.folder / "next").iterdir()}
    done = monday.run("predict", "--model_dir=next", "--input=tuesday.csv")
    assert [line.split(",")[0] for line in done.stdout.splitlines()[1:3]] == ["maybe", "no"]


def test_a_given_size_needs_room_for_a_new_class(monday):
    monday.edit('data_layer("label")', 'data_layer("label", 2)')
    monday.edit("hidden, act=", "hidden, 2, act=")
    monday.train()
    flags = ["--continue_from=out", "--save_dir=next", "--input=tuesday.csv"]
    assert_mentions(monday.refusal(*flags), "'label'", "maybe")
    monday.edit('"label", 2', '"label", 3')
    monday.edit("hidden, 2,", "hidden, 3,")
    monday.train(*flags)
    assert columns_of(monday, "next")["label"]["classes"] == ["no", "yes", "maybe"]


def test_in_the_same_save_dir_the_earlier_run_is_moved_aside_whole(monday):
    monday.train()
    before = files_in(monday.folder / "out")
    assert_mentions(monday.refusal("--continue_from=out", "--resume"), "leave out")
    monday.train("--continue_from=out", "--input=tuesday.csv")
    assert files_in(monday.folder / "out/earlier-run-1") == before


def test_any_other_change_is_refused(monday):
    monday.train()
    assert_mentions(monday.refusal("--continue_from=nowhere"), "nowhere")
    assert_mentions(monday.refusal("--continue_from=out", "--init_model_path=out"), "takes no")
    for old, new, fact in [
        ("standardize=True", "scale='robust'", "data layer 'x'"),
        ("], 3, name", "], 4, name", "_hidden.w0"),
    ]:
        monday.edit(old, new)
        assert_mentions(monday.refusal("--continue_from=out", "--save_dir=next"), fact)
        monday.edit(new, old)
    assert not list((monday.folder / "next").glob("pass-*"))
