"""`Settings`: the optimizer's configuration, by the names of its protobuf fields."""

from typing import Any

from paddle.config.fields import as_float, set_fields
from paddle.config.no_effect import no_effect
from paddle.config.state import ConfigState, current, predefined
from paddle.errors import ConfigError, did_you_mean
from paddle.tracebacks import user_line

TRAINER_SETTINGS = ("save_dir", "init_model_path", "start_pass")
V1_DEFAULTS = {"learning_rate": 1.0, "learning_rate_schedule": "poly"}
# v1 writes out every other field's default. Whether these are set at all has a meaning.
OPTIONAL_FIELDS = ("max_average_window", "use_sparse_remote_updater", "gradient_clipping_threshold")
FIRST_OWN_FIELD = 1000  # v1 has none of the fields from this number on.


@predefined
def Settings(**settings: Any) -> None:
    """Sets fields of the `OptimizationConfig`, or `save_dir`, `init_model_path` and `start_pass`.

    Calls add up, with those of `settings()` too, and the last value wins.

    Example:
        Settings(learning_method="torch_momentum", save_dir="models")
    """
    state = current()
    known = [*state.config.opt_config.DESCRIPTOR.fields_by_name, *TRAINER_SETTINGS, "usage_ratio"]
    for name, value in settings.items():
        if name not in known:
            raise ConfigError(f"unknown setting '{name}'{did_you_mean(name, known)}")
        state.setting_lines[name] = user_line()
        if name == "usage_ratio":
            state.usage_ratio = as_float(value, name)
            continue
        message = state.config if name in TRAINER_SETTINGS else state.config.opt_config
        message.ClearField(name)
        set_fields(message, **{name: value})


@predefined
def cluster_config(**ignored: Any) -> None:
    """Does nothing, as in v1."""
    if ignored:
        no_effect(
            "cluster_config",
            "on a cluster or off it",
            "remove it, and see doc/how-to/train-on-several-machines.md",
        )


def fill_in_defaults(state: ConfigState) -> None:
    optimization = state.config.opt_config
    for field in optimization.DESCRIPTOR.fields:
        is_written = field.number < FIRST_OWN_FIELD and field.name not in OPTIONAL_FIELDS
        if is_written and not optimization.HasField(field.name):
            setattr(optimization, field.name, V1_DEFAULTS.get(field.name, field.default_value))
    for name in ("save_dir", "start_pass"):
        setattr(state.config, name, getattr(state.config, name))
    for name in ("data_config", "test_data_config"):
        source = getattr(state.config, name)
        if state.config.HasField(name) and not source.HasField("usage_ratio"):
            source.usage_ratio = state.usage_ratio
