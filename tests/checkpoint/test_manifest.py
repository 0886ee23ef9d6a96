"""A checkpoint says what it is, and works alone."""

import os
import shutil
import stat
import tarfile

import pytest
from conftest import assert_mentions


def predictions(project, *flags, model="out"):
    done = project.run("predict", f"--model_dir={model}", "--input=west", *flags)
    assert done.returncode == 0, done.stderr
    assert len(done.stdout.splitlines()) == 13
    return done.stdout


def refusal(project, *arguments):
    done = project.run(*arguments)
    assert done.returncode == 1, done.stderr
    return done.stderr.partition("ERROR: ")[2]


def spread_over_files(project):
    """The network then depends on an argument, a module in a package, and a data file."""
    (project.folder / "parts").mkdir()
    project.write("parts/shared.py", "SCALE = 1")
    project.write("width.txt", "6")
    project.edit("settings(b", "from parts import shared\nshared.SCALE = 2\nsettings(b")
    project.edit(
        "size=6)",
        "size=int(open('width.txt').read()),"
        "act=ReluActivation() if get_config_arg('relu', bool) else TanhActivation())",
    )
    project.edit("TYPES = ", "from parts import shared\nTYPES = ")
    project.before_yield("x[0] *= shared.SCALE")


def test_a_checkpoint_predicts_alone_and_from_a_tar_file(project):
    spread_over_files(project)
    project.train("--config_args=relu=1")
    want = predictions(project, "--config=config.py", "--config_args=relu=1")
    assert predictions(project, "--config=config.py") == want

    with tarfile.open(project.folder / "model.tgz", "w:gz") as tar:
        tar.add(project.folder / "out", "run")
    shutil.rmtree(project.folder / "parts")
    for name in ("config.py", "provider.py", "train.list", "test.list"):
        (project.folder / name).unlink()
    assert predictions(project, model="model.tgz") == want
    assert predictions(project, "--config_args=relu=0", model="model.tgz") != want
    (project.folder / "width.txt").unlink()
    (project.folder / "out/pass-00001/resume.state").unlink()
    assert predictions(project) == want


def test_an_edit_counts_once_the_resume_file_is_deleted(project):
    project.train()
    want = predictions(project)
    copy = project.folder / "out/pass-00001/config.py"
    copy.write_text(copy.read_text().replace("size=6)", "size=6, act=ReluActivation())"))
    assert_mentions(refusal(project, "predict", "--model_dir=out"), "config.py", "resume.state")
    (project.folder / "out/pass-00001/resume.state").unlink()
    assert predictions(project) != want


@pytest.mark.parametrize(
    "name, offset",
    [("_hidden.w0", 19), ("manifest.pbtxt", 40), ("resume.state", 17), ("resume.state", -1)],
)
def test_a_flipped_bit_is_refused(project, name, offset):
    project.train("--num_passes=1")
    path = project.folder / "out/pass-00000" / name
    data = bytearray(path.read_bytes())
    data[offset] ^= 1
    path.write_bytes(data)
    assert_mentions(project.refusal("--resume"), f"pass-00000/{name}", "checksum")


def test_a_config_that_has_changed_since_training_is_refused(project):
    project.train()
    project.edit("learning_rate=0.05", "learning_rate=0.01")
    project.train("--resume", "--num_passes=3")
    project.edit("size=6)", "size=6, act=ReluActivation())")
    facts = ["'hidden'", '"tanh" -> "relu"']
    assert_mentions(project.refusal("--resume"), *facts, "--init_model_path=out/pass-00002")
    assert_mentions(project.refusal("--job=test", "--init_model_path=out"), *facts)
    shutil.copy(project.folder / "config.py", project.folder / "relu.py")
    project.train("--job=test", "--init_model_path=out", "--config=relu.py")


def test_resume_takes_the_saved_arguments_and_seed(project):
    spread_over_files(project)
    project.edit("should_shuffle=False", "should_shuffle=True")
    project.edit("settings(b", "Settings(save_dir='own')\nsettings(b")
    flags = ["--config_args=relu=1", "--seed=5"]
    want = project.trained(*flags)
    project.train(*flags, "--save_dir=", "--num_passes=1")
    project.train("--resume", "--save_dir=")
    assert project.saved("own/pass-00001") == want


