"""Evaluators at their edges, and what becomes of a result that is undefined."""

import functools
import json
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from conftest import progress_lines
from tiny_models import ANY_COST, column, model

FIXTURES = Path(__file__).parent / "fixtures"


def ids(values, size=2):
    return (f"integer_value({size})", values)


def last_metrics(project):
    """Those of the last test, with None for one that is undefined."""
    last = (project.folder / "out/metrics.jsonl").read_text().splitlines()[-1]
    return {name: value for name, value in json.loads(last)["metrics"].items() if name != "cost"}


def test_a_precision_or_recall_with_nothing_to_count_is_0(project):
    body = """
        precision_recall_evaluator(input=x, label=label, positive_label=1)
        precision_recall_evaluator(input=x, label=label, positive_label=2)
        precision_recall_evaluator(input=x, label=label)"""
    model(project, ANY_COST + body, x=("dense_vector(3)", [[1, 0, 0]] * 4), label=ids([0, 1] * 2))
    project.train("--num_passes=1")
    assert list(last_metrics(project).values()) == pytest.approx(
        [0] * 6 + [1 / 6, 1 / 3, 2 / 9, 1 / 2]
    )


def test_the_map_counts_each_class_that_has_objects(project):
    """Class 1 is found after a false alarm, 2 is missed, and 3 is not there to be found."""
    body = """
        detection_map_evaluator(input=x, label=objects, ap_type='Integral')
        detection_map_evaluator(input=x, label=objects, ap_type='11point')
        detection_map_evaluator(input=x, label=nothing)"""
    box, elsewhere = [0, 0, 0.5, 0.5], [0.6, 0.6, 1, 1]
    found = [[0, 1, 0.9, *elsewhere], [0, 1, 0.8, *box], [0, 3, 0.7, *box]]
    model(
        project,
        ANY_COST + body,
        x=("dense_vector_sequence(7)", [found]),
        objects=("dense_vector_sequence(6)", [[[1, *box, 0], [2, *box, 0]]]),
        nothing=("dense_vector_sequence(6)", [[]]),
    )
    project.train("--num_passes=1")
    assert list(last_metrics(project).values()) == [25, 25, None]


def test_the_auc_is_exact_for_scores_of_any_size(project):
    scores = {
        "tiny": [1e-30, 2e-30, 3e-30, 4e-30],
        "close": [1 - 3 * 2**-24, 1 - 2 * 2**-24, 1 - 2**-24, 1],
        "logits": [-1e30, -2, 5, 1e30],
    }
    body = "".join(f"auc_evaluator({name}, label, name='{name}')\n" for name in scores)
    slots = {name: column(values) for name, values in scores.items()}
    model(project, ANY_COST + body, 1, x=column([0] * 4), label=ids([0, 1, 0, 1]), **slots)
    project.train("--num_passes=1")
    assert last_metrics(project) == dict.fromkeys(scores, 0.75)


def test_a_result_with_nothing_to_judge_by_is_undefined(project):
    body = """
        auc_evaluator(name='auc', input=x, label=label)
        pnpair_evaluator(input=x, label=label, query_id=label)
        evaluator_base(name='rankauc', type='rankauc', input=steps, label=steps)
        classification_error_evaluator(name='error', input=x, label=label, weight=zero)
        sum_evaluator(name='sum', input=x, weight=zero)
        nan = mixed_layer(input=identity_projection(x), act=SqrtActivation())
        auc_evaluator(name='of_nan', input=nan, label=both)
        classification_error_evaluator(name='misses', input=nan, label=label)"""
    model(
        project,
        ANY_COST + body,
        x=column([-1, 0.25, 0.5, 1]),
        label=ids([0] * 4),
        both=ids([0, 0, 1, 1]),
        zero=column([0] * 4),
        steps=("dense_vector_sequence(1)", [[[1], [1]], [], [[0]], [[1]]]),
    )
    log = project.train("--num_passes=1")
    undefined = ["auc", "pos/neg", "rankauc", "error", "sum", "of_nan"]
    assert progress_lines(log)[-1].split("Eval: ")[1].split() == [
        *(f"{name}=nan" for name in undefined),
        "misses=0.25",
    ]
    assert last_metrics(project) == {**dict.fromkeys(undefined), "misses": 0.25}


@pytest.mark.parametrize(("first_defined", "best", "last"), [(1, "1", 3), (99, None, 2)])
def test_an_undefined_pass_is_never_the_best(project, first_defined, best, last):
    project.edit("outputs(", "label = data_layer('label', 3)\noutputs(")
    project.edit('label=data_layer(name="label", size=3)))', "label=label))")
    project.edit("outputs(", "auc_evaluator(name='auc', input=x, label=label)\noutputs(")
    project.edit("TYPES = ", "TESTS = []\nTYPES = ")
    project.before_yield("TESTS.append(1)", only=("west", 1))
    project.before_yield(f"sample['label'] *= entry != 'west' or len(TESTS) > {first_defined}")
    log = project.train("--num_passes=9", "--monitor=auc", "--patience=2")
    assert "auc is undefined on the test data, so pass 0 cannot be the best" in log
    assert f"Stopping early after pass {last}," in log
    assert re.findall(r"The best is pass (\d+)", log) == ([best] if best else [])
    assert (project.folder / "out/best").exists() == bool(best)


def figures(log):
    return [re.findall(r"(?:auc|neg|mAP)=(\S+)", line) for line in progress_lines(log)]


