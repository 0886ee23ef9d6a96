#include "paddle/distributed/SparseGradExchange.h"

#include "paddle/kernels/SparseRowGrad.h"

namespace paddle {
namespace {

template <class Visit>
void forEachTableIn(const MessageBuffer& tables, const Visit& visit) {
  for (parcel::Reader reader(tables); !reader.isDone();) {
    const int table = reader.takeOne<int>();
    const std::span<const int32_t> rows = reader.take<int32_t>();
    visit(table, rows, reader.take<float>());
  }
}

}  // namespace

SparseGradExchange::SparseGradExchange(Communicator communicator, const Parameters& parameters,
                                       std::vector<int> tables, Workers& workers)
    : communicator_(communicator),
      parameters_(parameters),
      tables_(std::move(tables)),
      workers_(workers),
      rowsByOwner_(communicator.worldSize()),
      outgoing_(communicator.worldSize()) {
  for (const Workers::WorkerSlot& seat : workers.workerSlots()) mergers_.emplace_back(*seat.device);
}

bool SparseGradExchange::hasRowsIn(std::span<const Gradients> threads) const {
  return std::ranges::any_of(threads, [&](const Gradients& own) {
    return std::ranges::any_of(tables_, [&](int table) { return own[table].sparse().count > 0; });
  });
}

void SparseGradExchange::sum(std::span<Gradients> threads) {
  workers_.runOnWorkerSlots([&](size_t seat) {
    mergers_[seat].merged.clear();
    for (const int table : tables_) merge(seat, table, threads);
  });
  std::ranges::for_each(outgoing_, &MessageBuffer::clear);
  for (const Merger& merger : mergers_)
    forEachTableIn(merger.merged,
                   [&](int table, auto rows, auto sums) { address(table, rows, sums); });
  communicator_.allToAll(outgoing_, incoming_);

  for (Gradients& own : threads) {
    for (const int table : tables_) own[table].clearSparse();
  }
  receive(threads[0]);
}

void SparseGradExchange::merge(size_t seat, int table, std::span<const Gradients> threads) {
  Device& device = *workers_.workerSlots()[seat].device;
  Merger& own = mergers_[seat];
  own.terms.clear();
  int64_t most = 0;
  for (const Gradients& gradients : threads) {
    const Gradient& gradient = gradients[table];
    if (gradient.device().ordinal() != device.ordinal() || gradient.sparse().count == 0) continue;
    own.terms.push_back(gradient.sparse());
    most += gradient.sparse().count;
  }
  if (most == 0) return;

  most = std::min(most, parameters_[table].globalRows());
  const int64_t width = parameters_[table].width();
  device.run(
      kernel::CoalesceRows{.terms = own.terms,
                           .share = workers_.workerSlots()[seat].share,
                           .merged = {.count = own.count.data(),
                                      .rows = own.rows.reserve(most),
                                      .sums = {own.sums.reserve(most * width), most, width}}});
  const int32_t count = toHost(device, own.count.data());
  if (count == 0) return;
  parcel::putOne(own.merged, table);
  const std::span<int32_t> rows = parcel::extend<int32_t>(own.merged, count);
  device.download(own.rows.data(), rows.data(), rows.size_bytes());
  const std::span<float> sums = parcel::extend<float>(own.merged, count * width);
  device.download(own.sums.data(), sums.data(), sums.size_bytes());
}

void SparseGradExchange::address(int table, std::span<const int32_t> rows,
                                 std::span<const float> sums) {
  const Parameter& parameter = parameters_[table];
  if (!parameter.isSharded()) {
    for (MessageBuffer& to : outgoing_) {
      parcel::putOne(to, table);
      parcel::put(to, rows);
      parcel::put(to, sums);
    }
    return;
  }

  // The batch knew these rows by their places among the fetched ones.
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
    parcel::putOne(to, table);
    std::ranges::transform(owned, parcel::extend<int32_t>(to, owned.size()).begin(),
                           [&](int32_t i) { return fetched[rows[i]] / ranks; });
    float* next = parcel::extend<float>(to, owned.size() * width).data();
    for (const int32_t i : owned) next = std::copy_n(&sums[i * width], width, next);
  }
}

void SparseGradExchange::receive(Gradients& gradients) const {
  for (const MessageBuffer& from : incoming_) {
    forEachTableIn(from, [&](int table, auto rows, auto sums) {
      Device& device = gradients[table].device();
      const int64_t count = std::ssize(rows);
      const auto* ids = static_cast<const int32_t*>(device.stage(rows.data(), rows.size_bytes()));
      const auto* values = static_cast<const float*>(device.stage(sums.data(), sums.size_bytes()));
      gradients[table].addRows({.rows = count, .entries = count, .columns = ids},
                               {values, count, parameters_[table].width()});
    });
  }
}

}  // namespace paddle
