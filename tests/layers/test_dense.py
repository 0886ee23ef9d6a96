"""The dense layers that have no recording: new ones, and those where v1 is wrong or crashes."""

import re
import textwrap

import numpy as np
import pytest
from conftest import assert_mentions
from tiny_models import predictions

from paddle.config.state import current
from paddle.errors import ConfigError
from paddle.trainer.config_parser import Layer, parse_config
from paddle.trainer_config_helpers import *

ROWS = 4
RANDOM = np.random.default_rng(0)
A, B, TAPS = (RANDOM.uniform(-1, 1, (ROWS, width)).round(2) for width in (3, 2, 7))
BAG = [[(3, 0.5), (0, -1.0), (3, 2.0)], [], [(1, 1.0)], [(4, 0.25), (2, 1.0)]]
PICKS = [[4, 0], [2, 1], [0, 3], [1, 4]]
SLOTS = {
    "a": ("dense_vector", 3, A.tolist()),
    "b": ("dense_vector", 2, B.tolist()),
    "taps": ("dense_vector", 7, TAPS.tolist()),
    "bag": ("sparse_float_vector", 5, BAG),
    "picks": ("sparse_binary_vector", 5, PICKS),
    "ragged": ("sparse_binary_vector", 5, [[1], [4, 0, 2], [], [3, 2, 1, 0]]),
    "label": ("integer_value", 3, [0, 1, 2, 1]),
}
DENSE_BAG = np.array([[sum(v for c, v in row if c == i) for i in range(5)] for row in BAG])


@pytest.fixture
def network(project):
    """Writes a config in which each of SLOTS is a data layer of that name."""

    def write(text):
        types = ", ".join(f"{kind}({size})" for kind, size, _ in SLOTS.values())
        project.write(
            "provider.py",
            f"""\
            from paddle.trainer.PyDataProvider2 import *

            @provider(input_types=[{types}], should_shuffle=False)
            def process(settings, entry):
                yield from zip(*{[rows for *_, rows in SLOTS.values()]})
            """,
        )
        lines = [
            "from paddle.trainer_config_helpers import *",
            'define_py_data_sources2("train.list", "test.list", module="provider", obj="process")',
            f"settings(batch_size={ROWS}, learning_rate=0.1)",
            *(f"{name} = data_layer({name!r}, {size})" for name, (_, size, _) in SLOTS.items()),
            f"inputs({', '.join(SLOTS)})",
        ]
        project.write("config.py", "\n".join([*lines, textwrap.dedent(text)]))
        return project

    return write


def numbers(rows):
    return np.array([row.split() for row in rows], float)


def test_values_that_v1_gets_wrong(network):
    project = network("""
        def weight(name): return ParamAttr(name=name, initial_std=1)
        def selective(select, **more):
            return selective_fc_layer([a, bag], 5, select, bias_attr=weight("bias"),
                                      param_attr=[weight("wa"), weight("wbag")], **more)
        outputs(
            conv_shift_layer(b, taps),
            concat_layer([identity_projection(a), identity_projection(taps, offset=5)]),
            mixed_layer(5, trans_full_matrix_projection(bag, param_attr=weight("wbag"))),
            selective(picks, act=LinearActivation(), mul_ratio=0),
            selective(None, act=LinearActivation(), has_selected_colums=False),
            a - 2,
            selective(picks, act=SoftmaxActivation(), pass_generation=True),
            selective(picks, pass_generation=True, layer_attr=ExtraAttr(drop_rate=0.5)),
        )
        square_error_cost(fc_layer(a, 2), b)
    """)
    *dense, softmax, undropped = predictions(project)
    wa, wbag, bias = (project.values(f"out/pass-00000/{name}") for name in ("wa", "wbag", "bias"))
    from_bag = DENSE_BAG @ wbag.reshape(5, 5).T
    full = A @ wa.reshape(5, 3).T + from_bag + bias
    picked = np.take_along_axis(full, np.array(PICKS), 1)
    shifted = sum(TAPS[:, [j]] * np.roll(B, 3 - j, 1) for j in range(7))
    expected = [shifted, np.hstack([A, TAPS[:, 5:]]), from_bag, picked, full, A - 2]
    for got, want in zip(dense, expected, strict=True):
        np.testing.assert_allclose(numbers(got), want, atol=1e-4)

    shares = np.exp(picked) / np.exp(picked).sum(1, keepdims=True)
    for got, want in [(softmax, shares), (undropped, np.tanh(picked))]:
        entries = numbers(row.replace(":", " ") for row in got)
        np.testing.assert_array_equal(entries[:, ::2], PICKS)
        np.testing.assert_allclose(entries[:, 1::2], want, atol=1e-4)


