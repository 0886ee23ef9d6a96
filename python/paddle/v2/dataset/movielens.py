"""MovieLens 1M. A sample is the user's four items, the movie's three, and [2 × rating − 5]."""

import functools
import os
import random
import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from paddle.errors import UserError
from paddle.v2.caller import Caller
from paddle.v2.data_files import lines_of, reading
from paddle.v2.dataset import common, vocabulary
from paddle.v2.reader.decorator import Reader

__all__ = [
    "age_table",
    "fetch",
    "get_movie_title_dict",
    "max_job_id",
    "max_movie_id",
    "max_user_id",
    "movie_categories",
    "movie_info",
    "test",
    "train",
    "user_info",
]

URL = "http://files.grouplens.org/datasets/movielens/ml-1m.zip"
MD5 = "c4d9eecfca2ab87c1945afe126590906"

age_table = [1, 18, 25, 35, 45, 50, 56]

ENCODING = "latin-1"
YEAR = re.compile(rb"\(\d+\)$")


@dataclass(repr=False)
class MovieInfo:
    index: int
    categories: list[str]
    title: str
    category_ids: list[int]
    title_ids: list[int]

    def value(self) -> list[Any]:
        return [self.index, list(self.category_ids), list(self.title_ids)]

    def __repr__(self) -> str:
        return f"<MovieInfo id({self.index}), title({self.title}), categories({self.categories})>"


@dataclass(repr=False)
class UserInfo:
    index: int
    is_male: bool
    age: int  # An index into `age_table`.
    job_id: int

    def value(self) -> list[int]:
        return [self.index, int(not self.is_male), self.age, self.job_id]

    def __repr__(self) -> str:
        gender, age = "M" if self.is_male else "F", age_table[self.age]
        return f"<UserInfo id({self.index}), gender({gender}), age({age}), job({self.job_id})>"


def records(path: str, name: str, count: int) -> Iterator[list[bytes]]:
    with reading(path), zipfile.ZipFile(path) as archive:
        if (member := f"ml-1m/{name}") not in archive.namelist():
            raise UserError(f"{path} lacks {member}")
        for number, line in enumerate(lines_of(archive.read(member)), 1):
            if len(fields := line.strip().split(b"::")) == count:
                yield fields
            elif line.strip():
                raise ValueError(f"line {number} of {name} has {len(fields)} fields, not {count}")


class Catalog:
    """The movies and the users. Categories and title words are numbered in sorted order."""

    def __init__(self, path: str) -> None:
        with reading(f"movies.dat in {path}"):
            self.movies = {
                int(index): (YEAR.sub(b"", title), categories.split(b"|"))
                for index, title, categories in records(path, "movies.dat", 3)
            }
        with reading(f"users.dat in {path}"):
            self.users = {
                int(index): UserInfo(int(index), sex == b"M", age_table.index(int(age)), int(job))
                for index, sex, age, job, _ in records(path, "users.dat", 5)
            }
        words = {word for title, _ in self.movies.values() for word in title.lower().split()}
        names = {name for _, categories in self.movies.values() for name in categories}
        self.words = vocabulary.by_position(sorted(words))
        self.categories = vocabulary.by_position(sorted(names))
        self._infos: dict[bool, Any] = {}

    def movie_infos(self, caller: Caller) -> Any:
        if caller.is_python2 not in self._infos:
            infos = [(index, self.movie(index, caller)) for index in self.movies]
            self._infos[caller.is_python2] = caller.mapping(infos)
        return self._infos[caller.is_python2]

    def movie(self, index: int, caller: Caller) -> MovieInfo:
        title, categories = self.movies[index]
        return MovieInfo(
            index,
            [caller.text(name, ENCODING) for name in categories],
            caller.text(title, ENCODING),
            [self.categories[name.strip()] for name in categories],
            [self.words[word] for word in title.lower().split()],
        )


@functools.lru_cache(maxsize=1)
def catalog_of(path: str, modified: int) -> Catalog:
    return Catalog(path)


def catalog() -> Catalog:
    path = common.cached(URL, "movielens")
    return catalog_of(path, os.stat(path).st_mtime_ns)


def reader_of(is_test: bool, rand_seed: int, test_ratio: float) -> Reader:
    path, users, movies = common.cached(URL, "movielens"), user_info(), movie_info()

    def samples() -> Iterator[list[Any]]:
        draw = random.Random(rand_seed).random
        with reading(f"ratings.dat in {path}"):
            for user, movie, rating, _ in records(path, "ratings.dat", 4):
                if (draw() < test_ratio) != is_test:
                    continue
                if int(user) not in users or int(movie) not in movies:
                    raise ValueError(f"user {int(user)} or movie {int(movie)} is not listed")
                items = users[int(user)].value() + movies[int(movie)].value()
                yield [*items, [float(rating) * 2 - 5]]

    return samples


def train(rand_seed: int = 0, test_ratio: float = 0.1) -> Reader:
    return reader_of(False, rand_seed, test_ratio)


def test(rand_seed: int = 0, test_ratio: float = 0.1) -> Reader:
    """The ratings whose draw from `random.Random(rand_seed)` is below `test_ratio`."""
    return reader_of(True, rand_seed, test_ratio)


def user_info() -> dict[int, UserInfo]:
    users: dict[int, UserInfo] = Caller().mapping(catalog().users.items())
    return users


def movie_info() -> dict[int, MovieInfo]:
    movies: dict[int, MovieInfo] = catalog().movie_infos(Caller())
    return movies


def get_movie_title_dict() -> dict[str, int]:
    return vocabulary.for_caller(catalog().words, ENCODING)


def movie_categories() -> dict[str, int]:
    return vocabulary.for_caller(catalog().categories, ENCODING)


def max_user_id() -> int:
    return max(catalog().users)


def max_movie_id() -> int:
    return max(catalog().movies)


def max_job_id() -> int:
    return max(user.job_id for user in catalog().users.values())


def fetch() -> None:
    common.download(URL, "movielens", MD5)
