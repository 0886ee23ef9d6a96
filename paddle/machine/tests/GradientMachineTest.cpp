#include "paddle/machine/tests/TestMachine.h"

namespace paddle {
namespace {

/// cost = Σ (x · (1, −2) + 0.5 − label)², on three samples whose errors are −2.5, 0.5 and 0.5.
class LinearRegression : public testing::TestWithParam<int> {
 protected:
  LinearRegression() {
    test.parameters[0].setValues(std::vector<float>{1, -2});
    test.parameters[1].setValues(std::vector<float>{0.5});
  }

  const std::vector<HostTensor> inputs{
      {.type = {TensorKind::kDense, 2}, .values = {1, 2, 3, -1, 0, 1}},
      {.type = {TensorKind::kDense, 1}, .values = {0, 5, -2}}};
  TestMachine test{parseModel(R"(
    layers { name: 'x' type: 'data' size: 2 }
    layers { name: 'label' type: 'data' size: 1 }
    layers { name: 'y' type: 'fc' size: 1 bias_parameter_name: 'b'
      inputs { input_layer_name: 'x' input_parameter_name: 'w' } }
    layers { name: 'cost' type: 'square_error' size: 1
      inputs { input_layer_name: 'y' } inputs { input_layer_name: 'label' } }
    parameters { name: 'w' size: 2 dims: [2, 1] }
    parameters { name: 'b' size: 1 dims: [1, 1] }
    input_layer_names: ['x', 'label']
    output_layer_names: 'cost')"),
                   {inputs[0].type, inputs[1].type},
                   GetParam(),
                   {.pinnedLayers = {"y"}}};
  GradientMachine& machine = test.machine;
};

// With 5 replicas, two have no sample.
INSTANTIATE_TEST_SUITE_P(Replicas, LinearRegression, testing::Values(1, 2, 3, 5));

TEST_P(LinearRegression, HasTheCostAndGradientsOfTheFormula) {
  machine.forwardBackward(batchOf(inputs), {});
  EXPECT_EQ(machine.takeCost(), 6.75);
  EXPECT_THAT(test.gradient(0), ElementsAre(-2, -10));
  EXPECT_THAT(test.gradient(1), ElementsAre(-3));
}

TEST_P(LinearRegression, CanRunBackwardSeparately) {
  EXPECT_EQ(machine.forward(batchOf(inputs), {}), 6.75);
  machine.backward();
  EXPECT_THAT(test.gradient(0), ElementsAre(-2, -10));
}

TEST_P(LinearRegression, ReturnsOutputsInSampleOrder) {
  machine.forward(batchOf(inputs), {});
  std::vector<float> y;
  for (const HostTensor& part : machine.download(machine.program().pinnedLayers.at("y").value))
    y.insert(y.end(), part.values.begin(), part.values.end());
  EXPECT_THAT(y, ElementsAre(-2.5, 5.5, -1.5));
  EXPECT_EQ(machine.outputs().size(), std::min(GetParam(), 3));
}

TEST_P(LinearRegression, AReplicaWithoutSamplesKeepsNothingOfTheBatchBefore) {
  machine.forwardBackward(batchOf(inputs), {});
  machine.forwardBackward(batchOf(inputs, {1, 2}), {});
  EXPECT_THAT(test.gradient(0), ElementsAre(3, -1));
  EXPECT_EQ(machine.outputs().size(), 1);

  const EvalResults results = machine.takeResults();
  EXPECT_EQ(results.cost, 7);
  EXPECT_EQ(results.samples, 4);
  EXPECT_EQ(machine.takeResults().samples, 0);
}

TEST_P(LinearRegression, NamesTheFirstLayerThatIsNotFinite) {
  EXPECT_EQ(machine.firstNonFiniteLayer(batchOf(inputs), {}), "");
  test.parameters[0].setValues(std::vector<float>{1e30F, 0});
  EXPECT_EQ(machine.firstNonFiniteLayer(batchOf(inputs), {}), "layer 'cost'");
}

TEST(GradientMachine, ReplicasAgreeOnADeepModelWithDropout) {
  ModelConfig model = embeddingModel(16);
  model.mutable_layers(3)->set_drop_rate(0.5);
  Dice dice;
  const Batch batch = batchOf(embeddingInputs(8, dice));
  TestMachine one(model, kEmbeddingSlots, 1);
  one.machine.forwardBackward(batch, RandomKey(1));
  const EvalResults expected = one.machine.takeResults();

  for (const int replicas : {2, 3}) {
    TestMachine several(model, kEmbeddingSlots, replicas);
    several.machine.forwardBackward(batch, RandomKey(1));
    const EvalResults results = several.machine.takeResults();
    EXPECT_NEAR(results.cost, expected.cost, 1e-5);
    EXPECT_NEAR(results.metricStates[0].sum(0), expected.metricStates[0].sum(0), 1e-6);
    for (size_t i = 0; i < one.parameters.size(); ++i)
      EXPECT_LT(relativeError(several.gradient(i), one.gradient(i)), 1e-5) << i;
  }
}

TEST(GradientMachine, GemmsDeferredForAllReplicasEqualDirectOnes) {
  ModelConfig model = embeddingModel(1024);
  model.mutable_layers(4)->mutable_inputs(0)->set_input_parameter_name("h1.w");  // Used twice.
  model.mutable_parameters()->DeleteSubrange(2, 1);
  TestMachine direct(model, kEmbeddingSlots, 1);
  TestMachine deferred(model, kEmbeddingSlots, 3);

  Dice dice;
  for (const int samples : {5, 1}) {  // Of the second batch, only the last replica has a sample.
    const Batch batch = batchOf(embeddingInputs(samples, dice));
    direct.machine.forwardBackward(batch, {});
    deferred.machine.forwardBackward(batch, {});
    EXPECT_LT(relativeError(deferred.gradient(1), direct.gradient(1)), 1e-4);
    EXPECT_EQ(deferred.machine.gradients()[2][1].dense(), nullptr);
    EXPECT_NE(deferred.machine.gradients()[2][2].dense(), nullptr) << "a small weight";
  }
}

}  // namespace
}  // namespace paddle
