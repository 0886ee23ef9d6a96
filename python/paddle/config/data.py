"""Data sources in the low-level language."""

from paddle.config.state import Message, current, predefined
from paddle.errors import ConfigError


def install(field: str, source: Message, for_test: bool, async_load_data: bool | None) -> None:
    config = current().config
    if config.HasField(field):
        raise ConfigError(f"the {'test' if for_test else 'training'} data is defined twice")
    installed = getattr(config, field)
    installed.CopyFrom(source)
    installed.for_test = for_test
    if async_load_data is not None:
        installed.async_load_data = async_load_data
    if not installed.HasField("usage_ratio"):
        installed.usage_ratio = current().usage_ratio


@predefined
def TrainData(data_config: Message, async_load_data: bool | None = None) -> None:
    """Makes a `DataConfig` the training source."""
    install("data_config", data_config, False, async_load_data)


@predefined
def TestData(data_config: Message, async_load_data: bool | None = None) -> None:
    """Makes a `DataConfig` the test source."""
    install("test_data_config", data_config, True, async_load_data)
