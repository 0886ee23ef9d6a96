"""C programs, built against the library as a user would build them."""

import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
from conftest import PADDLE, Project

from paddle import trainer_config_helpers as h
from paddle.trainer.config_parser import parse_config

BUILD = Path(PADDLE).parent.parent
ROOT = Path(__file__).parent.parent

CONFIG = """
    from paddle.trainer_config_helpers import *
    settings(batch_size=1)
    x, tags, words = data_layer("x", 3), data_layer("tags", 8), data_layer("words", 10)
    vectors = embedding_layer(name="vectors", input=words, size=4)
    last = last_seq(input=recurrent_layer(name="rnn", input=vectors, bias_attr=False))
    name = get_config_arg("name", str, "scores")
    outputs(fc_layer(name=name, input=[x, tags, last], size=3, act=SoftmaxActivation()))
"""
DENSE_CONFIG = """
    from paddle.trainer_config_helpers import *
    settings(batch_size=1)
    scores = fc_layer(name="scores", input=data_layer("x", 3), size=3, act=SoftmaxActivation())
    outputs(classification_cost(scores, data_layer("label", 3)))
"""
SHAPES = {
    "_vectors.w0": (10, 4),
    "_rnn.w0": (4, 4),
    "_scores.w0": (3, 3),
    "_scores.w1": (8, 3),
    "_scores.w2": (4, 3),
    "_scores.wbias": (3,),
}
RNG = np.random.RandomState(1)
WEIGHTS = {name: RNG.uniform(-1, 1, shape).astype(np.float32) for name, shape in SHAPES.items()}


def softmax(logits):
    return np.exp(logits) / np.exp(logits).sum()


def expected_scores(seed):
    """For `sample` of capi/check.h."""
    table, loop, of_x, of_tags, of_last, bias = WEIGHTS.values()
    state = np.zeros(4)
    for word in [seed % 10, 3, 9, 1][: 1 + seed % 4]:
        state = np.tanh(table[word] + state @ loop)
    tags = of_tags[seed % 7] + of_tags[7]
    return softmax([seed / 8, -1, 0.5] @ of_x + tags + state @ of_last + bias)


def output_of(*command, **options):
    done = subprocess.run(command, capture_output=True, timeout=120, **options)
    assert done.returncode == 0, (done.stdout + done.stderr).decode()
    return done.stdout


def merge(folder, config, merged, *more):
    flags = ["--model_dir=model", f"--config_file={config}", f"--model_file={merged}", *more]
    output_of(PADDLE, "merge_model", *flags, cwd=folder)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("capi"))
    folder = project.folder
    project.write("config.py", CONFIG)
    (folder / "model").mkdir()
    for name, values in WEIGHTS.items():
        header = np.array([0, 4, values.size, 0], np.int32).tobytes()
        (folder / "model" / name).write_bytes(header + values.tobytes())
    merge(folder, "config.py", "merged")
    for name, arguments in [("model.bin", ""), ("renamed.bin", "name=other")]:
        dump = output_of(PADDLE, "dump_config", "config.py", arguments, "--binary", cwd=folder)
        (folder / name).write_bytes(dump)
    return project


def printed_by(model, program, *flags, folder="tests/capi"):
    source = ROOT / f"{folder}/{program}.c"
    options = ["-std=c99", "-Wall", "-Wextra", "-Werror", "-pthread", f"-I{BUILD}/include"]
    library = [f"-L{BUILD}/lib", f"-Wl,-rpath,{BUILD}/lib", "-lpaddle_capi_shared"]
    output_of("cc", *options, source, *library, "-o", model.folder / program)
    # With no PATH there is no Python to be found. OpenBLAS's idle threads would take signals.
    environment = {"PATH": "", "OPENBLAS_NUM_THREADS": "1"}
    text = output_of(f"./{program}", *flags, cwd=model.folder, env=environment)
    return np.loadtxt(text.splitlines())


@pytest.mark.parametrize("flags", [["--use_gpu=0"], ["--trainer_count", "2"]])
def test_four_threads_share_one_set_of_parameters(model, flags):
    expected = [expected_scores(seed) for seed in range(200)]
    np.testing.assert_allclose(printed_by(model, "threads", *flags), expected, atol=1e-5)


