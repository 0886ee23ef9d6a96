"""A linear model: trains, saves after each pass, and predicts from the saved files alone."""
import numpy
import paddle.v2 as paddle

SLOPES = numpy.arange(13) / 6.0 - 1


def houses(seed, count):
    def reader():
        rows = numpy.random.RandomState(seed).uniform(-1, 1, (count, 13))
        for row in rows:
            yield row, numpy.array([row.dot(SLOPES) + 3])
    return reader


def main():
    paddle.init(use_gpu=False, trainer_count=1)
    x = paddle.layer.data(name='x', type=paddle.data_type.dense_vector(13))
    guess = paddle.layer.fc(input=x, size=1, act=paddle.activation.Linear())
    y = paddle.layer.data(name='y', type=paddle.data_type.dense_vector(1))
    cost = paddle.layer.mse_cost(input=guess, label=y)
    with open('network.pkl', 'wb') as f:
        paddle.topology.Topology(layers=guess).serialize_for_inference(f)

    parameters = paddle.parameters.create(cost)
    optimizer = paddle.optimizer.Momentum(momentum=0, learning_rate=0.01)
    trainer = paddle.trainer.SGD(cost=cost, parameters=parameters, update_equation=optimizer)
    feeding = {'x': 0, 'y': 1}

    def report(event):
        if isinstance(event, paddle.event.EndIteration) and event.batch_id % 5 == 0:
            print "pass %d, batch %d, cost %f" % (event.pass_id, event.batch_id, event.cost)
        if isinstance(event, paddle.event.EndPass):
            with open('pass_%d.tar' % event.pass_id, 'w') as f:
                trainer.save_parameter_to_tar(f)
            result = trainer.test(reader=paddle.batch(houses(2, 20), batch_size=8), feeding=feeding)
            print "test %d, cost %f" % (event.pass_id, result.cost)

    shuffled = paddle.reader.shuffle(houses(1, 100), buf_size=50)
    trainer.train(reader=paddle.batch(shuffled, batch_size=10), feeding=feeding,
                  event_handler=report, num_passes=10)

    unseen = list(houses(3, 5)())
    with open('pass_9.tar', 'r') as f:
        saved = paddle.parameters.Parameters.from_tar(f)
    inferer = paddle.inference.Inference(parameters=saved, fileobj=open('network.pkl'))
    prices = inferer.infer(input=[(item[0],) for item in unseen])
    print 'figure', max(abs(prices[i][0] - unseen[i][1][0]) for i in xrange(len(prices)))


if __name__ == '__main__':
    main()
