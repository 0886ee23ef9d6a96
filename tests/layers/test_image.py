"""Image layers other than convolution, pooling and batch norm, beyond the recorded runs."""

import itertools
import math

import numpy as np
import pytest
from conftest import assert_mentions
from tiny_models import assert_same_parameters, parameters_after, predictions, script

from paddle.errors import ConfigError
from paddle.trainer.config_parser import BilinearInterp, Input, Layer, parse_config
from paddle.trainer_config_helpers import *

IMAGES = np.random.default_rng(0).uniform(-1, 1, (3, 4, 3, 5)).round(3)
ROWS = IMAGES.reshape(3, -1).tolist()
BOXES = [[1, 4, 1, 3, 1, 5], [2, 3, 3, 3, 2, 4], [2, 1, 1, 3, 1, 5]]  # The last is empty.


def on_images(project, text, boxes=BOXES, x=("dense_vector(60)", ROWS)):
    """A config in which `x` has IMAGES, with their geometry."""
    script(project, text, x=x, boxes=("dense_vector(6)", boxes))
    project.edit("name='x', size=60", "name='x', size=60, height=3, width=5")
    project.environment["PADDLE_GPU_BACKEND"] = "libpaddle_test_gpu.so"


def resized(images, height, width):
    for axis, count in (2, height), (3, width):
        cells = np.arange(images.shape[axis])
        places = np.linspace(0, cells[-1], count)
        mix = np.array([np.interp(places, cells, unit) for unit in np.eye(len(cells))])
        images = np.moveaxis(np.tensordot(images, mix, (axis, 0)), -1, axis)
    return images


def pyramid(images, levels, pool):
    def windows(extent, bins):
        size = math.ceil(extent / bins)
        starts = np.arange(bins) * size - (size * bins - extent + 1) // 2
        return [slice(max(start, 0), max(start + size, 0)) for start in starts]

    values = []
    for image, level in itertools.product(images, range(levels)):
        rows, columns = (windows(extent, 2**level) for extent in image.shape[1:])
        cuts = (plane[y, x] for plane, y, x in itertools.product(image, rows, columns))
        values += [pool(cut) if cut.size else 0 for cut in cuts]
    return np.array(values)


def scaled_boxes(images, factor):
    result = images.copy()
    for image, ends in zip(result, BOXES, strict=True):
        image[tuple(slice(first - 1, last) for first, last in np.reshape(ends, (3, 2)))] *= factor
    return result


def only_maxima(images):
    """0 for all but the largest pixel of each 2 x 2 window."""
    result = np.zeros_like(images)
    for y, x in itertools.product(range(0, 3, 2), range(0, 5, 2)):
        window = np.s_[..., y : y + 2, x : x + 2]
        result[window] = images[window] * (
            images[window] == images[window].max((2, 3), keepdims=True)
        )
    return result


POOLED = "img_pool_layer(x, 2, None, 4, MaxWithMaskPooling(), 2)"
TRIPLED = f"slope_intercept_layer({POOLED}, slope=3)"
CHANNELS_LAST = IMAGES.transpose(0, 2, 3, 1)
ONE_ROW_EACH = {
    "crop_layer(x, offset=[1, 2], shape=[-1, 4, 2, 3])": IMAGES[:, :, 1:, 2:],
    "crop_layer([x, maxout_layer(x, 2)], offset=[1, 0, 0], axis=1)": IMAGES[:, 1:3],
    "crop_layer(x, offset=[1], axis=1, shape=[3, 2, 1, 4])": IMAGES[:, 1:3, 1:2, 1:],
    "pad_layer(x, [2, 1], None, [0, 3])": np.pad(IMAGES, [(0, 0), (2, 1), (0, 0), (0, 3)]),
    "maxout_layer(addto_layer(x, TanhActivation()), 4)": np.tanh(IMAGES).max(1),
    "bilinear_interp_layer(x, 3, 7)": resized(IMAGES, 7, 3),
    "bilinear_interp_layer(x, 1, 1)": IMAGES[:, :, 0, 0],
    f"upsample_layer([{POOLED}] * 2, scale=2, pad_out_x=True, pad_out_y=True)": only_maxima(IMAGES),
    f"upsample_layer([{TRIPLED}, {POOLED}], None, None, None, 5, 3)": 3 * only_maxima(IMAGES),
    "rotate_layer(x, 3, 5)": np.rot90(IMAGES, -1, (2, 3)),
    "switch_order_layer(x, reshape_axis=1, act=AbsActivation())": abs(CHANNELS_LAST),
    "spp_layer(x, pyramid_height=3)": pyramid(IMAGES, 3, np.max),
    "spp_layer(x, pyramid_height=3, pool_type=AvgPooling())": pyramid(IMAGES, 3, np.mean),
    "scale_sub_region_layer(x, boxes, -2.0)": scaled_boxes(IMAGES, -2),
    "img_cmrnorm_layer(x, 99, 99.0, 0.5)": IMAGES / np.sqrt(1 + (IMAGES**2).sum(1, keepdims=True)),
}


