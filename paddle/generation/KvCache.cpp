#include "paddle/generation/KvCache.h"

#include <glog/logging.h>

#include <limits>

#include "paddle/kernels/Elementwise.h"

namespace paddle {

int KvCache::addTensor(int64_t width) {
  tensors_.push_back({width, DeviceArray<float>(device_)});
  return static_cast<int>(tensors_.size()) - 1;
}

void KvCache::start(std::span<const TokenIds> prompts, int slotsPerPrompt) {
  constexpr int64_t kFirstRoom = 16;
  slotsPerPrompt_ = slotsPerPrompt;
  generated_ = 0;
  slots_.clear();
  sequences_.clear();
  for (const TokenIds& prompt : prompts) {
    const auto slot = static_cast<int32_t>(slots_.size());
    sequences_.push_back({slot / slotsPerPrompt, slot, {0, std::ssize(prompt)}});
    slots_.insert(slots_.end(), slotsPerPrompt, {.promptLength = std::ssize(prompt)});
    slots_[slot].ids = prompt;
  }
  layOut(kFirstRoom);
  for (Cached& tensor : tensors_) tensor.array.reserve(rows_ * tensor.width);
}

void KvCache::extend(std::span<const Extension> extensions) {
  if (++generated_ > room_) grow();
  std::vector<Sequence> next;
  std::vector<size_t> forks;
  std::vector<bool> isTaken(slots_.size());
  for (const Extension& extension : extensions) {
    const Sequence& parent = sequences_[extension.parent];
    if (isTaken[parent.slot]) forks.push_back(next.size());
    isTaken[parent.slot] = true;
    next.push_back({parent.prompt, parent.slot, {parent.newSteps.end, parent.newSteps.end + 1}});
  }
  for (const size_t fork : forks) {
    Sequence& sequence = next[fork];
    const auto own = isTaken.begin() + int64_t{sequence.prompt} * slotsPerPrompt_;
    const auto spare = std::find(own, own + slotsPerPrompt_, false);
    CHECK(spare != own + slotsPerPrompt_);
    *spare = true;
    const auto slot = static_cast<int32_t>(spare - isTaken.begin());
    copySlot(slots_[sequence.slot], slots_[slot]);
    sequence.slot = slot;
  }
  for (size_t i = 0; i < next.size(); ++i) slots_[next[i].slot].ids.push_back(extensions[i].id);
  sequences_ = std::move(next);
}

Range KvCache::rowsOf(const Sequence& sequence) const {
  const int64_t first = slots_[sequence.slot].firstRow;
  return {first, first + sequence.newSteps.end};
}

ConstMatrix KvCache::append(int tensor, const ConstMatrix& rows) {
  const Matrix all{tensors_[tensor].array.data(), rows_, tensors_[tensor].width};
  int64_t row = 0;
  for (const Sequence& sequence : sequences_) {
    const int64_t count = sequence.newSteps.size();
    copyRows(rows.row(row), all.row(rowsOf(sequence).end - count), count, all.cols);
    row += count;
  }
  return all;
}

void KvCache::layOut(int64_t room) {
  room_ = room;
  rows_ = 0;
  for (Slot& slot : slots_) slot.firstRow = std::exchange(rows_, rows_ + slot.promptLength + room);
  if (rows_ > std::numeric_limits<int32_t>::max())
    fail("the key-value cache would have more than 2^31 rows; generate fewer sequences at once");
}

void KvCache::grow() {
  const std::vector<Slot> before = slots_;
  layOut(2 * room_);
  for (auto& [width, array] : tensors_) {
    DeviceArray<float> larger(device_, rows_ * width);
    for (size_t i = 0; i < slots_.size(); ++i) {
      copyRows(array.data() + before[i].firstRow * width,
               larger.data() + slots_[i].firstRow * width, std::ssize(slots_[i].ids), width);
    }
    array = std::move(larger);
  }
}

// A step's keys and values depend only on the prompt's other inputs and on the ids up to that step.
void KvCache::copySlot(const Slot& from, Slot& to) {
  const int64_t shared = std::ranges::mismatch(from.ids, to.ids).in1 - from.ids.begin();
  for (auto& [width, array] : tensors_) {
    copyRows(array.data() + (from.firstRow + shared) * width,
             array.data() + (to.firstRow + shared) * width, std::ssize(from.ids) - shared, width);
  }
  to.ids = from.ids;
}

void KvCache::copyRows(const float* from, float* to, int64_t rows, int64_t width) {
  if (rows > 0)
    device_.run(kernel::Unary{.x = {from, rows, width}, .y = storeIn({to, rows, width})});
}

}  // namespace paddle
