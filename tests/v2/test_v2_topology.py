"""Names, pruning and the topology's pickle."""

import io
import pickle
import pickletools

import numpy as np
import pytest
from v2_support import classifier, fresh_config  # noqa: F401

import paddle.v2 as paddle
from paddle.config.state import current
from paddle.errors import ConfigError
from paddle.trainer_config_helpers import data_layer, fc_layer, reset_parser
from py_paddle import DataProviderConverter, swig_paddle

layer, types, Topology = paddle.layer, paddle.data_type, paddle.topology.Topology


def names(items):
    return [item.name for item in items]


def dense(name, size=2):
    return layer.data(name, types.dense_vector(size))


def test_the_modules_have_v2s_names():
    expected = {
        layer: "fc img_conv pooling gru_step lstmemory max_id cross_entropy_cost mse_cost print "
        "multi_binary_label_cross_entropy_cost StaticInputV2 BeamInput AggregateLevel",
        paddle.activation: "Base Linear STanh SequenceSoftmax",
        paddle.pooling: "Max SquareRootN CudnnAvgInclPad",
        paddle.attr: "Param Extra Hook ExtraLayerAttribute",
        paddle.evaluator: "auc sum classification_error",
        paddle.networks: "simple_lstm vgg_16_network",
        types: "InputType dense_array sparse_vector sparse_float_vector_sub_sequence",
    }
    for module, members in expected.items():
        assert not {*members.split()} - {*vars(module)}
    assert not {"inputs", "outputs"} & {*vars(paddle.networks)}
    assert isinstance(layer.StaticInput(dense("x")), layer.StaticInput)


def test_layers_have_arithmetic_and_functions():
    x = dense("x")
    results = [-x, x - 2, paddle.op.softmax(x), paddle.op.exp(x)]
    assert names(results[2:]) == ["__softmax_0__", "__exp_0__"]
    values = paddle.infer(results, paddle.parameters.create(results), [([0, 1],)])
    e = np.e
    np.testing.assert_allclose(
        values, [[0, -1], [-2, -1], [1 / (1 + e), e / (1 + e)], [1, e]], 1e-6
    )


def test_names_count_on_until_the_parser_is_reset():
    x = dense("x")
    first, second = layer.fc(x, 1), layer.fc(x, 1)
    assert paddle.parameters.create(second).names() == [
        "___fc_layer_1__.w0",
        "___fc_layer_1__.wbias",
    ]
    assert (layer.get_layer("__fc_layer_0__"), layer.get_layer("absent")) == (first, None)
    with pytest.raises(ConfigError, match="already a layer 'x'"):
        dense("x")
    reset_parser()
    again = layer.fc(dense("x"), 1)
    assert again.name == first.name
    with pytest.raises(ValueError, match="reset_parser"):
        Topology([again, second])


def test_inputs_are_in_the_order_of_creation_and_the_config_stays_whole():
    label, unused, x = layer.data("label", types.integer_value(2)), dense("unused"), dense("x")
    scores = fc_layer(x, 2, act=paddle.activation.Softmax(), name="scores")
    extra, costs = layer.fc(unused, 1, name="extra"), [layer.classification_cost(scores, label)]
    layer.printer(scores, name="kept")
    layer.printer([scores, unused], name="dropped")
    before = current().config.SerializePartialToString()

    model = layer.parse_network(costs)
    assert names(model.layers) == ["label", "x", "scores", "__cost_0__", "kept"]
    assert (model.input_layer_names, len(model.evaluators)) == (["label", "x"], 1)
    assert not layer.parse_network(scores).evaluators

    topology = Topology(costs, [extra, paddle.evaluator.sum(extra)])
    assert (topology.layers, len(costs)) == ([costs[0], extra], 1)
    assert topology.proto().output_layer_names == ["__cost_0__"]
    assert [(name, kind.dim) for name, kind in topology.data_type()][1] == ("unused", 2)
    assert topology.data_layers()["x"] is x and x.data_type.dim == 2
    assert (topology.get_layer_proto("extra").size, topology.get_layer_proto("absent")) == (1, None)
    assert current().model.layers == type(current().config).FromString(before).model_config.layers


