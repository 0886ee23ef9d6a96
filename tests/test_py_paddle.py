"""py_paddle, used as v1's scripts use it."""

import gc
import itertools
import json
import random
import re
import shutil
import subprocess
import sys

import numpy as np
import pytest
from conftest import assert_mentions, progress_lines

from paddle import trainer_config_helpers as h
from paddle.errors import UserError
from paddle.trainer import PyDataProvider2 as data
from paddle.trainer.config_parser import parse_config
from py_paddle import DataProviderConverter, loadParameterFile
from py_paddle import swig_paddle as api

convert = DataProviderConverter(
    [data.dense_vector(3), data.integer_value(50), data.integer_value(3)]
)


@pytest.fixture(autouse=True)
def in_project(project, monkeypatch):
    monkeypatch.chdir(project.folder)
    defaults = "--use_gpu=0 --trainer_count=1 --log_period=100 --dot_period=0 --save_dir=own"
    api.initPaddle(*defaults.split())
    yield
    counts = ("keep_last", "patience", "saving_period_by_batches", "average_test_period")
    api.initPaddle(*(f"--{name}=0" for name in counts))
    api.initPaddle("--noresume", "--notensorboard", "--noprev_batch_state")


@pytest.fixture
def on_gpus(project, monkeypatch):
    monkeypatch.setenv("PADDLE_GPU_BACKEND", "libpaddle_test_gpu.so")
    monkeypatch.setenv("PADDLE_TEST_GPUS", "2")
    api.initPaddle("--use_gpu=1", "--trainer_count=2")


def batches(*entries):
    """The provider's samples, as the config batches them."""
    samples = []
    for entry in entries:
        rng = random.Random(entry)
        for _ in range(12):
            label = rng.randrange(3)
            x = [rng.randint(-8, 8) / 8 + (axis == label) for axis in range(3)]
            samples.append((x, rng.randrange(50), label))
    return [samples[first : first + 4] for first in range(0, len(samples), 4)]


def config_of(network, **settings):
    def config():
        h.settings(**{"batch_size": 4, **settings})
        h.outputs(network())

    return parse_config(config, "")


def machine_for(config):
    machine = api.GradientMachine.createFromConfigProto(config.model_config)
    machine.randParameters()
    return machine


def buffers(machine, type=api.PARAMETER_VALUE):
    return {p.getName(): p.getBuf(type).copyToNumpyArray() for p in machine.getParameters()}


def assert_saved(machine, folder):
    for name, values in buffers(machine).items():
        np.testing.assert_allclose(values, loadParameterFile(f"{folder}/{name}"), atol=2e-6)


def softmax(logits):
    return np.exp(logits) / np.exp(logits).sum(axis=-1, keepdims=True)


# ---- Prediction


@pytest.mark.parametrize("threads", [1, 3])
def test_a_predictor_gives_outputs_and_any_other_layer(project, threads):
    project.train()
    project.edit("outputs(classification", "outputs(scores, maxid_layer(input=scores))\n#")
    api.initPaddle(f"-trainer_count={threads}")
    config = parse_config("config.py", "")
    machine = api.GradientMachine.createFromConfigProto(config.model_config)
    assert not any(values.any() for values in buffers(machine).values())
    machine.loadParameters("out/pass-00001")
    samples = batches("west")[0]
    scores, best = machine.forwardTest(
        DataProviderConverter(convert.input_types[:2])(iter(samples))
    )

    w = buffers(machine)
    vectors = w["_vector.w0"].reshape(50, 5)[[word for _, word, _ in samples]]
    inputs = np.hstack([[x for x, _, _ in samples], vectors])
    weights = np.concatenate([w["_hidden.w0"], w["_hidden.w1"]]).reshape(8, 6)
    hidden = np.tanh(inputs @ weights + w["_hidden.wbias"])
    expected = softmax(hidden @ w["_scores.w0"].reshape(6, 3) + w["_scores.wbias"])
    assert_saved(machine, "out/pass-00001")
    np.testing.assert_allclose(scores["value"], expected, atol=1e-5)
    assert scores["id"] is scores["prob"] is best["value"] is None
    assert best["id"].tolist() == expected.argmax(1).tolist()
    np.testing.assert_allclose(best["prob"], expected.max(1, keepdims=True), atol=1e-5)
    layers = machine.getLayerOutputs(["hidden", "vector"])
    np.testing.assert_allclose(layers["hidden"]["value"], hidden, atol=1e-5)
    np.testing.assert_array_equal(layers["vector"]["value"], vectors)


