#include "paddle/parameter/Initialization.h"

namespace paddle {

void randomize(Parameter& parameter, RandomKey seed, Workers& workers) {
  enum Strategy { kNormal = 0, kUniform = 1 };
  const ParameterConfig& config = parameter.config();
  const int strategy = config.initial_strategy();
  if (strategy != kNormal && strategy != kUniform) {
    fail("parameter '{}' has initial_strategy {}; it must be 0 (normal) or 1 (uniform)",
         parameter.name(), strategy);
  }
  const auto mean = static_cast<float>(config.initial_mean());
  const auto stddev = static_cast<float>(config.initial_std());
  const RandomKey key = seed["initial values"][parameter.name()];

  workers.runOn(parameter.device(), [&](Device&, Partition partition) {
    std::vector<float> values;
    forEachChunk(partition.of(parameter.size()), [&](Range chunk) {
      values.assign(chunk.size(), mean);
      for (int64_t i = chunk.begin; i < chunk.end && stddev != 0; ++i) {
        const int64_t index = parameter.globalIndex(i);
        const float draw = strategy == kNormal ? key.normal(index) : 2 * key[index].uniform(0) - 1;
        values[i - chunk.begin] = mean + stddev * draw;
      }
      parameter.setValues(values, chunk.begin);
    });
  });
}

}  // namespace paddle
