#include "paddle/layers/tests/LayerTest.h"

namespace paddle {
namespace {

using RecurrentLayers = LayerTest;

// These layers name no activations, so all are linear and the arithmetic is exact.

TEST_F(RecurrentLayers, ASimpleRnnRestartsWithEachSequenceInEitherDirection) {
  data("x", sequences(dense(1, {4, 1, 2, 3}), {0, 1, 4}));
  parameter("w", 1, {2});
  const std::string rnn = R"pb(type: "recurrent"
                               size: 1
                               inputs { input_layer_name: "x" input_parameter_name: "w" })pb";
  EXPECT_THAT(opsOf(rnn), ElementsAre("simple_rnn"));
  EXPECT_THAT(valuesOf(rnn), ElementsAre(4, 1, 4, 11));
  EXPECT_THAT(valuesOf(rnn + " reversed: true"), ElementsAre(4, 17, 8, 3));
}

// c₀ = 3 · 2 and h₀ = 1 · c₀. Then c₁ = 1 · (1 + h₀) + (2 + c₀) · c₀ = 55, and h₁ = 3 · c₁.
TEST_F(RecurrentLayers, AnLstmHasAPeepholeAtTheEndOfItsBias) {
  data("x", sequences(dense(4, {2, 3, 5, 1, 1, 1, 2, 3}), {0, 2}));
  parameter("w", 1, {1, 0, 0, 0});
  parameter("b", 1, {0, 0, 0, 0, 0, 1, 0});
  EXPECT_THAT(valuesOf(R"pb(type: "lstmemory"
                            size: 1
                            bias_parameter_name: "b"
                            inputs { input_layer_name: "x" input_parameter_name: "w" })pb"),
              ElementsAre(6, 165));
}

// h₀ = 0.5 · 4, and h₁ = 0.75 · h₀ + 0.25 · (1 + 3 · h₀ · 2).
TEST_F(RecurrentLayers, AGrusUpdateGateWeighsTheCandidate) {
  data("x", sequences(dense(3, {0.5, 1, 4, 0.25, 3, 1}), {0, 2}));
  parameter("w", 1, {0, 0, 2});
  EXPECT_THAT(valuesOf(R"pb(type: "gated_recurrent"
                            size: 1
                            inputs { input_layer_name: "x" input_parameter_name: "w" })pb"),
              ElementsAre(2, 4.75));
}

TEST_F(RecurrentLayers, AnLstmRefusesAWrongWidthOrActivation) {
  data("x", sequences(dense(4, {1, 2, 3, 4}), {0, 1}));
  parameter("w", 1, {1, 2, 3, 4});
  EXPECT_EQ(errorOf(R"pb(type: "lstmemory"
                         size: 2
                         inputs { input_layer_name: "x" input_parameter_name: "w" })pb"),
            "layer 'out': it needs an input of size 8, but data layer 'x' has size 4");
  EXPECT_EQ(errorOf(R"pb(type: "lstmemory"
                         size: 1
                         active_type: "abs"
                         inputs { input_layer_name: "x" input_parameter_name: "w" })pb"),
            "layer 'out': its activations must be sigmoid, tanh, relu or linear, not 'abs'");
}

constexpr const char* kRunningSumGroup =
    R"pb(layers { name: "g" type: "recurrent_layer_group" }
         layers { name: "x@g" type: "scatter_agent" size: 1 }
         layers { name: "previous@g" type: "agent" size: 1 }
         layers {
           name: "sum@g"
           type: "addto"
           size: 1
           inputs { input_layer_name: "x@g" }
           inputs { input_layer_name: "previous@g" }
         }
         sub_models {
           name: "g"
           is_recurrent_layer_group: true
           layer_names: [ "x@g", "previous@g", "sum@g" ]
           in_links { layer_name: "x" link_name: "x@g" }
           memories { layer_name: "sum@g" link_name: "previous@g" }
           out_links { layer_name: "sum@g" link_name: "out" }
         })pb";

TEST_F(RecurrentLayers, AGroupIsOneLoopWhoseMemoryStartsAtZero) {
  data("x", sequences(dense(1, {4, 1, 2, 3}), {0, 1, 4}));
  merge(kRunningSumGroup);
  EXPECT_THAT(opsOf("type: 'gather_agent'"), ElementsAre("full_per_sample", "recurrent_group"));
  const HostTensor y = forward("type: 'gather_agent'");
  EXPECT_THAT(y.values, ElementsAre(4, 1, 3, 6));
  EXPECT_THAT(y.sequences.starts, ElementsAre(0, 1, 4));
}

TEST_F(RecurrentLayers, AGroupNeedsASequence) {
  data("x", dense(1, {4}));
  merge(kRunningSumGroup);
  EXPECT_THAT(errorOf("type: 'gather_agent'"),
              HasSubstr("layer 'g': a recurrent group needs a sequence to step through"));
}

}  // namespace
}  // namespace paddle