@pytest.mark.parametrize("level", [0, 1, 2])
@pytest.mark.parametrize("kind", ["dense", "binary", "pairs", "id"])
def test_every_slot_type_reaches_the_layers_with_its_boundaries(kind, level):
    rng = np.random.RandomState(level)
    rows = []

    def row():
        id = int(rng.randint(4))
        rows.append(np.eye(4)[id] * (2 if kind in ("dense", "pairs") else 1))
        return {"dense": rows[-1], "binary": [id], "pairs": [(id, 2)], "id": id}[kind]

    def item(depth):
        return [item(depth - 1) for _ in range(rng.randint(1, 4))] if depth else row()

    def network():
        projection = h.table_projection if kind == "id" else h.full_matrix_projection
        return h.mixed_layer(size=2, input=projection(h.data_layer("x", 4)))

    api.initPaddle("--trainer_count=2")
    machine = machine_for(config_of(network))
    input_type = data.InputType(4, level, ["dense", "binary", "pairs", "id"].index(kind))
    inputs = DataProviderConverter([input_type])([[item(level)] for _ in range(5)])
    outputs = api.Arguments.createArguments(0)
    machine.forward(inputs, outputs, api.PASS_TEST)
    (weights,) = buffers(machine).values()
    np.testing.assert_allclose(
        outputs.getSlotValue(0).copyToNumpyMat(), rows @ weights.reshape(4, 2), atol=1e-6
    )
    for depth, getter in enumerate(["Sequence", "SubSequence"]):
        given, got = (getattr(a, f"getSlot{getter}StartPositions")(0) for a in (inputs, outputs))
        assert got.getData() == given.getData() if depth < level else got is given is None


def test_the_converter_takes_images_and_names_a_bad_sample():
    images = DataProviderConverter([data.dense_vector(5)])
    batch = images([[np.ones((2, 3, 4), np.uint8)], [np.zeros((2, 3, 4))]])
    assert batch.getSlotValue(0).copyToNumpyMat().shape == (2, 24)
    assert (batch.getSlotFrameHeight(0), batch.getSlotFrameWidth(0)) == (3, 4)
    for second in ([np.ones(4)], [np.ones((1, 5))], [1.0], [["a"] * 5], [], 3):
        with pytest.raises(ValueError, match="sample 2"):
            images([[range(5)], second])


def test_bad_input_raises_and_the_machine_goes_on():
    machine = machine_for(parse_config("config.py", ""))
    good = batches("west")[0]

    def altered(setter, slot, numbers):
        batch = convert(good)
        getattr(batch, setter)(slot, api.IVector.create(numbers))
        return lambda: machine.forwardTest(batch)

    one_slot = DataProviderConverter([data.dense_vector(3)])(good)
    for action, facts in [
        (lambda: machine.getLayerOutputs("hidden"), ["no batch"]),
        (lambda: machine.loadParameters("."), ["_vector.w0"]),
        (lambda: machine.forwardTest(one_slot), ["x, word, label", "1 slots"]),
        (lambda: machine.forwardTest(convert([])), ["no samples"]),
        (lambda: machine.forwardTest(convert([([0, np.nan, 0], 1, 1)])), ["'x'", "not finite"]),
        (altered("setSlotIds", 1, [0, 1, 50, 2]), ["sample 3", "'word'", "50 rows"]),
        (altered("setSlotIds", 2, [0, 1]), ["'label'", "2 samples"]),
        (altered("setSlotSequenceStartPositions", 0, [0, 3, 2, 4]), ["'x'", "never fall"]),
        (lambda: [machine.forwardTest(convert(good)), machine.backward()], ["PASS_TRAIN"]),
        (lambda: machine.getLayerOutputs("hiden"), ["did you mean 'hidden'"]),
        (lambda: api.initPaddle("--trainer_count=two"), ["'two'", "trainer_count"]),
        (lambda: api.initPaddle("--use_gpus=0"), ["did you mean --use_gpu"]),
    ]:
        with pytest.raises(RuntimeError) as raised:
            action()
        assert_mentions(str(raised.value), *facts)
    assert machine.forwardTest(convert(good))[0]["value"].shape == (4, 1)
    assert np.float32(1e-38) / np.float32(4) > 0  # Denormals are still on.
    assert api.GradientMachine.createByConfigProtoStr(b"no config") is None


