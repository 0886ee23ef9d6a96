"""py_paddle in a program that forks, reloads and fine-tunes."""

import os
import shutil
import signal
import sys
import threading
from pathlib import Path

import numpy as np
import pytest

from paddle.errors import ConfigError
from paddle.trainer import PyDataProvider2 as data
from paddle.trainer.config_parser import parse_config
from py_paddle import DataProviderConverter
from py_paddle import swig_paddle as api

BATCH = DataProviderConverter(
    [data.dense_vector(3), data.integer_value(50), data.integer_value(3)]
)([([1, 2, 3], 4, 0), ([0, 1, 0], 7, 2)])


@pytest.fixture
def config(project, monkeypatch):
    monkeypatch.chdir(project.folder)
    api.initPaddle("--use_gpu=0", "--trainer_count=2", "--save_dir=own", "--keep_last=0")
    return parse_config("config.py", "")


def new_machine(config):
    return api.GradientMachine.createFromConfigProto(config.model_config)


def values_of(machine):
    return {
        each.getName(): each.getBuf(api.PARAMETER_VALUE).getData()
        for each in machine.getParameters()
    }


def save_filled(config, folder, value):
    os.mkdir(folder)
    for parameter in new_machine(config).getParameters():
        parameter.getBuf(api.PARAMETER_VALUE).toNumpyArrayInplace()[:] = value
        parameter.save(f"{folder}/{parameter.getName()}")


def assert_holds_in_a_fork(check):
    if (child := os.fork()) == 0:
        signal.alarm(60)
        try:
            check()
        finally:
            os._exit(sys.exc_info()[0] is not None)
    assert os.waitpid(child, 0)[1] == 0


def test_a_failed_load_or_trainer_leaves_the_values(config):
    save_filled(config, "ones", 1)
    os.truncate("ones/_scores.wbias", 20)
    machine = new_machine(config)
    machine.randParameters()
    before = values_of(machine)
    with pytest.raises(RuntimeError, match="cut short"):
        machine.loadParameters("ones")
    assert values_of(machine) == before

    shutil.copy("ones/_hidden.w0", "ones/_hidden.w1")
    config.init_model_path = "ones"
    with pytest.raises(RuntimeError, match="_hidden"):
        api.Trainer.create(config, machine)
    assert values_of(machine) == before


def test_a_trainer_keeps_what_was_loaded_or_written_and_draws_the_rest(config):
    config.ClearField("data_config")
    config.ClearField("test_data_config")
    save_filled(config, "zeros", 0)
    drawn, partial, loaded = (new_machine(config) for _ in range(3))
    named = {parameter.getName(): parameter for parameter in partial.getParameters()}
    named["_vector.w0"].load("zeros/_vector.w0")
    named["_hidden.w0"].getBuf(api.PARAMETER_VALUE).copyFromNumpyArray(np.zeros(18, np.float32))
    named["_hidden.w1"].getBuf(api.PARAMETER_VALUE).toNumpyArrayInplace()[:] = 2
    loaded.loadParameters("zeros")
    for machine in (drawn, partial, loaded):
        api.Trainer.create(config, machine)

    given = {"_vector.w0": [0] * 250, "_hidden.w0": [0] * 18, "_hidden.w1": [2] * 30}
    assert any(values_of(drawn)["_scores.w0"])
    assert values_of(partial) == values_of(drawn) | given
    assert values_of(loaded) == values_of(new_machine(config))


def test_a_fork_gets_answers_while_another_thread_computes(config):
    machine = new_machine(config)
    machine.randParameters()
    expected = machine.forwardTest(BATCH)[0]["value"]
    done = threading.Event()

    def check():
        assert (machine.forwardTest(BATCH)[0]["value"] == expected).all()

    def keep_busy():
        while not done.is_set():
            check()

    busy = threading.Thread(target=keep_busy)
    busy.start()
    try:
        for _ in range(5):
            assert_holds_in_a_fork(check)
    finally:
        done.set()
        busy.join()


def test_a_fork_cannot_read_or_end_the_parents_provider(config):
    trainers = [api.Trainer.create(config)]

    def check():
        with pytest.raises(RuntimeError, match="after the fork"):
            trainers[0].trainOneBatch(4)
        trainers.clear()

    assert_holds_in_a_fork(check)
    assert [trainers[0].trainOneBatch(4) for _ in range(7)] == [True] * 6 + [False]


def test_training_without_a_cost_is_refused_for_a_new_config(project, config, caplog):
    project.edit("outputs(classification_cost(", "outputs(scores)\n#")
    project.edit("define_py_data_sources2", "#")
    batch = DataProviderConverter([data.dense_vector(3), data.integer_value(50)])([([1, 2, 3], 4)])
    api.Trainer.create(parse_config("config.py", "")).trainOneDataBatch(1, batch)
    assert "no cost layer" in caplog.text
    project.edit("settings(b", "import pathlib\nsettings(b")
    trainer = api.Trainer.create(parse_config("config.py", ""))
    with pytest.raises(ConfigError, match="no cost layer"):
        trainer.trainOneDataBatch(1, batch)


def test_a_script_gets_the_dict_order_that_a_version_1_checkpoint_was_trained_with(project):
    shutil.copytree(Path(__file__).parent / "fixtures/words_1", project.folder, dirs_exist_ok=True)
    project.write(
        "script.py",
        """
        import sys
        from py_paddle import swig_paddle as api
        def load(): api.GradientMachine.loadFromConfigFile("config.py", "out")
        def words(): print list({"the": 0, "cat": 0, "a": 0})
        for step in sys.argv[1:]: globals()[step]()
        """,
    )
    for steps in (["words", "load"], ["load", "words"]):
        done = project.run("python", "script.py", *steps)
        assert done.returncode == 1 and "--insertion_order" in done.stderr
    assert project.run("python", "script.py", "load").returncode == 0
    done = project.run("python", "--insertion_order", "script.py", "load", "words")
    assert done.stdout == "['the', 'cat', 'a']\n"


def test_a_save_dir_means_its_best_checkpoint_which_must_pass_its_checksums(project, config):
    project.train("--keep_best", "--monitor=cost:max")
    machine = new_machine(config)
    machine.loadParameters("out")
    assert project.saved("out/best") != project.saved()
    assert values_of(machine)["_scores.w0"] == project.values("out/best/_scores.w0").tolist()

    shutil.copy("out/pass-00001/_scores.w0", "out/best/_scores.w0")
    with pytest.raises(RuntimeError, match="checksum"):
        machine.loadParameters("out")
