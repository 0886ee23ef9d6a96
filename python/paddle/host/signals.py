"""A signal to the process group reaches the Python child too, but the trainer decides its end."""

import ctypes
import os
import signal
import threading

PR_SET_PDEATHSIG = 1


def carry_on(number: int, frame: object) -> None:
    """Unlike SIG_IGN, a handler does not pass to the programs that a provider starts."""


def reset_in_forks(numbers: set[int | signal.Signals]) -> None:
    """multiprocessing ends its workers with SIGTERM, perhaps before they have run a line."""
    forking = threading.local()

    def block() -> None:
        forking.mask = signal.pthread_sigmask(signal.SIG_BLOCK, numbers)

    def unblock() -> None:
        signal.pthread_sigmask(signal.SIG_SETMASK, forking.mask)

    def reset() -> None:
        for number in numbers:
            if signal.getsignal(number) is carry_on:
                signal.signal(number, signal.SIG_DFL)
        unblock()

    os.register_at_fork(before=block, after_in_parent=unblock, after_in_child=reset)


def leave_stopping_to_parent() -> None:
    """Dies with the parent, and outlives the signals that it handles, which it has blocked here."""
    ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    handled = signal.pthread_sigmask(signal.SIG_BLOCK, [])
    for number in handled:
        signal.signal(number, carry_on)
        signal.siginterrupt(number, False)
    reset_in_forks(handled)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, handled)
