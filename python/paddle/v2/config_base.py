"""The class of layers."""

from paddle.trainer_config_helpers.layer_output import LayerOutput as Layer

__all__ = ["Layer"]
