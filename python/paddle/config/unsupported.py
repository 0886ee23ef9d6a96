"""Names of v1's low-level language that are not supported. Using one says so."""

from collections.abc import Callable
from typing import Any, NoReturn

from paddle.config.state import PREDEFINED
from paddle.errors import ConfigError

USE_A_PROVIDER = "use define_py_data_sources2 with a @provider of paddle.trainer.PyDataProvider2"
USE_ONE_MODEL = "put the layers of all multi_nn sub-models in one model"

UNSUPPORTED = {
    **dict.fromkeys(["PyData", "MultiData"], USE_A_PROVIDER),
    **dict.fromkeys(["SubModelBegin", "SubModelEnd", "EnableSubmodelSuffix"], USE_ONE_MODEL),
}


def unsupported(message: str) -> Callable[..., NoReturn]:
    def refuse(*arguments: Any, **keywords: Any) -> NoReturn:
        raise ConfigError(message)

    return refuse


for name, advice in UNSUPPORTED.items():
    PREDEFINED[name] = unsupported(f"{name} is not supported; {advice}")
