"""The tables that `paddle.train` or --input gives in place of those that the config names."""

import json
import os
from typing import Any

from paddle.errors import ConfigError

VARIABLE = "PADDLE_TABLES"  # JSON, with "train", "test" or both.


def replace_tables(train: Any, test: Any) -> tuple[Any, Any]:
    if any(hasattr(type(each), "__arrow_c_stream__") for each in (train, test)):
        raise ConfigError(
            "a config names files. To train on a frame, call paddle.train(config, train=frame)"
        )
    given = json.loads(os.environ.get(VARIABLE, "{}"))
    return given.get("train", train), given.get("test", test)


def require_tables_used(config: Any) -> None:
    has_tables = config.data_config.HasField("table") or config.test_data_config.HasField("table")
    if VARIABLE in os.environ and not has_tables:
        raise ConfigError(
            "a table was given, by --input or by paddle.train's train= or test=, but the config "
            "does not call define_table_sources, which says how to read a table"
        )