def test_holders_check_their_types_and_bounds_and_share_on_request():
    array = np.zeros((2, 3), np.float32)
    shared, copied = (api.Matrix.createDenseFromNumpy(array, copy) for copy in (False, True))
    shared.set(1, 2, 5)
    assert (array[1, 2], copied.get(1, 2)) == (5, 0)
    with pytest.raises(api.RangeError):
        shared.get(2, 1)
    for wrong in (array.T, array.astype(float), [[1.0]]):
        with pytest.raises(TypeError):
            api.Matrix.createDenseFromNumpy(wrong)
    sparse = api.Matrix.createSparse(2, 9, 3, isNonVal=False)
    sparse.sparseCopyFrom([0, 1, 3], [4, 0, 8], [1, 2, 3])
    assert sparse.getSparseRowColsVal(1) == [(0, 2), (8, 3)]
    with pytest.raises(api.UnsupportError):
        sparse.toNumpyMatInplace()


def test_a_view_keeps_its_machine_alive():
    machine = machine_for(config_of(lambda: h.embedding_layer(h.data_layer("x", 2**14), 64)))
    vector = machine.getParameter(0).getBuf(api.PARAMETER_VALUE)  # Large enough to be unmapped.
    view, copy = vector.toNumpyArrayInplace(), vector.copyToNumpyArray()
    del machine, vector
    gc.collect()
    np.testing.assert_array_equal(view, copy)


def test_the_gil_is_released_during_a_call():
    """Loading from a pipe waits for this thread. If that could not run, `timeout` would end it."""
    script = """if True:
        import os, threading
        from paddle.trainer.config_parser import parse_config
        from py_paddle.swig_paddle import GradientMachine
        machine = GradientMachine.createFromConfigProto(parse_config("config.py").model_config)
        os.mkfifo("pipe")
        threading.Thread(target=machine.getParameter(0).load, args=["pipe"]).start()
        while True:
            try:
                os.close(os.open("pipe", os.O_WRONLY | os.O_NONBLOCK))
                break
            except OSError:  # The reader is not waiting yet.
                pass
    """
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=60)
    assert b"RuntimeError: pipe is cut short" in done.stderr


# ---- Training


def train_by_hand(machine, config, before_update=lambda: None):
    updater = api.ParameterUpdater.createLocalUpdater(
        api.OptimizationConfig.createFromProto(config.opt_config)
    )
    updater.init(machine)
    evaluator = machine.makeEvaluator()
    outputs = api.Arguments.createArguments(0)
    machine.start()
    for _ in range(2):
        updater.startPass()
        evaluator.start()
        cost = 0
        for batch in batches("north", "south"):
            machine.forwardBackward(convert(batch), outputs, updater.startBatch(len(batch)))
            before_update()
            for parameter in machine.getParameters():
                updater.update(parameter)
            machine.eval(evaluator)
            cost += outputs.sum()
            updater.finishBatch(cost)
        evaluator.finish()
        updater.finishPass()
    machine.finish()
    return updater, evaluator, cost / 24


def with_everything(project):
    """A lazily decayed table, dropout and averaging."""
    project.edit("size=5)", "size=5, param_attr=ParamAttr(sparse_update=True))")
    project.edit("size=6)", "size=6, layer_attr=ExtraAttr(drop_rate=0.3))")
    project.edit(
        "MomentumOptimizer(0.5)",
        "AdaGradOptimizer(), regularization=L2Regularization(0.1), model_average=ModelAverage(0.5)",
    )


@pytest.mark.parametrize("looks_at_gradients", [False, True])
@pytest.mark.parametrize("edit", [lambda project: None, with_everything])
def test_a_hand_written_loop_matches_paddle_train(project, edit, looks_at_gradients):
    edit(project)
    log = project.train("--trainer_count=2")
    api.initPaddle("--trainer_count=2")
    config = parse_config("config.py", "")
    machine = machine_for(config)
    updater, evaluator, cost = train_by_hand(
        machine, config, lambda: looks_at_gradients and buffers(machine, api.PARAMETER_GRADIENT)
    )
    raw = buffers(machine)
    updater.apply()
    assert_saved(machine, "out/pass-00001")
    updater.restore()
    np.testing.assert_equal(buffers(machine), raw)
    line = progress_lines(log)[-2]
    assert line.endswith(f"Eval: {evaluator}")
    assert cost == pytest.approx(float(line.split("AvgCost=")[1].split()[0]), 1e-5)
    assert f"={evaluator.getValue('classification_error_evaluator'):g}" in line


