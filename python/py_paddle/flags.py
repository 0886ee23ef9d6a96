"""The flags of `paddle train`. A machine or trainer copies them when it is made."""

from py_paddle import _native


def initPaddle(*flags: str) -> None:
    """Takes one flag in each argument, such as `--use_gpu=false`."""
    for flag in flags:
        if flag.lstrip("-").partition("=")[0] in ("help", "version"):
            raise ValueError(f"{flag} would end the program; use `paddle train {flag}`")
    _native.setFlags(list(flags))


def isUsingGpu() -> bool:
    return bool(_native.usesGpu())


def setUseGpu(use_gpu: bool) -> None:
    _native.setUseGpu(bool(use_gpu))


def isGpuVersion() -> bool:
    return "with_gpu: ON" in _native.versionText()


def getTrainerCount() -> int:
    return int(_native.trainerCount())
