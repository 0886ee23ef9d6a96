"""Names of v1's config language that are not built yet. Using one says so."""

from typing import Any, NoReturn

from paddle.errors import ConfigError

NAMES = """
detection_map_evaluator batch_norm_layer bilinear_interp_layer block_expand_layer conv_operator
conv_projection crop_layer cross_channel_norm_layer detection_output_layer img_cmrnorm_layer
img_conv3d_layer img_conv_layer img_pool3d_layer img_pool_layer maxout_layer multibox_loss_layer
pad_layer priorbox_layer roi_pool_layer rotate_layer scale_sub_region_layer spp_layer
switch_order_layer img_conv_bn_pool img_conv_group simple_img_conv_pool small_vgg vgg_16_network
""".split()


class Placeholder:
    def __init__(self, name: str) -> None:
        self.__name__ = name

    def __call__(self, *arguments: Any, **keywords: Any) -> NoReturn:
        raise ConfigError(f"{self.__name__} is part of v1, but is not built yet")

    def __getattr__(self, attribute: str) -> NoReturn:
        if attribute.startswith("_"):
            raise AttributeError(attribute)
        self()


def add_placeholders(namespace: dict[str, Any]) -> None:
    for name in NAMES:
        namespace.setdefault(name, Placeholder(name))
