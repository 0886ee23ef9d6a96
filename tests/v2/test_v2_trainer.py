"""trainer.SGD with its events, feeding and optimizers; and inference."""

import math
import re
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest
from v2_support import (  # noqa: F401
    batches,
    classifier,
    fresh_config,
    from_bytes,
    tar_of,
    trainer_for,
)

import paddle.v2 as paddle
from paddle.trainer_config_helpers import reset_parser
from paddle.v2 import event, steps

layer, types, optimizer = paddle.layer, paddle.data_type, paddle.optimizer
ERROR = "classification_error_evaluator"


@pytest.fixture(params=["fast", "slow"])
def any_reader(request, monkeypatch):
    """With a slow reader, batches run on another thread."""
    limit = -1 if request.param == "slow" else math.inf
    monkeypatch.setattr(paddle.trainer, "SLOW_READ_SECONDS", limit)
    return request.param


def weight_times_x(name="w", **attributes):
    """A cost whose gradient by the weight is x. The weight starts at 1."""
    x = layer.get_layer("x") or layer.data("x", types.dense_vector(1))
    weight = paddle.attr.Param(name, initial_mean=1, initial_std=0, **attributes)
    return layer.sum_cost(
        layer.fc(x, 1, act=paddle.activation.Linear(), param_attr=weight, bias_attr=False)
    )


def ones(count=1):
    return lambda: [[([1],)]] * count


def test_the_reader_and_the_events_take_turns_on_the_callers_thread(any_reader):
    trainer, _ = trainer_for(classifier())
    log, threads = [], set()

    def reader():
        log.append("open")
        for batch in batches()[:2]:
            log.append("read")
            threads.add(threading.current_thread())
            yield batch

    def handler(each):
        log.append(f"{type(each).__name__} {each.pass_id} {getattr(each, 'batch_id', '')}".strip())

    trainer.train(reader, 2, handler)
    kinds = ("BeginIteration", "EndForwardBackward", "EndIteration")
    expected = []
    for p in range(2):
        inner = [text for b in range(2) for text in ("read", *(f"{k} {p} {b}" for k in kinds))]
        expected += [f"BeginPass {p}", "open", *inner, f"EndPass {p}"]
    assert (log, threads) == (expected, {threading.current_thread()})


def test_a_batch_runs_while_a_slow_reader_reads_the_next(any_reader, monkeypatch):
    threads, run = set(), steps.Step.run

    def spy(step, *arguments):
        if not step.has_run():
            threads.add(threading.current_thread())
        run(step, *arguments)

    monkeypatch.setattr(steps.Step, "run", spy)
    before = threading.active_count()
    trainer_for(classifier())[0].train(batches, 1, lambda each: None)
    assert (threads != {threading.current_thread()}) == (any_reader == "slow")
    assert threading.active_count() == before


def test_each_event_sees_the_values_and_the_gradient_of_its_moment(any_reader):
    cost = [weight_times_x(), weight_times_x("fixed", is_static=True)]
    trainer, parameters = trainer_for(cost, optimizer.Momentum(learning_rate=0.25))
    seen = []

    def handler(each):
        seen.append((*parameters["w"], *parameters.get_grad("w"), *parameters.get_grad("fixed")))

    trainer.train(lambda: [[([1],), ([2],)], [([1],)]], 1, handler)
    first, second = [(1, 0, 0), (1, 3, 0), (0.25, 0, 0)], [(0.25, 0, 0), (0.25, 1, 0), (0, 0, 0)]
    assert seen == [(1, 0, 0), *first, *second, (0, 0, 0)]


def test_a_reader_sees_the_updates_so_far_and_its_error_follows_them(any_reader):
    trainer, parameters = trainer_for(weight_times_x(), optimizer.Momentum(learning_rate=1))
    seen = []

    def reader():
        for _ in range(3):
            seen.append(*parameters["w"])
            yield [([1],)]
        raise OSError("no more")

    with pytest.raises(OSError, match="no more"):
        trainer.train(reader)
    assert [*seen, *parameters["w"]] == [1, 0, -1, -2]


