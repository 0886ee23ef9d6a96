"""Attributes of parameters and of layers."""

from paddle.trainer_config_helpers.attrs import (
    ExtraAttr,
    ExtraLayerAttribute,
    HookAttr,
    HookAttribute,
    ParamAttr,
    ParameterAttribute,
)

Extra = ExtraAttr
Hook = HookAttr
Param = ParamAttr

__all__ = [
    "Extra",
    "ExtraAttr",
    "ExtraLayerAttribute",
    "Hook",
    "HookAttr",
    "HookAttribute",
    "Param",
    "ParamAttr",
    "ParameterAttribute",
]