def test_gradients_add_up_and_what_is_written_to_them_is_used():
    config = parse_config("config.py", "")
    machine = machine_for(config)
    updater = api.ParameterUpdater.createLocalUpdater(config.opt_config)
    updater.init(machine)
    before, seen = buffers(machine), []
    machine.forward(convert(batches("west")[0]), api.Arguments(), updater.startBatch(4))
    machine.backward(lambda parameter: seen.append(parameter.getName()))
    once = buffers(machine, api.PARAMETER_GRADIENT)
    machine.backward(api.UpdateCallback())
    assert seen == list(before) and all(gradient.any() for gradient in once.values())
    for parameter in machine.getParameters():
        gradient = parameter.getBuf(api.PARAMETER_GRADIENT).toNumpyArrayInplace()
        np.testing.assert_allclose(gradient, 2 * once[parameter.getName()], atol=1e-6)
        gradient[:] = 1
    updater.finishBatch(0)
    for name, values in buffers(machine).items():
        np.testing.assert_allclose(values, before[name] - 0.05, atol=1e-6)
    assert not any(values.any() for values in buffers(machine, api.PARAMETER_GRADIENT).values())
    assert all(values.all() for values in buffers(machine, api.PARAMETER_MOMENTUM).values())


def test_threads_that_share_a_large_product_give_its_gradient():
    api.initPaddle("--trainer_count=2")
    machine = machine_for(
        config_of(
            lambda: h.sum_cost(h.fc_layer(h.data_layer("x", 1024), 1024, h.LinearActivation()))
        )
    )
    x = np.random.RandomState(0).rand(4, 1024)
    inputs = DataProviderConverter([data.dense_vector(1024)])([row] for row in x)
    machine.forwardBackward(inputs, api.Arguments(), api.PASS_TRAIN)
    weights, _ = buffers(machine, api.PARAMETER_GRADIENT).values()
    np.testing.assert_allclose(weights, x.sum(0).repeat(1024), atol=1e-5)


def test_a_second_backward_pass_leaves_the_moving_averages_alone():
    def network():
        normalized = h.batch_norm_layer(h.data_layer("x", 3), name="norm", num_channels=3)
        return h.sum_cost(normalized)

    machine = machine_for(config_of(network))
    inputs = DataProviderConverter([data.dense_vector(3)])(batches("west")[0])
    machine.forwardBackward(inputs, api.Arguments(), api.PASS_TRAIN)
    once = buffers(machine)
    machine.backward()
    assert once["_norm.w1"].any()
    np.testing.assert_equal(buffers(machine), once)


def test_a_loop_on_two_gpus_matches_the_cpu(project, on_gpus):
    with_everything(project)
    project.train("--trainer_count=2")
    config = parse_config("config.py", "")
    machine = machine_for(config)

    def write_back():
        buffers(machine, api.PARAMETER_GRADIENT)
        for parameter in machine.getParameters():
            vector = parameter.getBuf(api.PARAMETER_VALUE)
            assert vector.isGpu()
            vector.copyFromNumpyArray(vector.copyToNumpyArray())

    train_by_hand(machine, config, write_back)[0].apply()
    assert_saved(machine, "out/pass-00001")


