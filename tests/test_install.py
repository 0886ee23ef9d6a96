"""The wheel and `cmake --install`, used where the checkout cannot be seen."""

import json
import os
import shlex
import shutil
import subprocess
import sys
import warnings
from pathlib import Path

import numpy as np
import onnxruntime
import pytest
from conftest import PADDLE, assert_mentions

BUILD = Path(PADDLE).parent.parent
ROOT = Path(__file__).parent.parent
# The tests may run in a virtual environment inside the build, which is about to be hidden.
PYTHON = Path(sys.executable).resolve()

PREDICTOR = """
    from paddle.trainer.config_parser import parse_config
    from paddle.trainer.PyDataProvider2 import dense_vector, integer_value
    from py_paddle import DataProviderConverter, swig_paddle as api

    machine = api.GradientMachine.createFromConfigProto(parse_config("config.py").model_config)
    machine.loadParameters("out/pass-00001")
    convert = DataProviderConverter([dense_vector(3), integer_value(50), integer_value(3)])
    machine.forwardTest(convert([[[1, 0, 0], 7, 0]]))
    print(*machine.getLayerOutputs("scores")["scores"]["value"][0])
"""


def succeed(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def hiding():
    """The start of a command for which the checkout and the build are empty folders."""
    if subprocess.run(["unshare", "--map-root-user", "--mount", "true"]).returncode != 0:
        warnings.warn(
            "mount namespaces are not allowed, so the checkout stays visible", stacklevel=1
        )
        return []
    mounts = (shlex.join(["mount", "-t", "tmpfs", "none", str(path)]) for path in (BUILD, ROOT))
    script = f'{" && ".join(mounts)} && exec "$@"'
    return ["unshare", "--map-root-user", "--mount", "sh", "-c", script, "sh"]


@pytest.fixture
def user(project, hiding):
    """Runs a command from a prefix's bin/, with nothing in its environment but a PATH."""

    def run(prefix, *command, status=0):
        done = subprocess.run(
            [*hiding, *command],
            cwd=project.folder,
            env={"PATH": f"{prefix}/bin:{os.defpath}", "CUDA_VISIBLE_DEVICES": "-1"},
            capture_output=True,
            text=True,
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done.stderr if status else done.stdout

    project.write("predictor.py", PREDICTOR)
    return run


@pytest.fixture(scope="module")
def venv(tmp_path_factory):
    """A new environment with the wheel, and whatever that asks for."""
    folder = tmp_path_factory.mktemp("wheel")
    environment = {**os.environ, "PYTHONPATH": ""}
    pip = [folder / "venv/bin/pip", "--disable-pip-version-check"]
    succeed(PYTHON, "-m", "venv", folder / "venv", env=environment)
    prebuilt = ["cmake.source-dir=cmake/prebuilt", f"cmake.define.BUILD={BUILD}"]
    options = [f"--wheel-dir={folder}", *(f"--config-settings={each}" for each in prebuilt)]
    succeed(*pip, "wheel", "--no-deps", *options, ROOT, env=environment)
    (wheel,) = folder.glob("*.whl")
    succeed(*pip, "install", "--no-compile", f"{wheel}[export]", env=environment)
    return folder / "venv"


def package_in(venv):
    (package,) = venv.glob("lib/python*/site-packages/paddle")
    return package


def assert_example_runs(project, user, prefix):
    shutil.copytree(ROOT / "demo/serving", project.folder / "serving")
    user(prefix, "cmake", "-S", "serving", "-B", "made", "-GNinja", f"-DCMAKE_PREFIX_PATH={prefix}")
    user(prefix, "cmake", "--build", "made")
    assert "no merged model" in user(prefix, "made/predict", "config.py", "1", status=1)


def test_the_wheel_trains_predicts_and_exports(project, user, venv):
    user(venv, "paddle", *project.train_arguments())
    assert project.saved() == project.trained()

    scores = np.array(user(venv, "python", "predictor.py").split(), float)
    project.before_yield("sample.update(x=[1, 0, 0], word=7)")
    flags = ["--config=config.py", "--top_k=0", "--format=jsonl"]
    records = user(venv, "paddle", "predict", "--model_dir=out", *flags)
    np.testing.assert_allclose(json.loads(records.splitlines()[0])["value"], scores, atol=1e-5)

    user(venv, "paddle", "export", "--model_dir=out", "--format=onnx", "--output=model.onnx")
    session = onnxruntime.InferenceSession(project.folder / "model.onnx")
    (exported,) = session.run(None, {"x": np.float32([[1, 0, 0]]), "word": np.int64([7])})
    np.testing.assert_allclose(exported[0], scores, atol=1e-5)
    assert_example_runs(project, user, package_in(venv))


def test_a_missing_library_is_named_with_its_package(user, venv, tmp_path):
    """In a copy, a library is asked for under a name that no file has."""
    for name in ("paddle", "py_paddle"):
        shutil.copytree(package_in(venv).with_name(name), tmp_path / name)
    for pattern in ("paddle/bin/*", "paddle/system_libraries.json", "py_paddle/*.so"):
        (path,) = tmp_path.glob(pattern)
        path.write_bytes(path.read_bytes().replace(b"libdnnl.so", b"libgone.so"))
    advice = ["apt install libdnnl"] if shutil.which("dpkg-query") else []
    for command in (["-m", "paddle", "version"], ["-c", "import py_paddle"]):
        assert_mentions(user(venv, "python", *command, status=1), "lacks libgone.so", *advice)


def test_configuring_names_all_missing_packages(tmp_path):
    without = [f"-DCMAKE_DISABLE_FIND_PACKAGE_{name}=ON" for name in ("hwy", "SWIG")]
    command = ["cmake", "-S", ROOT, "-B", tmp_path, "-GNinja", *without]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 1
    assert "apt install libhwy-dev swig\n" in done.stderr


def test_cmake_installs_a_tree_that_can_be_moved(project, user, tmp_path):
    succeed("cmake", "--install", BUILD, "--prefix", tmp_path / "first")
    prefix = (tmp_path / "first").rename(tmp_path / "second place")
    user(prefix, "paddle", *project.train_arguments())
    packages = f"PYTHONPATH={prefix}/lib/paddle"
    scores = np.array(user(prefix, "env", packages, PYTHON, "predictor.py").split(), float)
    assert scores.argmax() == 0
    assert_example_runs(project, user, prefix)
