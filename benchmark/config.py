"""The benchmark's networks; --config_args=workload=NAME picks one."""

from __future__ import annotations

import samples

from paddle.trainer_config_helpers import *

workload = get_config_arg("workload", str, "mlp")
batch_size = samples.SIZES[workload][0]
define_py_data_sources2(
    "train.list", None, module="provider", obj="process", args={"workload": workload}
)


def momentum():
    settings(
        batch_size=batch_size,
        learning_rate=0.01 / batch_size,
        learning_method=MomentumOptimizer(0.9),
        regularization=L2Regularization(5e-4 * batch_size),
    )


def adam():
    settings(batch_size=batch_size, learning_rate=1e-3, learning_method=AdamOptimizer())


def classify(features, classes):
    scores = fc_layer(input=features, size=classes, act=SoftmaxActivation())
    outputs(classification_cost(input=scores, label=data_layer(name="label", size=classes)))


def mlp():
    momentum()
    net = fc_layer(input=data_layer(name="x", size=784), size=512, act=ReluActivation())
    classify(fc_layer(input=net, size=256, act=ReluActivation()), 10)


def embedding():
    """A sparse table under AdaGrad with parameter averaging: nearly all updater."""
    settings(
        batch_size=batch_size,
        learning_rate=1e-4,
        learning_method=AdaGradOptimizer(),
        model_average=ModelAverage(average_window=0.5, do_average_in_cpu=True),
    )
    words = data_layer(name="x", size=65536)
    classify(embedding_layer(input=words, size=128, param_attr=ParamAttr(sparse_update=True)), 10)


def ctr():
    settings(batch_size=batch_size, learning_rate=1e-2, learning_method=AdaGradOptimizer())
    net = fc_layer(
        input=data_layer(name="x", size=2**20),
        size=32,
        act=ReluActivation(),
        param_attr=ParamAttr(sparse_update=True),
    )
    classify(fc_layer(input=net, size=64, act=ReluActivation()), 2)


def lstm():
    adam()
    net = embedding_layer(input=data_layer(name="x", size=30000), size=128)
    for _ in range(2):
        net = simple_lstm(input=net, size=256)
    classify(last_seq(input=net), 2)


def smallnet():
    momentum()
    net = data_layer(name="x", size=3072)
    stages = [(3, 32, 5, MaxPooling()), (32, 32, 5, AvgPooling()), (32, 64, 3, AvgPooling())]
    for channels, filters, size, pooling in stages:
        net = img_conv_layer(
            input=net,
            num_channels=channels,
            num_filters=filters,
            filter_size=size,
            padding=size // 2,
            act=ReluActivation(),
        )
        net = img_pool_layer(input=net, pool_size=3, stride=2, padding=1, pool_type=pooling)
    classify(fc_layer(input=net, size=64, act=ReluActivation()), 10)


def conv_bn(net, filters, size, stride, act, channels=None, groups=1):
    net = img_conv_layer(
        input=net,
        num_channels=channels,
        num_filters=filters,
        filter_size=size,
        stride=stride,
        groups=groups,
        padding=size // 2,
        act=LinearActivation(),
        bias_attr=False,
    )
    return batch_norm_layer(input=net, act=act)


def resnet():
    """ResNet-20 for 32x32 images."""

    momentum()
    net = conv_bn(data_layer(name="x", size=3072), 16, 3, 1, ReluActivation(), channels=3)
    for filters, stride in [(16, 1)] * 3 + [(32, 2), (32, 1), (32, 1), (64, 2), (64, 1), (64, 1)]:
        branch = conv_bn(net, filters, 3, stride, ReluActivation())
        branch = conv_bn(branch, filters, 3, 1, LinearActivation())
        shortcut = net if stride == 1 else conv_bn(net, filters, 1, stride, LinearActivation())
        net = addto_layer(input=[branch, shortcut], act=ReluActivation())
    classify(img_pool_layer(input=net, pool_size=8, stride=1, pool_type=AvgPooling()), 10)


