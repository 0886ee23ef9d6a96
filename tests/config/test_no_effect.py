"""A setting with no effect is refused in a new config, and gets a warning in a v1 config."""

import itertools
import re

import pytest
from conftest import assert_mentions

from paddle.errors import ConfigError
from paddle.trainer.config_parser import parse_config

NEW = "from __future__ import annotations\n"
V1 = "xrange\n"
START = """\
from paddle.trainer_config_helpers import *
define_py_data_sources2("train.list", None, module="provider", obj="process")
x, label, image = data_layer("x", 12), data_layer("label", 2), data_layer("image", 32, 4, 4)
def net(**given): return fc_layer(x, 2, **given)
def cost(layer=None, **given): return square_error_cost(layer or net(), label, **given)
def conv(**given): return img_conv_layer(image, 3, 2, **given)
def group(step): return recurrent_group(step, x)
def shared(**given): return net(param_attr=ParamAttr("w", **given))
Attr, Adam, Momentum, L2 = ParamAttr, AdamOptimizer, MomentumOptimizer, L2Regularization
"""
END = "\nif not HasInputsSet(): outputs(cost(globals().get('y')))\n"

# A config, and what its one message says.
WITHOUT_EFFECT = {
    "settings(1, learning_method=Adam(), regularization=L2(.1))": "L2.*'adam'.*RMSProp",
    "settings(1, learning_method=AdamaxOptimizer(.9, .9)); y = shared(l2_rate=1)": r"L2.*\('w'\)",
    "settings(1, learning_method=Adam()); y = shared(momentum=.9)": "momentum.*beta1",
    "settings(1, 1, .5, 9, 'exp', learning_method=AdaGradOptimizer())": "DecayedAdaGrad",
    "settings(1, 1, .5, 0, 'constant')": "decay_a=0.5.*'constant'",
    "settings(1, 1, 0, .5, 'manual', '9:1')": "decay_b=0.5.*'manual'",
    "settings(1, learning_rate_decay_a=.5)": "decay_a=0.5.*give both",
    "settings(1, learning_rate_schedule='linear')": "without learning_rate_decay_a",
    "settings(1, 1, 1, 9, 'exp')": "while learning_rate_decay_a is 1",
    "settings(1, learning_rate_args='9:1')": "learning_rate_args.*'manual'",
    "settings(1, learning_method=Momentum(.9, sparse=True))": "sparse=True.*sparse_update",
    "settings(1, learning_method=AdamWOptimizer(), regularization=L2(.1))": "L2.*weight_decay",
    "settings(1, learning_method=Adam()); Settings(weight_decay=.1)": "weight_decay=0.1.*adamw",
    "settings(1, .5, 9, .5, 'cosine')": "decay_b equals learning_rate",
    "settings(4, micro_batch_size=4)": "micro_batch_size=4.*batch_size is 4",
    "settings(1, is_async=True)": "is_async",
    "settings(1, gradient_clipping_threshold=-1)": "clipping.*below 0",
    "settings(1, gradient_clipping_threshold=1); y = shared(gradient_clipping_threshold=0)": "inf",
    "settings(1, model_average=ModelAverage(0, 100))": "max_average_window=100",
    "y = net(); settings(1, learning_method=Momentum(.9))": "momentum.*w0.*move it above",
    "y = net(); settings(1, regularization=L2(.1))": "L2.*w0.*move it above",
    "settings(1, regularization=L2(1)); y = net(); settings(1, regularization=L2(2))": "move it",
    "settings(1, learning_method=Adam()); settings(2)": "'adam'.*puts the default back",
    "settings(1, learning_rate=.5); settings(2)": r"learning_rate=0.5.*Settings\(",
    "default_momentum(.9); settings(1)": "momentum.*clears it",
    "y = net(); default_decay_rate(.1)": "decay_rate.*move it above",
    "default_initial_std(.5)": r"ParamAttr\(initial_std",
    "default_num_batches_regularization(4)": "without L1 or L2",
    "Settings(l1weight=.1)": "l1_rate",
    "Settings(ada_rou=.5)": "ada_rou.*rmsprop",
    "Settings(delta_add_rate=.5)": "num_batches_per_send_parameter",
    "Settings(usage_ratio=.5)": "usage_ratio",
    "y = shared(is_static=True, learning_rate=2)": "learning_rate.*is_static",
    "y = shared(is_static=True, update_hooks=HookAttr('pruning'))": "update_hooks.*static",
    "y = shared(initial_std=1, initial_min=0, initial_max=1)": "initial_min",
    "y = shared(initial_std=1, initializer=print)": "beside an initializer",
    "y = shared() + shared(is_static=True)": "is_static.*first use.*config.py:5",
    "y = shared(initial_std=1) + shared(initial_std=2)": "initial_std.*first use",
    "y = shared() + shared(initializer=print)": "initializer.*first use",
    "y = grumemory(x, layer_attr=ExtraAttr(drop_rate=.5))": "drop_rate.*dropout_layer",
    "y = recurrent_layer(x, layer_attr=ExtraAttr(1))": "error_clipping_threshold.*addto_layer",
    "y = net(); dropout_layer(y, .5)": "dropout.*nothing reads",
    "y = seq_reshape_layer(x, 2, act=ReluActivation())": "act.*addto_layer",
    "y = concat_layer([x, x], bias_attr=True)": "bias_attr",
    "y = expand_layer(x, x, bias_attr=True)": "bias_attr.*ParamAttr",
    "y = pooling_layer(x, MaxPooling(True), bias_attr=True)": "bias.*output_max_index",
    "y = mixed_layer(input=identity_projection(x, size=3))": "size=3",
    "y = mixed_layer(4, identity_projection(x, offset=1, size=3))": "size=3",
    "y = mixed_layer(input=context_projection(x, 1, padding_attr=Attr('p')))": "no weight",
    "y = img_pool_layer(image, 2, exclude_mode=False)": "exclude_mode.*AvgPooling",
    "y = img_pool_layer(image, 2, pool_type=AvgPooling('sum'))": "strategy",
    "y = img_conv_group(image, [2], 2, conv_batchnorm_drop_rate=.5)": "conv_with_batchnorm",
    "y = prelu_layer(image, partial_sum=2, channel_shared=True)": "partial_sum",
    "y = crop_layer([image, conv()], [0], shape=[1, 2, 3, 3])": "shape.*second input",
    "y = maxout_layer(image, 2, size_x=2)": "size_x",
    "data_layer('tall', 8, height=4)": "give both",
    "y = bidirectional_gru(x, 2, return_seq=True, last_seq_attr=ExtraAttr(1))": "return_seq",
    "y = group(lambda s: addto_layer([s, memory('m', 12, 'n')], name='m'))": "memory_name",
    "outputs(nce_layer(x, label, act=ReluActivation()))": "act.*sigmoid",
    "outputs(classification_cost(net(act=SoftmaxActivation()), label, None, None, auc_evaluator,"
    " top_k=2))": "top_k",
    "Evaluator('e', 'sum', 'x', top_k=2)": "top_k.*'sum'",
    "Layer('a', 'addto', inputs='x', bias=False, reversed=True)": "reversed.*'addto'",
    "Layer('a', 'addto', inputs=Input('x', learning_rate=2), bias=False)": "no weight",
    "outputs(net())": "no cost layer",
    "outputs(cost(name='c') * .5)": "arithmetic.*'c' coeff=0.5",
    "outputs(cost() - cost(name='c'))": "'c' coeff=-1",
    "outputs(slope_intercept_layer(cost(), slope=2))": "coeff=2",
    "c = cost(); outputs(c + c)": "coeff=2",
    "outputs(2 * sum_cost(net()))": "scale the input",
    "outputs(cost() + dot_prod_layer(x, x, name='f'))": "'f' is no cost.*sum_cost",
    "outputs(layer_math.log(cost()))": "arithmetic",
    "outputs(sum_cost(cost() * 3))": "coeff=3",
    "outputs(pooling_layer(group(lambda s: sum_cost(fc_layer(s, 1))), AvgPooling()))": "arithmetic",
}

