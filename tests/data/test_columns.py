"""Sizes that come from the columns, and what the mappings do in training and prediction.

paddle/data/tests/TableColumnsTest.cpp has the encodings themselves.
"""

import csv
import json
import random
import shutil
from pathlib import Path

import pytest
from conftest import assert_mentions

from paddle.errors import ConfigError
from paddle.metrics import read_metrics
from paddle.trainer.config_parser import parse_config
from paddle.trainer_config_helpers import *

FIXTURES = Path(__file__).parents[1] / "fixtures"

PRICES = """\
from paddle.trainer_config_helpers import *
columns = {"x": as_numbers("carat", scale="robust"), "cut": as_categories("cut"),
           "price": as_target("price")}
define_table_sources("a.csv", holdout(0.2, by="shop"), columns)
settings(batch_size=8, learning_rate=0.05, learning_method=AdamOptimizer())
guess = fc_layer([data_layer("x"), data_layer("cut")], act=LinearActivation(), name="guess")
outputs(square_error_cost(guess, data_layer("price")))
"""

TRANSLATOR = """\
from paddle.trainer_config_helpers import *
define_table_sources("pairs.tsv", None, {
    "source": as_word_sequence("en"),
    "target": as_word_sequence("fr", split="spaces", start=True),
    "next": as_word_sequence("fr", split="spaces", end=True),
})
settings(batch_size=4, learning_rate=0.05, learning_method=AdamOptimizer())
size = data_layer_size("next")
meaning = pooling_layer(embedding_layer(data_layer("source"), size=16, name="source_words"))

def step(meaning, word):
    state = fc_layer([meaning, word, memory(name="state", size=16)], size=16, name="state")
    return fc_layer(state, size=size, act=SoftmaxActivation(), name="scores")

if get_config_arg("generating", bool, False):
    words = GeneratedInput(size, "words", embedding_size=8)
    outputs(beam_search(step, [StaticInput(meaning), words], 0, 1, beam_size=2, name="decoder"))
else:
    words = embedding_layer(data_layer("target"), size=8, param_attr=ParamAttr(name="words"))
    scores = recurrent_group(step, [StaticInput(meaning), words], name="decoder")
    outputs(classification_cost(scores, data_layer("next")))
"""


def records(project, *flags):
    done = project.run("predict", "--use_gpu=false", "--model_dir=out", *flags)
    assert done.returncode == 0, done.stderr
    return list(csv.DictReader(done.stdout.splitlines()))


def saved_columns(project, checkpoint="out/pass-00001", number=float):
    text = (project.folder / checkpoint / "columns.json").read_text()
    return json.loads(text, parse_float=number)


def approximate(text):
    return pytest.approx(float(text), rel=1e-4, abs=1e-6)


@pytest.fixture
def prices(project):
    """The price is 50,000, plus 1,000 for each step of the cut."""
    rng = random.Random(1)
    rows = [(rng.randrange(40), rng.random(), rng.randrange(5)) for _ in range(400)]
    lines = [f"s{shop},{carat:.2f},c{cut},{50_000 + 1000 * cut}\n" for shop, carat, cut in rows]
    project.write("a.csv", "shop,carat,cut,price\n" + "".join(lines))
    project.write("new.csv", "carat,cut\n0.5,c0\n0.5,C4\n")
    project.write("config.py", PRICES)
    return project


def test_sizes_come_from_the_columns_and_a_target_comes_back_in_its_units(prices):
    prices.train("--num_passes=4")
    assert [each["size"] for each in saved_columns(prices)["inputs"]] == [1, 5, 1]
    (prices.folder / "a.csv").unlink()
    for flags in ([], ["--config=config.py"]):
        found = [float(row["value"]) for row in records(prices, "--input=new.csv", *flags)]
        assert found == pytest.approx([50_000, 54_000], abs=30)


def test_a_resumed_run_keeps_its_sizes_and_its_bits(prices):
    unbroken = prices.trained()
    shutil.rmtree(prices.folder / "out/pass-00001")
    assert "vocabulary of" not in prices.train("--resume")
    assert prices.saved() == unbroken


def test_hashing_reports_its_collisions(prices):
    prices.edit('as_categories("cut")', 'as_categories("cut", buckets=1)')
    assert_mentions(prices.train(), "hashed into 1 buckets", "Of the 5 categories", "5 collide")


def test_a_checkpoint_that_hashed_its_categories_goes_on_doing_so(prices):
    """Its config, as one of 0.12.0, says nothing about hashing."""
    prices.edit('as_categories("cut")', 'as_categories("cut", buckets=64)')
    unbroken = prices.trained()
    before = records(prices, "--input=new.csv")
    prices.edit(", buckets=64", "")
    prices.edit('data_layer("cut")', 'data_layer("cut", 64)')
    shutil.rmtree(prices.folder / "out/pass-00001")
    prices.train("--resume")
    assert prices.saved() == unbroken
    assert records(prices, "--input=new.csv") == before
    assert "vocabulary" not in saved_columns(prices)["inputs"][1]


@pytest.mark.parametrize(
    "old, new, facts",
    [
        ('data_layer("cut")', 'data_layer("cuts")', ["'cuts'", "did you mean 'cut'"]),
        ('"carat", scale', '"carrot", scale', ["a.csv has no column 'carrot'"]),
        ('by="shop"', 'by="store"', ["a.csv has no column 'store'"]),
        ("cost(guess,", "cost(fc_layer(guess, 1),", ["config.py:6", "'guess' needs a size"]),
        ('cost(guess, data_layer("price"))', "cost(guess, 2 * data_layer('price'))", ["scaled"]),
        ('as_target("price")}', 'as_numbers("price")}', ["'guess' needs a size"]),
    ],
)
def test_a_config_that_does_not_fit_its_columns_is_refused(prices, old, new, facts):
    prices.edit(old, new)
    assert_mentions(prices.refusal(), *facts)


