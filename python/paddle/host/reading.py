"""One pass over a provider's entries, packed into blocks."""

import dis
import inspect
import itertools
import operator
import random
from array import array
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from paddle.config.state import Message
from paddle.errors import UserError
from paddle.host.packing import BadSample, SamplePacker, refuse_lossy_scalars
from paddle.host.provider import ProviderInstance
from paddle.host.strict_check import check_strictly
from paddle.log import logger
from paddle.tracebacks import describe, user_code

NumberedSample = tuple[int, int, Any]  # The entry's index, the number within it, the sample.

MAX_OPEN_ENTRIES = 64  # Each may hold a file open, or all of it in memory.
# A block ends early at this size, which is checked every so many samples.
MAX_BLOCK_BYTES, SIZE_CHECK_INTERVAL = 8 << 20, 32


def key_of(sample: dict[str, Any], name: str) -> bytes:
    if name not in sample:
        raise BadSample(f": it has no '{name}' for --key, only {list(sample)}")
    key = sample[name]
    return key if isinstance(key, bytes) else str(key).encode(errors="surrogateescape")


def never_ends(function: Callable[..., object]) -> bool:
    """Whether it is a generator that cannot return, such as a `while True` without a `break`."""
    if not inspect.isfunction(function) or not inspect.isgeneratorfunction(function):
        return False
    code = list(dis.get_instructions(function))
    returns = {step.positions for step in code if step.opname in ("RETURN_VALUE", "RETURN_CONST")}
    # Python 2's rule for StopIteration is added as a handler whose parts all have one position.
    return returns <= {step.positions for step in code if step.opname == "CHECK_EXC_MATCH"}


class PassReader:
    """Iterates over a provider's samples for one pass, in order or interleaved.

    Attributes:
        own: the indices of the entries that it reads, by default all.
    """

    def __init__(
        self,
        provider: ProviderInstance,
        interleave_seed: int | None,
        announce: Callable[[str], None],
        own: range | None = None,
    ) -> None:
        self.provider = provider
        self.own = range(len(provider.entries)) if own is None else own
        self.announce = announce
        self.activity = "reading"
        self.skipped = 0
        self.samples = (
            self.in_order() if interleave_seed is None else self.interleaved(interleave_seed)
        )

    def now_reading(self, entries: list[str]) -> None:
        more = ", ..." if len(entries) > 10 else ""
        self.activity = f"the provider was reading {', '.join(entries[:10])}{more}"
        self.announce(self.activity)

    def entry_samples(self, index: int) -> Iterator[NumberedSample]:
        entry, number = self.provider.entries[index], 0
        try:
            for number, sample in enumerate(
                self.provider.generator(self.provider.settings, entry), 1
            ):
                yield index, number, sample
        except (Exception, SystemExit) as error:
            raise UserError(
                f"{entry}, sample {number + 1}: the provider raised {describe(error)}"
            ) from None

    def in_order(self) -> Iterator[NumberedSample]:
        for index in self.own:
            self.now_reading([self.provider.entries[index]])
            yield from self.entry_samples(index)

    def interleaved(self, seed: int) -> Iterator[NumberedSample]:
        """Each sample is from a random open entry. As one ends, a random other takes its place."""
        self.now_reading(self.provider.entries)
        generator = random.Random(seed)
        choose = generator.randrange
        order = list(self.own)
        opens_all = self.provider.version1_order or never_ends(self.provider.generator)
        max_open = len(order) if opens_all else MAX_OPEN_ENTRIES
        if len(order) > max_open:
            generator.shuffle(order)
        waiting = map(self.entry_samples, order)
        unfinished = list(itertools.islice(waiting, max_open))
        while unfinished:
            chosen = choose(len(unfinished))
            if sample := next(unfinished[chosen], None):
                yield sample
            else:
                unfinished[chosen : chosen + 1] = itertools.islice(waiting, 1)

    def read(self, count: int, block: Message) -> bool:
        """Packs up to `count` samples into the block. Returns whether more may follow."""
        self.announce(self.activity)
        refuse_lossy_scalars()  # Again for each block, since a provider may reset the filters.
        provider = self.provider
        packer = SamplePacker(provider.names, provider.types, provider.by_name)
        entries, numbers, weights = array("i"), array("i"), array("i")
        is_strict, is_weighed = provider.settings.check, provider.settings.calc_batch_size
        next_check, has_more = min(count, SIZE_CHECK_INTERVAL), True
        for entry, number, sample in self.samples:
            try:
                values = packer.in_input_order(sample)
                if is_strict:
                    values = check_strictly(values, provider)
                packer.add(values)
                if provider.key:
                    block.keys.append(key_of(sample, provider.key))
            except BadSample as problem:
                self.refuse_or_skip(f"{provider.entries[entry]}, sample {number}{problem}")
                continue
            entries.append(entry)
            numbers.append(number)
            weights.append(self.weight_of(values, entry, number) if is_weighed else 1)
            if len(weights) == next_check:
                if next_check == count or packer.size() >= MAX_BLOCK_BYTES:
                    break
                next_check = min(count, next_check + SIZE_CHECK_INTERVAL)
        else:
            has_more = False

        packer.write_to(block)
        block.entries, block.numbers, block.weights = map(bytes, (entries, numbers, weights))
        if not has_more and self.skipped:
            logger.warning("Skipped %d bad samples in this pass", self.skipped)
            self.skipped = 0
        return has_more

    def refuse_or_skip(self, message: str) -> None:
        if not (self.provider.settings.check and self.provider.declared.check_fail_continue):
            raise UserError(message) from None
        logger.warning("Skipping %s", message)
        self.skipped += 1

    def weight_of(self, values: Sequence[Any], entry: int, number: int) -> int:
        with user_code(f"{self.provider.entries[entry]}, sample {number}: calc_batch_size"):
            weight = operator.index(self.provider.settings.calc_batch_size(list(values)))
            if not 0 <= weight < 2**31:
                raise UserError(f"it returned {weight}")
            return weight
