#include "paddle/trainer/Initializer.h"

#include <glog/logging.h>

namespace paddle {

std::vector<float> initialValuesFrom(PythonHost& python, uint32_t seed,
                                     const ParameterConfig& config) {
  host::Request request;
  host::ReadInitialValues& read = *request.mutable_read_initial_values();
  *read.mutable_parameter() = config;
  read.set_seed(seed);

  std::vector<float> values(config.size());
  forEachChunk({0, std::ssize(values)}, [&](Range piece) {
    read.set_first(piece.begin);
    read.set_count(piece.size());
    const host::Reply reply = python.call(request);
    CHECK_EQ(reply.values().size(), piece.size() * sizeof(float));
    std::ranges::copy(reply.values(), reinterpret_cast<char*>(&values[piece.begin]));
  });
  return values;
}

void setWholeValues(Parameter& parameter, std::span<const float> whole) {
  if (!parameter.isSharded()) return parameter.setValues(whole);
  for (int64_t first = 0; first < parameter.size(); first += parameter.width())
    parameter.setValues(whole.subspan(parameter.globalIndex(first), parameter.width()), first);
}

}  // namespace paddle
