"""The config language. A config file starts with `from paddle.trainer_config_helpers import *`."""

from . import layer_math as layer_math
from .activations import *
from .attrs import *
from .columns import *
from .config_parser_utils import *
from .data_sources import *
from .evaluators import *
from .images import *
from .layers import *
from .networks import *
from .optimizers import *
from .poolings import *
from .pretrained import *
from .run import *
from .tables import *

_HIDDEN = ("columns", "images", "layer_output", "pretrained", "run")  # Submodules that v1 lacks.

# Fixed here, so that `import *` never exports the submodule `math` in place of Python's.
__all__ = [name for name in globals() if not name.startswith("_") and name not in _HIDDEN]
