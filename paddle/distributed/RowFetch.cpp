#include "paddle/distributed/RowFetch.h"

#include "paddle/kernels/Products.h"

namespace paddle {

RowFetch::RowFetch(Communicator communicator, const Program& program, Parameters& parameters)
    : communicator_(communicator),
      wanted_(communicator.worldSize()),
      outgoing_(communicator.worldSize()) {
  for (const ShardLookup& lookup : program.lookups) {
    Parameter* parameter = &parameters[lookup.parameter];
    auto table = std::ranges::find(tables_, parameter, &Table::parameter);
    if (table == tables_.end()) {
      Device& device = parameter->device();
      table = tables_.insert(
          table, {parameter, {}, DeviceArray<int32_t>(device), DeviceArray<float>(device)});
    }
    table->slots.push_back(lookup.slot);
  }
}

void RowFetch::fetchFor(const Batch& batch) {
  if (tables_.empty()) return;
  std::ranges::for_each(outgoing_, &MessageBuffer::clear);
  for (const Table& table : tables_) {
    listRows(table, batch);
    ask(*table.parameter);
  }
  communicator_.allToAll(outgoing_, incoming_);

  std::ranges::for_each(outgoing_, &MessageBuffer::clear);
  for (int rank = 0; rank < communicator_.worldSize(); ++rank) {
    parcel::Reader request(incoming_[rank]);
    for (Table& table : tables_) answer(table, request.take<int32_t>(), outgoing_[rank]);
  }
  communicator_.allToAll(outgoing_, incoming_);

  std::vector<parcel::Reader> replies(incoming_.begin(), incoming_.end());
  for (const Table& table : tables_) store(*table.parameter, replies);
}

void RowFetch::listRows(const Table& table, const Batch& batch) {
  const auto forEachRun = [&](const auto& visit) {
    for (const int slot : table.slots) {
      for (const Sample& sample : batch.samples) {
        const Column& column = sample.block->columns[slot];
        const Range entries = column.entriesOf(sample.index);
        visit(std::span(column.ids).subspan(entries.begin, entries.size()));
      }
    }
  };
  int64_t most = 0;
  forEachRun([&](std::span<const int32_t> ids) { most += std::ssize(ids); });

  FetchedRows& fetched = table.parameter->fetched();
  fetched.rows.resize(most);
  fetched.places.restart(most, fetched.rows.data());
  forEachRun([&](std::span<const int32_t> ids) {
    for (const int32_t id : ids) {
      if (id >= 0) fetched.places.numberOf(id);
    }
  });
  fetched.rows.resize(fetched.places.count());
}

void RowFetch::ask(const Parameter& table) {
  const int ranks = communicator_.worldSize();
  for (std::vector<int32_t>& rows : wanted_) rows.clear();
  for (const int32_t row : table.fetched().rows) wanted_[row % ranks].push_back(row / ranks);
  for (int rank = 0; rank < ranks; ++rank) parcel::put(outgoing_[rank], wanted_[rank]);
}

void RowFetch::answer(Table& table, std::span<const int32_t> rows, MessageBuffer& reply) {
  const Parameter& parameter = *table.parameter;
  const int64_t count = std::ssize(rows);
  const std::span<float> values = parcel::extend<float>(reply, count * parameter.width());
  if (count == 0) return;

  Device& device = parameter.device();
  float* picked = device.isHost() ? values.data() : table.askedValues.reserve(std::ssize(values));
  device.run(kernel::SparseMatMul{
      .a = {.rows = count, .entries = count, .columns = table.askedRows.mirror(rows)},
      .b = parameter.matrix(),
      .c = storeIn({picked, count, parameter.width()})});
  if (!device.isHost()) device.download(picked, values.data(), values.size_bytes());
}

void RowFetch::store(Parameter& table, std::vector<parcel::Reader>& replies) const {
  std::vector<const float*> next;
  next.reserve(replies.size());
  for (parcel::Reader& reply : replies) next.push_back(reply.take<float>().data());

  FetchedRows& fetched = table.fetched();
  fetched.values.clear();
  for (const int32_t row : fetched.rows) {
    const float*& values = next[row % communicator_.worldSize()];
    fetched.values.insert(fetched.values.end(), values, values + table.width());
    values += table.width();
  }
}

}  // namespace paddle
