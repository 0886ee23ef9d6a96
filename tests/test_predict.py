"""`paddle predict`, and parameters that come in a tar file."""

import csv
import io
import json
import tarfile

import numpy as np
import pytest
from conftest import Project, assert_mentions
from tiny_models import script
from tiny_sequences import IDS, NESTED, RNN, X, generated, reference_search
from tiny_tables import TREES, use_tables


def predicted(project, *flags):
    done = project.run("predict", "--model_dir=out", "--use_gpu=false", *flags)
    assert done.returncode == 0, done.stderr
    return done.stdout


def records(project, *flags):
    return [json.loads(line) for line in predicted(project, "--format=jsonl", *flags).splitlines()]


def refusal(project, *flags):
    done = project.run("predict", "--model_dir=out", "--use_gpu=false", *flags)
    assert done.returncode == 1, done.stderr
    return done.stderr.partition("ERROR: ")[2]


def scores_by_hand(project, x, word):
    def weight(name, rows=1):
        return project.values(f"out/pass-00001/_{name}").reshape(rows, -1)

    vector = weight("vector.w0", 50)[word]
    hidden = x @ weight("hidden.w0", 3) + vector @ weight("hidden.w1", 5) + weight("hidden.wbias")
    odds = np.exp(np.tanh(hidden) @ weight("scores.w0", 6) + weight("scores.wbias"))
    return odds / odds.sum(axis=1, keepdims=True)


KEYS = ["a", 'b, "c"', "=1+1", "-2", "é\nf", "g"]
POINTS = np.arange(18).reshape(6, 3) % 7 - 3
WORDS = [4, 0, 49, 7, 7, 1]


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    """Trained on files that are then deleted. new.csv has other columns, and no label."""
    project = Project(tmp_path_factory.mktemp("table"))
    use_tables(project)
    project.train()
    for file in [*project.folder.glob("trees-*"), project.folder / "config.py"]:
        file.unlink()
    with open(project.folder / "new.csv", "w", encoding="utf-8") as file:
        rows = ([word, key, *x] for word, key, x in zip(WORDS, KEYS, POINTS, strict=True))
        csv.writer(file).writerows([["word", "id", "a", "b", "c"], *rows])
    return project


def test_top_classes_come_by_name_with_their_keys_in_order(table):
    expected = scores_by_hand(table, POINTS, WORDS)
    found = records(table, "--input=new.csv", "--key=id", "--top_k=2", "--trainer_count=3")
    assert [record["id"] for record in found] == KEYS
    assert [record["class"] for record in found] == np.take(TREES, (-expected).argsort())[
        :, :2
    ].tolist()
    np.testing.assert_allclose([r["score"] for r in found], -np.sort(-expected)[:, :2], rtol=1e-4)


def test_csv_has_a_column_for_each_class_and_keeps_keys_as_text(table):
    assert not predicted(table, "--input=new.csv", "--key=1", "--top_k=0", "--output=all.csv")
    header, *rows = csv.reader(io.StringIO((table.folder / "all.csv").read_text()))
    assert header == ["1", "value_ash", "value_elm", "value_oak"]
    assert [row[0] for row in rows] == [key.replace("=", "'=") for key in KEYS]
    found = np.array([row[1:] for row in rows], float)
    np.testing.assert_allclose(found, scores_by_hand(table, POINTS, WORDS), rtol=1e-4)


def test_any_layers_can_be_shown_and_need_only_their_own_columns(table):
    table.write("words.csv", "word\n4\n9\n")
    found = records(table, "--input=words.csv", "--layer=vector,word")
    assert [record["word.class"] for record in found] == [4, 9]
    vectors = table.values("out/pass-00001/_vector.w0").reshape(50, 5)[[4, 9]]
    assert (np.float32([record["vector.value"] for record in found]) == vectors).all()


def test_a_refusal_leaves_the_output_as_it_was(table):
    table.write("bad.csv", "word,a,b,c\n" + "1,2,3,4\n" * 300 + "1,2,x,4\n")
    table.write("kept.csv", "old")
    assert_mentions(refusal(table, "--input=bad.csv", "--output=kept.csv"), "bad.csv, line 302")
    assert_mentions(refusal(table, "--input=kept.csv", "--output=./kept.csv"), "replace the input")
    assert (table.folder / "kept.csv").read_text() == "old"
    assert_mentions(refusal(table, "--layer=hiden"), "did you mean 'hidden'")
    assert_mentions(refusal(table, "--model_dir=absent"), "absent does not exist")


