"""The config language, beyond what the recorded cases pin."""

import csv
import pickle
from pathlib import Path

import pytest
from conftest import assert_mentions
from google.protobuf.descriptor_pb2 import FieldDescriptorProto, FileDescriptorProto

from paddle.errors import ConfigError
from paddle.trainer.config_parser import Settings, get_config_arg, parse_config
from paddle.trainer_config_helpers import *
from paddle.trainer_config_helpers.default_decorators import wrap_name_default


def x(name="x", size=3):
    return data_layer(name, size)


def test_every_protobuf_field_is_as_in_v1():
    table = Path(__file__).parents[1] / "conformance/proto-fields.tsv"
    for row in csv.DictReader(table.read_text().splitlines(), delimiter="\t"):
        module = __import__(f"paddle.proto.{row['file'][:-6]}_pb2", fromlist=["DESCRIPTOR"])
        file = FileDescriptorProto.FromString(module.DESCRIPTOR.serialized_pb)
        message = next(m for m in file.message_type if m.name == row["message"])
        field = next(f for f in message.field if f.name == row["field"])
        label = FieldDescriptorProto.Label.Name(field.label)[6:].lower()
        kind = (
            field.type_name.rpartition(".")[2]
            or FieldDescriptorProto.Type.Name(field.type)[5:].lower()
        )
        assert field.number == int(row["number"])
        assert label + " packed" * field.options.packed == row["label"]
        assert kind == row["type"].removeprefix("enum ").split()[0]
        if kind in ("float", "double"):
            assert float(field.default_value or 0) == float(row["default"] or 0)
        else:
            assert field.default_value == row["default"]


@pytest.mark.parametrize(
    "config, facts",
    [
        (lambda: [x(), x()], ["already a layer 'x'", "test_config.py:"]),
        (lambda: fc_layer(x(), 0, name="top"), ["'top'", "size"]),
        (lambda: fc_layer(x(), 2.5), ["2.5", "//"]),
        (lambda: fc_layer("x", 2), ["expected a layer"]),
        (lambda: fc_layer(x(), 2, act=ReluActivation), ["act must be"]),
        (lambda: fc_layer([x(), x("y")], 2, param_attr=[ParamAttr()]), ["2 inputs", "lists 1"]),
        (lambda: addto_layer([x(), x("y", 4)]), ["'x' has 3", "'y' has 4"]),
        (lambda: classification_cost(fc_layer(x(), 2), x("y")), ["SoftmaxActivation"]),
        (lambda: square_error_cost(x(), x("y"), weight=x("w")), ["'w' must have size 1"]),
        (
            lambda: square_error_cost(x(), x("y"), layer_attr=ExtraAttr(drop_rate=0.1)),
            ["drop_rate"],
        ),
        (
            lambda: [fc_layer(x(str(n)), n, bias_attr=ParamAttr("b")) for n in (2, 3)],
            ["'b'", "[1, 2]"],
        ),
        (lambda: ParamAttr(learning_rate="0.1"), ["learning_rate", "'0.1'"]),
        (lambda: ParamAttr(initial_min=0.1), ["initial_max"]),
        (lambda: fc_layer(x(), 2, param_attr=ParamAttr(momentum=0.9, l1_rate=0.1)), ["l1_rate"]),
        (
            lambda: fc_layer(x(), 2, param_attr=ParamAttr(is_static=True, sparse_update=True)),
            ["is_static"],
        ),
        (lambda: Settings(batchsize=3), ["did you mean 'batch_size'"]),
        (lambda: get_config_arg("n", int), ["'n' is not given"]),
        (lambda: [define_py_data_sources2("a", None, "m", "f") for _ in "12"], ["twice"]),
    ],
)
def test_a_mistake_is_named(config, facts):
    with pytest.raises(ConfigError) as error:
        parse_config(config)
    assert_mentions(str(error.value), *facts)


def test_each_parse_starts_afresh():
    def first():
        settings(batch_size=7, learning_method=MomentumOptimizer(0.9))
        fc_layer(x(), 2)

    parse_config(first)
    second = parse_config(lambda: fc_layer(x(), 2))
    assert second.opt_config.batch_size == 1
    assert second.model_config.layers[1].name == "__fc_layer_0__"
    assert not second.model_config.parameters[0].HasField("momentum")


def test_settings_takes_the_averaging_arguments_of_0_9():
    old = {"average_window": 0.5, "max_average_window": 7, "do_average_in_cpu": True}
    want = parse_optimizer_config(lambda: settings(4, model_average=ModelAverage(**old)))
    assert parse_optimizer_config(lambda: settings(4, **old)) == want
    assert want.max_average_window == 7


