"""paddle.v2's data sets, on small files in their real formats."""

import functools
import gzip
import hashlib
import http.server
import io
import os
import pickle
import random
import re
import struct
import threading
import urllib.request

import numpy as np
import pytest
import tiny_datasets as tiny
from conftest import assert_mentions

from paddle.errors import UserError
from paddle.proto.ParameterConfig_pb2 import ParameterConfig
from paddle.v2 import dataset
from paddle.v2.data_files import load_pickle
from paddle.v2.dataset import common

WORDS = {"<unk>": 0}
# For each module: a function that reads it, and the file that is needed first.
READS = {
    "cifar": (lambda: dataset.cifar.test10(), "cifar/cifar-10-python.tar.gz"),
    "conll05": (lambda: dataset.conll05.test(), "conll05st/conll05st-tests.tar.gz"),
    "flowers": (lambda: dataset.flowers.valid(len), "flowers/102flowers.tgz"),
    "imdb": (lambda: dataset.imdb.test(WORDS), "imdb/aclImdb_v1.tar.gz"),
    "imikolov": (lambda: dataset.imikolov.train(WORDS, 2), "imikolov/simple-examples.tgz"),
    "mnist": (lambda: dataset.mnist.train(), "mnist/train-images-idx3-ubyte.gz"),
    "movielens": (lambda: dataset.movielens.test(), "movielens/ml-1m.zip"),
    "mq2007": (lambda: dataset.mq2007.test, "MQ2007/MQ2007/MQ2007/Fold1/test.txt"),
    "uci_housing": (lambda: dataset.uci_housing.test(), "uci_housing/housing.data"),
    "wmt14": (lambda: dataset.wmt14.gen(7), "wmt14/wmt14.tgz"),
}


@pytest.fixture(autouse=True)
def root(tmp_path, monkeypatch):
    """An empty cache. Only a server on this machine can be asked, and without a proxy."""

    def open_local(url, **options):
        assert url.startswith("http://127.0.0.1:"), url
        return urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url, **options)

    monkeypatch.setattr(urllib.request, "urlopen", open_local)
    monkeypatch.setattr(common, "DATA_HOME", str(tiny.cache_in(tmp_path)))
    return tiny.cache_in(tmp_path)


