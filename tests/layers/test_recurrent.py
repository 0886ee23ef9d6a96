"""Recurrent groups and generation, where the recorded runs cannot say what is right."""

import math
import re
import subprocess

import numpy as np
import pytest
from conftest import assert_mentions
from tiny_models import assert_same_parameters, column, model, numbers, parameters_after, script
from tiny_sequences import (
    IDS,
    LENGTHS,
    NESTED,
    RNN,
    ROW,
    X,
    generated,
    reference_search,
    rows,
)


def test_gradients_are_derivatives_through_every_kind_of_memory(project):
    text = """
        def inner(part, row):
            before = memory(name='i', size=2, boot_layer=outer.carried)
            return fc_layer(name='i', input=[part, row, before], size=2)
        def outer(x, part, row):
            outer.carried = memory(name='h', size=2, boot_bias=ParamAttr(initial_std=0.5),
                                   boot_bias_active_type=TanhActivation())
            older = memory(name=outer.carried.name, size=2, boot_layer=boot)
            last_x = memory(name=x.name, size=2)
            h = fc_layer(name='h', input=[x, older, last_x, fc_layer(input=row, size=3)], size=2)
            return recurrent_group(inner, [part, StaticInput(h)], reverse=True), h
        boot = fc_layer(input=row, size=2)
        inputs = [fc_layer(input=x, size=2), fc_layer(input=nested, size=2), StaticInput(boot)]
        outputs([sum_cost(input=y) for y in recurrent_group(outer, inputs, reverse=True)])
    """
    script(project, text, x=X, nested=NESTED, row=ROW)
    project.check_gradients()
    project.check_gradients("--optimize=false")


@pytest.mark.parametrize("reverse", [False, True])
def test_hoisting_changes_nothing(project, reverse):
    text = f"""
        RISKY = ExtraAttr(drop_rate=0.3, error_clipping_threshold=0.02)
        def step(x, row, label):
            early = fc_layer(input=x, size=3, layer_attr=RISKY)
            static = fc_layer(input=row, size=3, layer_attr=RISKY)
            shares = sum_to_one_norm_layer(trans_layer(fc_layer(early, 2, SigmoidActivation())))
            mixed = fc_layer(input=trans_layer(shares), size=2)
            before = memory(name='h', size=4)
            h = fc_layer(name='h', input=[early, static, mixed, before], size=4, layer_attr=RISKY)
            late = fc_layer(input=[h, early, before], size=3, layer_attr=RISKY)
            scores = fc_layer(input=late, size=3, act=SoftmaxActivation())
            return classification_cost(input=scores, label=label), late
        cost, late = recurrent_group(step, [x, fc_layer(input=row, size=2), ids], reverse={reverse})
        outputs(cost, sum_cost(input=late))
    """
    script(project, text, x=X, row=ROW, ids=IDS)
    assert_same_parameters(parameters_after(project), parameters_after(project, "--optimize=false"))


def test_a_layer_that_computes_its_weights_can_end_a_step(project):
    body = """
        def ends(h): return scale_shift_layer(h), prelu_layer(h, partial_sum=2), pairs(h, 3)
        pairs = factorization_machine
        outputs([sum_cost(input=y) for y in recurrent_group(lambda x: ends(rnn(x)), x)])
    """
    model(project, RNN + body, x=X, row=ROW)
    assert_same_parameters(parameters_after(project), parameters_after(project, "--optimize=false"))


@pytest.mark.parametrize("size", [3, 20])  # Only wide weights are packed.
@pytest.mark.parametrize(
    ("gates", "fused", "group"),
    [
        (
            4,
            "lstmemory(input=gates, param_attr=W, bias_attr=B)",
            "lstmemory_group(input=gates, size=SIZE, param_attr=W, input_proj_bias_attr=B,"
            " lstm_bias_attr=ParamAttr(name='_b_peepholes', initial_std=0))",
        ),
        (
            3,
            "grumemory(input=gates, param_attr=W, bias_attr=B)",
            "gru_group(input=gates, size=SIZE, gru_param_attr=W, gru_bias_attr=B)",
        ),
    ],
)
def test_a_cell_written_as_a_group_learns_what_the_fused_one_does(
    project, size, gates, fused, group
):
    def learnt():
        """End to end, since the fused LSTM has its bias and peepholes in one parameter."""
        return np.concatenate([values for _, values in sorted(parameters_after(project).items())])

    text = f"""
        SIZE, W, B = {size}, ParamAttr(name='_w'), ParamAttr(name='_b', initial_std=0)
        gates = fc_layer(name='gates', input=x, size={gates} * SIZE, act=LinearActivation())
        outputs(sum_cost(input=fc_layer(name='out', input={fused}, size=2)))
    """
    script(project, text, x=X, row=ROW)
    want = learnt()
    project.edit(fused, group)
    np.testing.assert_allclose(learnt(), want, rtol=1e-4, atol=1e-6)


