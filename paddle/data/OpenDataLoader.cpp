#include "paddle/data/OpenDataLoader.h"

#include <fmt/ranges.h>
#include <glog/logging.h>

#include "paddle/base/Error.h"
#include "paddle/base/Files.h"
#include "paddle/data/ConstantSlots.h"
#include "paddle/data/FileList.h"
#include "paddle/data/ProtoReader.h"
#include "paddle/data/ProviderReader.h"
#include "paddle/data/ShardedReader.h"
#include "paddle/data/SimpleReader.h"
#include "paddle/data/tables/TableReader.h"

namespace paddle {
namespace {

/// Keeps this rank's entries of the list. Returns whether it must also take a share of their
/// samples.
bool divideList(std::vector<std::string>& entries, const DataLoaderPeers& peers, const char* use) {
  if (!peers.isSameOnAllRanks(entries)) {
    LOG(INFO) << "The ranks have different lists of " << use
              << " data, so each reads all of its own";
    return false;
  }
  const Partition rank = peers.shard();
  if (std::ssize(entries) < rank.count) {
    LOG(INFO) << "There are fewer files of " << use
              << " data than ranks, so each rank reads them all "
              << "and keeps its share of the samples";
    return true;
  }
  LOG(INFO) << "The " << entries.size() << " files of " << use << " data are dealt to the ranks";
  std::vector<std::string> own;
  for (size_t i = rank.index; i < entries.size(); i += rank.count) own.push_back(entries[i]);
  entries = std::move(own);
  return false;
}

PoolPolicy policyFor(const DataConfig& data, const Reader& reader, bool sharesSamples) {
  PoolPolicy policy = reader.policy();
  if (data.version1_order()) {
    policy.spills = policy.repeats = false;
    return policy;
  }
  // A table's pool that was made larger on purpose gets the memory for it.
  if (data.table().pool_size() <= TableSource().pool_size()) policy.memory = data.pool_memory();
  // Each rank keeps its share from pass to pass, or else one rank's temporary file could hold
  // samples that another has been dealt since.
  if (sharesSamples && policy.repeats) policy.interleaves = false;
  return policy;
}

}  // namespace

DataLoader openDataLoader(const TrainerConfig& config, LoaderMode mode,
                          const std::function<PythonHost&()>& python,
                          std::unique_ptr<DataLoaderPeers> peers) {
  const bool isTraining = mode == LoaderMode::kTraining;
  const DataConfig& data = isTraining ? config.data_config() : config.test_data_config();
  const auto& inputs = config.model_config().input_layer_names();
  SampleValidator check{.entries = listEntries(data),
                        .slotNames = {inputs.begin(), inputs.end()},
                        .allowsUnseenClass = !isTraining && data.has_table()};
  const std::vector<std::string> wholeList = check.entries;
  const bool sharesSamples =
      peers && divideList(check.entries, *peers, isTraining ? "training" : "test");

  const std::vector<double> constants(data.constant_slots().begin(), data.constant_slots().end());
  if (!constants.empty() && constants.size() >= check.slotNames.size()) {
    fail("the {} constant_slots come after the source's own, but the model's inputs are only {}",
         constants.size(), check.slotNames);
  }
  const std::vector<std::string> ownSlots(inputs.begin(), inputs.end() - std::ssize(constants));

  int32_t batchSize = config.opt_config().batch_size();
  std::unique_ptr<Reader> reader;
  if (data.type() == "py2") {
    host::OpenProvider provider;
    *provider.mutable_config() = data;
    provider.mutable_input_order()->Add(ownSlots.begin(), ownSlots.end());
    provider.mutable_entries()->Add(check.entries.begin(), check.entries.end());
    provider.mutable_file_list()->Add(wholeList.begin(), wholeList.end());
    if (peers && !sharesSamples) provider.set_random_branch(peers->shard().index);
    provider.set_is_train(isTraining);
    reader = std::make_unique<ProviderReader>(python(), provider, batchSize);
  } else if (data.type() == "table") {
    reader = std::make_unique<TableReader>(data, config.table_schema(), check.entries, ownSlots);
  } else if (ProtoReader::reads(data)) {
    reader = std::make_unique<ProtoReader>(data, check.entries, ownSlots);
  } else if (data.type() == "simple") {
    reader = std::make_unique<SimpleReader>(data, check.entries, ownSlots);
    // A batch takes no more than the buffer holds.
    batchSize = static_cast<int32_t>(std::min<int64_t>(batchSize, reader->policy().poolSize));
  } else {
    fail("data sources of type '{}' are not supported; use define_py_data_sources2 or SimpleData",
         data.type());
  }
  if (sharesSamples)
    reader = std::make_unique<ShardedReader>(std::move(reader), peers->shard(), batchSize);
  if (!constants.empty()) reader = std::make_unique<ConstantSlots>(std::move(reader), constants);

  std::string name = isTraining ? "train_list" : "test_list";
  if (!wholeList.empty()) name = fmt::format("{:.200}", fmt::to_string(fmt::join(wholeList, ", ")));
  if (data.has_files()) name = data.files();
  const PoolPolicy policy = policyFor(data, *reader, sharesSamples);
  return {std::move(name), std::move(reader), policy, std::move(check), batchSize, mode,
          std::move(peers)};
}

}  // namespace paddle