def test_a_generating_selective_fc_takes_a_softmax_in_each_row(network):
    project = network("""
        select = ragged if get_config_arg("generating", bool, False) else picks
        scores = selective_fc_layer(a, 5, select, SoftmaxActivation(), pass_generation=True)
        outputs(scores)
        square_error_cost(fc_layer(a, 2), b)
    """)
    (rows,) = predictions(project, "--config_args=generating=1")
    entries = [dict(entry.split(":") for entry in row.split()) for row in rows]
    assert [list(map(int, row)) for row in entries] == SLOTS["ragged"][2]
    assert [sum(map(float, row.values())) for row in entries] == pytest.approx([1, 1, 0, 1], 1e-4)


def test_gradients_that_v1_gets_wrong_or_crashes_on(network):
    project = network("""
        h, g = fc_layer(a, 3), fc_layer(a, 2)
        turned = trans_full_matrix_projection
        parts = [
            mixed_layer(input=scaling_projection(h)),
            scale_shift_layer(h),
            factorization_machine(h, 2),
            factorization_machine(bag, 2),
            conv_shift_layer(g, taps),
            conv_shift_layer(b, h),
            concat_layer([turned(h, 2), identity_projection(g), turned(bag, 2)]),
            tensor_layer(h, g, 2),
            cos_sim(h, a),
            cos_sim(b, fc_layer(a, 4), size=2),
            prelu_layer(a),
            l2_distance_layer(h, h),
            selective_fc_layer([h, bag], 5, has_selected_colums=False),
        ]
        chosen = selective_fc_layer([h, g, bag], 5, picks, mul_ratio=0)
        outputs(square_error_cost(fc_layer(parts, 2), b), square_error_cost(chosen, b))
    """)
    log = project.check_gradients(zeros=1)  # The weight of the distance from h to itself.
    assert_mentions(log, "___tensor_layer_0__.w0", "___selective_fc_layer_1__.w2")


def test_selective_fc_updates_only_the_rows_that_it_selects(network):
    project = network("""
        table = ParamAttr(name="table", sparse_update=True, initial_mean=0.5, initial_std=0)
        scores = selective_fc_layer(a, 100000, picks, param_attr=table)
        outputs(square_error_cost(scores, b))
    """)
    project.edit("'picks', 5", "'picks', 100000")
    project.edit(
        "sparse_float_vector(5), sparse_binary_vector(5)",
        "sparse_float_vector(5), sparse_binary_vector(100000)",
    )
    project.train()
    moved = (project.values("out/pass-00001/table").reshape(-1, 3) != 0.5).any(1)
    assert np.flatnonzero(moved).tolist() == [0, 1, 2, 3, 4]


def test_a_printer_logs_each_input_in_its_place(network):
    project = network("""
        printer_layer([label, b], format="<%s|%s>")
        outputs(square_error_cost(fc_layer(a, 2), b))
    """)
    first_row = "".join(f"{x:g} " for x in B[0])
    assert f"<ids:\n[0 1 2 1 ]\n|value:\n{first_row}\n" in project.train()


@pytest.mark.parametrize(
    "layer, facts",
    [
        ("fc_layer(trans_layer(a, 'flip'), 2, name='top')", ["size 3", "'flip' has size 4"]),
        ("addto_layer(selective_fc_layer(a, 5, picks), name='top')", ["size 5", "size 2"]),
        ("square_error_cost(selective_fc_layer(a, 5, picks), a, name='top')", ["size 2", "'a'"]),
        ("selective_fc_layer(a, 5, ragged, name='top')", ["selects 1 and another 3"]),
        ("selective_fc_layer(a, 7, taps, name='top')", ["sparse", "'taps'"]),
        ("multiplex_layer([maxid_layer(taps), a, a], 'top')", ["out of range", "2 candidates"]),
        ("multiplex_layer([label, a, a], 'top')", ["sample 3", "2 candidates"]),
        ("row_l2_norm_layer(a * 0, 'top')", ["all zeros"]),
        ("cos_sim(a, a * 0, name='top')", ["all zeros"]),
        ("sum_to_one_norm_layer(a - 1, 'top')", ["0 or less"]),
        ("resize_layer(a, 5, 'top')", ["4 rows of size 3", "size 5"]),
        ("concat_layer([a, bag], name='top')", ["'bag'", "sparse_float_vector"]),
        ("eos_layer(a, 1, 'top')", ["integer_value", "'a'"]),
    ],
)
def test_bad_data_is_refused_with_the_layers_name(network, layer, facts):
    project = network(f"{layer}\noutputs(square_error_cost(fc_layer(a, 2), b))")
    assert_mentions(project.refusal(), "'top'", *facts)


def test_a_label_must_be_a_position_in_the_selection(network):
    project = network("""
        selective_fc_layer(a, 5, picks, name="p", act=SoftmaxActivation())
        Layer("top", "multi-class-cross-entropy", inputs=["p", "label"])
        Outputs("top")
    """)
    assert_mentions(project.refusal(), "'top'", "id 2", "'label'", "from 0 to 1")


