#include "paddle/layers/tests/LayerTest.h"

namespace paddle {
namespace {

using ImageLayers = LayerTest;

TEST_F(ImageLayers, ConvolutionDoesNotFlipItsFilter) {
  image("x", 3, 3, {1, 2, 3, 4, 5, 6, 7, 8, 9});
  parameter("w", 1, {1, 2, 3, 4});
  const std::string conv = R"pb(type: "exconv"
                                num_filters: 1
                                inputs {
                                  input_layer_name: "x"
                                  input_parameter_name: "w"
                                  conv_conf {
                                    channels: 1
                                    groups: 1
                                    img_size: 3
                                    output_x: 2
                                    filter_size: 2
                                    filter_size_y: 2
                                    stride: 1
                                    stride_y: 1
                                  }
                                })pb";
  EXPECT_THAT(valuesOf(conv + " size: 4"), near({37, 47, 67, 77}));
  EXPECT_EQ(errorOf(conv + " size: 9"), "layer 'out': it has size 9, but its filters give 4");
}

TEST_F(ImageLayers, PoolingRunsInNhwcAndReturnsNchw) {
  image("x", 1, 4, {1, 3, 2, 0, -1, -2, 5, 7});
  const std::string pool = R"pb(type: "pool"
                                inputs {
                                  input_layer_name: "x"
                                  pool_conf {
                                    pool_type: "max-projection"
                                    channels: 2
                                    img_size: 4
                                    img_size_y: 1
                                    output_x: 2
                                    output_y: 1
                                    size_x: 2
                                    size_y: 1
                                    stride: 2
                                  }
                                })pb";
  EXPECT_THAT(opsOf(pool), ElementsAre("convert_layout", "pool", "convert_layout"));
  EXPECT_THAT(valuesOf(pool), ElementsAre(3, 2, -1, 7));
}

TEST_F(ImageLayers, BatchNormUsesTheBatchInTrainingAndTheMovingAveragesInTesting) {
  data("x", dense(1, {1, 3}));
  parameter("scale", 1, {2});
  parameter("mean", 1, {1});
  parameter("variance", 1, {16});
  parameter("shift", 1, {10});
  const std::string norm =
      R"pb(type: "batch_norm"
           size: 1
           epsilon: 0
           bias_parameter_name: "shift"
           inputs {
             input_layer_name: "x"
             input_parameter_name: "scale"
             image_conf { channels: 1 }
           }
           inputs { input_layer_name: "x" input_parameter_name: "mean" }
           inputs { input_layer_name: "x" input_parameter_name: "variance" })pb";
  EXPECT_THAT(valuesOf(norm), near({8, 12}));
  options.mode = Mode::kTest;
  EXPECT_THAT(valuesOf(norm), near({10, 11}));
}

TEST_F(ImageLayers, MaxoutTakesGroupsOfAdjacentChannels) {
  image("x", 1, 2, {1, 8, 2, 7, 6, 3, 5, 4});
  const auto maxout = [](int groups) {
    return "type: 'maxout' inputs { input_layer_name: 'x' maxout_conf { groups: " +
           std::to_string(groups) + " image_conf { channels: 4 img_size: 2 img_size_y: 1 } } }";
  };
  EXPECT_THAT(valuesOf(maxout(2)), ElementsAre(2, 8, 6, 4));
  EXPECT_EQ(errorOf(maxout(3)), "layer 'out': its 4 channels do not make groups of 3");
}

TEST_F(ImageLayers, RotateTurnsClockwise) {
  image("x", 2, 3, {1, 2, 3, 4, 5, 6});
  EXPECT_THAT(valuesOf(R"pb(type: "rotate"
                            size: 6
                            height: 2
                            width: 3
                            inputs { input_layer_name: "x" })pb"),
              ElementsAre(4, 1, 5, 2, 6, 3));
}

}  // namespace
}  // namespace paddle
