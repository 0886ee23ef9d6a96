#include <cmath>
#include <numbers>

#include "paddle/layers/tests/LayerTest.h"

namespace paddle {
namespace {

using LossLayers = LayerTest;

constexpr float kLn2 = std::numbers::ln2_v<float>;

TEST_F(LossLayers, CrossEntropyLimitsTheIdsOfItsLabelSlot) {
  data("p", dense(2, {0.5, 0.5, 0.75, 0.25}));
  data("label", ids(9, {0, 1}));
  const std::string loss = R"pb(type: "multi-class-cross-entropy"
                                inputs { input_layer_name: "p" }
                                inputs { input_layer_name: "label" })pb";
  EXPECT_THAT(valuesOf(loss), near({kLn2, 2 * kLn2}));

  const Graph graph = lower(loss);
  const ValueInfo& label = *std::ranges::find(graph.values, 1, &ValueInfo::slot);
  ASSERT_EQ(label.idLimits.size(), 1);
  EXPECT_EQ(label.idLimits[0].count, 2);
  EXPECT_EQ(label.idLimits[0].reason, "layer 'out' has 2 classes");
}

TEST_F(LossLayers, CrossEntropyRefusesADenseLabel) {
  data("p", dense(2, {0.5, 0.5}));
  EXPECT_EQ(errorOf(R"pb(type: "multi-class-cross-entropy"
                         inputs { input_layer_name: "p" }
                         inputs { input_layer_name: "p" })pb"),
            "layer 'out': it needs integer_value, but data layer 'p' gives dense_vector");
}

TEST_F(LossLayers, AWeightScalesTheLossButCoeffDoesNot) {
  data("x", dense(2, {1, 2, 0, 0}));
  data("y", dense(2, {0, 4, 3, 0}));
  data("weight", dense(1, {2, 0.5}));
  EXPECT_THAT(valuesOf(R"pb(type: "square_error"
                            coeff: 7
                            inputs { input_layer_name: "x" }
                            inputs { input_layer_name: "y" }
                            inputs { input_layer_name: "weight" })pb"),
              ElementsAre(10, 4.5));
}

// The paths 00, 01, 10 and 11 score 2, −2, 0 and 1.
TEST_F(LossLayers, ACrfScoresTransitions) {
  data("x", sequences(dense(2, {2, 0, 0, 1}), {0, 2}));
  data("tags", sequences(ids(2, {1, 1}), {0, 2}));
  parameter("w", 4, {0, 0, 0, 0, 0, -5, 0, 0});
  const float logZ = std::log(std::exp(2.F) + std::exp(-2.F) + 1 + std::exp(1.F));
  EXPECT_THAT(valuesOf(R"pb(type: "crf"
                            inputs { input_layer_name: "x" input_parameter_name: "w" }
                            inputs { input_layer_name: "tags" })pb"),
              near({logZ - 1}));
  EXPECT_THAT(forward(R"pb(type: "crf_decoding"
                           inputs { input_layer_name: "x" input_parameter_name: "w" })pb")
                  .ids,
              ElementsAre(0, 0));
}

// Of the four paths, only blank-blank does not spell the label. The blank is the last class.
TEST_F(LossLayers, CtcSumsOverAlignments) {
  data("p", sequences(dense(2, {0.5, 0.5, 0.75, 0.25}), {0, 2}));
  data("label", sequences(ids(1, {0}), {0, 1}));
  EXPECT_THAT(valuesOf(R"pb(type: "ctc"
                            inputs { input_layer_name: "p" }
                            inputs { input_layer_name: "label" })pb"),
              near({-std::log(1 - 0.5F * 0.25F)}));
  EXPECT_EQ(errorOf(R"pb(type: "warp_ctc"
                         size: 2
                         blank: 2
                         inputs { input_layer_name: "p" }
                         inputs { input_layer_name: "label" })pb"),
            "layer 'out': blank is 2; it must be below its size, 2");
}

// Class 2 of 4 goes right at the root, with σ(ln 3) = 3/4, and then left, with 1/2.
TEST_F(LossLayers, HsigmoidFollowsThePathToItsLabel) {
  data("x", dense(1, {1}));
  data("label", ids(4, {2}));
  parameter("w", 3, {std::log(3.F), 9, 0});
  EXPECT_THAT(valuesOf(R"pb(type: "hsigmoid"
                            num_classes: 4
                            inputs { input_layer_name: "x" input_parameter_name: "w" }
                            inputs { input_layer_name: "label" })pb"),
              near({-std::log(0.375F)}));
}

}  // namespace
}  // namespace paddle
