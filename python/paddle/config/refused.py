"""Names of v1's low-level language that are not built yet, or not supported. Using one says so."""

# ruff: noqa: SIM905 (long lists of names read better as text)

from collections.abc import Callable
from typing import Any, NoReturn

from paddle.config.layer import LAYER_TYPES
from paddle.config.state import PREDEFINED
from paddle.errors import ConfigError

USE_A_PROVIDER = "use define_py_data_sources2 with a @provider of paddle.trainer.PyDataProvider2"
USE_ONE_MODEL = "put the layers of all multi_nn sub-models in one model"

UNSUPPORTED = {
    **dict.fromkeys(["PyData", "MultiData"], USE_A_PROVIDER),
    **dict.fromkeys(["SubModelBegin", "SubModelEnd", "EnableSubmodelSuffix"], USE_ONE_MODEL),
}

UNBUILT_NAMES = """
BilinearInterp BlockExpand Conv Conv3D ConvOperator ConvProjection ConvTransOperator
ConvTransProjection Image MaxOut Norm Pad Pool Pool3d SpatialPyramidPool BatchNormLayer
BilinearInterpLayer BlockExpandLayer Conv3DLayer ConvLayer ConvLayerBase ConvTransLayer
ConvTransLayerBase CropLayer CrossEntropyOverBeamLayer DetectionOutputLayer MaxOutLayer
MultiBoxLossLayer NormLayer PadLayer Pool3DLayer PoolLayer PriorBoxLayer ROIPoolLayer RotateLayer
ScaleSubRegionLayer SpatialPyramidPoolLayer SwitchOrderLayer
""".split()

UNBUILT_TYPES = """
batch_norm bilinear_interp blockexpand conv conv3d convt crop cross_entropy_over_beam cudnn_conv
cudnn_convt deconv3d detection_output exconv exconvt maxout multibox_loss norm pad pool pool3d
priorbox roi_pool rotate scale_sub_region spp switch_order
""".split()


def refusal(message: str) -> Callable[..., NoReturn]:
    def refuse(*arguments: Any, **keywords: Any) -> NoReturn:
        raise ConfigError(message)

    return refuse


# A real definition wins, whether it comes before or after these.
for name, advice in UNSUPPORTED.items():
    PREDEFINED.setdefault(name, refusal(f"{name} is not supported; {advice}"))
for name in UNBUILT_NAMES:
    PREDEFINED.setdefault(name, refusal(f"{name} is part of v1, but is not built yet"))
for name in UNBUILT_TYPES:
    LAYER_TYPES.setdefault(
        name, refusal(f"layer type '{name}' is part of v1, but is not built yet")
    )