def seq2seq():
    """A GRU encoder and an attention decoder written as a recurrent_group."""
    adam()
    source = embedding_layer(input=data_layer(name="x", size=8000), size=256)
    encoded = simple_gru2(input=source, size=256)
    keys = mixed_layer(size=256, input=full_matrix_projection(encoded))

    def step(encoded, keys, word):
        state = memory(name="decoder", size=256)
        context = simple_attention(encoded_sequence=encoded, encoded_proj=keys, decoder_state=state)
        gates = mixed_layer(
            size=768, input=[full_matrix_projection(context), full_matrix_projection(word)]
        )
        state = gru_step_layer(name="decoder", input=gates, output_mem=state, size=256)
        return fc_layer(input=state, size=8000, act=SoftmaxActivation())

    words = embedding_layer(input=data_layer(name="previous", size=8000), size=256)
    scores = recurrent_group(
        step=step,
        input=[
            StaticInput(input=encoded, is_seq=True),
            StaticInput(input=keys, is_seq=True),
            words,
        ],
    )
    outputs(classification_cost(input=scores, label=data_layer(name="label", size=8000)))


def wide_mlp():
    adam()
    net = fc_layer(input=data_layer(name="x", size=1024), size=2048, act=ReluActivation())
    classify(fc_layer(input=net, size=2048, act=ReluActivation()), 10)


def dlrm():
    """An MLP over numbers and an embedding of each category, concatenated under a second MLP."""
    settings(batch_size=batch_size, learning_rate=1e-2, learning_method=AdaGradOptimizer())
    bottom = fc_layer(input=data_layer(name="x", size=13), size=64, act=ReluActivation())
    features = [fc_layer(input=bottom, size=16, act=ReluActivation())]
    for field in samples.FIELDS:
        ids = data_layer(name=field, size=100000)
        features.append(embedding_layer(ids, 16, param_attr=ParamAttr(sparse_update=True)))
    top = fc_layer(input=concat_layer(input=features), size=256, act=ReluActivation())
    classify(fc_layer(input=top, size=128, act=ReluActivation()), 2)


def textcnn():
    """Convolutions over 3, 4 and 5 words, each with max pooling over time."""
    adam()
    text = embedding_layer(input=data_layer(name="x", size=20000), size=128)
    maxima = [sequence_conv_pool(text, context_len=width, hidden_size=100) for width in (3, 4, 5)]
    classify(dropout_layer(input=concat_layer(input=maxima), dropout_rate=0.5), 2)


def gru_lm():
    """A language model, most of whose work is its softmax over the vocabulary."""
    adam()
    net = embedding_layer(input=data_layer(name="x", size=10000), size=200)
    for _ in range(2):
        net = simple_gru2(input=net, size=200)
    classify(net, 10000)


def mobilenet():
    momentum()
    net = conv_bn(data_layer(name="x", size=3 * 64 * 64), 32, 3, 1, ReluActivation(), channels=3)
    for filters, stride in samples.SEPARABLE_BLOCKS:
        net = conv_bn(net, net.num_filters, 3, stride, ReluActivation(), groups=net.num_filters)
        net = conv_bn(net, filters, 1, 1, ReluActivation())
    classify(img_pool_layer(input=net, pool_size=4, stride=1, pool_type=AvgPooling()), 10)


def transformer(causal):
    """Written out, since `transformer_encoder` has more dropout than the PyTorch version."""
    settings(batch_size=batch_size, learning_rate=1e-4, learning_method=AdamWOptimizer())
    vocabulary, width, blocks, heads = samples.TRANSFORMERS[workload]
    words = data_layer(name="x", size=vocabulary)
    net = addto_layer([embedding_layer(x, width) for x in (words, position_layer(words, 256))])

    def linear(x):
        return fc_layer(input=x, size=width, act=LinearActivation())

    for _ in range(blocks):
        x = layer_norm_layer(net)
        mixed = attention_layer(linear(x), linear(x), linear(x), heads, causal)
        net = addto_layer([net, dropout_layer(linear(mixed), 0.1, inverted=True)])
        hidden = fc_layer(input=layer_norm_layer(net), size=4 * width, act=GeluActivation())
        net = addto_layer([net, dropout_layer(linear(hidden), 0.1, inverted=True)])
    return layer_norm_layer(net)


def encoder():
    classify(first_seq(input=transformer(causal=False)), 2)


def gpt():
    classify(transformer(causal=True), 8000)


globals()[workload]()