def test_costs_and_metrics_are_those_of_the_batch_and_stay_so(any_reader):
    trainer, _ = trainer_for(classifier(), optimizer.Momentum(learning_rate=0))
    events = []
    trainer.train(batches, 2, events.append)
    ends = [each for each in events if isinstance(each, event.EndIteration)]
    for each, batch in zip(ends, batches() * 2, strict=True):
        result = trainer.test(lambda batch=batch: [batch])
        assert (each.cost, each.metrics) == (pytest.approx(result.cost), result.metrics)
    whole = trainer.test(batches)
    assert whole.cost == pytest.approx(np.average([e.cost for e in ends[:3]], weights=[4, 4, 3]))
    assert [e.metrics for e in events if isinstance(e, event.EndPass)] == [whole.metrics] * 2
    assert list(whole.metrics) == [ERROR]


def test_the_cost_is_per_sample_and_extras_train_without_counting():
    rows = layer.data("rows", types.dense_vector_sequence(1))
    cost, extra = layer.sum_cost(rows), weight_times_x()
    parameters = paddle.parameters.create(cost)
    trainer = paddle.trainer.SGD(cost, parameters, optimizer.Momentum(learning_rate=1), extra)
    batch = [([[1], [2], [3]], [5]), ([[4]], [5])]
    assert trainer.test(lambda: [batch]).cost == 5
    trainer.train(lambda: [batch])
    assert parameters["w"] == -9


@pytest.mark.parametrize("kind", [event.EndForwardBackward, event.EndIteration, event.EndPass])
@pytest.mark.parametrize("rows", [1, 40], ids=["by recomputing", "by a copy"])
def test_any_layer_of_the_last_batch_can_be_read(any_reader, kind, rows):
    trainer, parameters = trainer_for(classifier())
    data, before, read = [batch * rows for batch in batches()], [], []

    def handler(each):
        if isinstance(each, event.BeginIteration):
            before[:] = [paddle.infer(layer.get_layer("hidden"), parameters, data[each.batch_id])]
        if isinstance(each, kind):
            trainer.test(batches)
            read.append(each.gm.getLayerOutputs("hidden")["hidden"]["value"])
            np.testing.assert_allclose(read[-1], before[0], atol=1e-6)

    trainer.train(lambda: data, 2, handler)
    assert read


def test_two_gpus_train_and_show_layers_as_the_cpu_does(any_reader, monkeypatch):
    monkeypatch.setenv("PADDLE_GPU_BACKEND", "libpaddle_test_gpu.so")
    monkeypatch.setenv("PADDLE_TEST_GPUS", "2")
    cost, seen = classifier(), []
    for use_gpu in (False, True):
        paddle.init(use_gpu=use_gpu, trainer_count=2)
        trainer, parameters = trainer_for(cost)
        seen.append([])

        def handler(each, parameters=parameters):
            seen[-1] += [*parameters["table"], *parameters.get_grad("table")]
            if isinstance(each, event.EndIteration):
                seen[-1] += [*each.gm.getLayerOutputs("hidden")["hidden"]["value"].flat]

        trainer.train(lambda: [batch * 10 for batch in batches()], 1, handler)
    np.testing.assert_allclose(*seen, rtol=1e-3, atol=1e-4)


def test_nothing_that_a_handler_does_changes_a_bit_of_training(any_reader):
    cost = classifier(drop_rate=0.3)
    scores, tars = layer.get_layer("scores"), []
    for meddles in (False, True):
        adam = optimizer.Adam(learning_rate=0.1, model_average=optimizer.ModelAverage(0.5))
        trainer, parameters = trainer_for(cost, adam)

        def meddle(each, trainer=trainer, parameters=parameters):
            trainer.test(batches)
            paddle.infer(scores, parameters, batches()[0])
            tar_of(trainer.save_parameter_to_tar)
            parameters.get_grad("table")
            paddle.trainer.SGD(cost, parameters, optimizer.Adam()).test(batches)
            if hasattr(each, "gm"):
                each.gm.getLayerOutputs(["hidden", "scores"])

        trainer.train(batches, 2, meddle if meddles else None)
        tars.append((tar_of(parameters.to_tar), tar_of(trainer.save_parameter_to_tar)))
    assert tars[0] == tars[1] and tars[0][0] != tars[0][1]


@pytest.mark.parametrize(
    ("kind", "left"), [(event.EndForwardBackward, 0), (event.EndIteration, -1)]
)
def test_an_exception_leaves_train_with_the_updates_so_far(any_reader, kind, left):
    trainer, parameters = trainer_for(weight_times_x(), optimizer.Momentum(learning_rate=1))

    def handler(each):
        if isinstance(each, kind) and each.batch_id == 1:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        trainer.train(ones(5), 1, handler)
    assert parameters["w"] == left
    trainer.train(ones())
    assert parameters["w"] == left - 1