def test_dropout_draws_anew_at_each_step_and_alike_on_any_number_of_threads(project):
    body = "outputs(sum_cost(input=recurrent_group(lambda x: dropout_layer(x, 0.5), x)))"
    model(
        project,
        body,
        2,
        x=("dense_vector_sequence(1)", [[[1]] * 300, [[1]] * 100]),
        unused=column([0, 0]),
    )
    runs = [["--optimize=false"], ["--trainer_count=2"]]
    plain, threaded = (numbers(r"Pass=0 .*?AvgCost=#", project.train(*flags)) for flags in runs)
    assert plain == threaded
    assert 80 < plain[0] < 120 and plain[0] != 100


def test_a_sparse_input_gives_what_a_dense_one_does(project):
    body = RNN + "outputs(sum_cost(input=recurrent_group(rnn, [x, StaticInput(s)])))"
    trained = []
    for kind, form in ("dense", lambda row: row), ("sparse_float", lambda row: [*enumerate(row)]):
        x = (f"{kind}_vector_sequence(2)", [[*map(form, sample)] for sample in X[1]])
        model(project, body, x=x, s=(f"{kind}_vector(2)", [*map(form, ROW[1])]))
        trained.append(parameters_after(project, "--optimize=false"))
    assert_same_parameters(*trained)


def test_reverse_takes_sub_sequences_last_to_first_and_keeps_the_order_outside(project):
    text = """
        def step(part, id):
            return addto_layer(name='copy', input=part), maxid_layer(memory(name=id.name, size=2))
        parts, following = recurrent_group(step, [nested, x], reverse=True)
        value_printer_evaluator(input=parts)
        seqtext_printer_evaluator(input=following, result_file='result')
        outputs(sum_cost(input=fc_layer(input=x, size=1)))
    """
    nested = ("dense_vector_sub_sequence(1)", [[[[1], [2]], [], [[3]]]])
    script(project, text, nested=nested, x=("dense_vector_sequence(2)", [[[1, 0], [0, 1], [1, 0]]]))
    assert re.search(r"value:\s+1\s+2\s+3\s", project.train())
    assert (project.folder / "result").read_text() == "0\t 1 0 0\n" * 4  # Two passes, two tests.


def test_a_dictionary_saved_on_windows_gives_the_same_words(project):
    body = """
        seqtext_printer_evaluator(input=ids, result_file='result', dict_file='words')
        outputs(sum_cost(input=embedding_layer(ids, 1)))
    """
    model(project, body, ids=("integer_value_sequence(3)", [[0, 2, 1]]), unused=column([0]))
    (project.folder / "words").write_bytes("\ufeffnorth\r\n\r\nsouth\r\n".encode())
    project.train("--num_passes=1")
    assert (project.folder / "result").read_bytes() == b"0\t north south \n" * 2


def test_a_selection_without_rows_fits_any_label(project):
    body = "outputs(square_error_cost(selective_fc_layer(x, 5, picks), x))"
    picks = ("sparse_binary_vector_sequence(5)", [[[4, 1]] * n for n in LENGTHS])
    model(project, body, 1, x=X, picks=picks)
    assert len(project.trained()) == 2


def test_a_hundred_thousand_steps(project):
    body = RNN + "outputs(sum_cost(input=recurrent_group(rnn, x)))"
    model(project, body, x=("dense_vector_sequence(2)", [[[1, 2]]]), unused=column([0]))
    project.edit("[[1, 2]]", "[[1, 2]] * 100000")
    project.edit("'test.list', 'test.list'", "'test.list', None")
    assert math.isfinite(numbers(r"Pass=0 .*?AvgCost=#", project.train("--num_passes=1"))[0])


@pytest.mark.parametrize(
    ("group", "facts"),
    [
        ("recurrent_group(rnn, row, name='G')", ["'G'", "needs a sequence"]),
        ("recurrent_group(rnn, [x, short])", ["'x' has 3", "'short' has 1"]),
        ("recurrent_group(rnn, [x, StaticInput(nested)])", ["'nested'", "nested sequence"]),
        ("recurrent_group(rnn, nested)", ["memory 'h+delay1", "dense_vector_sequence"]),
        ("recurrent_group(lambda x: rnn(x, row), x)", ["'row'", "out of reach"]),
        ("recurrent_group(lambda x: rnn(x, memory('lost', 2)), x, name='G')", ["lost", "'G'"]),
    ],
)
def test_refusals(project, group, facts):
    short = ("dense_vector_sequence(2)", [rows(1) for _ in LENGTHS])
    body = RNN + f"outputs(sum_cost(input={group}))"
    model(project, body, x=X, row=ROW, nested=NESTED, short=short)
    assert_mentions(project.refusal(), *facts)


