"""Two convolutions tell where a bar lies. It keeps each pass's test, and picks the best."""
import gzip
import os
import sys

import numpy as np
import paddle.v2 as paddle

with_gpu = os.getenv('WITH_GPU', '0') != '0'
SIDE = 12


def picture(label, rng):
    image = rng.uniform(-1, -0.5, (SIDE, SIDE)).astype(np.float32)
    image[label * SIDE / 4 + 1] = 1
    return image.flatten()


def pictures(seed, count):
    def reader():
        rng = np.random.RandomState(seed)
        for i in xrange(count):
            yield picture(i % 4, rng), i % 4
    return reader


def network(image):
    for channels in 1, 4:
        image = paddle.networks.simple_img_conv_pool(
            input=image, filter_size=3, num_filters=4, num_channel=channels, pool_size=2,
            pool_stride=2, act=paddle.activation.Relu())
    return paddle.layer.fc(input=image, size=4, act=paddle.activation.Softmax())


paddle.init(use_gpu=with_gpu, trainer_count=1)
images = paddle.layer.data(name='pixel', type=paddle.data_type.dense_vector(SIDE * SIDE))
label = paddle.layer.data(name='label', type=paddle.data_type.integer_value(4))
predict = network(images)
cost = paddle.layer.classification_cost(input=predict, label=label)
parameters = paddle.parameters.create(cost)
optimizer = paddle.optimizer.Momentum(
    learning_rate=0.05 / 16.0, momentum=0.9,
    regularization=paddle.optimizer.L2Regularization(rate=0.0005 * 16))
trainer = paddle.trainer.SGD(cost=cost, parameters=parameters, update_equation=optimizer)
tests = []


def event_handler(event):
    if isinstance(event, paddle.event.EndIteration):
        if event.batch_id % 4 == 0:
            print "\nPass %d, Cost %f, %s" % (event.pass_id, event.cost, event.metrics)
        else:
            sys.stdout.write('.')
            sys.stdout.flush()
    elif isinstance(event, paddle.event.EndPass):
        with gzip.open('pass_%d.tar.gz' % event.pass_id, 'w') as f:
            parameters.to_tar(f)
        result = trainer.test(reader=paddle.batch(pictures(2, 16), batch_size=16))
        tests.append((event.pass_id, result.cost, result.metrics['classification_error_evaluator']))


trainer.train(reader=paddle.batch(pictures(1, 128), batch_size=16), event_handler=event_handler,
              num_passes=5)
best, _, error = sorted(tests, key=lambda (number, cost, error): cost)[0]
parameters = paddle.parameters.Parameters.from_tar(gzip.open('pass_%d.tar.gz' % best))
probs = paddle.infer(output_layer=predict, parameters=parameters,
                     input=[(picture(2, np.random.RandomState(3)),)])
assert np.argsort(-probs)[0][0] == 2
print '\nfigure', error
