"""XXH3-64, the hash of the stored formats, for many short strings at once.

The algorithm and its constants are those of Yann Collet's specification of xxHash.
ONNX multiplies only signed integers, which wrap around in the same way.
"""

from collections.abc import Callable

import numpy as np
from onnx import TensorProto

from paddle.export.tables.expression import Expression
from paddle.export.tables.strings import Strings, wrapped

MAX_BYTES = 240  # Longer inputs take another algorithm.

SECRET = bytes.fromhex(
    "b8fe6c3923a44bbe7c01812cf721ad1cded46de9839097db7240a4a4b7b3671fcb79"
    "e64eccc0e578825ad07dccff7221b8084674f743248ee03590e6813a264c3c2852bb"
    "91c300cb88d0658b1b532ea371644897a20df94e3819ef46a9deacd8a8fa763fe39c"
    "343ff9dcbbc7c70b4f1d8a51e04bcdb45931c89f7ec9d9787364eac5ac8334d3ebc3"
)
PRIME_1, PRIME_2, PRIME_3, PRIME_MX1, PRIME_MX2 = map(
    wrapped,
    [
        0x9E3779B185EBCA87,
        0xC2B2AE3D27D4EB4F,
        0x165667B19E3779F9,
        0x165667919E3779F9,
        0x9FB21C651E98DF25,
    ],
)


def secret(offset: int, size: int = 8) -> int:
    return wrapped(int.from_bytes(SECRET[offset : offset + size], "little"))


def unsigned(x: Expression) -> Expression:
    return x.graph.Cast(x, to=TensorProto.UINT64)


def right(x: Expression, bits: int) -> Expression:
    return x.graph.BitShift(unsigned(x), np.uint64(bits), direction="RIGHT").to_int()


def left(x: Expression, bits: int) -> Expression:
    return x * wrapped(1 << bits)


def low(x: Expression, bits: int = 32) -> Expression:
    return x.graph.BitwiseAnd(x, (1 << bits) - 1)


def rotated(x: Expression, bits: int) -> Expression:
    return left(x, bits) + right(x, 64 - bits)


def swapped(x: Expression, size: int) -> Expression:
    """The lowest `size` bytes in reverse order."""
    y = low(x, 8)
    for byte in range(1, size):
        y = left(y, 8) + low(right(x, 8 * byte), 8)
    return y


def folded_product(a: Expression, b: Expression) -> Expression:
    """The two halves of the 128-bit product, xored."""
    a_low, a_high, b_low, b_high = low(a), right(a, 32), low(b), right(b, 32)
    first = a_high * b_low + right(a_low * b_low, 32)
    second = a_low * b_high + low(first)
    return (a * b) ^ (a_high * b_high + right(first, 32) + right(second, 32))


def avalanche(x: Expression) -> Expression:
    x = (x ^ right(x, 37)) * PRIME_MX1
    return x ^ right(x, 32)


class Hasher:
    """Hashes any ranges of the bytes of some strings."""

    def __init__(self, texts: Strings) -> None:
        self.g = g = texts.codes.graph
        self.bytes = texts.utf8()
        # Each element becomes the little-endian number that begins there.
        numbers = g.concat(self.bytes.codes, np.zeros(8, np.int64))
        for size in (1, 2, 4):
            later = g.Slice(numbers, [size], numbers.size)
            numbers = g.Slice(numbers, [0], [-size]) + left(later, 8 * size)
        self.numbers = numbers

    def read(self, places: Expression) -> Expression:
        """Eight bytes. Outside the strings they mean nothing."""
        return self.numbers[places % self.numbers.size]

    def hashes(self, starts: Expression, sizes: Expression, seeds: Expression) -> Expression:
        """Sizes must not exceed MAX_BYTES. An empty range gives 0."""
        return self.g.subgraph(lambda: [self.by_size(starts, sizes, seeds)])[0]

    def by_size(self, starts: Expression, sizes: Expression, seeds: Expression) -> Expression:
        g = self.g
        variants: list[tuple[int, int, Callable[..., Expression]]] = [
            (1, 3, self.up_to_3),
            (4, 8, self.up_to_8),
            (9, 16, self.up_to_16),
            (17, 128, self.up_to_128),
            (129, MAX_BYTES, self.up_to_240),
        ]
        result = g.Expand(0, sizes.size)
        for least, most, variant in variants:
            chosen = g.arange(sizes.size).only(sizes.between(least, most))
            hashes = variant(starts[chosen], sizes[chosen], seeds[chosen])
            result = g.ScatterElements(result, chosen, hashes)
        return result

    def up_to_3(self, start: Expression, size: Expression, seed: Expression) -> Expression:
        first, middle, last = (low(self.read(start + at), 8) for at in (0, size // 2, size - 1))
        x = last + left(size, 8) + left(first, 16) + left(middle, 24)
        x ^= seed + (secret(0, 4) ^ secret(4, 4))
        x = (x ^ right(x, 33)) * PRIME_2
        x = (x ^ right(x, 29)) * PRIME_3
        return x ^ right(x, 32)

    def up_to_8(self, start: Expression, size: Expression, seed: Expression) -> Expression:
        x = left(self.read(start), 32) + low(self.read(start + size - 4))
        x ^= (secret(8) ^ secret(16)) - (seed ^ left(swapped(seed, 4), 32))
        x = (x ^ rotated(x, 49) ^ rotated(x, 24)) * PRIME_MX2
        x = (x ^ (right(x, 35) + size)) * PRIME_MX2
        return x ^ right(x, 28)

    def up_to_16(self, start: Expression, size: Expression, seed: Expression) -> Expression:
        a = self.read(start) ^ ((secret(24) ^ secret(32)) + seed)
        b = self.read(start + size - 8) ^ ((secret(40) ^ secret(48)) - seed)
        return avalanche(size + swapped(a, 8) + b + folded_product(a, b))

    def mixed(
        self, places: Expression, keys: range, seed: Expression, count: Expression | int
    ) -> Expression:
        """Mixes blocks of 16 bytes with the secret at `keys`, and sums the first `count`.

        `places` is [block, range].
        """
        g, (first, second) = self.g, ([[secret(key + half)] for key in keys] for half in (0, 8))
        blocks = folded_product(
            self.read(places) ^ (seed + first), self.read(places + 8) ^ (second - seed)
        )
        is_used = g.of(np.arange(len(keys))[:, None]) < count
        return g.CumSum(is_used.where(blocks, 0), 0)[-1]

    def up_to_128(self, start: Expression, size: Expression, seed: Expression) -> Expression:
        offsets, count = 16 * np.arange(4)[:, None], (size + 31) // 32
        forwards = self.mixed(start + offsets, range(0, 128, 32), seed, count)
        backwards = self.mixed(start + size - 16 - offsets, range(16, 128, 32), seed, count)
        return avalanche(size * PRIME_1 + forwards + backwards)

    def up_to_240(self, start: Expression, size: Expression, seed: Expression) -> Expression:
        offsets = 16 * np.arange(15)[:, None]
        x = avalanche(size * PRIME_1 + self.mixed(start + offsets[:8], range(0, 128, 16), seed, 8))
        x += self.mixed(start + offsets[8:], range(3, 115, 16), seed, size // 16 - 8)
        return avalanche(x + self.mixed(start + size + [[-16]], range(119, 120), seed, 1))


def buckets_of(hashes: Expression, count: int) -> Expression:
    return (unsigned(hashes) % np.uint64(count)).to_int()
