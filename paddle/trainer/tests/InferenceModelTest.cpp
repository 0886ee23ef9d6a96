#include "paddle/base/tests/TestSupport.h"
#include "paddle/machine/InferenceModel.h"

namespace paddle {
namespace {

using testing::ElementsAre;

struct InferenceModel : testing::Test {
  InferenceModel() {
    for (const char* name : {"x", "label"}) {
      add(name, "data", {});
      model.add_input_layer_names(name);
    }
    add("hidden", "fc", {"x"});
    add("scores", "fc", {"hidden"});
  }

  void add(const char* name, const char* type, const std::vector<std::string>& inputs) {
    LayerConfig& layer = *model.add_layers();
    layer.set_name(name);
    layer.set_type(type);
    for (const std::string& input : inputs) layer.add_inputs()->set_input_layer_name(input);
  }

  /// With the last layer as the config's output.
  ModelConfig pruned(const std::vector<std::string>& layers = {}) {
    model.clear_output_layer_names();
    model.add_output_layer_names(model.layers().rbegin()->name());
    return inferenceModel(model, layers);
  }

  ModelConfig model;
};

TEST_F(InferenceModel, ASumOfCostsGivesEachPredictionOnce) {
  add("a", "square_error", {"scores", "label"});
  add("b", "rank-cost", {"hidden", "scores", "label"});
  add("total", "addto", {"a", "b"});
  EXPECT_THAT(pruned().output_layer_names(), ElementsAre("scores", "hidden"));
  EXPECT_THAT(pruned().input_layer_names(), ElementsAre("x"));
  EXPECT_EQ(pruned({"hidden"}).layers_size(), 2);
  EXPECT_THAT(pruned({"a"}).input_layer_names(), ElementsAre("x", "label"));
  EXPECT_THROW(pruned({"hiden"}), Error);
}

TEST_F(InferenceModel, ACrfGivesItsBestPath) {
  add("cost", "crf", {"scores", "label"});
  EXPECT_EQ(pruned().layers().rbegin()->type(), "crf_decoding");
  EXPECT_THAT(pruned().input_layer_names(), ElementsAre("x"));

  add("path", "crf_decoding", {"scores", "label"});
  add("total", "addto", {"cost"});
  EXPECT_THAT(pruned().output_layer_names(), ElementsAre("path"));
  EXPECT_THAT(pruned().input_layer_names(), ElementsAre("x"));
}

TEST_F(InferenceModel, ASampledCostHasNoPrediction) {
  add("cost", "nce", {"scores", "label"});
  EXPECT_THROW(pruned(), Error);
}

}  // namespace
}  // namespace paddle
