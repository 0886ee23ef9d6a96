"""py_paddle's ParameterOptimizer, its figures' names, and layers' outputs as v1's 0.9 gave them."""

import pickle

import numpy as np
import pytest
from test_py_paddle import (  # noqa: F401
    batches,
    buffers,
    config_of,
    convert,
    in_project,
    machine_for,
    on_gpus,
)

from paddle import trainer_config_helpers as h
from paddle.trainer import PyDataProvider2 as data
from py_paddle import DataProviderConverter
from py_paddle import swig_paddle as api


def classifier(**attributes):
    x, word = h.data_layer("x", 3), h.data_layer("word", 50)
    vector = h.embedding_layer(word, 5, "vector", h.ParamAttr(**attributes))
    scores = h.fc_layer([x, vector], 3, h.SoftmaxActivation(), "scores")
    return h.classification_cost(scores, h.data_layer("label", 3))


def test_a_layers_outputs_are_a_dict_and_a_matrix():
    machine = machine_for(config_of(classifier))
    machine.forwardTest(convert(batches("west")[0]))
    found = machine.getLayerOutputs("scores")["scores"]
    matrix = found["value"]
    assert type(matrix) is np.ndarray and isinstance(found, dict) and "id" in found
    assert dict(found).keys() == found.keys() == {"value", "id", "prob"}
    assert (len(found), found.shape, found.tolist()) == (4, (4, 3), matrix.tolist())
    for use in [
        lambda m: m[2],
        lambda m: m[1:, ::2],
        lambda m: [row.argmax() for row in m],
        lambda m: np.argsort(-m),
        lambda m: 1 - m / 2 > m,
        lambda m: matrix * m + np.log(m),
        lambda m: np.vstack([m, m.copy()]),
        lambda m: np.mean(m, axis=0),
        lambda m: pickle.loads(pickle.dumps(m)).flatten(),
    ]:
        np.testing.assert_array_equal(use(found), use(matrix))


def test_an_evaluator_names_each_figure_after_itself():
    def network():
        scores, tags = h.data_layer("scores", 3), h.data_layer("tags", 3)
        h.chunk_evaluator(h.maxid_layer(scores), tags, "IOB", 1, name="chunks")
        h.ctc_error_evaluator(scores, tags, name="ctc")
        h.precision_recall_evaluator(scores, tags, positive_label=0, name="first")
        h.precision_recall_evaluator(scores, tags, name="all")
        h.sum_evaluator(scores, name="total")
        return h.cross_entropy(scores, tags)

    machine = machine_for(config_of(network))
    evaluator = machine.makeEvaluator()
    types = [data.dense_vector_sequence(3), data.integer_value_sequence(3)]
    guesses, tags = [0, 1, 2, 0, 0], [0, 1, 2, 2, 2]
    machine.forwardTest(DataProviderConverter(types)([[np.eye(3)[guesses] + 0.5, tags]]))
    machine.eval(evaluator)
    macro = {"precision": 7 / 9, "recall": 7 / 9, "F1-score": 7 / 9}
    expected = {
        **{"chunks.precision": 1 / 3, "chunks.recall": 1, "chunks.F1-score": 0.5},
        **{"ctc.error": 0.6, "ctc.deletion_error": 0.4, "ctc.insertion_error": 0},
        **{"ctc.substitution_error": 0.2, "ctc.sequence_error": 1},
        **{"first.precision": 1 / 3, "first.recal": 1, "first.F1-score": 0.5},
        **{f"all.{name.replace('recall', 'recal')}": value for name, value in macro.items()},
        **{f"all.macro-average-{name}": value for name, value in macro.items()},
        **{"all.micro-average-precision": 0.6, "total": 2.5},
    }
    assert evaluator.getNames() == list(expected)
    for name, value in {**expected, "first.recall": 1, "chunks": 0.5, "precision": 1 / 3}.items():
        assert evaluator.getValue(name) == pytest.approx(value), name


def two_passes(config, make_loop):
    """The values after them. `make_loop` gives the functions that run a batch and end a pass."""
    types = api.ParameterOptimizer.create(config.opt_config).getParameterTypes()
    machine = api.GradientMachine.createFromConfigProto(config.model_config, 0, types)
    machine.randParameters()
    run_batch, finish_pass = make_loop(config.opt_config, machine)
    for number in range(2):
        for index, batch in enumerate(batches("north"), 3 * number + 1):
            run_batch(convert(batch), 4 * index)
        finish_pass()
    return buffers(machine)


