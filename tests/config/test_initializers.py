"""`ParamAttr(initializer=f)`. test_py_paddle.py and test_cluster.py have more."""

import numpy as np
import pytest
from conftest import assert_mentions

from paddle.config.initializers import initial_values
from paddle.errors import UserError
from paddle.trainer.config_parser import parse_config
from paddle.trainer_config_helpers import *

TABLE = np.arange(6).reshape(3, 2)


def weight_with(initializer):
    attr = ParamAttr("w", initializer=initializer)
    config = parse_config(lambda: fc_layer(data_layer("x", 3), 2, param_attr=attr))
    return config.model_config.parameters[0]


@pytest.mark.parametrize("values", [TABLE, TABLE.ravel(), TABLE.tolist(), TABLE.T.copy().T])
def test_values_go_row_by_row(values):
    assert initial_values(weight_with(lambda name: values)).tolist() == [0, 1, 2, 3, 4, 5]


@pytest.mark.parametrize(
    "initializer, fact",
    [
        (lambda name: TABLE.T, "shape [2, 3], but the parameter has [3, 2]"),
        (lambda name: 0.5, "shape []"),
        (lambda name: None, "not NoneType"),
        (lambda name: np.where(TABLE == 4, np.nan, 0), "element 4 is nan"),
        (lambda name: TABLE * 1e39, "element 1 is 1e+39"),
        (lambda name: np.ma.masked_equal(TABLE, 1), "masked"),
        (lambda name: {}[name], "KeyError: 'w'"),
    ],
)
def test_bad_values_are_refused(initializer, fact):
    with pytest.raises(UserError) as refusal:
        initial_values(weight_with(initializer))
    assert_mentions(str(refusal.value), "initializer of parameter 'w'", fact)


def test_each_config_keeps_its_own_function():
    weights = [weight_with(lambda name, k=k: TABLE * k) for k in (1, 2)]
    assert [initial_values(weight)[1] for weight in weights] == [1, 2]


def test_the_trainer_calls_it_only_for_what_it_does_not_load(project):
    rows = 60_000  # More than one message holds.
    project.edit('"word", size=50)', f'"word", size={rows})')
    project.edit("integer_value(50)", f"integer_value({rows})")
    project.edit(
        "size=5)",
        "size=5, param_attr=ParamAttr(is_static=True, initializer=lambda name: numpy.load(name)))",
    )
    project.edit("x = data_layer", "import numpy\nx = data_layer")
    table = np.random.default_rng(1).random((rows, 5), np.float32)
    with open(project.folder / "_vector.w0", "wb") as file:
        np.save(file, table)

    assert "stays random" not in project.train("--num_passes=1")
    first = project.folder / "out/pass-00000"
    np.testing.assert_array_equal(project.values(first / "_vector.w0"), table.ravel())
    assert sum(f.stat().st_size for f in first.rglob("*") if f.name != "_vector.w0") < 100_000

    partial = project.folder / "partial"
    partial.mkdir()
    flags = ["--num_passes=1", "--save_dir=again", "--load_missing_parameter_strategy=rand"]
    project.train("--init_model_path=partial", *flags)
    np.testing.assert_array_equal(project.values("again/pass-00000/_vector.w0"), table.ravel())

    (project.folder / "_vector.w0").unlink()
    project.train("--resume")