def x(name="x", size=3):
    return data_layer(name, size)


def last_layer(config):
    return parse_config(config).model_config.layers[-1]


def term_after_closing():
    layer = mixed_layer(input=identity_projection(x()))
    layer += identity_projection(x("y"))


@pytest.mark.parametrize(
    "config, facts",
    [
        (lambda: mixed_layer(input=full_matrix_projection(x())), ["needs a size"]),
        (lambda: mixed_layer(4, identity_projection(x())), ["layer has 4", "'x' has 3"]),
        (lambda: mixed_layer(3, x()), ["projections or operators"]),
        (lambda: mixed_layer(3, []), ["at least 1"]),
        (term_after_closing, ["closed"]),
        (lambda: mixed_layer(2, identity_projection(x(), 2)), ["offset 2", "size 3"]),
        (lambda: mixed_layer(input=slice_projection(x(), [(0, 99)])), ["columns of"]),
        (lambda: mixed_layer(input=dotmul_operator(x(), x("y", 4))), ["'x' has 3", "'y' has 4"]),
        (lambda: concat_layer([x(), identity_projection(x("y"))]), ["all projections"]),
        (lambda: concat_layer(dotmul_operator(x(), x("y"))), ["all projections"]),
        (lambda: concat_layer(full_matrix_projection(x())), ["size of the projection of 'x'"]),
        (lambda: clip_layer(x(), 1, 1), ["min must be below max"]),
        (lambda: conv_shift_layer(x(), x("y", 2)), ["'y'", "odd"]),
        (lambda: linear_comb_layer(x(), x("y", 7)), ["'y'", "7"]),
        (lambda: multiplex_layer([x(), x("y")]), ["at least 3"]),
        (lambda: prelu_layer(x(), partial_sum=2), ["does not divide"]),
        (lambda: prelu_layer(x(), channel_shared=False), ["no height and width"]),
        (lambda: selective_fc_layer(x(), 5), ["needs select"]),
        (lambda: Layer("n", "data_norm", inputs=(x() * 2).name), ["data layer"]),
        (lambda: x() + x("y", 4), ["'x' has size 3", "'y' has 4"]),
        (lambda: x() * x("y"), ["size 1", "dotmul_operator"]),
        (lambda: x() - "y", ["layers and numbers"]),
    ],
)
def test_a_bad_config_is_refused(config, facts):
    with pytest.raises(ConfigError) as refusal:
        parse_config(config)
    assert_mentions(str(refusal.value), *facts)


def add_to_a_sum():
    total = x() + x("y")
    total += x("z")


@pytest.mark.parametrize(
    "config, size",
    [
        (lambda: mixed_layer(input=identity_projection(x(size=7), offset=2)), 5),
        (lambda: mixed_layer(input=identity_projection(x(size=7), offset=2, size=3)), 3),
        (lambda: mixed_layer(4, identity_projection(x(size=7), offset=2, size=3)), 4),
        (lambda: x("as wide", resize_layer(x(), 6).size), 6),
        (lambda: mixed_layer(input=dotmul_operator(x=x(), y=x("y"))), 3),
        (lambda: prelu_layer(x()), 3),
        (add_to_a_sum, 3),
    ],
)
def test_sizes_where_v1_has_none_or_a_wrong_one(config, size):
    assert last_layer(config).size == size


def test_slices_count_channels():
    def config():
        maps = fc_layer(x(), 12, name="maps")
        stand_in = current().layer("maps")
        stand_in.type, stand_in.num_filters = "exconv", 4
        mixed_layer(input=slice_projection(maps, [(0, 1), (2, 4)]))

    layer = last_layer(config)
    assert [(s.start, s.end) for s in layer.inputs[0].proj_conf.slices] == [(0, 3), (6, 12)]
    assert layer.size == 9


@pytest.mark.parametrize(
    "config, pattern",
    [
        (
            lambda: outputs(2 * square_error_cost(x(), x("y"), name="c")),
            r"py:\d+: arithmetic on a cost.*'c' coeff=2",
        ),
        (lambda: outputs(layer_math.log(square_error_cost(x(), x("y")))), "arithmetic on a cost"),
        (lambda: fc_layer([x(), x("y")], 2, param_attr=ParamAttr("w")), "share the weight 'w'"),
        (lambda: concat_layer(identity_projection(x()), bias_attr=True), "True has no effect"),
    ],
)
def test_what_v1_does_in_silence_gets_a_warning(config, pattern, caplog):
    assert not last_layer(config).HasField("bias_size")
    assert re.search(pattern, caplog.text)


def test_the_old_name_of_layer_math_does_not_hide_pythons_math():
    from paddle.trainer_config_helpers import math as old_name

    assert old_name.exp is layer_math.exp
    names = {}
    exec("import math\nfrom paddle.trainer_config_helpers import *", names)
    assert names["math"].sqrt(4) == 2
