"""CPython 2.7's open-addressing hash table, which determines the order of dicts and sets."""

from collections.abc import Iterator
from itertools import compress
from typing import Any

from paddle.python2.containers import order_watch
from paddle.python2.containers.hashing import HashedByAddress, unsigned_hash

SMALLEST = 8
LARGE = 50_000  # Beyond this many keys, a table grows more slowly.
PERTURB_SHIFT = 5


class HashTable:
    """The owner appends each new key to `pending`, and tells the table of each that leaves.

    A slot is empty, live, or a tombstone, which has a hash and is not live.
    """

    __slots__ = ("fake_addresses", "filled", "finger", "hashes", "keys", "live", "pending", "used")

    def __init__(self, size: int = SMALLEST) -> None:
        self.pending: list[Any] = []
        self.fake_addresses: dict[Any, int] = {}  # Deterministic, unlike real ones.
        self.used = 0
        self.allocate(size)

    def allocate(self, size: int) -> None:
        self.keys: list[Any] = [None] * size
        self.hashes: list[Any] = [None] * size
        self.live = bytearray(size)
        self.filled = self.used  # Live slots and tombstones.
        self.finger = 0  # Where `pop` goes on searching.

    def __len__(self) -> int:
        return self.used + len(self.pending)

    def __iter__(self) -> Iterator[Any]:
        if order_watch.is_unused:
            order_watch.note_use()
        self.insert_pending()
        return compress(self.keys, self.live)

    def hash_of(self, key: Any) -> int:
        try:
            return unsigned_hash(key)
        except HashedByAddress:
            return self.fake_addresses.setdefault(key, self.filled)

    def insert_pending(self, may_grow: bool = True) -> None:
        if not self.pending:
            return
        pending, self.pending = self.pending, []
        for key in pending:
            perturb = code = self.hash_of(key)
            live = self.live
            mask = len(live) - 1
            slot = code & mask
            while live[slot]:
                slot = (5 * slot + perturb + 1) & mask
                perturb >>= PERTURB_SHIFT
            self.used += 1
            self.filled += self.hashes[slot] is None
            self.keys[slot], self.hashes[slot], live[slot] = key, code, True
            if 3 * self.filled >= 2 * len(live) and may_grow:
                self.grow()

    def grow(self) -> None:
        self.resize(self.used * (2 if self.used > LARGE else 4))

    def resize(self, count: int) -> None:
        """To the least power of two above `count`. Keys move over in the order of their slots."""
        size = max(SMALLEST, 1 << count.bit_length())
        if size == len(self.live) == SMALLEST and self.filled == self.used:
            return
        entries = compress(zip(self.keys, self.hashes, strict=True), self.live)
        self.allocate(size)
        keys, hashes, live, mask = self.keys, self.hashes, self.live, size - 1
        for key, code in entries:
            slot, perturb = code & mask, code
            while live[slot]:
                slot = (5 * slot + perturb + 1) & mask
                perturb >>= PERTURB_SHIFT
            keys[slot], hashes[slot], live[slot] = key, code, True

    def reserve(self, count: int) -> None:
        """Grows the table as Python 2 did before merging in that many keys."""
        self.insert_pending()
        if 3 * (self.filled + count) >= 2 * len(self.live):
            self.resize(2 * (self.used + count))

    def drop_tombstones(self) -> None:
        """Rebuilds the table if tombstones take a fifth of the slots."""
        self.insert_pending()
        if 5 * (self.filled - self.used) >= len(self.live) - 1:
            self.grow()

    def slot_of(self, key: Any) -> int:
        perturb = code = self.hash_of(key)
        mask = len(self.live) - 1
        slot: int = code & mask
        while self.hashes[slot] is not None:
            found = self.keys[slot]
            if self.hashes[slot] == code and self.live[slot] and (found is key or found == key):
                return slot
            slot = (5 * slot + perturb + 1) & mask
            perturb >>= PERTURB_SHIFT
        # An equal key of another type, which Python 2 would have hashed alike.
        return next(i for i, found in enumerate(self.keys) if self.live[i] and found == key)

    def vacate(self, slot: int) -> Any:
        key, self.keys[slot], self.live[slot] = self.keys[slot], None, False
        self.used -= 1
        if self.fake_addresses:
            self.fake_addresses.pop(key, None)
        return key

    def remove(self, key: Any) -> None:
        self.insert_pending()
        self.vacate(slot := self.slot_of(key))
        if slot == 0:  # Python 2 kept the finger in this slot's hash.
            self.finger = self.hashes[0]

    def pop(self) -> Any:
        """The key in slot 0, or else the next from the finger on. There must be one."""
        self.insert_pending()
        start = self.finger if self.finger < len(self.live) else 0
        slot = 0 if self.live[0] else self.live.find(True, start)
        slot = slot if slot >= 0 else self.live.index(True)
        self.finger = slot + 1
        return self.vacate(slot)
