#include "paddle/machine/InferenceModel.h"

#include "paddle/machine/tests/TestMachine.h"

namespace paddle {
namespace {

std::vector<std::string> namesIn(const auto& configs) {
  std::vector<std::string> names;
  for (const auto& config : configs) names.push_back(config.name());
  return names;
}

TEST(InferenceModel, ReplacesACostByItsPrediction) {
  const ModelConfig model = inferenceModel(embeddingModel(4), {});
  EXPECT_THAT(model.output_layer_names(), ElementsAre("y"));
  EXPECT_THAT(model.input_layer_names(), ElementsAre("word"));
  EXPECT_THAT(namesIn(model.layers()), ElementsAre("word", "embedding", "h1", "h2", "y"));
  EXPECT_EQ(model.evaluators_size(), 0);
}

TEST(InferenceModel, KeepsOnlyWhatTheNamedLayersNeed) {
  const ModelConfig model = inferenceModel(embeddingModel(4), {"h1"});
  EXPECT_THAT(namesIn(model.layers()), ElementsAre("word", "embedding", "h1"));
  EXPECT_THAT(namesIn(model.parameters()), ElementsAre("embedding.w", "h1.w"));
}

TEST(InferenceModel, PredictsWhatTheTrainingModelDoes) {
  Dice dice;
  const std::vector<HostTensor> inputs = embeddingInputs(3, dice);
  TestMachine training(embeddingModel(4), kEmbeddingSlots, 1, {.pinnedLayers = {"y"}});
  training.machine.forward(batchOf(inputs), {});
  const ValueId y = training.machine.program().pinnedLayers.at("y").value;

  TestMachine inference(inferenceModel(training.model, {}), {inputs[0].type}, 1,
                        {.lowering = {.mode = Mode::kTest}});
  inference.machine.forward(batchOf({inputs[0]}), {});
  EXPECT_LT(relativeError(inference.machine.outputs()[0][0].values,
                          training.machine.download(y)[0].values),
            1e-6);
}

TEST(InferenceModel, TurnsACrfIntoItsDecoder) {
  const ModelConfig model = inferenceModel(parseModel(R"(
    layers { name: 'x' type: 'data' size: 2 }
    layers { name: 'tag' type: 'data' size: 2 }
    layers { name: 'crf' type: 'crf' size: 2
      inputs { input_layer_name: 'x' input_parameter_name: 'w' } inputs { input_layer_name: 'tag' } }
    parameters { name: 'w' size: 8 dims: [4, 2] }
    input_layer_names: ['x', 'tag']
    output_layer_names: 'crf')"),
                                           {});
  ASSERT_THAT(namesIn(model.layers()), ElementsAre("x", "crf"));
  EXPECT_EQ(model.layers(1).type(), "crf_decoding");
  EXPECT_THAT(namesIn(model.parameters()), ElementsAre("w"));
}

TEST(InferenceModel, SuggestsTheNearestLayerName) {
  EXPECT_THAT(refusalOf([] { inferenceModel(embeddingModel(4), {"embeding"}); }),
              HasSubstr("did you mean 'embedding'?"));
}

}  // namespace
}  // namespace paddle
