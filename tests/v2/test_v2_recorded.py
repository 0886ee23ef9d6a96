"""The recorded cases as v2 programs: each config runs with v2's names in place of v1's."""

import json
import re
import sys
from pathlib import Path

import numpy as np
import pytest
from v2_support import fresh_config, from_bytes, tar_of  # noqa: F401

import paddle.trainer_config_helpers as helpers
import paddle.v2 as paddle
from paddle.config.check_costs import COST_TYPES
from paddle.config.state import PREDEFINED, current

CONFORMANCE = Path(__file__).parent.parent / "conformance"
sys.path.append(str(CONFORMANCE))
import replay  # noqa: E402

CASES = {f"{p.parent.name}/{p.stem}": p for p in sorted(CONFORMANCE.glob("cases/*/*.py"))}
PLAIN_FLAGS = re.compile(r"--(num_passes|trainer_count|log_period)=\d+|--save_dir=out|.*=init")
LOW_LEVEL = re.compile(rf"\b({'|'.join([*PREDEFINED, 'Import'])})\(")
OTHERWISE_IN_V2 = (
    "config/data_sources_pairs",  # Its provider is its own.
    "config/defaults_settings_order",  # In v2 the optimizer also reaches the layers before it.
    "updater/dense_settings_last",
)
ONE_OF_EACH_FAMILY = """
    config/shared_tied_embedding core/mlp_softmax cost/nce_uniform_noise
    dense/selective_fc evaluator/chunk_crf_decoding group/nested_groups
    image/img_conv_bn_pool modern/causal_attention sequence/bidirectional_lstm
    trainer/log_period updater/average_sparse_adagrad
    """.split()


def case_of(name):
    return json.loads(CASES[name].with_suffix(".json").read_text())


def can_be_v2(name):
    runs = case_of(name)["runs"]
    return (
        name not in (*OTHERWISE_IN_V2, *replay.config_only_cases())
        and len(runs) == 1
        and all(map(PLAIN_FLAGS.fullmatch, runs[0]["flags"]))
        and runs[0]["parameters"]
        and not LOW_LEVEL.search(CASES[name].read_text())
    )


def train_as_v2(config, case, loads):
    """Returns the saved parameters, and the number of the last pass."""
    flags = dict(flag[2:].split("=") for flag in case["runs"][0]["flags"])
    paddle.init(trainer_count=flags.get("trainer_count", 1))
    outputs, settings = [], {}

    def data_layer(name, size, **others):
        given = eval(case["slots"].get(name, "dense_vector(1)"), vars(paddle.data_type).copy())
        kind = paddle.data_type.InputType(size, given.seq_type, given.type)
        return paddle.layer.data(name, kind, **others)

    names = vars(helpers) | {
        "data_layer": data_layer,
        "define_py_data_sources2": lambda *arguments, **keywords: None,
        "settings": settings.update,
        "outputs": lambda first, *more: outputs.extend([*np.atleast_1d(first), *more]),
    }
    exec(config.read_text().replace("from paddle.trainer_config_helpers import *", ""), names)
    # v1 trains every cost, and v2 only those that it is given.
    costs = [paddle.layer.get_layer(x.name) for x in current().model.layers if x.type in COST_TYPES]

    parameters = paddle.parameters.create([*outputs, *(c for c in costs if "@" not in c.full_name)])
    trainer = paddle.trainer.SGD(outputs, parameters, paddle.optimizer.Optimizer(**settings), costs)
    for each in parameters if loads else ():
        parameters[each] = np.array(case["init"][each])

    def reader(split):
        samples = [[sample[slot] for slot in case["slots"]] for sample in case[split]]
        size = settings["batch_size"]
        return lambda: (samples[at : at + size] for at in range(0, len(samples), size))

    trainer.train(reader("train"), int(flags["num_passes"]), feeding=list(case["slots"]))
    return from_bytes(tar_of(trainer.save_parameter_to_tar)), int(flags["num_passes"]) - 1


@pytest.mark.parametrize("name", list(filter(can_be_v2, CASES)))
def test_it_saves_what_was_recorded(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    case = case_of(name)
    for file, text in case.get("files", {}).items():
        Path(file).write_text(text)
    saved, last = train_as_v2(CASES[name], case, loads=True)
    assert len(saved) > 0
    for each in saved:
        with open("values", "wb") as file:
            saved.serialize(each, file)
        recorded = case["runs"][0]["parameters"][f"out/pass-{last:05}/{each}"]
        replay.compare_parameter(Path("values"), recorded, case["init"][each], replay.TOLERANCE)


def assert_same_bits(config, case, project):
    replay.lay_out(config, case, project.folder)
    project.train(*(flag for flag in case["runs"][0]["flags"] if "init_model_path" not in flag))
    saved, last = train_as_v2(config, case, loads=False)
    assert sorted(saved) == sorted(case["init"])
    for each in saved:
        expected = project.values(f"out/pass-{last:05}/{each}")
        assert saved[each].tobytes() == expected.tobytes(), each


def test_dropout_has_the_masks_of_paddle_train(project):
    case = case_of("core/mlp_softmax")
    config = CASES["core/mlp_softmax"].read_text()
    project.write("dropout.py", config.replace("input=hidden", "input=dropout_layer(hidden, 0.5)"))
    assert_same_bits(project.folder / "dropout.py", case, project)


def test_every_family_is_compared():
    assert {name.split("/")[0] for name in ONE_OF_EACH_FAMILY} == {
        p.parent.name for p in CASES.values()
    }


@pytest.mark.parametrize("name", ONE_OF_EACH_FAMILY)
def test_from_the_same_seed_it_saves_the_bits_of_paddle_train(name, project):
    assert_same_bits(CASES[name], case_of(name), project)