def predicted_numbers(project, *flags):
    columns = predictions(project, *flags)
    return [np.array([row.split() for row in column], float) for column in columns]


@pytest.mark.parametrize("flags", [[], ["--use_gpu", "--optimize=false"]])
def test_values_follow_the_formulas(project, flags):
    layers = f"[{', '.join(ONE_ROW_EACH)}]"
    on_images(project, f"outputs({layers})")
    for (layer, wanted), found in zip(
        ONE_ROW_EACH.items(), predicted_numbers(project, *flags), strict=True
    ):
        np.testing.assert_allclose(found, wanted.reshape(3, -1), atol=1e-5, err_msg=layer)


@pytest.mark.parametrize(("axis", "size"), [(2, 20), (3, 4)])
def test_switch_order_makes_more_rows(project, axis, size):
    on_images(project, f"outputs(switch_order_layer(x, reshape_axis={axis}))")
    np.testing.assert_allclose(predicted_numbers(project)[0], CHANNELS_LAST.reshape(-1, size))


@pytest.mark.parametrize(
    ("source", "images"),
    [
        ("concat_layer([addto_layer(x)])", IMAGES),
        ("pad_layer(x)", IMAGES),
        ("mixed_layer(input=identity_projection(x))", IMAGES.reshape(3, 4, 5, 3)),
    ],
)
def test_block_expand_takes_the_geometry_of_the_config(project, source, images):
    blocks = "block_x=1, block_y=3, stride_x=1, stride_y=3, num_channels=4"
    on_images(project, f"outputs(block_expand_layer({source}, {blocks}))")
    whole = np.pad(images, [(0, 0), (0, 0), (0, -images.shape[2] % 3), (0, 0)])
    wanted = whole.reshape(3, 4, -1, 3, images.shape[3]).transpose(0, 2, 4, 1, 3).reshape(-1, 12)
    np.testing.assert_allclose(predicted_numbers(project)[0], wanted)


def test_cudnns_average_over_the_padding_is_one_of_the_whole_window(project):
    kind = CudnnAvgInclPadPooling
    on_images(
        project,
        f"outputs(img_pool_layer(x, 7, None, 4, {kind.__name__}(), 9, padding=2, ceil_mode=False))",
    )
    np.testing.assert_allclose(predicted_numbers(project)[0], IMAGES.sum((2, 3)) / 49, atol=1e-6)


CHAIN = """
        def smooth(x):
            x = cross_channel_norm_layer(pad_layer(x, [1, 1], [1, 0]))
            x = bilinear_interp_layer(img_cmrnorm_layer(x, 3, scale=2.0), 4, 3)
            return crop_layer(x, offset=[1, 0, 1], axis=1, shape=[0, 3, 3, 3])
        def cost(y):
            return sum_cost(fc_layer(y, 1))
"""


def test_gradients_are_derivatives_also_straight_from_the_data(project):
    text = """
        maps = img_conv_layer(x, 1, 4, act=TanhActivation())
        turned = rotate_layer(smooth(scale_sub_region_layer(maps, boxes, 3.0)), 3, 3)
        patches = block_expand_layer(maps, 2, 2, 2, 1, padding_x=1)
        bins = spp_layer(maps, pool_type=AvgPooling(), pyramid_height=3)
        pixels = switch_order_layer(maps, reshape_axis=3, act=SoftmaxActivation())
        outputs([cost(y) for y in (turned, patches, bins, pixels, cross_channel_norm_layer(x))])
    """
    on_images(project, CHAIN + text)
    project.check_gradients()