def test_an_evaluator_goes_even_if_a_kept_one_has_its_name():
    label = layer.data("label", types.integer_value(2))
    heads = [layer.fc(dense(name), 2, act=paddle.activation.Softmax()) for name in "ab"]
    costs = [layer.classification_cost(head, label) for head in heads]
    model = layer.parse_network(costs[1])
    assert [each.input_layers[0] for each in model.evaluators] == [heads[1].name]
    assert model.sub_models[0].evaluator_names == ["classification_error_evaluator"]


def test_a_group_keeps_only_what_its_wanted_output_needs():
    used, unused = (layer.data(name, types.dense_vector_sequence(2)) for name in ("used", "unused"))
    boot = layer.fc(dense("start"), 2, name="boot", bias_attr=False)

    def step(used, unused):
        state = layer.memory("state", 2, boot_layer=boot)
        count = layer.memory("count", 2, boot_bias=paddle.attr.Param("first", initial_mean=1))
        return [
            layer.addto([used, state], name="state"),
            layer.fc(unused, 2, name="other"),
            layer.slope_intercept(count, name="count", intercept=1),
        ]

    state, _, count = layer.recurrent_group(step, [used, unused], name="loop")
    layer.recurrent_group(lambda x: layer.fc(x, 1), used, name="unreached")
    model = layer.parse_network(state)
    assert (names(model.sub_models), names(model.parameters)) == (["root", "loop"], ["_boot.w0"])
    assert model.input_layer_names == ["used", "start"]
    group = model.sub_models[1]
    assert [len(each) for each in (group.in_links, group.out_links, group.memories)] == [1, 1, 1]

    parameters = paddle.parameters.create(count)
    parameters["first"] = np.array([1, 2])
    assert paddle.infer(count, parameters, [([[0, 0]] * 2,)]).tolist() == [[2, 3], [3, 4]]


def test_a_step_gets_an_input_that_is_no_layer_as_it_is():
    rows = layer.data("rows", types.dense_vector_sequence(1))
    scaled = layer.recurrent_group(
        lambda name, row, slope: layer.slope_intercept(row, name, slope), ["scaled", rows, 3]
    )
    found = paddle.infer(scaled, paddle.parameters.create(scaled), [([[1], [2]],)])
    assert (scaled.name, found.tolist()) == ("scaled", [[3], [6]])

    def step(size, word, start):
        return layer.fc([word, start], size, act=paddle.activation.Softmax(), name="next")

    inputs = [5, layer.GeneratedInput(5, "table", 2), layer.StaticInput(dense("start"))]
    best = layer.beam_search(step, inputs, bos_id=0, eos_id=1, beam_size=2, name="search")
    assert Topology(best).get_layer_proto("next@search").size == 5
    with pytest.raises(ConfigError, match="no layer outside a StaticInput"):
        layer.beam_search(step, [rows, *inputs[1:]], bos_id=0, eos_id=1, beam_size=2)
    with pytest.raises(ConfigError, match="needs a layer among its inputs"):
        layer.recurrent_group(lambda size, start: layer.fc(start, size), inputs[::2])


@pytest.mark.parametrize("size", [-1, 2])
def test_layers_can_be_built_after_a_group_has_failed(size):
    rows = layer.data("rows", types.dense_vector_sequence(1))
    with pytest.raises(ConfigError, match="size must be|misspelt"):
        layer.recurrent_group(lambda row: layer.fc([row, layer.memory("misspelt", 2)], size), rows)
    doubled = layer.recurrent_group(lambda row: row * 2, rows)
    found = paddle.infer(doubled, paddle.parameters.create(doubled), [([[1], [2]],)])
    assert found.tolist() == [[2], [4]]


