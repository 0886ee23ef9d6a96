"""v1's names. The classes are written in Python, over the few that SWIG makes in `_native`."""

# ruff: noqa: F401

from py_paddle.arguments import Arguments
from py_paddle.configs import ModelConfig, OptimizationConfig, ParameterConfig, TrainerConfig
from py_paddle.constants import *
from py_paddle.errors import IOError, RangeError, UnsupportError
from py_paddle.flags import getTrainerCount, initPaddle, isGpuVersion, isUsingGpu, setUseGpu
from py_paddle.generator import SequenceGenerator
from py_paddle.machine import Evaluator, GradientMachine, UpdateCallback
from py_paddle.matrix import Matrix
from py_paddle.optimizer import ParameterOptimizer
from py_paddle.parameter import Parameter
from py_paddle.trainer import Trainer
from py_paddle.updater import ParameterUpdater
from py_paddle.vectors import IVector, Vector