def test_each_model_of_a_list_is_run_as_it_was_trained(project):
    spread_over_files(project)
    logs = [
        project.train(f"--config_args=relu={relu}", f"--save_dir=m{relu}", "--num_passes=1")
        for relu in (0, 1)
    ]
    project.write("models", "m0\nm1\n")
    log = project.train("--job=test", "--model_list=models")
    for number, training in enumerate(logs):
        cost = training.partition(" Test samples=12 cost=")[2].split()[0]
        assert f"Pass={number} samples=12 AvgCost={cost} " in log


def test_a_file_keeps_the_dialect_that_it_was_trained_with(project):
    project.edit("entry: str", "entry")
    project.train("--python=2")
    want = predictions(project, "--python=2")
    assert predictions(project, "--config=config.py") == want
    project.before_yield("f'{number}'")
    assert predictions(project) == want
    message = refusal(project, "predict", "--model_dir=out", "--config=config.py")
    assert_mentions(message, "provider.py", "--python=2")


def test_only_the_parameters_of_the_wanted_layers_are_loaded(project):
    project.train()
    want = predictions(project, "--layer=hidden")
    (project.folder / "out/pass-00001/_scores.w0").unlink()
    assert predictions(project, "--layer=hidden") == want


def test_the_copy_of_a_private_file_is_private(project):
    os.chmod(project.folder / "provider.py", 0o600)
    project.train()
    mode = (project.folder / "out/pass-00001/python_modules/provider.py").stat().st_mode
    assert stat.S_IMODE(mode) == 0o600


def test_a_test_scores_the_input_that_it_is_given(project):
    project.train()
    assert "samples=24" in project.train("--job=test", "--model_dir=out", "--input=train.list")


def test_a_vocabulary_that_has_changed_since_training_is_refused(project):
    project.write("words.txt", "3")
    project.write("words.py", "FIRST = int(open('words.txt').read())")
    project.edit("settings(b", "import words\nopen('notes.txt').close()\nsettings(b")
    project.edit("TYPES = ", "import words\nopen('west').close()\nTYPES = ")
    project.before_yield("sample['word'] = words.FIRST")
    for free_to_change in ("notes.txt", "west"):
        project.write(free_to_change, "old")
    project.train()
    for free_to_change in ("notes.txt", "west"):
        project.write(free_to_change, "new")
    want = predictions(project)
    assert "words.txt" in refusal(project, "predict", "--model_dir=out", "--output=words.txt")

    project.write("words.txt", "4")
    assert_mentions(refusal(project, "predict", "--model_dir=out"), "words.txt", "--config")
    assert predictions(project, "--config=config.py") != want


def test_a_copy_finds_its_data_from_another_folder(project):
    project.write("scale.txt", "2")
    project.edit("TYPES = ", "open(os.path.dirname(__file__) + '/scale.txt').close()\nTYPES = ")
    project.train()
    project.environment["PYTHONPATH"] = str(project.folder)
    project.folder /= "out"
    predictions(project, model="pass-00001")


def test_a_tar_file_means_what_its_save_dir_means(project):
    def pack():
        with tarfile.open(project.folder / "out.tar", "w") as tar:
            tar.add(project.folder / "out", "out")

    project.train()
    want = predictions(project)
    (project.folder / "out/pass-00001/done").unlink()
    pack()
    assert predictions(project, model="out.tar") == want
    (project.folder / "out/best").symlink_to("pass-00000")
    pack()
    assert_mentions(refusal(project, "predict", "--model_dir=out.tar"), "out/best", "--dereference")


def test_a_run_in_the_usual_save_dir_does_not_block_one_in_the_configs(project):
    project.train("--save_dir=")
    project.edit("size=6)", "size=7)\nSettings(save_dir='own')")
    project.train("--save_dir=", "--resume")
    assert project.saved("own/pass-00001")
