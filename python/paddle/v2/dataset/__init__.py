"""v2's data sets, read from the files in `common.DATA_HOME`. Only `fetch()` downloads them."""

from paddle.v2.dataset import (
    cifar,
    common,
    conll05,
    flowers,
    imdb,
    imikolov,
    mnist,
    movielens,
    mq2007,
    uci_housing,
    wmt14,
)

__all__ = [
    "cifar",
    "common",
    "conll05",
    "flowers",
    "imdb",
    "imikolov",
    "mnist",
    "movielens",
    "mq2007",
    "uci_housing",
    "wmt14",
]
