"""The config language. A config file starts with `from paddle.trainer_config_helpers import *`."""

from . import unbuilt
from .activations import *
from .attrs import *
from .config_parser_utils import *
from .data_sources import *
from .evaluators import *
from .layers import *
from .networks import *
from .optimizers import *

unbuilt.add_placeholders(globals())