def test_a_provider_may_keep_or_omit_its_labels_in_any_form(project):
    project.train()
    project.write("names.txt", "\n".join(TREES))
    project.before_yield("print('noise'); sample['n'] = number")
    assert_mentions(project.run("predict", "--model_dir=out").stderr, "provider.py has changed")
    flags = ["--config=config.py", "--class_names=names.txt"]
    expected = records(project, *flags, "--key=n")
    assert [record.pop("n") for record in expected] == [str(n) for n in range(1, 13)]
    assert {record["class"] for record in expected} <= set(TREES)

    for old, new in [
        ("yield sample", "yield x, sample['word'], label"),
        ("input_types=TYPES", "input_types=list(TYPES.values())"),
        ("sample['word'], label", "sample['word']"),
    ]:
        project.edit(old, new)
        assert records(project, *flags, "--input=west") == expected
    assert_mentions(refusal(project, *flags, "--key=n"), "west, sample 1", "'n'")
    project.edit("range(1, 13)", "()")
    assert (
        "no samples in east"
        in project.run("predict", "--model_dir=out", *flags, "--input=east").stderr
    )


def test_sequences_stay_one_record_each(project):
    text = f"""{RNN}
        steps = recurrent_group(name='loop', step=lambda x: fc_layer(rnn(x), 3), input=x)
        parts = fc_layer(name='parts', input=nested, size=1)
        outputs(crf_layer(name='tags', input=steps, label=ids, size=3), sum_cost(parts))
    """
    script(project, text.replace("\n    def", "\n        def"), 4, x=X, ids=IDS, nested=NESTED)
    project.train()
    found = records(project, "--input=any", "--layer=x,nested,h@loop")
    assert [record["x.value"] for record in found] == X[1]
    assert [record["nested.value"] for record in found] == NESTED[1]
    assert [len(record["h@loop.value"]) for record in found] == [len(x) for x in X[1]]
    paths = csv.DictReader(io.StringIO(predicted(project, "--input=any")))
    assert [len(json.loads(row["tags.class"])) for row in paths] == [len(x) for x in X[1]]


def test_a_softmax_that_a_group_returns_gives_its_best_class(project):
    text = """
        step = lambda x: fc_layer(x, 3, act=SoftmaxActivation())
        outputs(classification_cost(recurrent_group(step=step, input=x), ids))
    """
    script(project, text, 4, x=X, ids=IDS)
    project.train()
    project.write("names.txt", "\n".join(TREES))
    found = records(project, "--input=any", "--class_names=names.txt")
    assert [len(record["class"]) for record in found] == [len(x) for x in X[1]]
    assert {name for record in found for name in record["class"]} <= set(TREES)


def test_a_beam_search_gives_its_best_result(project):
    rng = np.random.default_rng(1)
    table, starts = rng.uniform(0.1, 1, (5, 5)), rng.uniform(0.1, 1, (6, 5)).tolist()
    generated(project, table, starts, beam_size=3, max_length=3)
    found = records(project, "--model_dir=model", "--config=config.py")
    assert found == [{"class": reference_search(table, start, 3, 3)[0]} for start in starts]


def test_a_v2_tar_is_a_starting_point(project):
    saved = project.trained()

    def pack(names):
        with tarfile.open(project.folder / "model.tar.gz", "w:gz") as tar:
            for name in names:
                tar.add(project.folder / "config.py", f"{name}.protobuf")
                tar.add(project.folder / "out/pass-00001" / name, name)

    project.edit("learning_rate=0.05", "learning_rate=0")
    flags = "--init_model_path=model.tar.gz", "--save_dir=again"
    pack(saved)
    project.train(*flags)
    assert project.saved("again/pass-00001") == saved

    packed = project.folder / "model.tar.gz"
    packed.write_bytes(packed.read_bytes()[:900])
    assert_mentions(project.refusal(*flags), "model.tar.gz", "whole tar")
    pack(set(saved) - {"_scores.w0"})
    assert_mentions(project.refusal(*flags), "_scores.w0 missing")
