#include "paddle/data/tables/SampleEncoder.h"

#include <algorithm>
#include <utility>

namespace paddle {

SampleEncoder::SampleEncoder(DataConfig data, TableSchema schema,
                             const std::vector<std::string>& slotNames,
                             const TokenizerSource& tokenizers)
    : data_(std::move(data)), schema_(std::move(schema)) {
  for (const std::string& name : slotNames) {
    const auto found = std::ranges::find_if(schema_.inputs(), [&](const InputSchema& input) {
      return input.declared().layer() == name;
    });
    if (found == schema_.inputs().end()) fail("there are no columns for data layer '{}'", name);
    if (found->declared().kind() == TableInput::TOKENS)
      tokenizers_.try_emplace(inputs_.size(), *found, tokenizers);
    inputs_.push_back(*found);
    encoders_.emplace_back(*found, data_, schema_.version1_rules());
  }
}

std::vector<TensorType> SampleEncoder::types() const {
  std::vector<TensorType> types;
  for (const FeatureEncoder& encoder : encoders_) types.push_back(encoder.type());
  return types;
}

bool SampleEncoder::append(const TableRow& row, std::vector<HostTensor>& columns) {
  if (!data_.has_prediction() && row.lacksTarget()) {
    withoutTarget_.add(row, "");
    return false;
  }
  for (size_t slot = 0; slot < encoders_.size(); ++slot) {
    if (encoders_[slot].skips(row, slot)) return false;
  }
  for (size_t slot = 0; slot < encoders_.size(); ++slot)
    encoders_[slot].append(row, slot, columns[slot]);
  return true;
}

std::vector<const HostTensor*> SampleEncoder::tokenize(std::span<const TableRow> rows,
                                                       std::vector<HostTensor>& columns) const {
  std::vector<const HostTensor*> filled;
  for (const auto& [slot, tokenizer] : tokenizers_) {
    tokenizer.encode(rows, slot, columns[slot]);
    filled.push_back(&columns[slot]);
  }
  return filled;
}

void SampleEncoder::logSkipped() {
  if (std::exchange(hasLogged_, true)) return;
  withoutTarget_.log("Rows without a target are skipped");
  for (const FeatureEncoder& encoder : encoders_) encoder.logSkipped();
}

}  // namespace paddle
