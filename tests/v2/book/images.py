"""A residual block and a VGG group, with batch norm and dropout, on two replicas."""
import numpy as np
import paddle.v2 as paddle


def tinted(seed, count):
    def reader():
        rng = np.random.RandomState(seed)
        for i in xrange(count):
            image = rng.uniform(0, 0.5, (3, 8, 8))
            image[i % 3] += 0.5
            yield image.reshape(-1), i % 3
    return reader


def normalized_convolution(input, act, channels=None):
    linear = paddle.layer.img_conv(
        input=input, filter_size=3, num_channels=channels, num_filters=4, stride=1, padding=1,
        act=paddle.activation.Linear(), bias_attr=False)
    return paddle.layer.batch_norm(input=linear, act=act)


def network(image):
    stem = normalized_convolution(image, paddle.activation.Relu(), channels=3)
    branch = normalized_convolution(stem, paddle.activation.Linear())
    block = paddle.layer.addto(input=[branch, stem], act=paddle.activation.Relu())
    group = paddle.networks.img_conv_group(
        input=block, num_channels=None, pool_size=2, pool_stride=2, conv_num_filter=[8] * 2,
        conv_filter_size=3, conv_act=paddle.activation.Relu(), conv_with_batchnorm=True,
        conv_batchnorm_drop_rate=[0.1, 0], pool_type=paddle.pooling.Max())
    pool = paddle.layer.img_pool(input=group, pool_size=8 / 2, stride=1,
                                 pool_type=paddle.pooling.Avg())
    hidden = paddle.layer.fc(input=paddle.layer.dropout(input=pool, dropout_rate=0.1), size=8,
                             act=paddle.activation.Linear())
    return paddle.layer.batch_norm(input=hidden, act=paddle.activation.Relu(),
                                   layer_attr=paddle.attr.Extra(drop_rate=0.1))


image = paddle.layer.data(name="image", type=paddle.data_type.dense_vector(3 * 8 * 8))
features = network(image)
out = paddle.layer.fc(input=features, size=3, act=paddle.activation.Softmax())
label = paddle.layer.data(name="label", type=paddle.data_type.integer_value(3))
cost = paddle.layer.classification_cost(input=out, label=label)

paddle.init(use_gpu=False, trainer_count=2)
parameters = paddle.parameters.create(cost)
optimizer = paddle.optimizer.Momentum(
    momentum=0.9, regularization=paddle.optimizer.L2Regularization(rate=0.0002 * 24),
    learning_rate=0.1 / 24.0, learning_rate_decay_a=0.1, learning_rate_decay_b=1000,
    learning_rate_schedule='discexp', batch_size=24)
trainer = paddle.trainer.SGD(cost, parameters, optimizer)


def look_inside(event):
    if isinstance(event, paddle.event.EndForwardBackward) and event.batch_id == 0:
        for name in parameters.keys():
            assert parameters.get_grad(name).size == parameters.get(name).size
    if isinstance(event, paddle.event.EndIteration) and event.batch_id == 1:
        for name, output in event.gm.getLayerOutputs(features.name).iteritems():
            print name, output['value'].shape


trainer.train(reader=paddle.batch(tinted(1, 240), batch_size=24), num_passes=6,
              event_handler=look_inside, feeding={'image': 0, 'label': 1})
result = trainer.test(paddle.batch(tinted(2, 30), 7), feeding={'image': 0, 'label': 1})
probs = paddle.infer(output_layer=out, parameters=parameters, input=[tinted(3, 1)().next()])
assert probs.argmax() == 0
print 'figure', result.metrics['classification_error_evaluator']
