"""Each recorded model gives our numbers in ONNX Runtime, or is refused for a known reason."""

import json
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from conftest import PADDLE
from exported import TOLERANCE, Exported
from proto_files import write_proto_data

from paddle.cli import trainer_command, trainer_environment
from paddle.export import command
from paddle.proto.DataConfig_pb2 import DataConfig
from paddle.proto.DataFormat_pb2 import DataSample
from paddle.trainer.config_parser import parse_config

CONFORMANCE = Path(__file__).parent / "conformance"
sys.path.append(str(CONFORMANCE))
import replay  # noqa: E402

# The reason that is given, and the cases that get it.
REFUSED = {
    "no layer that holds a prediction": """
        cost/hsigmoid_sequence_no_bias cost/hsigmoid_uneven_tree cost/nce_fixed_noise
        cost/nce_multi_label cost/nce_uniform_noise evaluator/inside_recurrent_group
        group/beam_cost_one_choice group/beam_cost_three_choices group/cost_inside
        image/multibox_loss image/multibox_loss_two_maps
    """,
    "it has no translation": "dense/sampling_id image/detection_output sequence/mdlstm",
    "whose length is not that of an input": "group/generate_nested",
    "use_global_stats=False": "image/batch_norm_global_stats_false",
    "depends on the batch": "dense/trans dense/trans_forward",
}
# `paddle predict` does not show these, whose rows are not samples or whose width may vary.
WITHOUT_RECORDS = """
    dense/selective_fc dense/selective_fc_inputs image/priorbox image/roi_pool_many
    sequence/kmax_positions_nested sequence/slice_both_ends
""".split()
COUNTING_IN_THE_BATCH = ["image/roi_pool", "sequence/pool_max_index"]
REASONS = {case: reason for reason, cases in REFUSED.items() for case in cases.split()}

PROTO_SLOTS = {
    "dense_vector": "VECTOR_DENSE",
    "sparse_binary_vector": "VECTOR_SPARSE_NON_VALUE",
    "sparse_float_vector": "VECTOR_SPARSE_VALUE",
    "integer_value": "INDEX",
}


def distinct_models():
    """Many cases differ only in how they train."""
    cases = {}
    for path in sorted(CONFORMANCE.glob("cases/*/*.json")):
        case = json.loads(path.read_text())
        if case["runs"] and "config" in case:  # The others were not recorded from v1.
            model = case["config"]["model_config"]
            key = json.dumps([model["layers"], model["output_layer_names"], case["slots"]])
            cases.setdefault(key, f"{path.parent.name}/{path.stem}")
    return cases.values()


def vector_slot(kind, row):
    if kind == "sparse_float_vector":
        return {"ids": [column for column, _ in row], "values": [value for _, value in row]}
    return {"values" if kind == "dense_vector" else "ids": row}


def use_proto_data(case, config, kinds):
    """It needs no Python child, which would take most of the test's time."""
    sizes = {layer: int(re.search(r"\d+", type).group()) for layer, type in case["slots"].items()}
    ids = [layer for layer, kind in kinds.items() if kind == "integer_value"]
    vectors = [layer for layer in kinds if layer not in ids]
    config.model_config.input_layer_names[:] = vectors + ids
    config.test_data_config.CopyFrom(DataConfig(type="proto"))
    records = [
        DataSample(
            vector_slots=[vector_slot(kinds[layer], sample[layer]) for layer in vectors],
            id_slots=[sample[layer] % 2**32 for layer in ids],
        )
        for sample in case["test"]
    ]
    slots = [(PROTO_SLOTS[kinds[layer]], sizes[layer]) for layer in vectors + ids]
    write_proto_data(Path("test.proto"), slots, records)


def prepare_input(case, config, kinds):
    """The file for `paddle predict`, and its samples."""
    if not kinds:  # SimpleData
        rows = [line.split() for line in case["files"]["a.txt"].splitlines()]
        return "a.txt", [{"features": [float(x) for x in row[1:]]} for row in rows]
    if all(kind in PROTO_SLOTS for kind in kinds.values()):
        use_proto_data(case, config, kinds)
        return "test.proto", case["test"]
    return "test.json", case["test"]


def assert_gives_the_rows_of_a_test(exported, config, source, samples):
    (layer,) = config.model_config.output_layer_names[:] = exported.layers
    Path("rows.pbtxt").write_text(str(config))
    flags = ["--job=test", "--config=rows.pbtxt", "--init_model_path=init", f"--input={source}"]
    subprocess.check_call(
        trainer_command([*flags, "--predict_output_dir=rows"]), env=trainer_environment()
    )
    got = exported.run(samples)[layer]
    wanted = np.loadtxt(Path("rows/rank-00000").read_text().replace(";", "").splitlines(), ndmin=2)
    np.testing.assert_allclose(got, wanted, 0, TOLERANCE)


@pytest.mark.parametrize("name", distinct_models())
def test_a_recorded_model(tmp_path, monkeypatch, capfd, name):
    """Starting Python takes longer than all else, so this process does what it can itself."""
    case = json.loads((CONFORMANCE / f"cases/{name}.json").read_text())
    if name in WITHOUT_RECORDS or name in COUNTING_IN_THE_BATCH:
        del case["test"][case["config"]["opt_config"]["batch_size"] :]
    replay.lay_out(CONFORMANCE / f"cases/{name}.py", case, tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PADDLE_TRAINER", f"{PADDLE}_trainer")
    config = parse_config("config.py", case["config_args"])
    kinds = {
        layer: type.partition("(")[0]
        for layer, type in case["slots"].items()
        if layer in config.model_config.input_layer_names
    }
    source, samples = prepare_input(case, config, kinds)
    Path("config.pbtxt").write_text(str(config))
    model = ["--config=config.pbtxt", "--model_dir=init"]
    types = ",".join(f"{layer}={kind}" for layer, kind in kinds.items())

    status = command.main([*model, f"--input_types={types}", "--format=onnx", "--output=m.onnx"])
    log = capfd.readouterr().err
    if name in REASONS:
        assert (status, REASONS[name] in log) == (1, True), log
        return
    assert status == 0, log.splitlines()[-1]
    exported = Exported("m.onnx")
    if name in WITHOUT_RECORDS:
        return assert_gives_the_rows_of_a_test(exported, config, source, samples)
    flags = [*model, f"--input={source}", "--job=predict", "--format=jsonl", "--top_k=0"]
    predictions = subprocess.check_output(trainer_command(flags), env=trainer_environment())
    exported.check(samples, predictions)
