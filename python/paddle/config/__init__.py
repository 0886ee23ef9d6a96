"""The low-level config language (`Layer`, `Input`, `Settings`, ...), in which helpers are written.

Running a config appends to one `TrainerConfig`, which `state.current()` holds. The layer types are
not here: each is declared beside its helper, in `trainer_config_helpers/layers`. So run a config
through `paddle.trainer.config_parser`, which imports both.
"""
