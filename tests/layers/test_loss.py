"""Costs and evaluators, where the recorded runs cannot say what is right."""

import itertools
import random
import re

import numpy as np
import pytest
from conftest import assert_mentions, progress_lines
from tiny_models import ANY_COST, column, model, numbers

X = ("dense_vector(2)", [[1, 0], [0.5, -1], [0, 2], [-1, 1]])
STEPS = ("dense_vector_sequence(2)", [X[1], X[1][1:]])


def test_the_gradients_of_the_costs_are_their_derivatives(project):
    body = """
        def of(size, act=LinearActivation()): return fc_layer(input=x, size=size, act=act)
        shared = of(3, SoftmaxActivation())
        outputs(
            cross_entropy(input=shared, label=id, weight=w, coeff=3),
            square_error_cost(input=fc_layer(input=shared, size=1), label=w),
            cross_entropy_with_selfnorm(input=of(3, ExpActivation()), label=id),
            multi_binary_label_cross_entropy(input=of(3, SigmoidActivation()), label=id),
            huber_cost(input=of(1), label=bit),
            mse_cost(input=of(1), label=w),
            rank_cost(left=w, right=of(1), label=bit, weight=w, coeff=0.3),
            hsigmoid(input=of(4), label=id),
            nce_layer(input=of(4), label=id, weight=w, bias_attr=False, act=TanhActivation()),
            nce_layer(input=[of(4), x], label=bit, num_classes=2))"""
    ids = {"id": ("integer_value(3)", [0, 2, 1, 1]), "bit": ("integer_value(1)", [0, 1, 1, 0])}
    model(project, body, x=X, w=column([0.5, 1, 2, 0.25]), **ids)
    log = project.check_gradients()
    assert_mentions(log, "___hsigmoid_0__.wbias", "___nce_layer_1__.w1")
    assert "***" not in log
    assert "deliberately" not in log


def test_warp_ctc_is_softmax_and_ctc(project):
    results = []
    for cost, act in [("ctc_layer(", "Softmax"), ("warp_ctc_layer(blank=2, ", "Linear")]:
        body = f"""
            scores = fc_layer(name='scores', input=x, size=3, act={act}Activation())
            outputs({cost}input=scores, label=label))"""
        model(project, body, x=STEPS, label=("integer_value_sequence(2)", [[0, 0], [1]]))
        results.append((progress_lines(project.train()), project.saved()))
    assert results[0] == results[1]


@pytest.mark.parametrize("cost", ["hsigmoid(", "nce_layer(num_neg_samples=3, "])
def test_only_the_picked_rows_of_a_table_are_touched(project, cost):
    body = f"""
        table = ParamAttr(name='table', sparse_update=True, initial_std=0.0)
        outputs({cost}input=x, label=label, param_attr=table))"""
    model(project, body, x=X, label=("integer_value(4096)", [5, 4095, 0, 5]))
    tables = []
    for threads in (1, 2):
        project.train(f"--trainer_count={threads}")
        tables.append(project.values("out/pass-00001/table").reshape(-1, 2))
    assert 0 < tables[0].any(axis=1).sum() <= 36
    np.testing.assert_allclose(*tables, atol=1e-6)


@pytest.mark.parametrize(
    "cost",
    [
        "hsigmoid(x, label, bias_attr=B)",
        "nce_layer(x, label, num_neg_samples=2, bias_attr=B)",
        "square_error_cost(selective_fc_layer(x, 64, picks, bias_attr=B), x)",
    ],
)
def test_a_sparse_bias_has_a_row_for_each_class_and_learns_the_same(project, cost):
    body = f"B = ParamAttr(name='_b', initial_std=0, sparse_update=False)\noutputs({cost})"
    picks = ("sparse_binary_vector(64)", [[5, 63], [0, 5], [7, 8], [63, 1]])
    model(project, body, 3, x=X, label=("integer_value(64)", [5, 63, 0, 5]), picks=picks)
    project.train()
    dense = project.values("out/pass-00001/_b")
    project.edit("sparse_update=False", "sparse_update=True")
    assert re.search(r"dims: 6[34]\s+dims: 1\s", project.run("dump_config", "config.py").stdout)
    project.train("--trainer_count=2")
    assert dense.any()
    np.testing.assert_allclose(project.values("out/pass-00001/_b"), dense, atol=1e-6)


def test_pairs_and_areas_match_their_definitions(project):
    rng = random.Random(5)
    rows = [
        (rng.randrange(5) / 4, rng.randrange(3), rng.randrange(3), rng.randint(1, 8) / 4)
        for _ in range(40)
    ]
    scores, labels, queries, weights = zip(*rows, strict=True)
    body = """
        pnpair_evaluator(input=x, label=label, info=query, weight=w)
        auc_evaluator(name='auc', input=x, label=label, weight=w)
        Layer(name='a', type='auc-validation', inputs=['x', 'label', 'w'])
        Layer(name='p', type='pnpair-validation', inputs=['x', 'label', 'query', 'w'])"""
    ids = {"label": ("integer_value(3)", labels), "query": ("integer_value(3)", queries)}
    model(project, ANY_COST + body, 20, x=column(scores), w=column(weights), **ids)
    log = project.train("--num_passes=1", "--trainer_count=3", "--log_period=2")

    pairs, area, total = {1: 0, -1: 0, 0: 0}, 0, 0
    for (s, y, q, w), (t, z, r, v) in itertools.product(rows, rows):
        if q == r and y > z:
            pairs[np.sign(s - t)] += (w + v) / 2
        if y and not z:
            area, total = area + w * v * (np.sign(s - t) + 1) / 2, total + w * v
    # Eval, CurrentEval, the validation layer, the pass and the test.
    assert numbers("pos/neg=#", log) == pytest.approx([pairs[1] / pairs[-1]] * 5, 1e-5)
    assert numbers("special pair: #", log) == pytest.approx([pairs[0]] * 3, 1e-5)
    assert numbers(" (?:auc|a)=#", log) == pytest.approx([area / total] * 5, 1e-5)


