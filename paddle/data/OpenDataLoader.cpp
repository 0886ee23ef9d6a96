#include "paddle/data/OpenDataLoader.h"

#include <fmt/ranges.h>
#include <glog/logging.h>

#include "paddle/base/Error.h"
#include "paddle/base/Files.h"
#include "paddle/data/FileList.h"
#include "paddle/data/PrefetchingReader.h"
#include "paddle/data/ProtoReader.h"
#include "paddle/data/ProviderReader.h"
#include "paddle/data/ReaderWrappers.h"
#include "paddle/data/SimpleReader.h"
#include "paddle/data/tables/SchemaGrowth.h"
#include "paddle/data/tables/TableReader.h"

namespace paddle {
namespace {

/// Shards a file list: keeps this rank's entries. Returns true if there are too few of them, so
/// that the samples must be sharded instead.
bool shardFileList(std::vector<std::string>& entries, const DataLoaderPeers& peers,
                   const char* use) {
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

LoaderOptions loaderOptionsFor(const DataConfig& data, const DatasetReader& reader,
                               bool shardsSamples) {
  LoaderOptions options = reader.options();
  if (data.version1_order()) {
    options.spills = options.repeats = false;
    if (options.cache) options.minPoolSize = LoaderOptions::kUnlimited;
    return options;
  }
  // A table whose pool_size was raised above the default has no memory limit.
  if (data.table().pool_size() <= TableSource().pool_size()) options.memory = data.pool_memory();
  // Shards must stay the same from pass to pass, since each rank reuses its temporary file.
  if (shardsSamples && options.repeats) options.interleaves = false;
  return options;
}

}  // namespace

DataLoader openDataLoader(const TrainerConfig& config, LoaderMode mode,
                          const std::function<PythonHost&()>& python,
                          std::unique_ptr<DataLoaderPeers> peers, int threads) {
  const bool isTraining = mode == LoaderMode::kTraining;
  const DataConfig& data = isTraining ? config.data_config() : config.test_data_config();
  const auto& inputs = config.model_config().input_layer_names();
  SampleValidator validator{
      .entries = listEntries(data),
      .slotNames = {inputs.begin(), inputs.end()},
      .allowsUnseenClass = !isTraining && (data.has_table() || data.has_images())};
  const std::vector<std::string> wholeList = validator.entries;
  const bool shardsSamples =
      peers && !data.has_images() &&
      shardFileList(validator.entries, *peers, isTraining ? "training" : "test");

  const std::vector<double> constants(data.constant_slots().begin(), data.constant_slots().end());
  if (!constants.empty() && constants.size() >= validator.slotNames.size()) {
    fail("the {} constant_slots come after the source's own, but the model's inputs are only {}",
         constants.size(), validator.slotNames);
  }
  const std::vector<std::string> ownSlots(inputs.begin(), inputs.end() - std::ssize(constants));

  int32_t batchSize = config.opt_config().batch_size();
  // Without an update, nothing holds a batch together.
  if (const int32_t part = config.opt_config().micro_batch_size(); part > 0 && !isTraining)
    batchSize = std::min(batchSize, part);
  std::unique_ptr<DatasetReader> reader;
  const bool readsInPython = data.type() == "py2" || data.has_images();
  if (readsInPython) {
    host::OpenProvider provider;
    *provider.mutable_config() = data;
    if (data.has_images()) {
      const InputSchema* label = findInput(config.table_schema(), data.images().label_layer());
      if (label && label->scores_unseen())
        provider.mutable_config()->set_load_data_args("scores_unseen");
    }
    provider.mutable_input_order()->Add(ownSlots.begin(), ownSlots.end());
    provider.mutable_entries()->Add(validator.entries.begin(), validator.entries.end());
    provider.mutable_file_list()->Add(wholeList.begin(), wholeList.end());
    if (peers && !shardsSamples) provider.set_random_branch(peers->shard().index);
    provider.set_is_train(isTraining);
    provider.set_threads(threads);
    if (peers) provider.set_shard(peers->shard().index);
    if (peers) provider.set_shards(peers->shard().count);
    reader = std::make_unique<ProviderReader>(python(), provider, batchSize);
  } else if (data.type() == "table") {
    reader = std::make_unique<TableReader>(data, config.table_schema(), validator.entries, ownSlots,
                                           TokenizerSource{config.model_config(), python});
  } else if (ProtoReader::reads(data)) {
    reader = std::make_unique<ProtoReader>(data, validator.entries, ownSlots);
  } else if (data.type() == "simple") {
    reader = std::make_unique<SimpleReader>(data, validator.entries, ownSlots);
    // A batch takes no more than the buffer holds.
    batchSize = static_cast<int32_t>(std::min<int64_t>(batchSize, reader->options().poolSize));
  } else {
    fail("data sources of type '{}' are not supported; use define_py_data_sources2 or SimpleData",
         data.type());
  }
  if (threads > 1 && !readsInPython)  // A provider runs ahead in the Python child.
    reader = std::make_unique<PrefetchingReader>(std::move(reader), threads);
  if (shardsSamples)
    reader = std::make_unique<ShardedReader>(std::move(reader), peers->shard(), batchSize);
  if (!constants.empty())
    reader = std::make_unique<ConstantSlotsReader>(std::move(reader), constants);

  std::string name = isTraining ? "train_list" : "test_list";
  if (!wholeList.empty()) name = fmt::format("{:.200}", fmt::to_string(fmt::join(wholeList, ", ")));
  if (data.has_files()) name = data.files();
  const LoaderOptions options = loaderOptionsFor(data, *reader, shardsSamples);
  return {std::move(name), std::move(reader), options, std::move(validator), batchSize, mode,
          std::move(peers)};
}

}  // namespace paddle