@pytest.mark.parametrize("brings_batches", [False, True])
def test_a_trainer_logs_and_saves_what_paddle_train_does(project, capfd, brings_batches):
    with_everything(project)
    log = project.train("--log_period=2")
    api.initPaddle("--log_period=2")
    config = parse_config("config.py", "")
    if brings_batches:
        config.ClearField("data_config")
        config.ClearField("test_data_config")
    machine = api.GradientMachine.createFromConfigProto(config.model_config)
    trainer = api.Trainer.create(config, machine)
    trainer.startTrain()
    for _ in range(2):
        trainer.startTrainPass()
        for batch in batches("north", "south") if brings_batches else ():
            trainer.trainOneDataBatch(len(batch), convert(batch))
            machine.forwardTest(convert(batch))
        while not brings_batches and trainer.trainOneBatch(4):
            assert trainer.getForwardOutput()[0]["value"].shape == (4, 1)
        trainer.finishTrainPass()
        if brings_batches:
            trainer.startTestPeriod()
            for batch in batches("west"):
                trainer.testOneDataBatch(len(batch), convert(batch))
            trainer.finishTestPeriod()
    trainer.finishTrainPass()
    trainer.finishTrain()
    assert progress_lines(capfd.readouterr().err) == progress_lines(log)
    assert project.saved("own/pass-00001") == project.saved()
    assert not (project.folder / "own/pass-00002").exists()
    if not brings_batches:
        tested = project.run("train", "--job=test", "--init_model_path=own/pass-00001")
        assert progress_lines(log)[-1].split("Eval:")[1] in tested.stderr


def fit(config, passes, brings_batches=False):
    trainer = api.Trainer.create(config)
    while trainer.getPassId() < passes and not trainer.shouldStop():
        trainer.startTrainPass()
        for batch in batches("north", "south") if brings_batches else ():
            trainer.trainOneDataBatch(len(batch), convert(batch))
        while not brings_batches and trainer.trainOneBatch(4):
            pass
        trainer.finishTrainPass()
    trainer.finishTrain()


def checkpoints_in(folder):
    return sorted(path.name for path in folder.iterdir() if path.is_dir())


def metrics_in(folder):
    records = map(json.loads, (folder / "metrics.jsonl").read_text().splitlines())
    return [(each["kind"], each["step"], each["metrics"]) for each in records]


def test_a_trainer_has_the_callbacks_of_paddle_train(project, capfd):
    with_everything(project)
    project.edit("learning_rate=0.05", "learning_rate=1")
    flags = ["--log_period=2", "--average_test_period=4", "--saving_period_by_batches=3"]
    flags += ["--keep_last=3", "--patience=1", "--tensorboard"]
    log = project.train(*flags, "--num_passes=50")
    api.initPaddle(*flags)
    fit(parse_config("config.py", ""), 50)

    def events(text):
        found = re.findall(
            r"\] +((?:Batch=|Pass=|Test |Averaged|Saving|Stopping|The best).*)", text
        )
        return [line.replace("own/", "out/") for line in found]

    assert_mentions(log, "Stopping early", "Averaged parameter", "pass-00000-001")
    assert events(capfd.readouterr().err) == events(log)
    own, out = project.folder / "own", project.folder / "out"
    assert checkpoints_in(own) == checkpoints_in(out) and len(checkpoints_in(own)) == 4
    assert project.saved("own/best") == project.saved("out/best")
    assert metrics_in(own) == metrics_in(out)
    assert list(own.glob("events.out.tfevents.*"))


@pytest.mark.parametrize("brings_batches", [False, True])
def test_a_trainer_resumes_inside_a_pass_bit_for_bit(project, brings_batches):
    with_everything(project)
    config = parse_config("config.py", "")
    if brings_batches:
        config.ClearField("data_config")
    api.initPaddle("--saving_period_by_batches=3", "--log_period=3")
    fit(config, 2, brings_batches)
    own = project.folder / "own"
    unbroken = project.saved("own/pass-00001"), metrics_in(own)
    shutil.rmtree(own / "pass-00001")
    shutil.rmtree(own / "pass-00000")  # Training from the start would bring it back.

    api.initPaddle("--resume")
    fit(config, 2, brings_batches)
    assert (project.saved("own/pass-00001"), metrics_in(own)) == unbroken
    assert checkpoints_in(own) == ["pass-00000-001", "pass-00001", "pass-00001-001"]

    project.edit("size=6,", "size=6, act=ReluActivation(),")
    with pytest.raises(RuntimeError, match="cannot resume.*'hidden'"):
        api.Trainer.create(parse_config("config.py", ""))


def test_an_evaluator_gives_its_metrics_in_full_precision():
    machine = machine_for(parse_config("config.py", ""))
    batch = list(itertools.chain(*batches("west")))[:7]
    machine.forwardTest(convert(batch))
    evaluator = machine.makeEvaluator()
    assert evaluator.getNames() == []
    machine.eval(evaluator)
    guesses = machine.getLayerOutputs("scores")["scores"]["value"].argmax(1)
    wrong = int((guesses != [label for _, _, label in batch]).sum())
    assert 0 < wrong < 7 and evaluator.getNames() == ["classification_error_evaluator"]
    assert evaluator.getValue("classification_error_evaluator") == wrong / 7


