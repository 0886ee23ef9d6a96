#include "paddle/layers/tests/LayerTest.h"

namespace paddle {
namespace {

using DenseLayers = LayerTest;

TEST_F(DenseLayers, FcIsAMatmulABiasAndAnActivation) {
  data("x", dense(2, {1, 2, 3, -4}));
  parameter("w", 2, {1, 0, -1, 2, 1, 0});
  parameter("b", 1, {0, 1, 4});
  const std::string fc = R"pb(type: "fc"
                              size: 3
                              active_type: "relu"
                              bias_parameter_name: "b"
                              inputs { input_layer_name: "x" input_parameter_name: "w" })pb";
  EXPECT_THAT(opsOf(fc), ElementsAre("fused_linear", "fused_linear", "elementwise"));
  const HostTensor y = forward(fc);
  EXPECT_EQ(y.type, (TensorType{TensorKind::kDense, 3}));
  EXPECT_THAT(y.values, ElementsAre(5, 3, 3, 0, 0, 1));
}

TEST_F(DenseLayers, FcRefusesAWeightOfAnotherShapeAndIds) {
  data("x", dense(2, {1, 2}));
  data("word", ids(2, {1}));
  parameter("w", 2, {1, 2, 3, 4, 5, 6});
  EXPECT_EQ(
      errorOf(R"pb(type: "fc"
                   size: 2
                   inputs { input_layer_name: "x" input_parameter_name: "w" })pb"),
      "layer 'out': it needs a weight of 2 x 2 for data layer 'x', but parameter 'w' is 2 x 3");
  EXPECT_THAT(
      errorOf(R"pb(type: "fc"
                   size: 3
                   inputs { input_layer_name: "word" input_parameter_name: "w" })pb"),
      HasSubstr("(ids go into an embedding_layer), but data layer 'word' gives integer_value"));
}

TEST_F(DenseLayers, MixedAddsAnEmbeddingAndASlice) {
  data("word", ids(3, {2, -1}));
  data("x", dense(3, {10, 20, 30, 40, 50, 60}));
  parameter("embedding", 3, {1, 2, 3, 4, 5, 6});
  EXPECT_THAT(valuesOf(R"pb(type: "mixed"
                            size: 2
                            inputs {
                              input_layer_name: "word"
                              input_parameter_name: "embedding"
                              proj_conf { type: "table" output_size: 2 }
                            }
                            inputs {
                              input_layer_name: "x"
                              proj_conf { type: "identity_offset" offset: 1 output_size: 2 }
                            })pb"),
              ElementsAre(25, 36, 50, 60));
  EXPECT_EQ(errorOf(R"pb(type: "mixed"
                         size: 2
                         inputs {
                           input_layer_name: "x"
                           proj_conf { type: "identity_offset" offset: 2 output_size: 2 }
                         })pb"),
            "layer 'out': an input of size 3 has no columns 2 to 3");
}

TEST_F(DenseLayers, CosSimIsScaled) {
  data("a", dense(2, {3, 4, 1, 0}));
  data("b", dense(2, {4, 3, -2, 0}));
  EXPECT_THAT(valuesOf(R"pb(type: "cos"
                            size: 1
                            cos_scale: 5
                            inputs { input_layer_name: "a" }
                            inputs { input_layer_name: "b" })pb"),
              near({4.8, -5}));
}

TEST_F(DenseLayers, RepeatTilesOrInterleaves) {
  data("x", dense(2, {1, 2}));
  const std::string repeat = R"pb(type: "featmap_expand"
                                  num_filters: 2
                                  inputs { input_layer_name: "x" })pb";
  EXPECT_THAT(valuesOf(repeat), ElementsAre(1, 2, 1, 2));
  EXPECT_THAT(valuesOf(repeat + " user_arg: 'as_col_vec'"), ElementsAre(1, 1, 2, 2));
}

TEST_F(DenseLayers, MaxIdIsAnArgmax) {
  data("x", dense(3, {1, 7, 7, 9, 2, 3}));
  const std::string maxId = R"pb(type: "maxid"
                                 inputs { input_layer_name: "x" })pb";
  EXPECT_THAT(opsOf(maxId), ElementsAre("argmax"));
  const HostTensor y = forward(maxId);
  EXPECT_EQ(y.type, (TensorType{TensorKind::kId, 3}));
  EXPECT_THAT(y.ids, ElementsAre(1, 0));
}

}  // namespace
}  // namespace paddle
