# -*- coding: utf-8 -*-
"""Stacked LSTMs beside a convolution over words, under Adam with averaging."""
import random

import paddle.v2 as paddle

word_dict = {w: i for i, w in enumerate(['好', '差', 'film', 'the', 'was', 'very', '<unk>'])}


def reviews(count):
    def reader():
        for i in xrange(count):
            words = [random.choice(['film', 'the', 'was']) for _ in xrange(random.randint(1, 5))]
            words.insert(random.randrange(len(words)), ['好', '差'][i % 2])
            yield [word_dict.get(w, word_dict['<unk>']) for w in words], i % 2
    return reader


def network(depth):
    relu, linear = paddle.activation.Relu(), paddle.activation.Linear()
    bias_attr = paddle.attr.Param(initial_std=0., l2_rate=0.)
    attrs = [paddle.attr.Param(learning_rate=0.5), paddle.attr.Param(initial_std=0., learning_rate=1.)]
    text = paddle.layer.data("评论", paddle.data_type.integer_value_sequence(len(word_dict)))
    vectors = paddle.layer.embedding(input=text, size=8)
    inputs = [vectors]
    for i in range(depth):
        fc = paddle.layer.fc(input=inputs, size=16, act=linear, param_attr=attrs[:len(inputs)],
                             bias_attr=bias_attr)
        inputs = [fc, paddle.layer.lstmemory(input=fc, reverse=i % 2 == 1, act=relu,
                                             bias_attr=bias_attr,
                                             layer_attr=paddle.attr.Extra(drop_rate=0.1))]
    pooled = [paddle.layer.pooling(input=x, pooling_type=paddle.pooling.Max()) for x in inputs]
    pooled.append(paddle.networks.sequence_conv_pool(input=vectors, context_len=3, hidden_size=4))
    output = paddle.layer.fc(input=pooled, size=2, act=paddle.activation.Softmax())
    label = paddle.layer.data("label", paddle.data_type.integer_value(2))
    return paddle.layer.classification_cost(input=output, label=label), output, label


random.seed(1)
paddle.init(use_gpu=False)
cost, output, label = network(3)
parameters = paddle.parameters.create(cost)
adam = paddle.optimizer.Adam(
    learning_rate=2e-2, regularization=paddle.optimizer.L2Regularization(rate=8e-4),
    model_average=paddle.optimizer.ModelAverage(average_window=0.5))
trainer = paddle.trainer.SGD(cost=cost, parameters=parameters, update_equation=adam,
                             extra_layers=paddle.evaluator.auc(input=output, label=label))
feeding = {'评论': 0, 'label': 1}
trainer.train(reader=paddle.batch(reviews(100), batch_size=10), feeding=feeding, num_passes=3)
with open('model.tar', 'w') as f:
    trainer.save_parameter_to_tar(f)
with open('model.tar') as f:
    parameters.init_from_tar(f)

result = trainer.test(reader=paddle.batch(reviews(20), batch_size=10), feeding=feeding)
assert result.metrics.has_key('classification_error_evaluator')
probs = paddle.infer(output_layer=output, parameters=parameters, input=[[[3, 1, 2]]], field='value')
assert probs[0, 1] > 0.5
print 'figure', 1 - result.metrics['__auc_evaluator_0__']
