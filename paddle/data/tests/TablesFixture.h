#pragma once

#include <google/protobuf/text_format.h>

#include "paddle/base/tests/TestSupport.h"
#include "paddle/data/FileList.h"
#include "paddle/data/OpenDataLoader.h"
#include "paddle/data/tables/SchemaInference.h"

namespace paddle {

struct Tables : testing::Test {
  Tables() {
    config.mutable_opt_config()->set_batch_size(4);
    data.set_type("table");
    data.add_file_entries(path);
    data.mutable_table()->set_header(true);
  }

  /// `input` is a TableInput in the text format.
  void declare(const std::string& layer, int size, const std::string& input) {
    config.mutable_model_config()->add_input_layer_names(layer);
    LayerConfig& declared = *config.mutable_model_config()->add_layers();
    declared.set_name(layer);
    declared.set_size(size);
    TableInput& columns = *data.mutable_table()->add_inputs();
    ASSERT_TRUE(google::protobuf::TextFormat::ParseFromString(input, &columns));
    columns.set_layer(layer);
  }

  /// Makes the data layer `y` the target of a cost.
  void addCost(const std::string& type = "multi-class-cross-entropy") {
    LayerConfig& cost = *config.mutable_model_config()->add_layers();
    cost.set_name(type);
    cost.set_type(type);
    for (const char* input : {"scores", "y"}) cost.add_inputs()->set_input_layer_name(input);
  }

  void declareNumbersAndClass() {
    declare("x", 2, "columns { name: 'width' } columns { name: 'height' }");
    declare("y", 2, "kind: CLASS columns { name: 'kind' }");
  }

  void declareLibsvm() {
    data.mutable_table()->set_format(TableSource::LIBSVM);
    declare("x", 5, "kind: SPARSE columns { name: 'features' }");
    declare("y", 2, "kind: CLASS columns { name: 'label' }");
  }

  /// A column for each slot, with all the samples of a pass.
  std::vector<HostTensor> readPass(LoaderMode mode = LoaderMode::kTestJob) {
    *config.mutable_data_config() = *config.mutable_test_data_config() = data;
    config.mutable_test_data_config()->set_for_test(true);
    inferSchema(config);
    return readSource(config, mode);
  }

  /// The data layer `x`, as `paddle predict` reads it after the last training file.
  HostTensor predictFor(const std::string& text) const {
    writeFile(folder / "new.csv", text);
    TrainerConfig cut = config;
    cut.mutable_model_config()->clear_input_layer_names();
    cut.mutable_model_config()->add_input_layer_names("x");
    cut.mutable_test_data_config()->mutable_prediction();
    overrideInput(folder / "new.csv", *cut.mutable_test_data_config());
    return readSource(cut, LoaderMode::kTestJob)[0];
  }

  static std::vector<HostTensor> readSource(const TrainerConfig& config, LoaderMode mode) {
    DataLoader source = openDataLoader(config, mode, nullptr);
    source.startPass(RandomKey(1));
    std::vector<Sample> samples;
    for (Batch batch; source.next(batch);)
      samples.insert(samples.end(), batch.samples.begin(), batch.samples.end());
    std::vector<HostTensor> columns;
    for (const TensorType& type : source.slots()) {
      const auto slot = static_cast<int>(columns.size());
      gather(samples, slot, columns.emplace_back(HostTensor{.type = type}));
    }
    return columns;
  }

  /// With what the earlier files showed.
  std::vector<HostTensor> readNext(const std::string& text,
                                   LoaderMode mode = LoaderMode::kTestJob) {
    writeFile(path, text);
    return readPass(mode);
  }

  std::vector<HostTensor> read(const std::string& text) {
    config.clear_table_schema();
    return readNext(text);
  }

  std::string refusalFor(const std::string& text) {
    return refusalOf([&] { read(text); });
  }

  TemporaryFolder folder;
  Path path = folder / "a.csv";
  TrainerConfig config;
  DataConfig data;
};

}  // namespace paddle
