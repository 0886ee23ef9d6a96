"""The name that `layer_math` had in v1's 0.9."""

from .layer_math import *
