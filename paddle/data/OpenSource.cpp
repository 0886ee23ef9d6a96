#include "paddle/data/OpenSource.h"

#include "paddle/data/ProviderReader.h"
#include "paddle/utils/Error.h"
#include "paddle/utils/Files.h"

namespace paddle {

Source openSource(const TrainerConfig& config, Purpose purpose,
                  const std::function<PythonHost&()>& python) {
  const bool isTraining = purpose == Purpose::kTraining;
  const DataConfig& data = isTraining ? config.data_config() : config.test_data_config();
  if (data.type() != "py2") fail("data sources of type '{}' are not built yet", data.type());
  if (!data.constant_slots().empty()) fail("constant_slots are not built yet");

  const auto& inputs = config.model_config().input_layer_names();
  SampleCheck check{.entries = {data.file_entries().begin(), data.file_entries().end()},
                    .slotNames = {inputs.begin(), inputs.end()}};
  if (data.has_files()) check.entries = readList(data.files());

  host::OpenProvider provider;
  *provider.mutable_config() = data;
  *provider.mutable_input_order() = inputs;
  provider.mutable_entries()->Add(check.entries.begin(), check.entries.end());
  provider.set_is_train(isTraining);
  const int32_t batchSize = config.opt_config().batch_size();
  const char* argument = isTraining ? "train_list" : "test_list";
  return {data.has_files() ? data.files() : argument,
          std::make_unique<ProviderReader>(python(), provider, batchSize), std::move(check),
          batchSize, purpose};
}

}  // namespace paddle