def test_rank_cost_counts_the_training_pass_over_all_threads(project):
    body = ANY_COST + "rank_cost(left=x, right=y, label=label, weight=w)"
    slots = {"x": [1, 0, 1, 2], "y": [0, 1, 1, 0], "label": [1, 0, 1, 0.2], "w": [1, 2, 0.5, 1]}
    model(project, body, **{name: column(values) for name, values in slots.items()})
    lines = re.findall("calc pos/neg.*", project.train("--trainer_count=2"))
    assert lines == ["calc pos/neg: 2 pos= 3 neg= 1.5"] * 2


def test_results_that_v1_gets_wrong(project):
    body = """
        evaluator_base(name='ties', type='rankauc', input=x, label=clicks)
        ctc_error_evaluator(name='empty', input=x, label=nothing)
        precision_recall_evaluator(input=scores, label=label)"""
    model(
        project,
        ANY_COST + body,
        x=("dense_vector_sequence(1)", [[[0.9], [0.2], [0.2]]]),
        clicks=("dense_vector_sequence(1)", [[[1], [0], [0]]]),
        nothing=("integer_value_sequence(1)", [[]]),
        scores=("dense_vector_sequence(3)", [[[1, 0, 0], [1, 0, 0], [0, 1, 0]]]),
        label=("integer_value_sequence(3)", [[0, 1, 1]]),
    )
    assert progress_lines(project.train())[-1].partition("Eval: ")[2] == (
        "ties=1 empty error = 0 deletions error = 0 insertions error = 0 substitution error = 0 "
        "sequence error = 0 macro-average-precision=0.5 macro-average-recall=0.5 "
        "macro-average-F1-score=0.5 micro-average-precision=0.666667 "
    )


def test_printers(project):
    body = """
        zeros = ParamAttr(initial_std=0.0)
        score = fc_layer(name='score', input=x, size=1, param_attr=zeros, act=SigmoidActivation())
        outputs(sum_cost(input=score))
        value_printer_evaluator(input=[x, label])
        gradient_printer_evaluator(input=[score, x])
        maxid_printer_evaluator(input=x, num_results=2)
        maxframe_printer_evaluator(input=score, num_results=3)
        classification_error_printer_evaluator(name='e', input=x, label=label)"""
    x = ("dense_vector_sequence(2)", [[[1, 0.5], [0, 2]]])
    model(project, body, x=x, label=("integer_value_sequence(2)", [[0, 0]]))
    log = project.train("--num_passes=1")
    assert_mentions(
        log,
        "layer=x value:\n1 0.5 \n0 2 \n",
        "layer=label ids:\n[0 0 ]\n",
        "layer=x sequence pos:\n[0 2 ]\n",
        "layer=score grad matrix:\n0.25 \n0.25 \n",
        "layer=x row max id vector:\n0 : 1, 1 : 0.5, \n1 : 2, 0 : 0, \n",
        "layer=score sequence max frames:\n0 : 0.5, 1 : 0.5, total 2 frames\n",
        "Printer=e Classification Error:\n0 \n1 \n",
        "Printer=e sequence pos vector:\n[0 2 ]\n",
    )
    assert (log.count("grad matrix"), log.count("layer=x value")) == (1, 2)


@pytest.mark.parametrize(
    ("line", "facts"),
    [
        ("hsigmoid(name='h', input=x, label=tags)", ["'h'", "3 is out of range"]),
        ("nce_layer(name='n', input=x, label=tags)", ["'n'", "3 is out of range"]),
        ("ctc_layer(name='c', input=x, label=short)", ["'c'", "1 is out of range"]),
        ("warp_ctc_layer(name='c', input=x, label=short)", ["'c'", "0, which is the blank"]),
        ("crf_decoding_layer(name='c', input=x, size=2, label=short)", ["'c'", "7", "2"]),
        ("chunk_evaluator([tags, short], None, 'IOB', 2, name='e')", ["'e'", "4 steps", "has 1"]),
        ("lambda_cost(fc_layer(x, 1), fc_layer(x, 1), name='l')", ["'l'", "4 items", "is 5"]),
        ("pnpair_evaluator(name='e', input=x, label=x, query_id=tags)", ["'e'", "integer_value"]),
        ("maxid_printer_evaluator(name='e', input=x, num_results=3)", ["'e'", "3", "2"]),
        ("classification_cost(fc_layer(x, 4, SoftmaxActivation()), tags, top_k=5)", ["top_k", "4"]),
    ],
)
def test_bad_input_is_named(project, line, facts):
    tags = ("integer_value_sequence(3)", [[0, 1, 2, 3], [0, 0, 0]])
    short = ("integer_value_sequence(1)", [[0], [1]])
    model(project, ANY_COST + line, x=STEPS, tags=tags, short=short)
    assert_mentions(project.refusal(), *facts)
