"""The sequence layers where v1 is wrong or crashes, and so has no recording."""

import textwrap

import numpy as np
import pytest
from conftest import assert_mentions

from paddle.errors import ConfigError
from paddle.trainer.config_parser import parse_config
from paddle.trainer_config_helpers import *

SAMPLES = "[([[1], [2]], 1, [2]), ([[3]], 0, [0]), ([[4], [5], [6]], 1, [1])]"


@pytest.fixture
def network(project):
    """Writes a config over the sequence x, the id `one` and the position `at`."""

    def write(text, samples=SAMPLES, batch_size=3):
        project.write("train.list", "north\n")
        project.write(
            "provider.py",
            f"""\
            from paddle.trainer.PyDataProvider2 import *

            TYPES = [dense_vector_sequence(1), integer_value(2), dense_vector(1)]

            @provider(input_types=TYPES, should_shuffle=False)
            def process(settings, entry):
                yield from {samples}
            """,
        )
        head = f"""\
            from paddle.trainer_config_helpers import *
            define_py_data_sources2("train.list", "test.list", module="provider", obj="process")
            settings(batch_size={batch_size}, learning_rate=1e-6)
            x, one, at = data_layer("x", 1), data_layer("one", 2), data_layer("at", 1)
            inputs(x, one, at)
            ONES = ParamAttr(initial_mean=1, initial_std=0, is_static=True)
            """
        project.write("config.py", textwrap.dedent(head) + textwrap.dedent(text))
        return project

    return write


def predicted(project, *flags):
    """The numbers of the only output."""
    project.train("--num_passes=1")
    model = "--init_model_path=out/pass-00000"
    project.train("--job=test", "--num_passes=1", model, "--predict_output_dir=predicted", *flags)
    (file,) = (project.folder / "predicted").iterdir()
    return [float(number) for number in file.read_text().replace(";", " ").split()]


def test_sub_seq_takes_plain_ids(network):
    assert predicted(
        network(
            "outputs(fc_layer(sub_seq_layer(x, one, one), 1, LinearActivation(), param_attr=ONES))"
        )
    ) == [2, 5]


@pytest.mark.parametrize(
    ("layer", "facts"),
    [
        ("last_seq(at, name='bad')", ["a sequence", "'at'"]),
        ("pooling_layer(x, name='bad', agg_level=AggregateLevel.TO_SEQUENCE)", ["nested", "'x'"]),
        ("expand_layer(x, x, name='bad')", ["3 sequences", "has 6"]),
        ("seq_slice_layer(x, at, None, name='bad')", ["position 2", "2 rows"]),
        ("sub_seq_layer(sub_seq_layer(x, one, one), one, one, name='bad')", ["offset 1", "has 1"]),
        ("seq_reshape_layer(x, 2, name='bad')", ["1 rows", "size 2"]),
        ("pooling_layer(fc_layer(x, 2), MaxPooling(True), name='bad')", ["output_max_index"]),
    ],
)
def test_bad_levels_and_positions(network, layer, facts):
    assert_mentions(network(f"outputs(sum_cost({layer}))").refusal(), "layer 'bad'", *facts)


def test_a_recurrent_layer_carries_one_stream(network):
    text = "outputs(recurrent_layer(x, LinearActivation(), False, ONES))"
    assert predicted(network(text, batch_size=2), "--prev_batch_state") == [1, 3, 6, 10, 15, 21]


def test_a_context_carries_the_last_rows(network):
    project = network(
        "outputs(mixed_layer(input=context_projection(x, 2, -2, ONES)))", batch_size=1
    )
    assert predicted(project, "--prev_batch_state") == [1, 1, 1, 1, 1, 2, 2, 3, 3, 4, 4, 5]