def test_handles_share_their_storage_and_bad_input_is_an_error_code(model):
    rows = printed_by(model, "handles").astype(np.float32)
    np.testing.assert_array_equal(rows, WEIGHTS["_vectors.w0"][[2, 3, 9]].ravel())


def test_a_host_may_have_a_timer_fork_and_fail_to_reload(model):
    def wide():
        h.settings(batch_size=1)
        h.outputs(h.fc_layer(h.data_layer("x", 512), 512, h.LinearActivation(), name="wide"))

    config = parse_config(wide, "").model_config
    (model.folder / "wide.bin").write_bytes(config.SerializeToString())
    (model.folder / "run/pass-00000").mkdir(parents=True)
    (model.folder / "run/pass-00000/done").touch()
    header = np.array([0, 4, 512 * 512, 0], np.int32).tobytes()
    (model.folder / "run/pass-00000/_wide.w0").write_bytes(header + bytes(4 * 512 * 512))
    assert printed_by(model, "host", "--trainer_count=2") != 0


@pytest.mark.parametrize(
    "stored, expected",
    [
        ("merged_1/provider.bin", [0.304904, 0.595651, 0.0994442]),
        ("merged_1/table.bin", [0.199201, 0.385021, 0.415778]),
        ("merged_2/table.bin", [0.199201, 0.385021, 0.415778]),
    ],
)
def test_each_version_of_the_merged_model_predicts_as_it_did(model, stored, expected):
    path = ROOT / "tests/fixtures" / stored
    printed = printed_by(model, "predict", path, "0.5", "-1", folder="demo/serving")
    np.testing.assert_allclose(printed, expected, atol=1e-5)


def test_a_merged_model_holds_only_what_its_layers_need(project):
    project.write("parts.py", "width = 3")
    project.write("secret_words", "")
    project.edit('"train.list"', '["secret_entry"]')
    project.edit('obj="process"', 'obj="process", args={"login": "secret_login"}')
    project.edit("should_shuffle", "init_hook=lambda settings, **args: None, should_shuffle")
    project.edit(
        "outputs(",
        "Import('parts.py')\nSettings(save_dir='secret_dir', init_model_path='model')\n"
        "seqtext_printer_evaluator(maxid_layer(scores), 'secret_out', dict_file='secret_words')\n"
        "outputs(",
    )
    (project.folder / "model").mkdir()
    for name, layers in [("whole", ""), ("part", "vector")]:
        zeros = "--load_missing_parameter_strategy=zero"
        merge(project.folder, "config.py", name, f"--layer={layers}", zeros)
        merged = (project.folder / name).read_bytes()
        assert not re.findall(rb"secret\w*|\w+\.py|provider|\w+\.list|model", merged)
        assert (b"_scores.w0" in merged) == (name == "whole")


def test_the_example_builds_with_the_cmake_package(model):
    model.write("dense.py", DENSE_CONFIG)
    merge(model.folder, "dense.py", "dense", "--layer=scores")
    build = model.folder / "example"
    source = ROOT / "demo/serving"
    output_of("cmake", "-S", source, "-B", build, "-G", "Ninja", f"-DCMAKE_PREFIX_PATH={BUILD}")
    output_of("cmake", "--build", build)
    printed = output_of(build / "predict", model.folder / "dense", "1", "-2", "0.5")
    expected = softmax([1, -2, 0.5] @ WEIGHTS["_scores.w0"] + WEIGHTS["_scores.wbias"])
    np.testing.assert_allclose(np.loadtxt(printed.splitlines()), expected, atol=1e-5)


def test_the_library_exports_what_its_header_declares_and_nothing_else():
    library = BUILD / "lib/libpaddle_capi_shared.so"
    exported = output_of("nm", "-D", "--defined-only", "-j", library).decode().split()
    header = (BUILD / "include/paddle/capi.h").read_text()
    assert set(exported) == set(re.findall(r"\b(paddle_\w+)\(", header))
    assert b"python" not in output_of("ldd", library)
