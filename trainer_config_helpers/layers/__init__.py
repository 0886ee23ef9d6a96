"""The layers, by family.

Each has a helper, such as `fc_layer`, which configs call and which returns a `LayerOutput`. Below
the helper is the declaration of its type, such as `declare_fc`, which checks sizes and creates the
parameters. The helper reaches it through `add_layer`, and the low-level language through `Layer`.
"""

import inspect

from ..default_decorators import layer_support as layer_support
from ..layer_output import LayerOutput as LayerOutput
from .attention import *
from .dense.data import *
from .dense.elementwise import *
from .dense.gradient import *
from .dense.ids import *
from .dense.linear import *
from .dense.merge import *
from .dense.mixed import *
from .dense.norms import *
from .dense.printer import *
from .dense.products import *
from .dense.projections import *
from .dense.reshape import *
from .dense.row_norms import *
from .detection import *
from .image.convolution import *
from .image.norms import *
from .image.pooling import *
from .image.transforms import *
from .loss.classification import *
from .loss.ranking import *
from .loss.regression import *
from .loss.sampled import *
from .loss.structured import *
from .recurrent.cells import *
from .recurrent.generation import *
from .recurrent.group import *
from .recurrent.rnn import *
from .sequence.convolution import *
from .sequence.pooling import *
from .sequence.slicing import *
from .sequence.token_types import *
from .type_names import *

__all__ = [k for k, v in globals().items() if not k.startswith("_") and not inspect.ismodule(v)]
