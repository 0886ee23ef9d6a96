"""Predicts a word from the three before it, through one sparsely updated table."""
import math

import numpy
import paddle.v2 as paddle

TEXT = 'the quick brown fox jumps over a lazy dog and runs home'.split()
WIDTH = 8
NAMES = ['first', 'second', 'third', 'next']

word_dict = dict((word, i) for i, word in enumerate(set(TEXT)))


def windows():
    ids = map(word_dict.get, TEXT * 8)
    for i in range(len(ids) - 3):
        yield tuple(ids[i:i + 4])


def embed(word):
    return paddle.layer.table_projection(
        input=word, size=WIDTH,
        param_attr=paddle.attr.Param(name="_table", initial_std=0.1, learning_rate=1, l2_rate=0,
                                     sparse_update=True))


paddle.init(use_gpu=False, trainer_count=3)
words = [paddle.layer.data(name=name, type=paddle.data_type.integer_value(len(word_dict)))
         for name in NAMES]
hidden = paddle.layer.fc(
    input=paddle.layer.concat(input=map(embed, words[:3])), size=32,
    act=paddle.activation.Sigmoid(), layer_attr=paddle.attr.Extra(drop_rate=0.1),
    bias_attr=paddle.attr.Param(learning_rate=2),
    param_attr=paddle.attr.Param(initial_std=1. / math.sqrt(WIDTH * 3), learning_rate=1))
predicted = paddle.layer.fc(input=hidden, size=len(word_dict), act=paddle.activation.Softmax(),
                            bias_attr=paddle.attr.Param(learning_rate=2))
cost = paddle.layer.classification_cost(input=predicted, label=words[3])
parameters = paddle.parameters.create(cost)
adagrad = paddle.optimizer.AdaGrad(learning_rate=0.1,
                                   regularization=paddle.optimizer.L2Regularization(8e-4))
trainer = paddle.trainer.SGD(cost, parameters, adagrad)
errors = []


def event_handler(event):
    if isinstance(event, paddle.event.EndIteration) and event.batch_id % 2 == 0:
        result = trainer.test(paddle.batch(windows, 32))
        print "Pass %d, Cost %f, %s, %s" % (event.pass_id, event.cost, event.metrics, result.metrics)
        errors.extend(result.metrics.values())


trainer.train(paddle.batch(windows, 16), num_passes=10, event_handler=event_handler)

numpy.savetxt('table.txt', parameters.get("_table").reshape(len(word_dict), WIDTH), delimiter=',')
assert numpy.loadtxt('table.txt', delimiter=',').shape == (len(word_dict), WIDTH)
print 'figure', errors[-1]
