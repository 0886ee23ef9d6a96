"""An independent implementation of PaddlePaddle v1's trainer and its config language.

`paddle.train` trains a config, and `paddle.load` opens a trained model.
"""

# Every command and every config imports this package, so it imports nothing, not even `typing`.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from paddle.api import Model, load, train
    from paddle.errors import UserError

__all__ = ["Model", "UserError", "load", "train"]


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module 'paddle' has no attribute '{name}'")
    from paddle import api

    return getattr(api, name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
