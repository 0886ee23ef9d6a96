#include "paddle/distributed/SparseGradExchange.h"

namespace paddle {
namespace {

template <class Visit>
void forEachParameterIn(const MessageBuffer& packed, const Visit& visit) {
  for (message::Reader reader(packed); !reader.isDone();) {
    const int index = reader.takeOne<int>();
    const std::span<const int32_t> rows = reader.take<int32_t>();
    visit(index, rows, reader.take<float>());
  }
}

}  // namespace

SparseGradExchange::SparseGradExchange(Communicator communicator, const Parameters& parameters,
                                       std::vector<int> indices, Workers& workers)
    : communicator_(communicator),
      parameters_(parameters),
      indices_(std::move(indices)),
      workers_(workers),
      rowsByOwner_(communicator.worldSize()),
      outgoing_(communicator.worldSize()) {
  for (const Workers::WorkerSlot& slot : workers.workerSlots())
    slotRows_.emplace_back(*slot.device);
}

bool SparseGradExchange::hasRowsIn(std::span<const Gradients> replicas) const {
  return std::ranges::any_of(replicas, [&](const Gradients& own) {
    return std::ranges::any_of(indices_, [&](int index) { return own[index].sparse().count > 0; });
  });
}

void SparseGradExchange::run(std::span<Gradients> replicas) {
  workers_.runOnWorkerSlots([&](size_t slot) {
    slotRows_[slot].packed.clear();
    for (const int index : indices_) coalesce(slot, index, replicas);
  });
  std::ranges::for_each(outgoing_, &MessageBuffer::clear);
  for (const SlotRows& slotRows : slotRows_)
    forEachParameterIn(slotRows.packed,
                       [&](int index, auto rows, auto sums) { route(index, rows, sums); });
  communicator_.allToAll(outgoing_, incoming_);

  for (Gradients& own : replicas) {
    for (const int index : indices_) own[index].clearSparse();
  }
  receive(replicas[0]);
}

void SparseGradExchange::coalesce(size_t slot, int index, std::span<const Gradients> replicas) {
  const auto& [worker, device, partition] = workers_.workerSlots()[slot];
  SlotRows& own = slotRows_[slot];
  own.parts.clear();
  for (const Gradients& gradients : replicas) {
    const Gradient& gradient = gradients[index];
    if (gradient.device().ordinal() == device->ordinal() && gradient.sparse().count > 0)
      own.parts.push_back(gradient.sparse());
  }
  if (own.parts.empty()) return;

  const int64_t width = parameters_[index].width();
  const kernel::CoalescedRows coalesced =
      own.coalescer.coalesce(own.parts, parameters_[index].globalRows(), width, partition);
  const int32_t count = toHost(*device, coalesced.count);
  if (count == 0) return;
  message::putOne(own.packed, index);
  const std::span<int32_t> rows = message::extend<int32_t>(own.packed, count);
  device->download(coalesced.rows, rows.data(), rows.size_bytes());
  const std::span<float> sums = message::extend<float>(own.packed, count * width);
  device->download(coalesced.sums.data, sums.data(), sums.size_bytes());
}

void SparseGradExchange::route(int index, std::span<const int32_t> rows,
                               std::span<const float> sums) {
  const Parameter& parameter = parameters_[index];
  if (!parameter.isSharded()) {
    for (MessageBuffer& to : outgoing_) {
      message::putOne(to, index);
      message::put(to, rows);
      message::put(to, sums);
    }
    return;
  }

  // The gradient's row ids are indices into the fetched rows.
  const std::vector<int32_t>& fetched = parameter.fetched().rows;
  const int ranks = communicator_.worldSize();
  const int64_t width = parameter.width();
  for (std::vector<int32_t>& owned : rowsByOwner_) owned.clear();
  for (int32_t i = 0; i < std::ssize(rows); ++i)
    rowsByOwner_[fetched[rows[i]] % ranks].push_back(i);

  for (int owner = 0; owner < ranks; ++owner) {
    const std::vector<int32_t>& owned = rowsByOwner_[owner];
    if (owned.empty()) continue;
    MessageBuffer& to = outgoing_[owner];
    message::putOne(to, index);
    std::ranges::transform(owned, message::extend<int32_t>(to, owned.size()).begin(),
                           [&](int32_t i) { return fetched[rows[i]] / ranks; });
    float* next = message::extend<float>(to, owned.size() * width).data();
    for (const int32_t i : owned) next = std::copy_n(&sums[i * width], width, next);
  }
}

void SparseGradExchange::receive(Gradients& gradients) const {
  for (const MessageBuffer& from : incoming_) {
    forEachParameterIn(from, [&](int index, auto rows, auto sums) {
      Device& device = gradients[index].device();
      const int64_t count = std::ssize(rows);
      const auto* ids = static_cast<const int32_t*>(device.stage(rows.data(), rows.size_bytes()));
      const auto* values = static_cast<const float*>(device.stage(sums.data(), sums.size_bytes()));
      gradients[index].addRows({.rows = count, .nnz = count, .columnIndices = ids},
                               {values, count, parameters_[index].width()});
    });
  }
}

}  // namespace paddle