@pytest.mark.parametrize("name", READS)
def test_a_missing_or_damaged_file_is_named(root, name):
    make_reader, file = READS[name]
    with pytest.raises(FileNotFoundError) as missing:
        list(make_reader()())
    folder = root / file.partition("/")[0]
    assert_mentions(str(missing.value), os.path.basename(file), "http", folder, f"{name}.fetch()")
    assert not root.exists()

    getattr(tiny, name)(root)
    assert list(make_reader()())
    whole = (root / file).read_bytes()
    for damaged in [b"<html>Not found</html>"] + [whole[: len(whole) // 2 + 40]] * (
        name != "mq2007"
    ):
        (root / file).write_bytes(damaged)
        with pytest.raises(UserError, match=f"cannot read .*{re.escape(file)}"):
            list(make_reader()())


def columns(reader):
    return [np.array(column) for column in zip(*reader(), strict=True)]


def test_mnist(root):
    pixels, labels = tiny.mnist(root, train=300)
    for reader, rows in (dataset.mnist.train(), np.s_[:300]), (dataset.mnist.test(), np.s_[300:]):
        images, digits = columns(reader)
        assert images.dtype == np.float32 and digits.tolist() == labels[rows].tolist()
        np.testing.assert_allclose(images, pixels[rows] / 255 * 2 - 1, atol=2e-7)
    assert type(next(reader())[1]) is int

    unpacked = gzip.decompress((root / "mnist/t10k-labels-idx1-ubyte.gz").read_bytes())
    tiny.write(root / "mnist/train-labels-idx1-ubyte.gz", unpacked)
    with pytest.raises(UserError, match="300 images, but .* has 20 labels"):
        next(dataset.mnist.train()())


@pytest.mark.parametrize("classes", [10, 100])
def test_cifar(root, classes):
    pixels, labels = tiny.cifar(root, classes)
    for part, rows in ("train", np.s_[:40]), ("test", np.s_[40:]):
        images, found = columns(getattr(dataset.cifar, f"{part}{classes}")())
        assert found.tolist() == labels[rows].tolist()
        assert images.dtype == np.float32 and (images == (pixels[rows] / 255).astype("f")).all()


class Maker:
    def __reduce__(self):
        return os.mkdir, ("made",)


@pytest.mark.parametrize("data", [Maker(), np.array([Maker()]), np.zeros(2, "i,O"), np.load])
def test_a_pickle_builds_only_plain_data(root, tmp_path, monkeypatch, data):
    monkeypatch.chdir(tmp_path)
    contents = pickle.dumps({"data": data, "labels": [1]}, 2)
    tiny.write_tar(root / "cifar/cifar-10-python.tar.gz", {"cifar/test_batch": contents})
    with pytest.raises(UserError, match="cannot read cifar/test_batch in .*: it (asks|holds)"):
        next(dataset.cifar.test10()())
    tiny.write(tmp_path / "0.pickle", contents)
    with pytest.raises(UserError, match="cannot read 0.pickle"):
        next(common.cluster_files_reader("*.pickle", 1, 0)())
    assert not os.path.exists("made")


@pytest.mark.parametrize("protocol", [0, 2, 5])
def test_plain_data_loads_under_any_protocol(protocol):
    arrays = [np.arange(6, dtype=">i2").reshape(2, 3).T, np.array(["é"]), np.float32(1.5)]
    others = {"é": [b"\xff", b"", None, {1}, (2.5, True)]}
    loaded = load_pickle(io.BytesIO(pickle.dumps([others, *arrays], protocol)))
    assert loaded[0] == others
    for found, wanted in zip(loaded[1:], arrays, strict=True):
        assert type(found) is type(wanted) and found.tolist() == wanted.tolist()


def test_uci_housing(root):
    rows = tiny.uci_housing(root, 23)
    scaled = (rows - rows.mean(0)) / (rows.max(0) - rows.min(0))
    train = dataset.uci_housing.train()
    next(train())[0][:] = 9
    for reader, part in (train, np.s_[:18]), (dataset.uci_housing.test(), np.s_[18:]):
        features, prices = columns(reader)
        np.testing.assert_allclose(features, scaled[part, :13], atol=1e-12)
        assert prices.tolist() == rows[part, 13:].tolist()


REVIEWS = {
    "test/neg": ["b"],
    "test/pos": ["a"],
    "train/neg": ["B, b!<br />Ünï\xa0x", "", "a z"],
    "train/pos": ["it's A\nÜnï\xa0x its"],
    "train/unsup": ["z z z"],
}


def test_imdb(root):
    tiny.imdb(root, REVIEWS)
    words = dataset.imdb.build_dict(re.compile(r"aclImdb/\w+/(pos|neg)/.*\.txt$"), 1)
    assert words == {"a": 0, "b": 1, "its": 2, "Ünï\xa0x": 3, "<unk>": 4}
    expected = [([2, 0, 3, 2], 0), ([1, 4, 3], 1), ([], 1), ([0, 4], 1)]
    for ids in words, {word.encode(): number for word, number in words.items()}:
        reader = dataset.imdb.train(ids)
        next(reader())[0].clear()
        assert list(reader()) == list(reader) == expected
    assert list(dataset.imdb.test(words)()) == [([0], 0), ([1], 1)]

    tiny.imdb(
        root, {"train/pos": ["a " * 150 + "b " * 150], "test/neg": ["b"], "train/unsup": ["a"]}
    )
    assert dataset.imdb.word_dict() == {"b": 0, "<unk>": 1}


def test_imikolov(root):
    ptb = dataset.imikolov
    tiny.imikolov(root, train=["b a <unk> <unk> c", "a"], valid=["b a"])
    words = ptb.build_dict(1)
    assert words == {"<e>": 0, "<s>": 1, "a": 2, "b": 3, "<unk>": 4}
    assert list(ptb.train(words, 6)()) == [(1, 3, 2, 4, 4, 4), (3, 2, 4, 4, 4, 0)]
    assert list(ptb.test(words, 4)()) == [(1, 3, 2, 0)]
    assert list(ptb.train(words, 5, ptb.DataType.SEQ)()) == [([1, 2], [2, 0])]
    assert [len(list(ptb.train(words, n, ptb.DataType.SEQ)())) for n in (-1, 0, 6)] == [2, 2, 2]


def test_movielens(root):
    lens, ratings = dataset.movielens, tiny.movielens(root)
    assert lens.movie_categories() == {"Action": 0, "Comedy": 1, "Drama": 2, "Thriller": 3}
    words = "(route a café café) du long night road short the".split()
    assert lens.get_movie_title_dict() == {word: number for number, word in enumerate(words)}
    assert (lens.max_user_id(), lens.max_movie_id(), lens.max_job_id()) == (3, 5, 16)
    users = {1: [1, 1, 0, 10], 2: [2, 0, 6, 16], 3: [3, 0, 2, 0]}
    movies = {1: [1, [2, 1], [9, 5, 7]], 2: [2, [1], [2, 7, 0, 4, 3]], 5: [5, [3, 0, 2], [1, 8, 6]]}
    assert {key: user.value() for key, user in lens.user_info().items()} == users
    assert {key: movie.value() for key, movie in lens.movie_info().items()} == movies

    draw, parts = random.Random(0).random, ([], [])
    for user, movie, stars in ratings:
        parts[draw() < 0.1].append([*users[user], *movies[movie], [2 * stars - 5]])
    assert (list(lens.train()()), list(lens.test()())) == parts and all(parts)


def test_conll05(root):
    tiny.conll05(root, tiny.SENTENCES)
    words, verbs, labels = dataset.conll05.get_dict()
    assert (list(words), list(verbs), labels["O"]) == (tiny.CONLL_WORDS, tiny.CONLL_VERBS, 8)
    assert dataset.conll05.get_embedding() == str(root / "conll05st/emb")
    first, second, third = dataset.conll05.test()()
    assert first[0] == second[0] == [3, 4, 5, 0, 6, 7]
    assert first[1:7] == tuple([each] * 6 for each in (3, 4, 5, 0, 6, 0))
    assert first[7:] == ([1, 1, 1, 1, 1, 0], [8, 8, 6, 4, 8, 8])
    assert second[1:7] == tuple([each] * 6 for each in (5, 0, 6, 7, 2, 1))
    assert second[7:] == ([0, 0, 1, 1, 1, 1], [0, 1, 1, 1, 6, 2])
    assert third[1:] == (*([each] * 3 for each in (1, 1, 9, 8, 7, 1, 1)), [6, 2, 3])

    tiny.conll05(root, [["Run run (V*)"]])
    with pytest.raises(UserError, match="'run' is not in verbDict.txt"):
        list(dataset.conll05.test()())


def test_wmt14(root):
    long = ["un " * 78 + "\tone", "un " * 79 + "\tone", "un\t" + "one " * 80, "un\t" + "one " * 81]
    tiny.wmt14(root, ["un zéro\ttwo four\r", "no tab", "a\tb\tc", *long])
    first, *others = dataset.wmt14.train(7)()
    assert first == ([0, 3, 6, 1], [0, 4, 2], [4, 2, 1])
    assert [(len(source), len(target)) for source, target, _ in others] == [(80, 2), (3, 81)]
    assert next(dataset.wmt14.train(4)()) == ([0, 3, 2, 1], [0, 2, 2], [2, 2, 1])
    assert dataset.wmt14.get_dict(30000) == (
        dict(enumerate(tiny.FRENCH)),
        dict(enumerate(tiny.ENGLISH)),
    )
    assert dataset.wmt14.get_dict(4, False)[1] == {"<s>": 0, "<e>": 1, "<unk>": 2, "one": 3}
    assert next(dataset.wmt14.test(7)())[0] == [0, 3, 1]


def test_the_trained_models_are_read_from_their_tars(root):
    config = ParameterConfig(name="w", size=2, dims=[2, 1]).SerializeToString()
    members = {"w": struct.pack("<IIQ2f", 0, 4, 2, 1.5, -2), "w.protobuf": config}
    packed = tiny.write_tar(root / "wmt14/wmt14_model.tar.gz", members).read_bytes()
    tiny.write(root / "fit_a_line.tar/fit_a_line.tar", gzip.decompress(packed))
    for module in dataset.uci_housing, dataset.wmt14:
        assert module.model()["w"].tolist() == [[1.5], [-2]]


def test_flowers(root):
    tiny.flowers(root)
    images, labels = columns(dataset.flowers.train())
    assert labels.tolist() == [2, 0, 1] and images.shape == (3, 3 * 224 * 224)
    colour = images[0].reshape(3, -1).mean(axis=1) + [103.94, 116.78, 123.68]
    np.testing.assert_allclose(colour, [0, 100, 120], atol=3)
    raw = dataset.flowers.test(lambda sample: (sample[0][:2], sample[1]), use_xmap=False)
    assert list(raw()) == [(b"\xff\xd8", 4), (b"\xff\xd8", 3)]


def test_mq2007(root):
    tiny.mq2007(root)
    pairs = list(dataset.mq2007.train(shuffle=False))
    found = [(*label, better[1], worse[1]) for label, better, worse in pairs]
    assert found == [(1, 1, 2), (1, 1, 0), (1, 3, 2), (1, 3, 0), (1, 2, 0), (1, 6, 7)]
    lists = sorted(dataset.mq2007.test(format="listwise"), key=lambda each: len(each[0]))
    assert [relevances.tolist() for relevances, _ in lists] == [[[1], [0]], [[2], [2], [1], [0]]]
    assert lists[1][1].shape == (4, 46) and lists[1][1][:, 1].tolist() == [1, 3, 2, 0]


def test_mq2007_gives_each_querys_best_document(root):
    tiny.mq2007(root)
    points = dataset.mq2007.test(format="pointwise", shuffle=False)
    assert [(relevance, features[1]) for relevance, features in points] == [(2, 1), (1, 6)]
    rows = dataset.mq2007.test(format="plain_txt", shuffle=False)
    assert [(*numbers, features[1]) for *numbers, features in rows] == [(0, 2, 1), (2, 1, 6)]


def test_samples_are_split_over_files_and_shared_among_trainers(tmp_path):
    common.split(lambda: range(10), 4, str(tmp_path / "%02d.part"))
    shares = [list(common.cluster_files_reader(f"{tmp_path}/*.part", 2, n)()) for n in (0, 1)]
    assert shares == [[0, 1, 2, 3, 8, 9], [4, 5, 6, 7]]


@pytest.fixture
def server(tmp_path):
    """Serves the folder `served`, and notes the requests. It cuts off a file named "cut"."""

    class Handler(http.server.SimpleHTTPRequestHandler):
        def log_request(self, *arguments):
            self.server.requests.append(self.path)

        def copyfile(self, source, output):
            output.write(source.read(3 if self.path == "/cut" else -1))

    handler = functools.partial(Handler, directory=tmp_path / "served")
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as running:
        running.requests, running.url = [], f"http://127.0.0.1:{running.server_port}"
        threading.Thread(target=running.serve_forever, args=[0.01], daemon=True).start()
        yield running
        running.shutdown()


def test_a_download_replaces_only_a_wrong_file_and_only_by_the_right_one(root, tmp_path, server):
    md5 = common.md5file(tiny.write(tmp_path / "served/file", "right"))
    assert md5 == hashlib.md5(b"right").hexdigest()
    own = tiny.write(root / "set/file", "mine")
    tiny.write(tmp_path / "served/cut", "longer")
    for name, wanted, fact in (
        ("file", "0" * 32, md5),
        ("absent", md5, "404"),
        ("cut", None, "closed"),
    ):
        with pytest.raises(UserError, match=f"cannot download {server.url}/{name} .*{fact}"):
            common.download(f"{server.url}/{name}", "set", wanted)
    assert [path.read_text() for path in own.parent.iterdir()] == ["mine"]

    server.requests.clear()
    for _ in range(2):
        assert common.download(f"{server.url}/file", "set", md5) == str(own)
    assert (own.read_text(), server.requests) == ("right", ["/file"])


@pytest.mark.parametrize("name", READS)
def test_fetch_puts_each_file_where_the_readers_look(root, tmp_path, monkeypatch, server, name):
    module, served = getattr(dataset, name), tmp_path / "served"
    getattr(tiny, name)(tmp_path / "made")
    made = {
        path.name: path.read_bytes() for path in (tmp_path / "made").glob("*/*") if path.is_file()
    }
    urls = {key: url for key, url in vars(module).items() if "URL" in key and key != "URL_PREFIX"}
    for key, url in urls.items():
        file = tiny.write(served / os.path.basename(url), made.get(os.path.basename(url), "other"))
        monkeypatch.setattr(module, key, f"{server.url}/{file.name}")
        monkeypatch.setattr(module, key.replace("URL", "MD5"), common.md5file(file))
    module.fetch()
    assert len(server.requests) == len(urls)
    assert list(root.glob("MQ2007/*.rar") if name == "mq2007" else READS[name][0]()())


PYTHON2_PROGRAM = r"""# coding: utf-8
import cPickle, random, re, sys
from paddle.v2 import dataset, image, reader
assert not {"scipy", "PIL", "matplotlib", "urllib.request"} & set(sys.modules)

words = dataset.imdb.build_dict(re.compile("aclImdb/train/(pos|neg)/"), 0)
assert dataset.imdb.train(words)().next()[0][2] == words["Ünï\xc2\xa0x"]
assert words.keys() == dict((w, 0) for w in sorted(words, key=words.get)).keys()
assert "caf\xe9" in dataset.movielens.get_movie_title_dict()
print dataset.wmt14.get_dict(7)[0][6], dataset.movielens.movie_info().values()[0]

open("text", "w").write("thé\r\n")
assert list(reader.creator.text_file("text")()) == ["thé\r"]
assert list(reader.pipe_reader("cat text", lambda c: [c + "!"], cut_lines=False)()) == ["thé\r\n!"]
assert image.load_image_bytes(open("a.png").read()).shape == (2, 3, 3)

random.seed(1)
expected = range(9)
random.shuffle(expected)
random.seed(1)
assert list(reader.buffered(reader.shuffle(lambda: xrange(9), 9), 2)()) == expected

samples = [{"thé": set([1])}, open("a.png", "rb").read()]
dataset.common.split(lambda: samples, 1, dumper=cPickle.dump)
assert list(dataset.common.cluster_files_reader("*.pickle", 1, 0)()) == samples
"""


def test_a_python_2_program_gets_byte_strings_and_its_own_orders(project, root):
    tiny.imdb(root, REVIEWS)
    tiny.movielens(root)
    tiny.wmt14(root)
    tiny.write(project.folder / "a.png", tiny.image_file(np.zeros((2, 3), np.uint8)))
    project.environment["HOME"] = str(project.folder)
    project.write("program.py", PYTHON2_PROGRAM)
    done = project.run("python", "program.py")
    movie = "<MovieInfo id(1), title(The Long Road ), categories(['Drama', 'Comedy'])>"
    assert (done.returncode, done.stdout) == (0, f"zéro {movie}\n"), done.stderr