# ---- Layers that are first read after their batch


def normalized_network():
    hidden = h.fc_layer(h.data_layer("x", 3), 4, h.LinearActivation(), "hidden", bias_attr=False)
    dropped = h.dropout_layer(h.batch_norm_layer(hidden, name="norm"), 0.5, name="dropped")
    return h.sum_cost(h.fc_layer(dropped, 1, h.LinearActivation(), "top", bias_attr=False))


# The larger batch keeps a copy of the parameters, and the smaller one every layer's output.
@pytest.mark.parametrize("size", [2, 12])
def test_a_layer_read_after_an_update_is_that_of_its_batch(capfd, size):
    config = config_of(normalized_network, learning_rate=0.05)
    samples = list(itertools.chain(*batches("west")))[:size]
    inputs = DataProviderConverter([data.dense_vector(3)])(samples)

    def train(reads_layers):
        machine = machine_for(config)
        trainer = api.Trainer.create(config, machine)
        for step in range(3):
            before = buffers(machine)
            trainer.trainOneDataBatch(size, inputs)
            if not reads_layers or step == 0:
                continue
            layers = machine.getLayerOutputs(["hidden", "dropped"])
            hidden = [x for x, _, _ in samples] @ before["_hidden.w0"].reshape(3, 4)
            np.testing.assert_allclose(layers["hidden"]["value"], hidden, atol=1e-5)
            cost = trainer.getForwardOutput()[0]["value"].ravel()
            top = layers["dropped"]["value"] @ before["_top.w0"]
            np.testing.assert_allclose(top, cost, atol=1e-5)
        trainer.finishTrainPass()
        return buffers(machine), progress_lines(capfd.readouterr().err)

    (values, log), (unread_values, unread_log) = train(True), train(False)
    assert log == unread_log != []
    for name in values:
        np.testing.assert_allclose(values[name], unread_values[name], atol=1e-6)


@pytest.mark.parametrize(
    "write",
    [
        lambda machine, vector: vector.toNumpyArrayInplace().fill(1),
        lambda machine, vector: vector.copyFromNumpyArray(np.ones(12, np.float32)),
        lambda machine, vector: vector.__setitem__(0, 9),
        lambda machine, vector: machine.randParameters(),
    ],
)
@pytest.mark.parametrize("size", [2, 12])
def test_a_write_to_the_parameters_takes_effect_from_the_next_batch(write, size):
    machine = machine_for(config_of(normalized_network))
    vector = machine.getParameter(0).getBuf(api.PARAMETER_VALUE)
    vector.copyFromNumpyArray(np.arange(12, dtype=np.float32))
    x = np.random.RandomState(0).rand(size, 3)
    machine.forwardTest(DataProviderConverter([data.dense_vector(3)])([row] for row in x))
    write(machine, vector)
    written = vector.getData()
    hidden = machine.getLayerOutputs("hidden")["hidden"]["value"]
    np.testing.assert_allclose(hidden, x @ np.arange(12).reshape(3, 4), rtol=1e-5)
    assert vector.getData() == written != list(range(12))


def test_reading_a_layer_does_not_advance_carried_state():
    def network():
        state = h.recurrent_layer(h.data_layer("x", 2), name="rnn", bias_attr=False)
        return h.slope_intercept_layer(state, slope=2)

    api.initPaddle("--prev_batch_state")
    machine = machine_for(config_of(network))
    inputs = DataProviderConverter([data.dense_vector_sequence(2)])([[[[1, -1]]]])
    first, second = (machine.forwardTest(inputs)[0]["value"] for _ in range(2))
    assert (first != second).all()
    np.testing.assert_array_equal(2 * machine.getLayerOutputs("rnn")["rnn"]["value"], second)


