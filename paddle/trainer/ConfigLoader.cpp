#include "paddle/trainer/ConfigLoader.h"

#include <glog/logging.h>
#include <google/protobuf/text_format.h>

#include <algorithm>

#include "paddle/base/Text.h"
#include "paddle/checkpoint/CheckpointFolders.h"
#include "paddle/data/ImageSchema.h"
#include "paddle/data/tables/SchemaGrowth.h"
#include "paddle/data/tables/SchemaInference.h"
#include "paddle/trainer/ModelDiff.h"

namespace paddle {
namespace {

std::string flagArgs(const Options& options) {
  return fmt::format(
      "trainer_id={},local={:d},with_cost={:d},use_gpu={:d},parallel_nn={:d},use_mkldnn={:d},"
      "cudnn_version=0",
      options.trainerId, options.communicator.isSingleRank(), options.withCost,
      *options.compute.useGpu, options.compute.parallelNn, options.compute.useMkldnn);
}

/// Splits NAME=VALUE,... by name. The last of several with one name wins.
std::map<std::string_view, std::string_view> argumentsByName(std::string_view arguments) {
  std::map<std::string_view, std::string_view> byName;
  for (const std::string_view argument : split(arguments, ',')) {
    if (!argument.empty()) byName[argument.substr(0, argument.find('='))] = argument;
  }
  return byName;
}

/// The saved arguments, overridden by the given ones. Exactly `saved` if that changes no value.
std::string mergeArguments(const std::string& saved, const std::string& given) {
  std::string both = saved.empty() || given.empty() ? saved + given : saved + "," + given;
  return argumentsByName(both) == argumentsByName(saved) ? saved : both;
}

std::string configNameIn(const Checkpoint* checkpoint) {
  if (!checkpoint) fail("there is no config: give --config=FILE");
  if (!checkpoint->has(kConfigNameFile)) {
    fail(
        "there is no config, since {} does not exist. Name a checkpoint or the save_dir that holds "
        "it, or give --config=FILE",
        (checkpoint->path() / kConfigNameFile).string());
  }
  return std::string(trimmed(checkpoint->read(kConfigNameFile)));
}

bool hasProvider(const TrainerConfig& config) {
  return config.data_config().type() == "py2" || config.test_data_config().type() == "py2";
}

bool generates(const ModelConfig& model) {
  return std::ranges::any_of(model.sub_models(), &SubModelConfig::has_generator);
}

}  // namespace

ConfigLoader::ConfigLoader(const Options& options, const Checkpoint* checkpoint,
                           const StartingPoint& start)
    : options_(options),
      checkpoint_(checkpoint),
      use_(start.use),
      saved_(checkpoint ? checkpoint->manifest() : std::nullopt),
      runsCopy_(options.config.empty()),
      isVersion1_(checkpoint && checkpoint->isVersion1()) {
  if (runsCopy_) {
    if (!checkpoint && start.path) fail("{} does not exist", start.path->string());
    const std::string name = configNameIn(checkpoint);
    path_ = checkpoint->path() / name;
    text_ = checkpoint->read(name);
  } else {
    path_ = options.config;
    text_ = readFile(path_);
  }
  const bool isOwnRun = use_ == StartingPoint::kInitialValues;
  const bool takesArguments = saved_ && (runsCopy_ || !isOwnRun);
  manifest_.set_config_args(
      mergeArguments(takesArguments ? saved_->config_args() : "", options.configArgs));
  manifest_.set_with_cost(options.withCost);
  manifest_.set_insertion_order(isVersion1_ || (saved_ && saved_->insertion_order()));
  manifest_.set_version1_run(!isOwnRun && (isVersion1_ || (saved_ && saved_->version1_run())));
}

host::SavedCode ConfigLoader::savedCode() const {
  const bool keepsMeaning = runsCopy_ || use_ != StartingPoint::kInitialValues;
  host::SavedCode code;
  code.set_config_path(path_);
  code.set_config_text(text_);
  code.set_runs_copies(runsCopy_);
  code.set_keeps_dialects(keepsMeaning);
  code.set_version1_dialects(isVersion1_ && keepsMeaning);
  code.set_insertion_order(manifest_.insertion_order());
  code.set_may_be_from_v1(checkpoint_ && !saved_ && !isVersion1_);
  code.set_uses_compiled_config(canUseCompiled());
  if (!saved_) {
    if (const auto schema = checkpoint_ ? checkpoint_->schema() : std::nullopt) {
      for (const std::string& name : imageClassesIn(*schema)) code.add_image_classes(name);
    }
    return code;
  }
  *code.mutable_files() = saved_->python_files();
  *code.mutable_pretrained() = saved_->config().model_config().pretrained();
  *code.mutable_image_classes() = saved_->config().data_config().images().class_names();
  if (use_ == StartingPoint::kInference && checkpoint_->state())
    *code.mutable_opened_files() = saved_->opened_files();
  return code;
}

bool ConfigLoader::isAsTrained() const {
  return saved_ && saved_->config_args() == manifest_.config_args() &&
         saved_->with_cost() == manifest_.with_cost();
}

/// Whether the parsed config in the checkpoint's manifest can be used without running the file.
/// Training always runs it, and so does each MPI rank, whose trainer_id may choose its data.
bool ConfigLoader::canUseCompiled() const {
  const auto isEdited = [](const PythonFile& file) {
    return file.has_copy() && file.checksum() != checksumOf(file.text());
  };
  return runsCopy_ && use_ == StartingPoint::kInference && options_.communicator.isSingleRank() &&
         isAsTrained() && path_.extension() != ".pbtxt" &&
         std::ranges::none_of(saved_->python_files(), isEdited);
}

TrainerConfig ConfigLoader::run(const std::function<PythonHost&()>& python) const {
  if (path_.extension() == ".pbtxt") {
    TrainerConfig config;
    if (!google::protobuf::TextFormat::ParseFromString(text_, &config))
      fail("{} is not a TrainerConfig in protobuf's text format", path_.string());
    return config;
  }
  host::Request request;
  host::RunConfig& run = *request.mutable_run_config();
  run.set_path(path_);
  run.set_flag_args(flagArgs(options_));
  run.set_user_args(manifest_.config_args());
  run.set_typed_args(options_.configArgs);
  run.set_trains(options_.trains());
  run.set_lenient(manifest_.version1_run());
  host::Reply reply = python().call(request);
  std::optional<TableSchema> schema;
  while (reply.has_schema_wanted()) {
    TrainerConfig& soFar = *reply.mutable_schema_wanted();
    if (!schema) schema = savedSchema(checkpoint_, use_);
    if (schema) *soFar.mutable_table_schema() = *schema;
    const auto saved =
        use_ == StartingPoint::kContinueFrom ? savedSchema(checkpoint_, use_) : std::nullopt;
    if (saved) resizeSchema(*saved, soFar);
    inferSchemaForSizes(soFar);
    if (saved) growSchema(*saved, soFar);
    schema = *request.mutable_table_schema() = soFar.table_schema();
    reply = python().call(request);
  }
  if (schema) *reply.mutable_config()->mutable_table_schema() = *schema;
  return reply.config();
}

/// Runs the config for its side effects: a provider may rely on what it does to sys.path, or to a
/// module that both import.
void ConfigLoader::prepareProviders(const std::function<PythonHost&()>& python) const {
  try {
    run(python);
  } catch (const Error& error) {
    const std::string_view reason = error.what();
    LOG(INFO) << "The provider starts without the config, which does not run here: "
              << reason.substr(0, reason.find('\n'));
  }
}

std::optional<TableSchema> savedSchema(const Checkpoint* checkpoint, StartingPoint::Use use) {
  std::optional<TableSchema> schema = checkpoint ? checkpoint->schema() : std::nullopt;
  // A new run holds out the latest of its own rows.
  if (schema && (use == StartingPoint::kInitialValues || use == StartingPoint::kContinueFrom))
    schema->clear_holdout();
  return schema;
}

void requireResumable(const Checkpoint& checkpoint, const ModelConfig& trained,
                      const ModelConfig& model) {
  std::optional<std::string> change = diffNetworks(trained, model);
  if (!change && checkpoint.state() && checkpoint.state()->batches_done() > 0)
    change = diffEvaluators(trained, model);
  if (!change) return;
  fail(
      "cannot resume from {0}: {1}. To go on from its parameters alone, give "
      "--init_model_path={0} in place of --resume",
      checkpoint.path().string(), *change);
}

void ConfigLoader::requireTrainedNetwork(const ModelConfig& model) const {
  if (!saved_) return;
  const ModelConfig& trained = saved_->config().model_config();
  const std::string folder = checkpoint_->path();
  if (use_ == StartingPoint::kResume) return requireResumable(*checkpoint_, trained, model);
  // Another file, other arguments or a generator ask for another network on purpose.
  if (use_ != StartingPoint::kInference || runsCopy_ || !isAsTrained() || generates(model) ||
      !checkpoint_->has(kConfigNameFile) || path_.filename() != configNameIn(checkpoint_))
    return;
  if (const std::optional<std::string> change = diffTrainedLayers(trained, model)) {
    fail(
        "{} is no longer what {} was trained with: {}. Without --config the trained network is "
        "run; to run this one, give its file another name",
        path_.string(), folder, *change);
  }
}

Manifest ConfigLoader::load(const std::function<PythonHost&()>& python) const {
  Manifest manifest = manifest_;
  TrainerConfig& config = *manifest.mutable_config();
  LOG_IF(INFO, manifest.config_args() != options_.configArgs)
      << "With those saved in the checkpoint, --config_args=" << manifest.config_args();
  if (canUseCompiled()) {
    config = saved_->config();
    *manifest.mutable_inputs() = saved_->inputs();
    const bool readsData = options_.job == Job::kTest || options_.job == Job::kPredict ||
                           options_.job == Job::kGenerate;
    if (readsData && hasProvider(config)) prepareProviders(python);
  } else {
    config = run(python);
  }

  if (const int32_t size = config.opt_config().batch_size(); size < 1)
    fail("{}: batch_size is {}; it must be 1 or more", path_.string(), size);
  if (config.model_config().output_layer_names().empty())
    fail("{} has no outputs; end it with outputs(cost)", path_.string());
  return manifest;
}

}  // namespace paddle