def test_a_value_that_a_handler_sets_counts_from_the_next_batch(any_reader):
    trainer, parameters = trainer_for(weight_times_x(), optimizer.Momentum(learning_rate=1))
    ends = []

    def handler(each):
        if isinstance(each, event.EndIteration):
            ends.append(each)
            parameters["w"] = np.array([10.0 * len(ends)])

    trainer.train(ones(3), 1, handler)
    assert [each.cost for each in ends] == [1, 10, 20] and parameters["w"] == 30


def test_each_call_of_train_starts_the_schedule_and_the_average_afresh():
    method = optimizer.Momentum(
        learning_rate=1,
        learning_rate_schedule="manual",
        learning_rate_args="1:1,9:2",
        model_average=optimizer.ModelAverage(1.0),
    )
    trainer, parameters = trainer_for(weight_times_x(), method)
    assert from_bytes(tar_of(trainer.save_parameter_to_tar))["w"] == 1
    for current, averaged in [(-2, -1), (-5, -4)]:
        trainer.train(ones(2))
        assert from_bytes(tar_of(trainer.save_parameter_to_tar))["w"] == averaged
        assert parameters["w"] == trainer.test(ones()).cost == current


def test_each_call_of_train_has_other_dropout_masks():
    trainer, _ = trainer_for(classifier(drop_rate=0.5), optimizer.Momentum(learning_rate=0))
    events = []
    for _ in range(3):
        trainer.train(lambda: batches()[:1], 1, events.append)
    assert len({each.cost for each in events if isinstance(each, event.EndIteration)}) == 3


def test_two_trainers_train_the_same_values_and_a_surplus_parameter_stays():
    first, second, unused = weight_times_x(), weight_times_x(), weight_times_x("surplus")
    parameters = from_bytes(tar_of(paddle.parameters.create([first, unused]).to_tar))
    one = paddle.trainer.SGD(first, parameters, optimizer.Momentum(learning_rate=1))
    one.train(ones())
    two = paddle.trainer.SGD(second, parameters, optimizer.Momentum(learning_rate=10))
    two.train(ones())
    one.train(ones(2), 1, lambda e: isinstance(e, event.EndIteration) and two.train(ones()))
    saved = from_bytes(tar_of(one.save_parameter_to_tar))
    assert (parameters["w"], saved["w"], saved["surplus"]) == (-32, -32, 1)


def test_an_optimizers_defaults_reach_each_parameter_without_its_own_and_no_other_trainer():
    own = {"momentum": 0, "l2_rate": 0, "gradient_clipping_threshold": 0}
    costs = [weight_times_x("plain"), weight_times_x("own", **own)]
    decay = optimizer.L2Regularization(0.5)
    method = optimizer.Momentum(
        0.5, learning_rate=1, regularization=decay, gradient_clipping_threshold=0.25, batch_size=9
    )
    trainer, parameters = trainer_for(costs, method)
    trainer.train(ones(2))
    assert (parameters["plain"], parameters["own"]) == (0.25 - 0.375 - 0.375, -1)

    trainer, parameters = trainer_for(weight_times_x("later"), optimizer.Momentum(learning_rate=1))
    trainer.train(ones(2))
    assert parameters["later"] == -1


def test_each_optimizer_is_v1s_method():
    expected = {
        optimizer.Momentum(sparse=True): "sparse_momentum",
        optimizer.Adam(): "adam",
        optimizer.AdamW(): "adamw",
        optimizer.Adamax(): "adamax",
        optimizer.AdaGrad(): "adagrad",
        optimizer.DecayedAdaGrad(): "decayed_adagrad",
        optimizer.AdaDelta(): "adadelta",
        optimizer.RMSProp(): "rmsprop",
    }
    topology = paddle.topology.Topology(classifier(sparse_update=True))
    assert topology.use_sparse_updater()
    for method, name in expected.items():
        config = method.trainer_config(topology.proto(), topology.state)
        assert (config.opt_config.learning_method, config.opt_config.learning_rate) == (name, 1e-3)
        table = config.model_config.parameters[0]
        assert table.sparse_update and not table.sparse_remote_update
    with pytest.raises(TypeError, match="did you mean 'learning_rate'"):
        optimizer.Adam(learning_rat=1)