def test_sequences_of_images_train_alike_in_a_group_and_on_any_device(project):
    text = """
        maps = img_conv_layer(x, 1, 4, act=TanhActivation())
        def step(image):
            return fc_layer([smooth(image), memory('h', 2)], 2, name='h')
        outputs(cost(last_seq(recurrent_group(step, maps))), cost(first_seq(smooth(maps))))
    """
    on_images(project, CHAIN + text, x=("dense_vector_sequence(60)", [ROWS[:1], ROWS, ROWS[1:]]))
    plain = parameters_after(project, "--optimize=false")
    for flags in [], ["--use_gpu", "--trainer_count=2"]:
        assert_same_parameters(plain, parameters_after(project, *flags))


@pytest.mark.parametrize(
    ("box", "fact"),
    [
        ([0, 4, 1, 3, 1, 5], "0 as the first channel"),
        ([1, 4, 1, 4, 1, 5], "4 as the last row"),
        ([1, 4, 1, 3, 1.5, 5], "1.5 as the first column"),
    ],
)
def test_a_box_must_lie_in_the_image(project, box, fact):
    text = "outputs(sum_cost(fc_layer(scale_sub_region_layer(x, boxes, 0.0, 'masked'), 1)))"
    on_images(project, text, [*BOXES[:2], box])
    assert_mentions(project.refusal(), "'masked'", fact)


def test_an_encoder_and_decoder_with_unpooling_has_exact_gradients_on_any_device(project):
    text = """
        maps = img_separable_conv(x, 4, 2, 3, padding=1, depth_multiplier=2, act=TanhActivation())
        pooled = img_pool_layer(maps, 2, stride=2, pool_type=MaxWithMaskPooling())
        inner = img_conv_layer(pooled, 1, 2, act=TanhActivation())
        wide = upsample_layer([inner, pooled], upsample_size=5, upsample_size_y=3, name='wide')
        outputs(sum_cost(fc_layer(img_conv_layer(wide, 2, 1, act=TanhActivation()), 1)))
    """
    on_images(project, text)
    project.check_gradients()
    plain = parameters_after(project, "--optimize=false")
    assert len(plain["___separable_conv_0___depthwise_conv.w0"]) == 4 * 2 * 3 * 3
    assert len(plain["___separable_conv_0___pointwise_conv.w0"]) == 4 * 2 * 2
    assert_same_parameters(plain, parameters_after(project, "--use_gpu"))

    project.edit("upsample_size=5", "upsample_size=6")
    assert_mentions(project.train("--python=2"), "'wide' is 6 wide", "upsample_size=5")
    project.edit("upsample_size=6, upsample_size_y=3", "upsample_size=5, upsample_size_y=2")
    assert_mentions(project.refusal(), "'wide'", "10 pixels are too few")


def test_an_image_beyond_the_limit_is_refused(project):
    on_images(project, "outputs(sum_cost(bilinear_interp_layer(x, 9000, 9000, 'huge')))")
    assert_mentions(project.refusal(), "'huge'", "81000000 pixels", 2**26)


def layers_of(make, size=60, height=3, width=5):
    def config():
        settings(batch_size=1)
        outputs(make(data_layer("x", size, height=height, width=width)))

    return parse_config(config).model_config.layers