GAN = """
    from paddle.trainer_config_helpers import *
    mode = get_config_arg("mode", str)
    settings(batch_size=64, learning_rate=0.02, learning_method=AdamOptimizer(beta1=0.5))

    def dense(x, name, size, act):
        attributes = dict(is_static=not name.startswith(mode[:3]))
        return fc_layer(x, size, act, name, ParamAttr(**attributes), ParamAttr(**attributes))

    x = data_layer("x", 2)
    if mode != "discriminator_training":
        x = dense(x, "generated", 2, LinearActivation())
    if mode != "generator":
        x = dense(dense(x, "dis1", 16, ReluActivation()), "dis2", 2, SoftmaxActivation())
        x = classification_cost(x, data_layer("label", 2))
    outputs(x)
"""


def test_a_gan_learns_where_its_data_lies(project):
    project.write("gan.py", GAN)
    modes = ("generator_training", "discriminator_training", "generator")
    configs = [parse_config("gan.py", f"mode={mode}") for mode in modes]
    forger, judge, generator = (
        api.GradientMachine.createFromConfigProto(config.model_config) for config in configs
    )
    trainers = [api.Trainer.create(*pair) for pair in zip(configs, (forger, judge), strict=False)]
    rng = np.random.RandomState(0)

    def copy_shared(source, target):
        own = {parameter.getName(): parameter for parameter in source.getParameters()}
        for parameter in map(target.getParameter, range(target.getParameterSize())):
            if parameter.getName() in own:
                vector = parameter.getBuf(api.PARAMETER_VALUE)
                vector.copyFrom(own[parameter.getName()].getBuf(api.PARAMETER_VALUE))
                parameter.setValueUpdated()

    def batch(x, *labels):
        inputs = api.Arguments.createArguments(1 + len(labels))
        inputs.setSlotValue(0, api.Matrix.createDenseFromNumpy(np.float32(x)))
        for label in labels:
            inputs.setSlotIds(1, api.IVector.createVectorFromNumpy(np.int32(label)))
        return inputs

    def forged():
        copy_shared(forger, generator)
        outputs = api.Arguments.createArguments(0)
        generator.forward(batch(rng.randn(64, 2)), outputs, api.PASS_TEST)
        return outputs.getSlotValue(0).copyToNumpyMat()

    centre, means = np.array([3, -2]), []
    for trainer in trainers:
        trainer.startTrainPass()
    for _ in range(400):
        real, fake = centre + rng.randn(64, 2), forged()
        trainers[1].trainOneDataBatch(128, batch(np.vstack([real, fake]), np.repeat([1, 0], 64)))
        copy_shared(judge, forger)
        trainers[0].trainOneDataBatch(64, batch(rng.randn(64, 2), np.ones(64)))
        means.append(fake.mean(0))
    for trainer in trainers:
        trainer.finishTrainPass()
    assert np.linalg.norm(means[0] - centre) > 2
    np.testing.assert_allclose(np.mean(means[-100:], 0), centre, atol=0.3)
    np.testing.assert_equal(buffers(forger)["_dis1.w0"], buffers(judge)["_dis1.w0"])
    assert_saved(forger, "own/pass-00000")


# ---- Generation


@pytest.mark.parametrize("remembers", [False, True])
def test_a_wide_enough_beam_finds_the_likeliest_sequences(remembers):
    def network():
        topic, word = h.data_layer("topic", 2), h.data_layer("word", 3)
        state = h.embedding_layer(word, 4, "words", h.ParamAttr(initial_std=1))
        if remembers:
            state = h.recurrent_layer(state, name="rnn", bias_attr=False)
        scores = h.fc_layer([topic, state], 3, h.SoftmaxActivation(), "next", bias_attr=False)
        return h.maxid_layer(scores)

    api.initPaddle("--trainer_count=2")
    machine = machine_for(config_of(network))
    w = buffers(machine)

    def score(ids):
        state, total = np.zeros(4), 0
        for before, id in zip((1, *ids), ids, strict=False):
            vector = w["_words.w0"].reshape(3, 4)[before]
            state = np.tanh(vector + state @ w["_rnn.w0"].reshape(4, 4)) if remembers else vector
            logits = [1, -1] @ w["_next.w0"].reshape(2, 3) + state @ w["_next.w1"].reshape(4, 3)
            total += np.log(softmax(logits)[id])
        return total

    everything = [
        (*start, last)
        for length in range(2)
        for start in itertools.product([1, 2], repeat=length)
        for last in (range(3) if length == 1 else [0])
    ]
    expected = sorted(everything, key=score, reverse=True)[:3]
    generator = machine.asSequenceGenerator(["end", "a", "b"], 1, 0, max_length=2, beam_size=3)
    inputs = DataProviderConverter([data.dense_vector(2)])([[[1, -1]]])
    results = generator.generateSequence(inputs)
    assert [tuple(results.getSequence(i)) for i in range(results.getSize())] == expected
    assert results.getSentence(0, True) == " ".join(["end", "a", "b"][id] for id in expected[0])

    generator.setMaxLength(6)
    generator.setEos(-1)
    results = generator.generateSequence(inputs)
    for i in range(3):
        assert len(results.getSequence(i)) == 6
        assert results.getScore(i) == pytest.approx(score(results.getSequence(i)), abs=1e-4)