# ---- Generation


@pytest.mark.parametrize("width", [2, 7])
def test_the_search_follows_its_rules_with_zeros_and_a_beam_wider_than_the_vocabulary(
    project, width
):
    rng = np.random.default_rng(width)
    table = rng.uniform(0.1, 1, (5, 5)) * (np.arange(25).reshape(5, 5) % 7 != 3)
    starts = rng.uniform(0.1, 1, (6, 5)).tolist()
    text, extra = generated(
        project, table, starts, "--trainer_count=2", beam_size=width, max_length=3
    )

    def words(line):
        return [int(word) for word in line.split("\t")[-1].split()]

    blocks = [block.splitlines() for block in text.split("\n\n")[:-1]]
    assert [block[0] for block in blocks] == list("012345")
    expected = [reference_search(table, weights, width, 3) for weights in starts]
    assert [[*map(words, block[1:])] for block in blocks] == expected
    assert [*map(words, extra.splitlines())] == [
        [np.argmax(table[id] * weights) for id in [1, *ids[:-1]]]
        for weights, results in zip(starts, expected, strict=True)
        for ids in results
    ]


SCORING_LIBRARY = """
    #include <math.h>
    #include <stdbool.h>
    #include <stddef.h>
    int start_calc_prob(size_t n, int* ids) { return n ? ids[n - 1] : -1; }
    float calc_prob(int last, size_t n, int* ids, float score, bool finished) {
      return ids[n - 1] == last ? -INFINITY : score + (finished ? 10 * n : 0);
    }
    void finish_calc_prob(int last) {}
"""


def test_a_library_can_forbid_repeats_and_reward_length(project):
    project.write("own.c", SCORING_LIBRARY)
    subprocess.run(["cc", "-shared", "-o", "own.so", "own.c"], cwd=project.folder, check=True)
    table, flag = [[0.1, 0.6, 0.3]] * 3, "--diy_beam_search_prob_so=./own.so"
    text, _ = generated(project, table, [[1, 1, 1]], flag, beam_size=2, max_length=3)
    results = [line.split("\t")[1:] for line in text.splitlines()[1:3]]
    assert [words for _, words in results] == [" 1 2 1", " 2 1 2"]
    scores = [30 + math.log(0.6 * 0.3 * 0.6), 30 + math.log(0.3 * 0.6 * 0.3)]
    assert [float(score) for score, _ in results] == pytest.approx(scores, rel=1e-5)


def test_more_results_than_the_beam_holds_and_a_missing_library_are_refused(project):
    generated(project, [[0.5, 0.5], [0.6, 0.4]], [[1, 1]], beam_size=2)
    flags = ["--job=test", "--init_model_path=model"]
    assert "cannot load own.so" in project.refusal(*flags, "--diy_beam_search_prob_so=own.so")
    project.edit("'beam_size': 2", "'beam_size': 2, 'num_results_per_sample': 3")
    assert_mentions(project.refusal(*flags), "num_results_per_sample is 3", "beam_size, 2")


def test_the_beam_cost_follows_paths_past_unused_places(project):
    body = """
        ones = ParamAttr(initial_mean=1, initial_std=0)
        def scaled(x): return mixed_layer(input=dotmul_projection(x, ones))
        choices = [(a, pick_a, gold_a), (b, pick_b, gold_b), (c, pick_c, gold_c)]
        outputs(cross_entropy_over_beam([BeamInput(scaled(x), *rest) for x, *rest in choices]))
    """
    lists, picks = "dense_vector_sub_sequence(1)", "dense_vector_sequence(2)"
    model(
        project,
        body,
        a=("dense_vector_sequence(1)", [[[0.5], [0.25]]]),
        pick_a=(picks, [[[0, 1]]]),
        gold_a=("integer_value(2)", [1]),
        b=(lists, [[[[1]], [[0.5], [-1]]]]),
        pick_b=(picks, [[[0, -1], [0, 1]]]),
        gold_b=("integer_value(2)", [1]),
        c=(lists, [[[[0.25]], [[-0.5]], [[2], [1]]]]),
        pick_c=(picks, [[[0, -1], [0, -1], [0, -1]]]),
        gold_c=("integer_value(2)", [1]),
    )
    paths = [0.5 + 1 + 0.25, 0.25 + 0.5 - 0.5, 0.25 - 1 + 2, 0.25 - 1 + 1]
    cost = math.log(sum(map(math.exp, paths))) - paths[-1]
    assert numbers(r"Pass=0 .*?AvgCost=#", project.train()) == pytest.approx([cost], rel=1e-4)
    project.check_gradients()
    project.train("--job=test", "--init_model_path=out/pass-00001")
