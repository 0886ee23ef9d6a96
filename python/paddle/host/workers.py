"""One pass over a provider's entries by several forked processes: `@provider(num_workers=N)`."""

import contextlib
import multiprocessing
import random
import weakref
from collections import deque
from collections.abc import Callable, Iterable
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from typing import NamedTuple

from paddle.config.state import Message
from paddle.errors import UserError
from paddle.host import randomness, signals
from paddle.host.provider import ProviderInstance
from paddle.host.reading import PassReader
from paddle.proto.Host_pb2 import Block

BLOCK_SAMPLES = 256


class Worker(NamedTuple):
    process: BaseProcess
    blocks: Connection
    entries: list[str]


def send_blocks(reader: PassReader, seed: int, pipe: Connection) -> None:
    """Sends (block, whether more follow) until the end, or until a UserError, which it sends."""
    signals.die_with_parent()
    randomness.seed(seed)
    has_more = True
    try:
        while has_more:
            block = Block()
            has_more = reader.read(BLOCK_SAMPLES, block)
            pipe.send((block.SerializeToString(), has_more))
    except UserError as error:
        pipe.send(str(error))


def stop(workers: Iterable[Worker]) -> None:
    for worker in workers:
        worker.process.kill()
        worker.process.join()


class ParallelPassReader:
    """Worker i reads every N-th entry from i on, with random generators of its own.

    Their blocks are taken in turn, so the order does not depend on their speeds.
    """

    def __init__(
        self,
        provider: ProviderInstance,
        interleave_seed: int | None,
        announce: Callable[[str], None],
    ) -> None:
        self.provider = provider
        self.workers: deque[Worker] = deque()
        weakref.finalize(self, stop, self.workers)
        announce("the provider's workers were reading")
        context = multiprocessing.get_context("fork")
        for first in range(provider.workers):
            own = range(first, len(provider.entries), provider.workers)
            reader = PassReader(provider, interleave_seed, lambda activity: None, own)
            blocks, pipe = context.Pipe()
            arguments = reader, random.getrandbits(32), pipe
            process = context.Process(target=send_blocks, args=arguments, daemon=True)
            with contextlib.closing(pipe):
                try:
                    process.start()
                except OSError as error:
                    raise UserError(f"cannot start the provider's num_workers: {error}") from None
            self.workers.append(Worker(process, blocks, [provider.entries[i] for i in own]))

    def read(self, count: int, block: Message) -> bool:
        """As `PassReader.read`, but a block has the workers' size, not `count`."""
        if not self.workers:
            return False
        worker = self.workers[0]
        try:
            message = worker.blocks.recv()
        except (EOFError, OSError):
            worker.process.join()
            raise UserError(
                f"a worker of the provider ended (status {worker.process.exitcode}) while reading "
                f"{', '.join(worker.entries[:10])}"
            ) from None
        if isinstance(message, str):
            raise UserError(message)
        packed, has_more = message
        block.MergeFromString(packed)
        if has_more:
            self.workers.rotate(-1)
        else:
            self.workers.popleft().process.join()
        return bool(self.workers)
