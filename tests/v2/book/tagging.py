"""Tags chunks with two LSTMs and a CRF, over a fixed table that is loaded from a file."""
import struct

import numpy as np
import paddle.v2 as paddle
import paddle.v2.evaluator as evaluator

WORDS, WIDTH, TAGS, HIDDEN = 6, 6, 3, 16


def sentences(seed, count):
    def reader():
        rng = np.random.RandomState(seed)
        for _ in xrange(count):
            words, tags = [], []
            for length in rng.randint(0, 3, 4):
                words += range(length) + [rng.randint(2, WORDS)]
                tags += range(length) + [2]
            yield words, [int(word == 0) for word in words], tags
    return reader


def sequence(name, size):
    return paddle.layer.data(name=name, type=paddle.data_type.integer_value_sequence(size))


def load_table(path):
    with open(path, 'rb') as f:
        f.read(16)
        return np.fromfile(f, dtype=np.float32).reshape(WORDS, WIDTH)


def scores():
    fixed = paddle.attr.Param(name='emb', initial_std=0., is_static=True)
    inputs = [paddle.layer.embedding(size=WIDTH, input=sequence('word', WORDS), param_attr=fixed),
              paddle.layer.embedding(size=2, input=sequence('mark', 2))]
    for reverse in False, True:
        mixed = paddle.layer.mixed(
            size=HIDDEN, bias_attr=paddle.attr.Param(initial_std=0.1),
            input=[paddle.layer.full_matrix_projection(input=x) for x in inputs])
        inputs = [mixed, paddle.layer.lstmemory(
            input=mixed, act=paddle.activation.Relu(), gate_act=paddle.activation.Sigmoid(),
            state_act=paddle.activation.Sigmoid(), reverse=reverse,
            bias_attr=paddle.attr.Param(initial_std=0.))]
    return paddle.layer.mixed(size=TAGS, input=map(paddle.layer.full_matrix_projection, inputs))


with open('emb', 'wb') as f:
    f.write(struct.pack('iIQ', 0, 4, WORDS * WIDTH) + np.eye(WORDS, dtype='f').tobytes())

paddle.init(use_gpu=False, trainer_count=1)
features, target = scores(), sequence('target', TAGS)
cost = paddle.layer.crf(size=TAGS, input=features, label=target,
                        param_attr=paddle.attr.Param(name='crfw', initial_std=0.1))
decoded = paddle.layer.crf_decoding(size=TAGS, input=features, label=target,
                                    param_attr=paddle.attr.Param(name='crfw'))
evaluator.sum(name='error', input=decoded)
evaluator.chunk(name='chunks', input=decoded, label=target, chunk_scheme='IOB',
                num_chunk_types=(TAGS - 1) / 2)

parameters = paddle.parameters.create(cost)
parameters.set('emb', load_table('emb'))
optimizer = paddle.optimizer.Momentum(
    momentum=0, learning_rate=1e-2, regularization=paddle.optimizer.L2Regularization(rate=8e-4),
    model_average=paddle.optimizer.ModelAverage(average_window=0.5, max_average_window=10000))
trainer = paddle.trainer.SGD(cost=cost, parameters=parameters, update_equation=optimizer,
                             extra_layers=decoded)
feeding = ['word', 'mark', 'target']
trainer.train(reader=paddle.batch(sentences(1, 100), batch_size=5), num_passes=3, feeding=feeding)
result = trainer.test(reader=paddle.batch(sentences(2, 10), batch_size=5), feeding=feeding)
assert (parameters['emb'] == np.eye(WORDS).ravel()).all()

predict = paddle.layer.crf_decoding(size=TAGS, input=features,
                                    param_attr=paddle.attr.Param(name='crfw'))
sample = sentences(3, 1)().next()
ids = paddle.infer(output_layer=predict, parameters=parameters, input=[sample[0:2]], field='id')
assert [tag for tag in ids] == sample[2]
print 'figure', result.metrics['error'] + 1 - result.metrics['chunks.F1-score']
