#include "paddle/parameter/ValuesBackup.h"

#include <algorithm>

namespace paddle {

ValuesBackup::ValuesBackup(std::span<Parameter> parameters) : parameters_(parameters) {
  for (const Parameter& parameter : parameters) {
    Chunks& chunks = chunks_.emplace_back();
    forEachChunk({0, parameter.size()}, [&](Range chunk) {
      std::vector<float> values = parameter.values(chunk);
      if (std::ranges::any_of(values, [](float x) { return x != 0; }))
        chunks[chunk.begin] = std::move(values);
    });
  }
}

ValuesBackup::~ValuesBackup() {
  if (std::uncaught_exceptions() == exceptionsBefore_) return;
  for (size_t index = 0; index < chunks_.size(); ++index) restore(index);
}

void ValuesBackup::restore(size_t index) const {
  Parameter& parameter = parameters_[index];
  forEachChunk({0, parameter.size()}, [&](Range chunk) {
    const auto kept = chunks_[index].find(chunk.begin);
    parameter.setValues(
        kept != chunks_[index].end() ? kept->second : std::vector<float>(chunk.size()),
        chunk.begin);
  });
}

}  // namespace paddle
