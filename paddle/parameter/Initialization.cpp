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
  const auto spread = static_cast<float>(config.initial_std());
  const RandomKey key = seed["initial values"][parameter.name()];

  workers.run([&](Device&, Partition share) {
    std::vector<float> values;
    forEachChunk(share.of(parameter.size()), [&](Range piece) {
      values.clear();
      for (int64_t i = piece.begin; i < piece.end; ++i) {
        const int64_t place = parameter.globalIndex(i);
        const float draw = strategy == kNormal ? key.normal(place) : 2 * key[place].uniform(0) - 1;
        values.push_back(mean + spread * draw);
      }
      parameter.setValues(values, piece.begin);
    });
  });
}

}  // namespace paddle
