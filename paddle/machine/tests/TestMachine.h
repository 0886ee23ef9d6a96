#pragma once

#include <google/protobuf/text_format.h>

#include <cmath>

#include "paddle/backend/cpu/CpuDevice.h"
#include "paddle/base/tests/TestSupport.h"
#include "paddle/machine/GradientMachine.h"

namespace paddle {

inline ModelConfig parseModel(const std::string& text) {
  ModelConfig model;
  EXPECT_TRUE(google::protobuf::TextFormat::ParseFromString("type: 'nn' " + text, &model));
  return model;
}

/// The samples in `range` of `columns`, as part of a batch that has them all.
inline Batch batchOf(const std::vector<HostTensor>& columns, Range range) {
  const auto block = std::make_shared<const SampleBlock>(SampleBlock{.slots = columns});
  Batch batch{.size = range.size(), .firstSample = range.begin};
  for (int64_t i = range.begin; i < range.end; ++i)
    batch.samples.push_back({block, static_cast<int32_t>(i)});
  return batch;
}

inline Batch batchOf(const std::vector<HostTensor>& columns) {
  return batchOf(columns, {0, columns[0].rows()});
}

inline constexpr int kVocabulary = 7;

/// word → embedding → two tanh layers of `width` → one number → squared error. The parameters are
/// in that order. `embeddingFields` go into the config of the embedding table.
inline ModelConfig embeddingModel(int width, const std::string& embeddingFields = "") {
  return parseModel(fmt::format(R"(
    layers {{ name: 'word' type: 'data' size: {vocabulary} }}
    layers {{ name: 'label' type: 'data' size: 1 }}
    layers {{ name: 'embedding' type: 'mixed' size: {width}
      inputs {{ input_layer_name: 'word' input_parameter_name: 'embedding.w'
        proj_conf {{ type: 'table' name: 'p' input_size: {vocabulary} output_size: {width} }} }} }}
    layers {{ name: 'h1' type: 'fc' size: {width} active_type: 'tanh'
      inputs {{ input_layer_name: 'embedding' input_parameter_name: 'h1.w' }} }}
    layers {{ name: 'h2' type: 'fc' size: {width} active_type: 'tanh'
      inputs {{ input_layer_name: 'h1' input_parameter_name: 'h2.w' }} }}
    layers {{ name: 'y' type: 'fc' size: 1
      inputs {{ input_layer_name: 'h2' input_parameter_name: 'y.w' }} }}
    layers {{ name: 'cost' type: 'square_error' size: 1
      inputs {{ input_layer_name: 'y' }} inputs {{ input_layer_name: 'label' }} }}
    parameters {{ name: 'embedding.w' size: {embeddingSize} dims: [{vocabulary}, {width}] {fields} }}
    parameters {{ name: 'h1.w' size: {square} dims: [{width}, {width}] }}
    parameters {{ name: 'h2.w' size: {square} dims: [{width}, {width}] }}
    parameters {{ name: 'y.w' size: {width} dims: [{width}, 1] }}
    evaluators {{ name: 'total' type: 'sum' input_layers: 'label' }}
    input_layer_names: ['word', 'label']
    output_layer_names: 'cost')",
                                fmt::arg("vocabulary", kVocabulary), fmt::arg("width", width),
                                fmt::arg("embeddingSize", kVocabulary * width),
                                fmt::arg("square", width * width),
                                fmt::arg("fields", embeddingFields)));
}

/// Random inputs for `embeddingModel`.
inline std::vector<HostTensor> embeddingInputs(int samples, Dice& dice) {
  return {{.type = {TensorKind::kId, kVocabulary}, .ids = dice.ints(samples, 0, kVocabulary - 1)},
          {.type = {TensorKind::kDense, 1}, .values = dice.floats(samples)}};
}

inline const std::vector<TensorType> kEmbeddingSlots = {{TensorKind::kId, kVocabulary},
                                                        {TensorKind::kDense, 1}};

/// A machine on CPU threads, with all that it needs. Its initial values depend only on the model.
struct TestMachine {
  TestMachine(ModelConfig config, const std::vector<TensorType>& slots, int replicas,
              const MachineOptions& options = {},
              const std::map<std::string, Partition>& shards = {})
      : model(std::move(config)),
        workers(cpuDevices(replicas), /*threads=*/3),
        parameters(makeParameters(model, workers, shards)),
        machine(model, parameters, slots, workers, options) {
    constexpr int kPeriod = 1009;  // A prime, so that rows differ. Drawing every value is slow.
    Dice dice;
    for (Parameter& parameter : parameters) {
      const float limit = 2 / std::sqrt(static_cast<float>(parameter.globalRows()));
      const std::vector<float> pattern = dice.floats(kPeriod, -limit, limit);
      float* values = parameter.buffer(PARAMETER_VALUE);
      for (int64_t i = 0; i < parameter.size(); ++i)
        values[i] = pattern[parameter.globalIndex(i) % kPeriod];
    }
  }

  /// Summed over the replicas.
  std::vector<float> gradient(size_t index) const {
    return denseSumOnHost(machine.gradients(), index, parameters[index]);
  }

  ModelConfig model;
  Workers workers;
  Parameters parameters;
  GradientMachine machine;
};

/// ‖actual − expected‖ / ‖expected‖, which is NaN or infinite if `expected` is all zero.
inline double relativeError(const std::vector<float>& actual, const std::vector<float>& expected) {
  if (actual.size() != expected.size()) return NAN;
  double error = 0;
  double norm = 0;
  for (size_t i = 0; i < expected.size(); ++i) {
    error += (actual[i] - expected[i]) * (actual[i] - expected[i]);
    norm += expected[i] * expected[i];
  }
  return std::sqrt(error / norm);
}

}  // namespace paddle