WITH_EFFECT = [
    "settings(1, learning_method=Adam(), regularization=L2(0))",
    "settings(1, learning_method=Adam()); y = shared(l1_rate=1, l2_rate=1, momentum=0)",
    "settings(1, learning_method=Adam(.5), regularization=L2(1)); y = net(param_attr="
    "Attr(l2_rate=0), bias_attr=False)",
    "settings(1, 1, .5, .5, learning_method=RMSPropOptimizer(.5), regularization=L2(1))",
    "settings(1, 1, 9, 0, 'caffe_poly')",
    "settings(1, learning_method=AdaGradOptimizer()); Settings(ada_epsilon=1)",
    "settings(1, learning_method=Momentum(.9, sparse=True)); y = shared(sparse_update=True)",
    "y = net(); settings(1, learning_method=Adam(), gradient_clipping_threshold=1)",
    "settings(1, learning_rate=.5); settings(2, learning_rate=.25); Settings(learning_rate=.001)",
    "settings(1, regularization=L2(1)); y = net(); settings(1, regularization=L2(2)); y += net()",
    "settings(1); default_momentum(.9)",
    "default_initial_std(.5); y = shared(initial_mean=1)",
    "y = shared(is_static=True, learning_rate=0) + shared()",
    "y = shared(initial_std=1, l2_rate=1, sparse_update=True) + shared(initial_std=1) + shared()",
    "y = conv(param_attr=Attr('w', initial_std=1)) + conv(param_attr=Attr('w'))",
    "y = sum(batch_norm_layer(x, mean_var_names=['m', 'v']) for _ in range(2))",
    "y = lstmemory(x, layer_attr=ExtraAttr(1, .5))",
    "y = mixed_layer(input=context_projection(x, 1))",
    "y = small_vgg(data_layer('big', 1024), 1, 2)",
    "y = lstmemory_group(x) + simple_gru(x, 3, naive=True)",
    "y = multi_head_attention(x, x, x, 2, 2, 2, 'additive attention')",
    "outputs(cost() + cost() + 1)",
    "outputs(sum([cost(), cost(coeff=.5)]))",
    "outputs(cost(coeff=.5) * .5)",
    "c = cost(); sum_evaluator(layer_math.exp(c)); outputs(c)",
    "outputs(pooling_layer(group(lambda s: sum_cost(fc_layer(s, 1))), SumPooling()))",
    "y = net(); cost(y); outputs(y)",
]


