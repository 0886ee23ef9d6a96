#include <cmath>

#include "paddle/layers/tests/LayerTest.h"

namespace paddle {
namespace {

using DetectionLayers = LayerTest;

TEST_F(DetectionLayers, PriorBoxCentersABoxOnEachPixelOfTheFeatureMap) {
  image("map", 1, 2, {0, 0});
  image("picture", 10, 20, std::vector<float>(200));
  EXPECT_THAT(valuesOf(R"pb(type: "priorbox"
                            size: 16
                            inputs {
                              input_layer_name: "map"
                              priorbox_conf {
                                min_size: 4
                                variance: [ 1, 2, 3, 4 ]
                              }
                            }
                            inputs { input_layer_name: "picture" })pb"),
              near({0.15, 0.3, 0.35, 0.7, 1, 2, 3, 4, 0.65, 0.3, 0.85, 0.7, 1, 2, 3, 4}));
}

constexpr const char* kDetectionOutput =
    R"pb(type: "detection_output"
         inputs {
           input_layer_name: "priors"
           detection_output_conf { num_classes: 2 input_num: 1 nms_threshold: 0.5 }
         }
         inputs { input_layer_name: "offsets" }
         inputs { input_layer_name: "logits" })pb";

// The two priors have an IoU of 0.8, and score 1/2 and 3/4.
TEST_F(DetectionLayers, NmsKeepsTheBetterOfTwoOverlappingBoxes) {
  data("priors", dense(16, {0, 0, 0.5, 0.5, 1, 1, 1, 1, 0, 0, 0.5, 0.4, 1, 1, 1, 1}));
  data("offsets", dense(8, std::vector<float>(8)));
  data("logits", dense(4, {0, 0, 0, std::log(3.F)}));
  EXPECT_THAT(valuesOf(kDetectionOutput), near({0, 1, 0.75, 0, 0, 0.5, 0.4}));
}

TEST_F(DetectionLayers, EachPriorNeedsFourOffsets) {
  data("priors", dense(16, std::vector<float>(16)));
  data("offsets", dense(6, std::vector<float>(6)));
  data("logits", dense(4, std::vector<float>(4)));
  EXPECT_EQ(
      errorOf(kDetectionOutput),
      "layer 'out': it has 2 priors, so input_loc must have 2 x 4 = 8 values in all, but has 6");
}

TEST_F(DetectionLayers, RoiPoolGivesARowForEachRegion) {
  image("x", 2, 2, {1, 2, 3, 4});
  data("regions", dense(5, {0, 0, 0, 1, 0, 0, 0, 0, 0, 1}));
  EXPECT_THAT(valuesOf(R"pb(type: "roi_pool"
                            size: 1
                            inputs {
                              input_layer_name: "x"
                              roi_pool_conf { pooled_width: 1 pooled_height: 1 spatial_scale: 1 }
                            }
                            inputs { input_layer_name: "regions" })pb"),
              ElementsAre(2, 3));
}

}  // namespace
}  // namespace paddle