@pytest.mark.parametrize(
    ("make", "fact"),
    [
        (lambda x: maxout_layer(x, 3), "divide its 4 channels"),
        (lambda x: maxout_layer(maxout_layer(x, 2), 2), "needs num_channels"),
        (lambda x: bilinear_interp_layer(x, 4), "out_size_y"),
        (lambda x: upsample_layer([x, x], scale=2), "'x' must be an img_pool_layer"),
        (lambda x: upsample_layer([x, img_pool_layer(x, 2, None, 4)], scale=2), "same size"),
        (lambda x: upsample_layer([img_pool_layer(x, 2, None, 4)] * 2), "either a scale"),
        (lambda x: bilinear_interp_layer(x, 10**6, 10**6), "more than"),
        (lambda x: block_expand_layer(x, 2, 2), "stride_x"),
        (lambda x: block_expand_layer(x, 7, 2, 1, 1), "too large"),
        (lambda x: block_expand_layer(x, 1, 1, 1, 1, 10**9, 10**9), "more than"),
        (lambda x: pad_layer(x, pad_h=[1]), r"\[before, after\]"),
        (lambda x: pad_layer(x, pad_w=[1, -1]), "negative"),
        (lambda x: crop_layer(x, [0]), "second input, or a shape"),
        (lambda x: crop_layer(x, [2], shape=[0, 4, 2, 2]), "2 rows from offset 2"),
        (lambda x: crop_layer(x, [0], shape=[0, 3, 2, 2]), "keeps all 4 channels"),
        (lambda x: crop_layer(x, [0], shape=[0, 4, 0, 2]), "shape"),
        (lambda x: crop_layer(x, [0, 0, 0], shape=[0, 4, 2, 2]), "one for each axis"),
        (lambda x: crop_layer([fc_layer(x, 60), x], [0]), "needs a height and a width"),
        (lambda x: rotate_layer(x, 7, 2), "planes of 7 x 2"),
        (lambda x: switch_order_layer(x), "reshape_axis"),
        (lambda x: scale_sub_region_layer(x, x, 2.0), "size 6"),
        (lambda x: spp_layer(x), "pyramid_height"),
        (lambda x: spp_layer(x, pool_type=SumPooling(), pyramid_height=1), "SumPooling"),
        (lambda x: img_pool_layer(x, 2, pool_type=BasePoolingType("median")), "MaxPooling"),
        (lambda x: img_conv_group(x, [2, 2], 2, conv_padding=[1]), "conv_padding lists 1"),
    ],
)
def test_a_mistake_is_named(make, fact):
    with pytest.raises(ConfigError, match=fact):
        layers_of(make)


def test_an_image_layer_after_an_oblong_rotation_warns(caplog):
    layers_of(lambda x: fc_layer(rotate_layer(x, 3, 5), 2))
    assert not caplog.text
    layers_of(lambda x: maxout_layer(rotate_layer(x, 3, 5, "turned"), 2, 4))
    assert_mentions(caplog.text, "'turned'", "read as 3 rows of 5")


def test_the_spellings_of_releases_09_and_010():
    def make(x):
        resizing = BilinearInterp(2, 3, num_channels=2)
        Layer("resized", "bilinear_interp", inputs=Input("x", bilinear_interp=resizing))
        return [
            img_pool_layer(x, 2, "pooled", 2, img_width=8),
            spp_layer(x, "bins", 2, pyramid_height=1, img_width=2),
            maxout_layer(x, 2, 2, "largest", size_x=9, size_y=9),
            data_layer("positional", 12, 2, 3),
        ]

    layers = {layer.name: layer for layer in layers_of(make, 32, None, None)}
    shapes = {name: (layer.size, layer.height, layer.width) for name, layer in layers.items()}
    assert shapes["resized"] == (12, 3, 2)
    assert shapes["positional"] == (12, 2, 3)
    assert shapes["pooled"] == (14, 1, 7)
    assert shapes["largest"] == (16, 4, 4)
    assert layers["bins"].inputs[0].spp_conf.image_conf.img_size_y == 8


def test_small_vgg():
    layers = layers_of(lambda x: small_vgg(x, 3, 10), 3 * 32 * 32, 32, 32)
    norms = [layer for layer in layers if layer.type == "batch_norm"]
    assert [layer.drop_rate for layer in norms] == [0.3, 0, 0.4, 0, 0.4, 0.4, 0, 0.4, 0.4, 0, 0]
    pools = [layer.size for layer in layers if layer.type == "pool"]
    assert pools == [64 * 16**2, 128 * 8**2, 256 * 4**2, 512 * 2**2, 512]
    assert [(layer.type, layer.active_type, layer.drop_rate) for layer in layers[-4:]] == [
        ("addto", "", 0.5),
        ("fc", "", 0.5),
        ("batch_norm", "relu", 0),
        ("fc", "softmax", 0),
    ]


def test_vgg_16_has_its_published_number_of_parameters():
    def config():
        settings(batch_size=1)
        outputs(vgg_16_network(data_layer("x", 3 * 224 * 224), 3))

    assert sum(p.size for p in parse_config(config).model_config.parameters) == 138_357_544
