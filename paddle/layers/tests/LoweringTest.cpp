#include <set>
#include <sstream>

#include "paddle/layers/LayerContext.h"
#include "paddle/layers/tests/LayerTest.h"

namespace paddle {
namespace {

using LoweringTest = LayerTest;

TEST(LayerTypes, EachTypeOfV1IsRegistered) {
  std::istringstream types(
      "addto auc-validation average batch_norm bilinear_interp blockexpand clip concat concat2 "
      "conv3d conv_shift convex_comb cos cos_vm crf crf_decoding crop cross_entropy_over_beam "
      "ctc cudnn_batch_norm cudnn_conv cudnn_convt data_norm deconv3d detection_output dot_prod "
      "eos_id exconv exconvt expand factorization_machine fc featmap_expand gated_recurrent "
      "get_output gru_step hsigmoid huber huber_classification huber_regression interpolation "
      "kmax_seq_score l2_distance lambda_cost lstm_step lstmemory max maxid maxout mdlstmemory "
      "mixed mkldnn_batch_norm mkldnn_conv mkldnn_lrn mkldnn_pool multi-class-cross-entropy "
      "multi_binary_label_cross_entropy multi_class_cross_entropy_with_selfnorm multibox_loss "
      "multiplex nce norm out_prod pad pnpair-validation pool pool3d power prelu print priorbox "
      "rank-cost recurrent resize roi_pool rotate row_conv row_l2_norm sampling_id scale_shift "
      "scale_sub_region scaling selective_fc seq_slice seqconcat seqlastins seqreshape "
      "slope_intercept smooth_l1 soft_binary_class_cross_entropy spp square_error "
      "sub_nested_seq subseq sum_cost sum_to_one_norm switch_order tensor trans warp_ctc ");
  for (std::string type; types >> type;)
    EXPECT_NE(Registry<LayerFunction>::find(type), nullptr) << type;
}

TEST(LayerTypesDeathTest, ATypeCannotBeRegisteredTwice) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const LayerFunction identity = [](LayerContext& layer) { return layer.any(0); };
  EXPECT_DEATH(LayerTypes({{"fc", identity}}), "Check failed.* fc");
}

TEST_F(LoweringTest, ErrorsNameTheLayerAndItsLineInTheConfig) {
  data("x", dense(1, {1}));
  EXPECT_EQ(errorOf(R"pb(type: "magic"
                         source_line: "net.py:7"
                         inputs { input_layer_name: "x" })pb"),
            "layer 'out' (net.py:7): unknown layer type 'magic'");
  EXPECT_EQ(errorOf(R"pb(type: "addto"
                         size: 1
                         active_type: "gentle"
                         inputs { input_layer_name: "x" })pb"),
            "layer 'out': unknown activation 'gentle'");
  EXPECT_EQ(errorOf(R"pb(type: "addto"
                         size: 1
                         inputs { input_layer_name: "y" })pb"),
            "layer 'out' reads 'y', which is no layer");
  EXPECT_EQ(errorOf(R"pb(type: "addto")pb"), "layer 'out': it has no inputs");
}

TEST_F(LoweringTest, ADataLayerMustBeAsWideAsItsSlot) {
  data("x", dense(2, {1, 2})).set_size(3);
  EXPECT_EQ(errorOf(R"pb(type: "addto"
                         size: 3
                         inputs { input_layer_name: "x" })pb"),
            "data layer 'x' has size 3, but the data source declares it as dense_vector(2)");
}

TEST_F(LoweringTest, DropoutMasksInTrainingAndScalesInTesting) {
  data("x", dense(64, std::vector<float>(64, 4)));
  const std::string layer = R"pb(type: "addto"
                                 size: 64
                                 drop_rate: 0.25
                                 inputs { input_layer_name: "x" })pb";
  const std::vector<float> masked = valuesOf(layer);
  EXPECT_THAT(std::set(masked.begin(), masked.end()), ElementsAre(0, 4));
  options.mode = Mode::kTest;
  EXPECT_EQ(valuesOf(layer), std::vector<float>(64, 3));
}

}  // namespace
}  // namespace paddle