def test_tallies_of_resume_format_1_end_in_the_figures_that_they_would_have_had(project):
    """It was saved after batch 25. The figures are those of the release that saved it."""
    shutil.copytree(FIXTURES / "tallies_1", project.folder, dirs_exist_ok=True)
    after_30, _, after_pass = figures(
        project.train("--resume", "--num_passes=1", "--log_period=10")
    )
    assert after_30 == ["0.601375", "3.3237", "52.5309", "0.540323", "9.25", "68"]
    assert after_pass == ["0.634943", "2.78652", "46.3172"]


def test_records_resume_to_the_figures_of_an_unbroken_run(project):
    for name in ("config.py", "provider.py"):
        shutil.copy(FIXTURES / "tallies_1" / name, project.folder)
    flags = ["--num_passes=1", "--log_period=10"]
    unbroken = figures(project.train(*flags, "--saving_period_by_batches=24"))
    shutil.rmtree(project.folder / "out/pass-00000")
    assert figures(project.train(*flags, "--resume")) == unbroken[2:]
    assert figures(project.train("--num_passes=1", "--save_dir=once")) == unbroken[-1:]


def test_the_errors_of_a_regression(project):
    body = """
        regression_evaluator(x, y)
        regression_evaluator(x, y, name='weighted', weight=w)
        regression_evaluator(w, flat, name='flat')"""
    x, y = np.random.default_rng(1).integers(-9, 9, (2, 7, 2)) + 1000
    w = np.array([1, 0, 2, 1, 3, 1, 0.5])
    pairs = {name: ("dense_vector(2)", rows.tolist()) for name, rows in {"x": x, "y": y}.items()}
    body = ANY_COST.replace("input=x", "input=w") + body
    model(project, body, 3, **pairs, w=column(w.tolist()), flat=column([0.1] * 7))
    project.train("--num_passes=1")
    found = last_metrics(project)
    for prefix, weights in {"": np.ones(7), "weighted.": w}.items():
        mean = functools.partial(np.average, axis=0, weights=weights)
        r2 = 1 - mean((x - y) ** 2) / mean((y - mean(y)) ** 2)
        assert [found[prefix + name] for name in ("rmse", "mae", "r2")] == pytest.approx(
            [mean((x - y) ** 2).mean() ** 0.5, mean(abs(x - y)).mean(), r2.mean()]
        )
    assert found["flat.r2"] is None


def test_the_auc_by_group_spans_batches_and_resumes(project):
    draw = np.random.default_rng(1)
    scores, labels, groups = (draw.integers(0, high, 90) for high in (9, 2, 6))
    labels[groups == 0] = 1
    body = """
        auc_evaluator(x, label, name='auc', group=user)
        auc_evaluator(x, label, name='pure', group=label)"""
    slots = {"label": ids(labels.tolist()), "user": ids(groups.tolist(), 6)}
    model(project, ANY_COST + body, x=column(scores.tolist()), **slots)

    def auc(group):
        positive, negative = (scores[(groups == group) & (labels == side)] for side in (1, 0))
        return (np.sign(positive[:, None] - negative).mean() + 1) / 2

    expected = np.average([auc(group) for group in range(1, 6)], weights=np.bincount(groups)[1:])
    flags = ["--num_passes=1", "--log_period=2"]
    unbroken = figures(project.train(*flags, "--saving_period_by_batches=12"))
    assert last_metrics(project) == {"auc": pytest.approx(expected), "pure": None}
    assert float(unbroken[-2][0]) == pytest.approx(expected, abs=1e-5)
    shutil.rmtree(project.folder / "out/pass-00000")
    assert figures(project.train(*flags, "--resume"))[-4:] == unbroken[-4:]


def test_an_evaluator_gets_the_data_layers_that_only_it_reads(project):
    group = "auc_evaluator(x, data_layer('is_odd', 2), name='auc', group=data_layer('half', 2))"
    project.edit("outputs(", f"{group}\noutputs(")
    project.edit("TYPES = {", "TYPES = {'is_odd': integer_value(2), 'half': integer_value(2), ")
    project.before_yield("x[2] = number; sample |= {'is_odd': number % 2, 'half': number // 7}")
    project.train("--num_passes=1")
    assert last_metrics(project)["auc"] == pytest.approx(1 / 3)


def test_calibration_of_two_classes_and_of_more(project):
    body = """
        calibration_evaluator(x, label, num_bins=2)
        calibration_evaluator(three, label, name='top', num_bins=2)
        calibration_evaluator(x, label, name='weighted', weight=x, num_bins=1)
        calibration_evaluator(2 * x, label, name='logits')"""
    three = [[0.4, 0.3, 0.3], [0.2, 0.35, 0.45], [0.1, 0.9, 0], [0.7, 0.3, 0]]
    slots = {"label": ids([0, 1, 1, 0]), "three": ("dense_vector(3)", three)}
    model(project, ANY_COST + body, 3, x=column([0.1, 0.3, 0.6, 1]), **slots)
    project.train("--num_passes=1")
    assert last_metrics(project) == pytest.approx(
        {
            "ece": (0.6 + 0.6) / 4,
            "calibration": 1,
            "top.ece": (0.15 + 0.4) / 4,
            "top.calibration": 2.45 / 3,
            "weighted.ece": (1.46 - 0.9) / 2,
            "weighted.calibration": 1.46 / 0.9,
            "logits.ece": None,
            "logits.calibration": None,
        }
    )
