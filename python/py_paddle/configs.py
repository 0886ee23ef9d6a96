"""v1's wrappers of the config messages. Whatever takes one also takes the message itself."""

import os
from typing import Any, ClassVar, Self

from google.protobuf.message import DecodeError

from paddle.config.initializers import initial_values
from paddle.config.state import Message
from paddle.proto import ModelConfig_pb2, ParameterConfig_pb2, TrainerConfig_pb2
from paddle.trainer.config_parser import parse_config
from py_paddle import errors
from py_paddle.arrays import Array


class Wrapper:
    MESSAGE: ClassVar[Any]

    def __init__(self, message: Message) -> None:
        self._message = self.MESSAGE()
        self._message.CopyFrom(message._message if isinstance(message, Wrapper) else message)

    @classmethod
    def createFromProto(cls, message: Message) -> Self:
        return cls(message)

    @classmethod
    def createFromProtoString(cls, serialized: bytes) -> Self | None:
        """None if it does not parse, or lacks a required field."""
        try:
            message = cls.MESSAGE.FromString(serialized)
        except DecodeError:
            return None
        return cls(message) if message.IsInitialized() else None

    def toProto(self) -> Message:
        return type(self)(self)._message

    def toProtoString(self) -> bytes:
        return bytes(self._message.SerializeToString())


class ModelConfig(Wrapper):
    MESSAGE = ModelConfig_pb2.ModelConfig


class ParameterConfig(Wrapper):
    MESSAGE = ParameterConfig_pb2.ParameterConfig


class OptimizationConfig(Wrapper):
    MESSAGE = TrainerConfig_pb2.OptimizationConfig


class TrainerConfig(Wrapper):
    MESSAGE = TrainerConfig_pb2.TrainerConfig

    @staticmethod
    def createFromTrainerConfigFile(path: str | os.PathLike[str]) -> "TrainerConfig":
        if not os.path.isfile(path):
            raise errors.IOError(f"there is no config file {path}")
        return TrainerConfig(parse_config(path))

    def getModelConfig(self) -> ModelConfig:
        return ModelConfig(self._message.model_config)

    def getOptimizationConfig(self) -> OptimizationConfig:
        return OptimizationConfig(self._message.opt_config)


def initial_values_of(serialized: bytes) -> Array:
    """`_native` calls this for a parameter that has an initializer."""
    return initial_values(ParameterConfig.MESSAGE.FromString(serialized))


def serialized_part(**part: Message) -> bytes:
    """A TrainerConfig with only that field."""
    return bytes(TrainerConfig.MESSAGE(**part).SerializePartialToString())