def with_updater(optimization, machine):
    updater = api.ParameterUpdater.createLocalUpdater(optimization)
    updater.init(machine)

    def run_batch(inputs, samples):
        machine.forwardBackward(inputs, api.Arguments(), updater.startBatch(4))
        updater.finishBatch()

    return run_batch, updater.finishPass


def with_optimizers(optimization, machine):
    """A sparse parameter is updated row by row."""
    optimizers = [api.ParameterOptimizer.create(optimization) for _ in machine.getParameters()]
    for optimizer, parameter in zip(optimizers, machine.getParameters(), strict=True):
        optimizer.init(parameter.getConfig().toProto().dims[0], parameter.getConfig())

    def update(parameter):
        optimizer, config = optimizers[parameter.getID()], parameter.getConfig()
        if not config.toProto().sparse_update:
            optimizer.update(parameter.getBufs(), config)
        else:
            tables = [b and b.toNumpyArrayInplace().reshape(50, 5) for b in parameter.getBufs()]
            for row in np.flatnonzero(tables[api.PARAMETER_GRADIENT].any(axis=1)):
                rows = [t if t is None else api.Vector(t[row]) for t in tables]
                optimizer.update(rows, config, row)
        assert optimizer.needSpecialTraversal(config) is None

    def run_batch(inputs, samples):
        for optimizer in optimizers:
            optimizer.startBatch(samples)
        machine.forwardBackward(inputs, api.Arguments(), api.PASS_TRAIN, update)
        for optimizer in optimizers:
            optimizer.finishBatch()

    return run_batch, lambda: [optimizer.finishPass() for optimizer in optimizers]


def assert_same_training(config):
    wanted = two_passes(config, with_updater)
    for name, values in two_passes(config, with_optimizers).items():
        np.testing.assert_allclose(values, wanted[name], rtol=1e-5, atol=1e-7, err_msg=name)


DECAYING = {"learning_rate": 0.1, "learning_rate_decay_a": 0.5, "learning_rate_decay_b": 1}
BY_PASS = {"learning_rate_schedule": "pass_manual", "learning_rate_args": "0:50,1:9"}


@pytest.mark.parametrize(
    ("method", "settings", "attributes"),
    [
        (h.MomentumOptimizer(0.9), DECAYING, {"l2_rate": 0.1, "learning_rate": 2}),
        (h.AdamOptimizer(), BY_PASS, {}),
        (h.AdaDeltaOptimizer(), {"learning_rate": 1}, {"gradient_clipping_threshold": 0.1}),
        (h.AdaGradOptimizer(), DECAYING, {"sparse_update": True}),
    ],
)
def test_an_optimizer_for_each_parameter_trains_like_the_updater(method, settings, attributes):
    assert_same_training(
        config_of(lambda: classifier(**attributes), learning_method=method, **settings)
    )


def test_an_optimizer_prunes():
    config = config_of(lambda: classifier(update_hooks=h.HookAttr("pruning", 0.5)))
    assert np.count_nonzero(two_passes(config, with_optimizers)["_vector.w0"]) == 125


def test_the_optimizers_also_train_on_gpus(on_gpus):  # noqa: F811
    assert_same_training(config_of(classifier, learning_method=h.AdamOptimizer(), **DECAYING))


def test_an_optimizer_keeps_its_state_in_the_callers_buffers_and_checks_them():
    config = config_of(classifier, learning_method=h.MomentumOptimizer(0.5), learning_rate=0.25)
    bias = config.model_config.parameters[-1]
    optimizer = api.ParameterOptimizer.create(config.opt_config)
    value, gradient, momentum = own = [api.Vector.create([number] * 3) for number in (1, 4, 8)]
    optimizer.init(1, bias)
    with pytest.raises(RuntimeError, match="startBatch"):
        optimizer.update(own, bias)
    optimizer.startBatch(4)
    with pytest.raises(ValueError, match="'_scores.wbias' need 3 numbers, not 2"):
        optimizer.update([value, api.Vector.createZero(2)], bias)
    with pytest.raises(api.RangeError):
        optimizer.update(own, bias, 1)
    optimizer.update(own, bias, api.NO_SPARSE_ID)
    assert (value[0], gradient[0], momentum[0]) == (4, 4, 3)
    with pytest.raises(ValueError, match="once a batch"):
        optimizer.update(own, bias)
    optimizer.finishBatch()
    assert gradient.getData() == [0, 0, 0]