def test_a_beam_search_layer_gives_ids_and_the_score_of_each_result():
    def network():
        def step(weights, word):
            return h.mixed_layer(input=h.dotmul_operator(word, weights))

        inputs = [h.StaticInput(h.data_layer("weights", 2)), h.GeneratedInput(2, "table", 2)]
        return h.beam_search(step, inputs, 1, 0, beam_size=2, max_length=2)

    machine = machine_for(config_of(network))
    table = np.float32([0.5, 0.5, 0.6, 0.4])
    machine.getParameter(0).getBuf(api.PARAMETER_VALUE).copyFromNumpyArray(table)
    (output,) = machine.forwardTest(DataProviderConverter([data.dense_vector(2)])([[[1, 1]]]))
    assert output["id"].tolist() == [1, 0, -1, 2, 1, 0, -1]
    np.testing.assert_allclose(output["prob"], np.log([[0.6, 0.4 * 0.6]]), atol=1e-6)


def test_an_initializer_gives_the_starting_values():
    def config_with(initializer):
        attr = h.ParamAttr("w", initializer=initializer)
        return config_of(lambda: h.sum_cost(h.fc_layer(h.data_layer("x", 3), 1, param_attr=attr)))

    good, bad = config_with(lambda name: [1, 2, 3]), config_with(lambda name: [1, 2])
    assert buffers(machine_for(good))["w"].tolist() == [1, 2, 3]
    machine = api.GradientMachine.createFromConfigProto(good.model_config)
    api.Trainer.create(good, machine)
    assert buffers(machine)["w"].tolist() == [1, 2, 3]
    with pytest.raises(UserError, match=r"'w'.*shape \[2\]"):
        machine_for(bad)


def test_a_trainer_runs_micro_batches_and_keeps_the_outputs_of_all(project):
    costs = []
    for setting in ("", ", micro_batch_size=3"):
        project.edit("batch_size=4", f"batch_size=4{setting}")
        trainer = api.Trainer.create(parse_config("config.py", ""))
        trainer.startTrain()
        trainer.startTrainPass()
        for batch in batches("north"):
            trainer.trainOneDataBatch(len(batch), convert(batch))
        costs.append(trainer.getForwardOutput()[0]["value"].copy())
        if setting:
            with pytest.raises(RuntimeError, match=r"'hidden'.*micro_batch_size"):
                trainer.getLayerOutput("hidden")
        trainer.finishTrain()
        del trainer
    assert costs[1].shape == (4, 1)
    np.testing.assert_allclose(*costs, rtol=1e-5)


def test_a_hand_written_loop_clips_and_warms_up_as_the_command_does(project):
    project.edit("MomentumOptimizer(0.5)", "AdamWOptimizer(), max_gradient_norm=0.5")
    project.edit("batch_size=4", "batch_size=4, warmup_samples=10")
    project.train("--num_passes=1")
    config = parse_config("config.py", "")
    machine = machine_for(config)
    updater = api.ParameterUpdater.createLocalUpdater(config.opt_config)
    updater.init(machine)
    updater.startPass()
    for batch in batches("north", "south"):
        updater.startBatch(len(batch))
        for half in (batch[:2], batch[2:]):
            machine.forwardBackward(convert(half), api.Arguments.createArguments(0), api.PASS_TRAIN)
        updater.finishBatch()
    for parameter in machine.getParameters():
        want = project.values(f"out/pass-00000/{parameter.getName()}")
        values = parameter.getBuf(api.PARAMETER_VALUE).copyToNumpyArray()
        np.testing.assert_allclose(values, want, atol=1e-5)