def test_the_stored_columns_predict_as_they_did_and_are_written_alike(project):
    shutil.copytree(FIXTURES / "tables_2", project.folder, dirs_exist_ok=True)
    with (project.folder / "predictions.csv").open() as file:
        expected = list(csv.DictReader(file))
    found = records(project, "--input=parcels.csv", "--top_k=0")
    assert "chances.value_glass" in found[0]
    assert [{name: float(cell) for name, cell in row.items()} for row in found] == [
        {name: approximate(cell) for name, cell in row.items()} for row in expected
    ]
    project.train("--save_dir=new")
    assert saved_columns(project, "new/pass-00001") == saved_columns(project, number=approximate)


BALANCED = """\
from paddle.trainer_config_helpers import *
columns = {"x": as_numbers("x"), "y": as_class("y", positive="rare", balance=True)}
define_table_sources("a.csv", "a.csv", columns)
settings(batch_size=20, learning_rate=0.05)
outputs(classification_cost(fc_layer(data_layer("x"), act=SoftmaxActivation()), data_layer("y")))
"""


def test_balanced_classes_count_the_same(project):
    project.write("config.py", BALANCED)
    project.write("a.csv", "x,y\n" + "0.1,usual\n" * 18 + "0.1,rare\n" * 2)
    for balance, chance in (("True", 0.5), ("False", 0.1)):
        project.edit("balance=True", f"balance={balance}")
        project.train("--num_passes=40", "--saving_period=40")
        row = records(project, "--top_k=0")[0]
        assert list(row) == ["value_usual", "value_rare"]
        assert float(row["value_rare"]) == pytest.approx(chance, abs=0.01)


def test_the_gradient_of_a_balanced_cost(project):
    project.write("config.py", BALANCED)
    project.write("a.csv", "x,y\n1,usual\n-2,usual\n0.5,usual\n3,rare\n")
    project.check_gradients()


def test_a_table_feeds_a_translator_that_answers_in_text(project):
    pairs = {
        "Yes.": "Oui !",
        "thanks": "Merci, madame",
        "good night": "Bonne nuit",
        "sum": "=1 + 1",
    }
    project.write("pairs.tsv", "en\tfr\n" + "".join(f"{a}\t{b}\n" for a, b in pairs.items()) * 20)
    project.write("config.py", TRANSLATOR)
    project.train("--num_passes=3")
    assert read_metrics(project.folder / "out")[-1].metrics["classification_error_evaluator"] == 0
    (project.folder / "pairs.tsv").unlink()
    project.write("new.tsv", "en\nGood night!\nyes\nthanks\nsum\n")
    found = records(project, "--input=new.tsv", "--config_args=generating=1")
    assert [row["text"] for row in found] == ["Bonne nuit", "Oui !", "Merci, madame", "'=1 + 1"]


SPELLER = """\
from paddle.trainer_config_helpers import *
define_table_sources("a.csv", None, {
    "text": as_word_sequence("text", split="chars", start=True),
    "next": as_word_sequence("text", split="chars", end=True),
})
settings(batch_size=4, learning_rate=0.02, learning_method=AdamOptimizer())
states = transformer_decoder(embedding_layer(data_layer("text"), 16), num_layers=1, num_heads=2)
label = data_layer("next")
outputs(classification_cost(fc_layer(states, label.size, act=SoftmaxActivation()), label))
"""


def test_generate_reads_and_writes_the_saved_vocabulary(project):
    project.write("a.csv", "n,text\n" + "1,Café au lit\n2,Thé noir\n" * 60)
    project.write("config.py", SPELLER)
    project.train()
    for prompt, rest in [("Ca", "fé au lit"), ("Thé ", "noir")]:
        done = project.run("generate", "--use_gpu=false", "--model_dir=out", f"--prompt={prompt}")
        assert [row["text"] for row in csv.DictReader(done.stdout.splitlines())] == [rest], done


def test_a_config_gets_its_sizes_outside_the_trainer_too(prices):
    assert 'name: "cut"\n  type: "data"\n  size: 5' in prices.run("dump_config", "config.py").stdout
    prices.edit('"carat", scale', '"carrot", scale')
    done = prices.run("dump_config", "config.py")
    assert (done.returncode, "a.csv has no column 'carrot'" in done.stderr) == (1, True)


def decoder_with_two_vocabularies():
    both = {"a": as_word_sequence(0, start=True), "b": as_word_sequence(0, end=True, min_count=2)}
    define_table_sources("a", None, both)


@pytest.mark.parametrize(
    "config, fact",
    [
        (lambda: as_numbers("a", scale="log"), "'log'"),
        (lambda: as_numbers("a", scale="robust", standardize=True), "not both"),
        (lambda: as_numbers("a", bins=1), "from 2"),
        (lambda: as_date("a", order="dym"), "'dym'"),
        (lambda: as_date_parts("a", parts=["season"]), "'season'"),
        (lambda: as_category("a", min_count=2, buckets=8), "not both"),
        (lambda: as_class("a", names=["x", "y"], positive="x"), "not both"),
        (lambda: as_word_bag("a", ngrams=2, min_count=2), "hashed"),
        (lambda: as_word_sequence("a", buckets=8, end=True), "need a vocabulary"),
        (lambda: holdout(0.1, by="a", by_time="b"), "not both"),
        (lambda: holdout(10), "between 0 and 1"),
        (lambda: data_layer("x"), "only below define_table_sources"),
        (decoder_with_two_vocabularies, "same min_count"),
    ],
)
def test_a_mistake_is_named(config, fact):
    with pytest.raises(ConfigError, match=fact):
        parse_config(config, "")
