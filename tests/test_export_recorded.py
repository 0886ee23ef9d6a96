"""Each recorded model gives our numbers in ONNX Runtime, or is refused for a known reason."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import PADDLE
from exported import Exported

from paddle.cli import trainer_command, trainer_environment
from paddle.export import command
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
    "nested sequences": """
        cost/per_step_nested group/generate_nested group/nested_groups group/nested_mixed_levels
        group/nested_steps group/nested_unequal_inputs sequence/expand_nested
        sequence/first_and_last_nested sequence/kmax_positions_nested sequence/nested_runs_through
        sequence/pool_nested_to_row sequence/pool_nested_to_sequence sequence/slice_nested
        sequence/sub_nested_seq
    """,
    "it has no translation": """
        dense/sampling_id dense/selective_fc dense/selective_fc_generation
        dense/selective_fc_inputs group/generate_beam group/generate_best_only
        group/generate_extra_output group/generate_fewer_results group/generate_greedy
        image/detection_output image/priorbox image/roi_pool image/roi_pool_many
        image/scale_sub_region sequence/kmax_positions sequence/mdlstm sequence/pool_max_index
        sequence/slice_both_ends sequence/slice_one_end sequence/sub_seq
    """,
    "a memory that is a sequence": "group/sequence_memory",
    "use_global_stats=False": "image/batch_norm_global_stats_false",
    "depends on the batch": "dense/trans dense/trans_forward",
    "pooling with a stride": "sequence/first_and_last_stride sequence/pool_stride",
}
REASONS = {case: reason for reason, cases in REFUSED.items() for case in cases.split()}


def distinct_models():
    """Many cases differ only in how they train."""
    cases = {}
    for path in sorted(CONFORMANCE.glob("cases/*/*.json")):
        case = json.loads(path.read_text())
        if case["runs"]:
            model = case["config"]["model_config"]
            key = json.dumps([model["layers"], model["output_layer_names"], case["slots"]])
            cases.setdefault(key, f"{path.parent.name}/{path.stem}")
    return cases.values()


def simple_data(case):
    """The file and the samples of the case that has no provider."""
    rows = [line.split() for line in case["files"]["a.txt"].splitlines()]
    return "a.txt", [{"features": [float(x) for x in row[1:]]} for row in rows]


@pytest.mark.parametrize("name", distinct_models())
def test_a_recorded_model(tmp_path, monkeypatch, capfd, name):
    """Starting Python takes longer than all else, so this process does what it can itself."""
    case = json.loads((CONFORMANCE / f"cases/{name}.json").read_text())
    replay.lay_out(CONFORMANCE / f"cases/{name}.py", case, tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PADDLE_TRAINER", f"{PADDLE}_trainer")
    config = parse_config("config.py", case["config_args"])
    Path("config.pbtxt").write_text(str(config))
    model = ["--config=config.pbtxt", "--model_dir=init"]
    types = ",".join(
        f"{layer}={type.partition('(')[0]}"
        for layer, type in case["slots"].items()
        if layer in config.model_config.input_layer_names
    )

    status = command.main([*model, f"--input_types={types}", "--format=onnx", "--output=m.onnx"])
    log = capfd.readouterr().err
    if name in REASONS:
        assert (status, REASONS[name] in log) == (1, True), log
        return
    assert status == 0, log.splitlines()[-1]
    source, samples = ("test.json", case["test"]) if case["slots"] else simple_data(case)
    flags = [*model, f"--input={source}", "--job=predict", "--format=jsonl", "--top_k=0"]
    predictions = subprocess.check_output(trainer_command(flags), env=trainer_environment())
    Exported("m.onnx").check(samples, predictions)
