"""Signal handling in the Python child, whose end the trainer decides."""

import ctypes
import os
import signal
import threading

PR_SET_PDEATHSIG = 1


def ignore_signal(number: int, frame: object) -> None:
    """Unlike SIG_IGN, a handler does not pass to the programs that a provider starts."""


def reset_in_forks(numbers: set[int | signal.Signals]) -> None:
    """Restores default handlers in forked children, which multiprocessing ends with SIGTERM.

    The signals are blocked during the fork, since one may arrive before the child has run a line.
    """
    forking = threading.local()

    def block() -> None:
        forking.mask = signal.pthread_sigmask(signal.SIG_BLOCK, numbers)

    def unblock() -> None:
        signal.pthread_sigmask(signal.SIG_SETMASK, forking.mask)

    def reset() -> None:
        for number in numbers:
            if signal.getsignal(number) is ignore_signal:
                signal.signal(number, signal.SIG_DFL)
        unblock()

    os.register_at_fork(before=block, after_in_parent=unblock, after_in_child=reset)


def die_with_parent() -> None:
    ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)


def defer_signals_to_parent() -> None:
    """Dies with the parent, and ignores the signals that the parent handles.

    Those are the signals that are blocked when this process starts.
    """
    die_with_parent()
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    handled = signal.pthread_sigmask(signal.SIG_BLOCK, [])
    for number in handled:
        signal.signal(number, ignore_signal)
        signal.siginterrupt(number, False)
    reset_in_forks(handled)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, handled)