@pytest.fixture
def parse(tmp_path):
    numbers = itertools.count()

    def parse(dialect, body, arguments="", trains=True, **checks):
        folder = tmp_path / str(next(numbers))
        folder.mkdir()
        (folder / "config.py").write_text(dialect + START + body + END)
        return parse_config(folder / "config.py", arguments, trains=trains, **checks)

    return parse


@pytest.mark.parametrize("body", WITHOUT_EFFECT)
def test_a_new_config_is_refused_with_the_line_and_the_cure(parse, body):
    with pytest.raises(ConfigError) as refusal:
        parse(NEW, body)
    assert re.fullmatch(rf"\S*config.py:\d+: .*{WITHOUT_EFFECT[body]}.*", str(refusal.value))


@pytest.mark.parametrize("body", WITH_EFFECT)
def test_what_has_an_effect_passes_in_silence(parse, body, caplog):
    parse(NEW, body)
    assert not caplog.messages


@pytest.mark.parametrize("dialect, checks", [(V1, {}), (NEW, {"lenient": True})])
def test_a_v1_config_or_an_old_run_gets_a_warning(parse, dialect, checks, caplog):
    config = parse(dialect, next(iter(WITHOUT_EFFECT)), **checks)
    assert config.model_config.parameters[0].decay_rate == 0.1
    (message,) = caplog.messages
    assert_mentions(message, "config.py:11", "L2 regularization", "no effect")


def test_only_training_needs_a_cost(parse, caplog):
    parse(NEW, "outputs(net())", trains=False)
    assert not caplog.messages
    assert parse(NEW, "outputs(layer_math.exp(cost()))", trains=False)


def test_a_layer_that_learns_nothing_is_named(parse, caplog):
    parse(NEW, "net(name='forgotten')")
    assert_mentions(caplog.text, "'forgotten'", "learns nothing")


def test_a_table_shows_what_its_label_holds(parse):
    table = "define_table_sources(None, 'a.csv', {'label': as_numbers(0, 1)})"
    parse(NEW, f"{table}; classification_error_evaluator(x, label, threshold=.3)")
    with pytest.raises(ConfigError, match=r"config.py:11: top_k.*'label' holds no ids"):
        parse(NEW, f"{table}; classification_error_evaluator(x, label, top_k=2)")


def test_only_the_named_arguments_must_be_read(parse):
    body = "get_config_arg('width', int, 1)"
    parse(NEW, body, "width=2,saved=1", names_to_check=["width"])
    with pytest.raises(ConfigError, match=r"never reads 'widht'.*did you mean 'width'"):
        parse(NEW, body, "widht=2", names_to_check=["widht"])


def test_a_checkpoints_copy_of_a_config_is_not_refused(tmp_path, caplog):
    (tmp_path / "config.py").write_text(NEW + START + next(iter(WITHOUT_EFFECT)) + END)
    (tmp_path / "done").touch()
    parse_config(tmp_path / "config.py")
    assert "no effect" in caplog.text


def test_the_command_refuses_before_it_saves_anything(project):
    project.edit("from paddle.trainer_config", NEW + "from paddle.trainer_config")
    project.edit("outputs(classification_cost(", "outputs(scores)  # ")
    assert_mentions(project.refusal("--config_args=depth=2"), "no cost layer", "'depth'")
    assert not list(project.folder.glob("out/pass-*"))


def test_what_only_the_provider_shows_is_refused_when_it_starts(project):
    project.edit("from paddle.trainer_config", NEW + "from paddle.trainer_config")
    project.edit('obj="process"', 'obj="process", args={"size": 3}')
    project.edit("should_shuffle=False", "should_shufle=False, check_fail_continue=True")
    project.edit('label=data_layer(name="label", size=3)', "label=label")
    evaluator = "classification_error_evaluator(scores, label, threshold=0.3)"
    project.edit("outputs(", f"label = data_layer('label', 3)\n{evaluator}\noutputs(")
    facts = "did you mean 'should_shuffle'", "init_hook", "check=True", "'label' holds ids"
    assert_mentions(project.refusal(), *facts)