def test_a_setting_without_effect_gets_a_warning(caplog):
    trainer_for(2 * classifier(), optimizer.Adam(regularization=optimizer.L2Regularization(1)))
    assert re.search("L2 regularization .* has no effect", caplog.text)
    assert "arithmetic on a cost" in caplog.text


def test_a_carried_state_goes_from_batch_to_batch():
    paddle.init(prev_batch_state=True)
    x = layer.data("x", types.dense_vector_sequence(1))
    weight = paddle.attr.Param(initial_mean=1, initial_std=0)
    total = layer.recurrent(x, paddle.activation.Linear(), False, weight, name="total")
    trainer, _ = trainer_for(layer.sum_cost(total), optimizer.Momentum(learning_rate=0))
    seen = []

    def handler(each):
        if isinstance(each, event.EndIteration):
            seen.append(each.gm.getLayerOutputs("total")["total"]["value"].item())

    trainer.train(lambda: [[([[1]],)]] * 3, 2, handler)
    assert seen == [1, 2, 3] * 2


def test_feeding_reorders_shares_and_ignores_items():
    a, b = (layer.data(name, types.dense_vector(1)) for name in "ab")
    both = layer.concat([b, a])
    infer = paddle.inference.Inference(both, paddle.parameters.create(both)).infer
    for sample in ([[1], [2], [3]], tuple(np.array([[1], [2], [3]]))):
        assert infer([sample]).tolist() == [[2, 1]]
        assert infer([sample], feeding={"a": 2, "b": 0, "surplus": 7}).tolist() == [[1, 3]]
        assert infer([sample], feeding=["other", "b", "a"]).tolist() == [[2, 3]]
        assert infer(iter([sample]), feeding={"a": 1, "b": 1}).tolist() == [[2, 2]]
    with pytest.raises(KeyError, match="lacks the input 'b'"):
        infer([], feeding={"a": 0})


@pytest.mark.parametrize(
    "form",
    [
        lambda rows: rows.astype(np.float32),
        lambda rows: np.asfortranarray(rows, np.float32),
        lambda rows: [rows[0].astype(np.float32), rows[1].astype(np.int32)],
        lambda rows: [rows[0].astype(np.float32), np.repeat(rows[1], 2).astype(np.float32)[::2]],
        lambda rows: rows.astype(">f4"),
        lambda rows: rows.reshape(2, 2, 2),
        lambda rows: [rows[0], rows[1].tolist()],
    ],
)
def test_arrays_of_any_layout_are_fed_alike(form):
    x = layer.data("x", types.dense_vector(4))
    weight = paddle.attr.Param(initializer=lambda name: 10.0 ** np.arange(4))
    total = layer.fc(x, 1, act=paddle.activation.Linear(), param_attr=weight, bias_attr=False)
    trainer, parameters = trainer_for(layer.sum_cost(total))
    batch = [(row,) for row in form(np.arange(1.0, 9).reshape(2, 4))]
    assert trainer.test(lambda: [batch]).cost == (4321 + 8765) / 2
    assert paddle.infer(total, parameters, batch).tolist() == [[4321], [8765]]


def test_a_bare_number_is_a_vector_of_one():
    one = layer.data("one", types.dense_vector(1))
    steps = layer.data("steps", types.dense_vector_sequence(1))
    trainer, _ = trainer_for([layer.sum_cost(one), layer.sum_cost(steps)])
    assert trainer.test(lambda: [[(1, [2, 3]), (np.float32(4), [[6]])]]).cost == 8


@pytest.mark.parametrize(
    ("sample", "fact"),
    [
        ((np.zeros(4), 0, 0), r"slot 'x' .*expected 3 numbers"),
        ((np.array([0, np.nan, 0]), 0, 0), "slot 'x': the value at position 1 is not finite"),
        ((np.zeros(3, complex), 0, 0), "slot 'x' .*real numbers"),
        ((np.ma.masked_all(3), 0, 0), "slot 'x' .*masked"),
        ((np.zeros(3), 9, 0), "slot 'word': 9 is out of range"),
        ((np.zeros(3), 2**32 + 1, 0), "slot 'word' .*4294967297"),
        ((np.zeros(3), 0, 1.7), "slot 'label' .*expected an integer"),
        ((np.zeros(3), 0), "'label' at 2"),
    ],
)
def test_a_bad_sample_is_named_and_its_batch_changes_nothing(any_reader, sample, fact):
    cost = classifier()
    (good, expected), (trainer, parameters) = trainer_for(cost), trainer_for(cost)
    first, second, _ = batches()
    good.train(lambda: [first])
    with pytest.raises(ValueError, match=f"pass 0, batch 1, sample 5.*{fact}"):
        trainer.train(lambda: [first, [*second, sample]])
    assert tar_of(parameters.to_tar) == tar_of(expected.to_tar)


