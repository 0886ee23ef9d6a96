"""A rating is the scaled cosine of a user's vector and a film's."""
import copy
import cPickle

import paddle.v2 as paddle

USERS, FILMS = 6, 8
feeding = {'user': 0, 'group': 1, 'film': 2, 'genres': 3, 'title': 4, 'score': 5}


def features(user, film):
    return [user, user % 2, film, [film % 2, 2 + film / 4], [film, 8 + film % 3][:1 + film % 2]]


def ratings():
    for user in xrange(USERS):
        for film in xrange(FILMS):
            yield features(user, film) + [[3 if user % 2 == film % 2 else -3]]


def id_feature(name, count):
    ids = paddle.layer.data(name=name, type=paddle.data_type.integer_value(count))
    return paddle.layer.fc(input=paddle.layer.embedding(input=ids, size=4), size=4)


paddle.init(use_gpu=False)
user = paddle.layer.fc(input=[id_feature('user', USERS), id_feature('group', 2)], size=8,
                       act=paddle.activation.Tanh())
title = paddle.layer.data(name='title', type=paddle.data_type.integer_value_sequence(11))
genres = paddle.layer.data(name='genres', type=paddle.data_type.sparse_binary_vector(4))
parts = [
    id_feature('film', FILMS),
    paddle.layer.fc(input=genres, size=4),
    paddle.networks.sequence_conv_pool(input=paddle.layer.embedding(input=title, size=4),
                                       hidden_size=4, context_len=3),
]
film = paddle.layer.fc(input=parts, size=8, act=paddle.activation.Tanh())
inference = paddle.layer.cos_sim(a=user, b=film, size=1, scale=5)
cost = paddle.layer.square_error_cost(
    input=inference, label=paddle.layer.data(name='score', type=paddle.data_type.dense_vector(1)))

parameters = paddle.parameters.create(cost)
trainer = paddle.trainer.SGD(cost=cost, parameters=parameters,
                             update_equation=paddle.optimizer.Adam(learning_rate=1e-2))
trainer.train(reader=paddle.batch(paddle.reader.shuffle(ratings, buf_size=8192), batch_size=16),
              feeding=feeding, num_passes=30)

infer_feeding = copy.copy(feeding)
del infer_feeding['score']
kept = cPickle.loads(cPickle.dumps(parameters))
prediction = paddle.infer(output_layer=inference, parameters=kept,
                          input=[features(1, 3), features(1, 4)], feeding=infer_feeding)
print 'figure', abs(prediction.ravel() - [3, -3]).max()
