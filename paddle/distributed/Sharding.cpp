#include "paddle/distributed/Sharding.h"

#include <fmt/format.h>
#include <glog/logging.h>

#include "paddle/kernels/SparseOps.h"

namespace paddle {
namespace {

bool looksUpRows(const LayerConfig& layer, const LayerInputConfig& input,
                 const ModelConfig& model) {
  const std::string& type = input.has_proj_conf() ? input.proj_conf().type() : layer.type();
  return (type == "fc" || type == "table") &&
         std::ranges::count(model.input_layer_names(), input.input_layer_name()) > 0;
}

/// Why the parameter cannot be sharded. Empty if it can.
std::string whyNotSharded(const ParameterConfig& parameter, const ModelConfig& model, int ranks) {
  if (!parameter.update_hooks().empty()) return "it is pruned";
  if (parameter.dims().empty() || parameter.dims(0) < static_cast<uint64_t>(ranks))
    return "there are more ranks than rows";
  for (const LayerConfig& layer : model.layers()) {
    const auto readsOtherwise = [&](const LayerInputConfig& input) {
      return input.input_parameter_name() == parameter.name() && !looksUpRows(layer, input, model);
    };
    if (layer.bias_parameter_name() == parameter.name() ||
        std::ranges::any_of(layer.inputs(), readsOtherwise))
      return fmt::format("layer '{}' reads rows that no data layer names", layer.name());
  }
  return "";
}

}  // namespace

std::map<std::string, Partition> chooseShards(const ModelConfig& model, Partition rank) {
  std::map<std::string, Partition> shards;
  for (const ParameterConfig& parameter : model.parameters()) {
    if (rank.count == 1 || !parameter.sparse_remote_update()) continue;
    const std::string reason = whyNotSharded(parameter, model, rank.count);
    if (reason.empty()) {
      shards[parameter.name()] = rank;
      LOG(INFO) << "The rows of parameter '" << parameter.name() << "' are spread over the ranks";
    } else {
      LOG(INFO) << "Every rank holds all of parameter '" << parameter.name() << "', since "
                << reason;
    }
  }
  return shards;
}

ShardedRowFetch::ShardedRowFetch(Communicator communicator, const Program& program,
                                 Parameters& parameters)
    : communicator_(communicator),
      requests_(communicator.worldSize()),
      outgoing_(communicator.worldSize()) {
  for (const ShardLookup& lookup : program.lookups) {
    Parameter* parameter = &parameters[lookup.parameter];
    auto shard = std::ranges::find(shards_, parameter, &Shard::parameter);
    if (shard == shards_.end()) {
      Device& device = parameter->device();
      shard = shards_.insert(
          shard, {parameter, {}, DeviceArray<int32_t>(device), DeviceArray<float>(device)});
    }
    shard->slots.push_back(lookup.slot);
  }
}

void ShardedRowFetch::fetchFor(const Batch& batch) {
  if (shards_.empty()) return;
  std::ranges::for_each(outgoing_, &MessageBuffer::clear);
  for (const Shard& shard : shards_) {
    listRows(shard, batch);
    request(*shard.parameter);
  }
  communicator_.allToAll(outgoing_, incoming_);

  std::ranges::for_each(outgoing_, &MessageBuffer::clear);
  for (int rank = 0; rank < communicator_.worldSize(); ++rank) {
    message::Reader reader(incoming_[rank]);
    for (Shard& shard : shards_) serve(shard, reader.take<int32_t>(), outgoing_[rank]);
  }
  communicator_.allToAll(outgoing_, incoming_);

  std::vector<message::Reader> replies(incoming_.begin(), incoming_.end());
  for (const Shard& shard : shards_) store(*shard.parameter, replies);
}

void ShardedRowFetch::listRows(const Shard& shard, const Batch& batch) {
  const auto forEachIdList = [&](const auto& visit) {
    for (const int slot : shard.slots) {
      for (const Sample& sample : batch.samples) {
        const HostTensor& column = sample.block->slots[slot];
        const Range entries = column.entriesOf(sample.index);
        visit(std::span(column.ids).subspan(entries.begin, entries.size()));
      }
    }
  };
  int64_t maxRows = 0;
  forEachIdList([&](std::span<const int32_t> ids) { maxRows += std::ssize(ids); });

  FetchedRows& fetched = shard.parameter->fetched();
  fetched.rows.resize(maxRows);
  fetched.indices.restart(maxRows, fetched.rows.data());
  forEachIdList([&](std::span<const int32_t> ids) {
    for (const int32_t id : ids) {
      if (id >= 0) fetched.indices.numberOf(id);
    }
  });
  fetched.rows.resize(fetched.indices.count());
}

void ShardedRowFetch::request(const Parameter& parameter) {
  const int ranks = communicator_.worldSize();
  for (std::vector<int32_t>& rows : requests_) rows.clear();
  for (const int32_t row : parameter.fetched().rows) requests_[row % ranks].push_back(row / ranks);
  for (int rank = 0; rank < ranks; ++rank) message::put(outgoing_[rank], requests_[rank]);
}

void ShardedRowFetch::serve(Shard& shard, std::span<const int32_t> rows, MessageBuffer& reply) {
  const Parameter& parameter = *shard.parameter;
  const int64_t count = std::ssize(rows);
  const std::span<float> values = message::extend<float>(reply, count * parameter.width());
  if (count == 0) return;

  Device& device = parameter.device();
  float* picked =
      device.isHost() ? values.data() : shard.requestedValues.reserve(std::ssize(values));
  device.run(kernel::CsrMatmul{
      .a = {.rows = count, .nnz = count, .columnIndices = shard.requestedRows.mirror(rows)},
      .b = parameter.matrix(),
      .c = storeIn({picked, count, parameter.width()})});
  if (!device.isHost()) device.download(picked, values.data(), values.size_bytes());
}

void ShardedRowFetch::store(Parameter& parameter, std::vector<message::Reader>& replies) const {
  std::vector<const float*> next;
  next.reserve(replies.size());
  for (message::Reader& reply : replies) next.push_back(reply.take<float>().data());

  FetchedRows& fetched = parameter.fetched();
  fetched.values.clear();
  for (const int32_t row : fetched.rows) {
    const float*& values = next[row % communicator_.worldSize()];
    fetched.values.insert(fetched.values.end(), values, values + parameter.width());
    values += parameter.width();
  }
}

}  // namespace paddle