@pytest.mark.parametrize(
    "given, lost",
    [
        ({"learning_method": MomentumOptimizer(0.9)}, ["momentum has no effect"]),
        ({"regularization": L2Regularization(0.1)}, ["L2 regularization has no effect"]),
        ({"gradient_clipping_threshold": 5}, []),  # It reaches earlier parameters too.
    ],
)
def test_settings_after_layers_warns_of_what_they_lose(caplog, given, lost):
    parse_config(lambda: [settings(4, **given), fc_layer(x(), 2)])
    assert not caplog.messages
    parse_config(lambda: [fc_layer(x(), 2, name="early"), settings(4, **given)])
    for message, fact in zip(caplog.messages, lost, strict=True):
        assert_mentions(message, fact, "'_early.w0'", "test_config.py:")


def test_integer_bounds_get_a_real_midpoint():
    attr = ParamAttr(initial_min=0, initial_max=1)
    weight = parse_network_config(lambda: fc_layer(x(), 4.0, param_attr=attr)).parameters[0]
    assert (weight.initial_mean, weight.initial_std, list(weight.dims)) == (0.5, 0.5, [3, 4])


def test_data_sources_take_lists_and_pairs():
    words = {"words": ["caf\xe9", "\u4e2d"]}
    config = parse_config(
        lambda: define_py_data_sources2(["a\n", "b"], "t", "m", "f", (words, None))
    )
    assert config.data_config.file_entries == ["a", "b"]
    assert pickle.loads(config.data_config.load_data_args.encode("latin-1")) == words
    assert config.test_data_config.load_data_args == ""


def test_a_users_helper_takes_optional_arguments_by_position():
    helper = wrap_name_default("own")(lambda size, name=None: name)
    reset_parser()
    assert [helper(1, None), helper(1, "given"), helper(1)] == ["__own_0__", "given", "__own_1__"]


def test_inputs_are_found_behind_a_very_deep_network():
    def deep():
        net = x()
        for _ in range(3000):
            net = addto_layer((net, net))
        outputs(net)

    assert parse_network_config(deep).input_layer_names == ["x"]


@pytest.mark.parametrize(
    "old, new, facts",
    [
        ("scores = fc_layer", "scores = fc_layr", ["fc_layr", "did you mean 'fc_layer'", "line 8"]),
        ("size=6", "sise=6", ["sise", "did you mean 'size'", "line 7"]),
        ("(0.5)", "(momentun=0.5)", ["did you mean 'momentum'", "line 4"]),
        ("size=6", "size=x.sise", ["did you mean 'size'", "line 7"]),
        ("outputs(", "Layer('a', 'fc', size=2, inputs='y')\noutputs(", ["'a'", "'y'", "line 9"]),
        ("size=6)", "size=6", ["SyntaxError", "line 7"]),
        ("batch_size=4", "batch_size=0", ["batch_size"]),
        ("outputs(", "(", ["no outputs"]),
        (
            "input=[x, word]",
            "input=[word, word.parents[0], x]",
            ["'hidden' (config.py:7)", "'word'", "integer_value"],
        ),
        (
            "integer_value(50)",
            "dense_vector(50)",
            ["'vector'", "'word'", "dense_vector", "integer_value"],
        ),
        (
            "SoftmaxActivation())",
            "SoftmaxActivation(), layer_attr=ExtraAttr(drop_rate=0.5))",
            ["'scores'", "softmax"],
        ),
        ("size=6", "size=6, act=BaseActivation('mish', False)", ["'hidden'", "mish"]),
        (
            "outputs(",
            "square_error_cost(x, data_layer('spare', 3))\noutputs(",
            ["'spare'", "inputs("],
        ),
    ],
)
def test_the_command_shows_the_users_own_line_and_none_of_ours(project, old, new, facts):
    project.edit(old, new)
    message = project.refusal()
    assert_mentions(message, *facts)
    assert "/paddle/" not in message
    assert len(message.splitlines()) < 8


def test_own_activations_and_settings():
    class SlowAverage(Optimizer):
        def to_setting_kwargs(self):
            return {"average_window": 0.25}

    def config():
        settings(batch_size=1, model_average=SlowAverage())
        outputs(fc_layer(x(), 2, act=BaseActivation("softrelu", False)))

    parsed = parse_config(config)
    assert parsed.model_config.layers[1].active_type == "softrelu"
    assert parsed.opt_config.average_window == 0.25


def test_an_own_way_to_feed_a_search_its_choices():
    class Echo(BaseGeneratedInput):
        def before_real_step(self):
            return embedding_layer(memory("word", 4, boot_with_const_id=self.bos_id), 2)

        def after_real_step(self, scores):
            return [maxid_layer(scores, name="word")]

    def step(word, given):
        return fc_layer([word, given], 4, act=SoftmaxActivation())

    def config():
        settings(batch_size=1)
        outputs(beam_search(step, [Echo(), StaticInput(x())], 3, 1, 2, name="search"))

    search = parse_config(config).model_config.sub_models[1]
    assert search.out_links[0].layer_name == "word@search"
    assert 3 in [item.boot_with_const_id for item in search.memories]
