#include "paddle/parameter/ValuesBackup.h"

#include <algorithm>

namespace paddle {

ValuesBackup::ValuesBackup(std::span<Parameter> parameters) : parameters_(parameters) {
  for (const Parameter& parameter : parameters) {
    Pieces& pieces = pieces_.emplace_back();
    forEachChunk({0, parameter.size()}, [&](Range piece) {
      std::vector<float> values =
          toHost(parameter.device(), parameter.buffer(PARAMETER_VALUE) + piece.begin, piece.size());
      if (std::ranges::any_of(values, [](float x) { return x != 0; }))
        pieces[piece.begin] = std::move(values);
    });
  }
}

ValuesBackup::~ValuesBackup() {
  if (std::uncaught_exceptions() == exceptionsBefore_) return;
  for (size_t index = 0; index < pieces_.size(); ++index) restore(index);
}

void ValuesBackup::restore(size_t index) const {
  Parameter& parameter = parameters_[index];
  forEachChunk({0, parameter.size()}, [&](Range piece) {
    const auto kept = pieces_[index].find(piece.begin);
    parameter.setValues(
        kept != pieces_[index].end() ? kept->second : std::vector<float>(piece.size()),
        piece.begin);
  });
}

}  // namespace paddle