@pytest.mark.parametrize("given", [None, "x", [], [3], [[]]])
def test_only_layers_make_a_topology(given):
    with pytest.raises(ValueError, match="expected a layer"):
        Topology(given)


def test_a_data_layer_needs_a_type():
    with pytest.raises(ConfigError, match="layer 'x': type must be"):
        layer.data("x", 3)
    with pytest.raises(ValueError, match="'y' has no type"):
        Topology(layer.fc(data_layer("y", 2), 1)).data_type()


def test_a_loop_of_py_paddle_takes_v2s_network_and_optimizer():
    optimizer = paddle.optimizer.Momentum(0.5, learning_rate=0.25)
    updater = optimizer.create_local_updater()
    x = dense("x", 1)
    weight = paddle.attr.Param(initializer=lambda name: np.array([3.0]))
    line = layer.fc(x, 1, act=paddle.activation.Linear(), param_attr=weight, bias_attr=False)
    machine = swig_paddle.GradientMachine.createFromConfigProto(
        layer.parse_network(layer.sum_cost(line)), 0, optimizer.enable_types()
    )
    machine.randParameters()
    updater.init(machine)
    for _ in range(2):
        inputs = DataProviderConverter([x.type])([([1],)])
        machine.forwardBackward(inputs, swig_paddle.Arguments(), updater.startBatch(1))
        updater.finishBatch()
    assert machine.getParameter(0).getBuf(0)[0] == 3 - 0.25 - 0.375


def pickled(output):
    Topology(output).serialize_for_inference(file := io.BytesIO())
    return file.getvalue()


def test_the_pickle_is_python_2s_and_runs_alone():
    parameters = paddle.parameters.create(classifier())
    scores, samples = layer.get_layer("scores"), [([1, 2, 3], 4)]
    data, expected = pickled(scores), paddle.infer(scores, parameters, samples)
    opcodes = [(code.name, value) for code, value, _ in pickletools.genops(data)]
    assert {("PROTO", 2), ("BINSTRING", "protobin"), ("BINUNICODE", "word")} <= {*opcodes}
    saved = pickle.loads(data, encoding="latin-1")
    assert saved["protobin"].encode("latin-1") == layer.parse_network(scores).SerializeToString()
    assert str(saved["data_type"]) == "[('x', dense_vector(3)), ('word', integer_value(9))]"

    reset_parser()
    inferer = paddle.inference.Inference(parameters, fileobj=io.BytesIO(data))
    assert inferer.infer(samples).tobytes() == expected.tobytes()


def test_a_damaged_or_foreign_pickle_is_refused_by_name(tmp_path):
    parameters = paddle.parameters.create(classifier())
    data, path = pickled(layer.get_layer("scores")), tmp_path / "net.pkl"
    runs_code = b"cos\nmkdir\n(S'%b'\ntR." % bytes(tmp_path / "made")
    renamed = b"wort".join(data.rsplit(b"word", 1))
    for bad in [*(data[:n] for n in range(0, len(data), 37)), runs_code, renamed, pickle.dumps([])]:
        path.write_bytes(bad)
        with path.open("rb") as file, pytest.raises(ValueError, match=r"net\.pkl"):
            paddle.inference.Inference(parameters, fileobj=file)
    assert not (tmp_path / "made").exists()


def test_a_pickle_whose_type_does_not_fit_its_layer_is_refused_by_name(tmp_path):
    parameters = paddle.parameters.create(classifier())
    path = tmp_path / "net.pkl"
    path.write_bytes(pickled(layer.get_layer("scores")).replace(b"dimI9\n", b"dimI8\n"))
    with path.open("rb") as file, pytest.raises(ValueError, match=r"net\.pkl.*'word'.* 8.* 9"):
        paddle.inference.Inference(parameters, fileobj=file)