@pytest.mark.parametrize(
    ("layer", "fact"),
    [
        ("simple_gru2(x, 2)", "grumemory"),
        ("simple_lstm(x, 2, reverse=True)", "reversed"),
        ("simple_lstm(x, 2)", "has 1 and the one before had 2"),
        ("mixed_layer(input=context_projection(x, 3))", "look ahead"),
    ],
)
def test_what_cannot_be_carried(network, layer, fact):
    project = network(f"outputs(sum_cost({layer}))", batch_size=2)
    assert_mentions(project.refusal("--prev_batch_state"), "--prev_batch_state", fact)


def test_a_hundred_thousand_steps(network):
    project = network(
        """
        h = simple_lstm(x, 2, name="first", bias_param_attr=False, act=LinearActivation())
        outputs(sum_cost(last_seq(recurrent_layer(simple_gru2(h, 2)))))
        """,
        samples="[([[0.5]] * 100_000, 0, [0])]",
    )
    project.train()
    first, second = (project.values(f"out/pass-0000{n}/_first.w0") for n in (0, 1))
    assert np.isfinite(second).all()
    assert first.shape == second.shape == (16,)


def parsed(make):
    def config():
        settings(batch_size=1)
        outputs(make(data_layer("x", 12)))

    return parse_config(config, "").model_config


@pytest.mark.parametrize(
    ("make", "fact"),
    [
        (lambda x: grumemory(x, layer_attr=ExtraAttr(drop_rate=0.5)), "drop_rate"),
        (lambda x: seq_reshape_layer(x, 2, act=TanhActivation()), "act has no effect"),
        (lambda x: expand_layer(x, x, bias_attr=True), "True has no effect"),
        (lambda x: last_seq(lstmemory(x, reverse=True)), "first_seq"),
    ],
)
def test_surprises_are_warned_of(make, fact, monkeypatch):
    warnings = []
    monkeypatch.setattr(
        "paddle.log.logger.warning", lambda text, *facts: warnings.append(text % facts)
    )
    assert parsed(make).layers[-1].drop_rate == 0
    assert_mentions("".join(warnings), fact)


@pytest.mark.parametrize(
    ("make", "fact"),
    [
        (lambda x: lstmemory(x, size=4), "size 3, not 4"),
        (lambda x: lstmemory(fc_layer(x, 6)), "multiple of 4"),
        (lambda x: grumemory(x, gate_act=SoftmaxActivation()), "gate_act"),
        (lambda x: last_seq(x, agg_level=AggregateLevel.TO_SEQUENCE, stride=2), "stride"),
        (lambda x: seq_slice_layer(x, None, None), "starts, ends or both"),
        (lambda x: get_output_layer(x, "state"), "no output 'state'"),
    ],
)
def test_bad_configs(make, fact):
    with pytest.raises(ConfigError, match=fact):
        parsed(make)


def test_positions_come_last_among_derived_inputs():
    model = parsed(
        lambda x: seq_concat_layer(
            seq_slice_layer(x, data_layer("at", 1), None), data_layer("y", 12)
        )
    )
    assert model.input_layer_names == ["x", "y", "at"]


@pytest.mark.parametrize(("pick", "rows"), [("first_seq", [0, 1, 4]), ("last_seq", [2, 5, 6])])
def test_the_rows_that_a_stride_picks(network, pick, rows):
    samples = "[([[t] for t in range(7)], 0, [0])] * 2"
    assert predicted(network(f"outputs({pick}(x, stride=3))", samples)) == rows * 2


@pytest.mark.parametrize(
    ("earlier", "later", "rows"),
    [
        ("first_seq(x, stride=3)", "last_seq(x, stride=3)", [0, 3, 6]),
        ("pooling_layer(x, stride=3)", "first_seq(x, stride=3)", [0, 3, 6]),
        ("first_seq(x, stride=2)", "last_seq(x, stride=3)", [2, 5, 6]),
    ],
)
def test_poolings_of_one_layer_with_one_stride_share_their_windows(network, earlier, later, rows):
    samples = "[([[t] for t in range(7)], 0, [0])]"
    assert predicted(network(f"{earlier}\noutputs({later})", samples)) == rows