def test_divergence_stops_training_and_keeps_the_values(any_reader):
    x = layer.data("x", types.dense_vector(1))
    trainer, parameters = trainer_for([weight_times_x(), layer.sum_cost(paddle.op.log(x))])
    with pytest.raises(RuntimeError, match=r"diverged .*'__log_0__'.*test_v2_trainer\.py:\d+"):
        trainer.train(lambda: [[([-1],)], [([1],)]], 1, lambda each: None)
    assert parameters["w"] == 1


def test_misuse_is_explained():
    cost = classifier()
    trainer, parameters = trainer_for(cost)
    calls = {
        "must be a function": lambda: trainer.train(batches()),
        "gave no batches": lambda: trainer.train(list),
        "test reader gave no": lambda: trainer.test(list),
        "expected a list of samples": lambda: trainer.train(lambda: [[]]),
        "while this trainer": lambda: trainer.train(batches, 1, lambda e: trainer.train(batches)),
        "parameter servers": lambda: paddle.trainer.SGD(
            cost, parameters, optimizer.Adam(), None, 0
        ),
        "one of paddle.v2's optimizers": lambda: paddle.trainer.SGD(cost, parameters, "adam"),
        "either output_layer or fileobj": lambda: paddle.inference.Inference(parameters),
        "parallel_nn": lambda: paddle.init(parallel_nn=True),
        "trainer_count": lambda: paddle.init(trainer_cout=1),
    }
    for fact, call in calls.items():
        with pytest.raises((RuntimeError, TypeError, ValueError), match=fact):
            call()


def test_init_reads_the_environment_and_keywords_win(monkeypatch):
    def drawn(**flags):
        reset_parser()
        paddle.init(**flags)
        return paddle.parameters.create(classifier())["table"].tobytes()

    monkeypatch.setenv("PADDLE_INIT_SEED", "2")
    assert drawn() == drawn(seed=2) != drawn(seed=3)


def test_inference_copies_the_values_and_collects_fields():
    parameters = paddle.parameters.create(classifier())
    hidden, scores, samples = layer.get_layer("hidden"), layer.get_layer("scores"), batches()[0]
    inferer = paddle.inference.Inference(parameters, [hidden, scores])
    first, second = inferer.infer(samples, flatten_result=False)
    parameters["table"] = np.zeros(36)
    assert [row[0].tolist() for row in inferer.iter_infer_field("value", input=samples)] == [
        first.tolist(),
        second.tolist(),
    ]
    assert inferer.infer([]) == [] and len(list(inferer.iter_infer(samples))) == 1
    with pytest.raises(ValueError, match="'hidden': 5, 'scores': 3.*flatten_result=False"):
        inferer.infer(samples)
    with pytest.raises(ValueError, match="layer 'hidden' has no 'id'"):
        inferer.infer(samples, field="id")

    values = paddle.infer([scores, scores], parameters, samples)
    ids, best = paddle.infer(layer.max_id(scores), parameters, samples, field=("id", "prob"))
    assert values.shape == (8, 3) and ids.tolist() == values[:4].argmax(axis=1).tolist()
    np.testing.assert_allclose(best.ravel(), values[:4].max(axis=1), rtol=1e-6)


def test_the_manuals_program_runs_under_plain_python_and_logs_only_its_device(tmp_path):
    page = (Path(__file__).parents[2] / "doc/how-to/use-paddle-v2.md").read_text()
    (tmp_path / "train.py").write_text(re.findall(r"```python\n(.*?)```", page, re.DOTALL)[0])
    done = subprocess.run(
        [sys.executable, "train.py"], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.stdout.endswith("[1 0]\n"), done.stderr
    assert len(done.stderr.splitlines()) == 1 and "Using the CPU" in done.stderr
