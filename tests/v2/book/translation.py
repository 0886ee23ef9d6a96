"""An encoder and a decoder with attention. `train` saves a model, and `generate` searches with it."""
import gzip
import itertools
import sys

import paddle.v2 as paddle

WORDS, WIDTH, BEAM = 6, 16, 3
SOURCES = [list(words) for n in (1, 2) for words in itertools.product([3, 4, 5], repeat=n)]


def pairs():
    for words in SOURCES * 2:
        yield [0] + words + [1], [0] + words[::-1], words[::-1] + [1]


def sequence(name):
    return paddle.layer.data(name=name, type=paddle.data_type.integer_value_sequence(WORDS))


def network(generates):
    source = paddle.layer.embedding(input=sequence('source'), size=WIDTH)
    forward = paddle.networks.simple_gru(input=source, size=WIDTH)
    backward = paddle.networks.simple_gru(input=source, size=WIDTH, reverse=True)
    encoded = paddle.layer.concat(input=[forward, backward])
    with paddle.layer.mixed(size=WIDTH) as keys:
        keys += paddle.layer.full_matrix_projection(input=encoded)
    boot = paddle.layer.fc(size=WIDTH, act=paddle.activation.Tanh(), bias_attr=False,
                           input=paddle.layer.first_seq(input=backward))

    def step(encoded, keys, word):
        state = paddle.layer.memory(name='decoder', size=WIDTH, boot_layer=boot)
        context = paddle.networks.simple_attention(
            encoded_sequence=encoded, encoded_proj=keys, decoder_state=state)
        gates = paddle.layer.fc(
            act=paddle.activation.Linear(), size=WIDTH * 3, bias_attr=False, input=[context, word],
            layer_attr=paddle.attr.ExtraLayerAttribute(error_clipping_threshold=100.0))
        state = paddle.layer.gru_step(name='decoder', input=gates, output_mem=state, size=WIDTH)
        return paddle.layer.fc(size=WORDS, bias_attr=True, act=paddle.activation.Softmax(),
                               input=state)

    inputs = [paddle.layer.StaticInput(input=encoded, is_seq=True),
              paddle.layer.StaticInputV2(input=keys, is_seq=True)]
    if generates:
        inputs.append(paddle.layer.GeneratedInput(
            size=WORDS, embedding_name='_target_words', embedding_size=WIDTH))
        return paddle.layer.beam_search(name='group', step=step, input=inputs, bos_id=0, eos_id=1,
                                        beam_size=BEAM, max_length=6)
    inputs.append(paddle.layer.embedding(input=sequence('target'), size=WIDTH,
                                         param_attr=paddle.attr.ParamAttr(name='_target_words')))
    decoder = paddle.layer.recurrent_group(name='group', step=step, input=inputs)
    return paddle.layer.classification_cost(input=decoder, label=sequence('next'))


def train():
    optimizer = paddle.optimizer.Adam(learning_rate=2e-2, gradient_clipping_threshold=10.0)
    cost = network(generates=False)
    parameters = paddle.parameters.create(cost)
    trainer = paddle.trainer.SGD(cost=cost, parameters=parameters, update_equation=optimizer)

    def stop_when_learnt(event):
        if not isinstance(event, paddle.event.EndPass) or any(event.metrics.itervalues()):
            return
        if trainer.test(paddle.batch(pairs, batch_size=24)).cost < 0.03:
            with gzip.open('model.tar.gz', 'w') as f:
                trainer.save_parameter_to_tar(f)
            sys.exit(0)

    trainer.train(paddle.batch(pairs, batch_size=6), 100, stop_when_learnt)
    sys.exit('it has not learnt')


def generate():
    parameters = paddle.parameters.Parameters.from_tar(gzip.open('model.tar.gz', 'r'))
    scores, ids = paddle.infer(output_layer=network(generates=True), parameters=parameters,
                               input=[([0] + words + [1],) for words in SOURCES],
                               field=['prob', 'id'])
    results, current = [], []
    for word in ids:
        if word != -1:
            current.append(word)
        else:
            results.append(current[1:])
            current = []
    assert scores.shape == (len(SOURCES), BEAM) and len(results) == scores.size
    assert (scores[:, 0] >= scores[:, 1]).all()
    print 'figure', sum(results[i * BEAM] != words[::-1] + [1] for i, words in enumerate(SOURCES))


paddle.init(use_gpu=False, trainer_count=1)
globals()[sys.argv[1]]()
