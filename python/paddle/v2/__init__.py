"""PaddlePaddle's v2 interface: a program builds layers as it goes, and feeds batches itself."""

from paddle.v2 import dataset, image, minibatch, plot, reader
from paddle.v2.minibatch import batch

__all__ = ["batch", "dataset", "image", "minibatch", "plot", "reader"]
