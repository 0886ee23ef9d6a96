#include "paddle/trainer/Session.h"

#include <glog/logging.h>
#include <google/protobuf/text_format.h>

#include <set>
#include "paddle/backend/gpu/GpuDevice.h"
#include "paddle/checkpoint/CheckpointFolders.h"
#include "paddle/data/FileList.h"
#include "paddle/data/ImageSchema.h"
#include "paddle/data/OpenDataLoader.h"
#include "paddle/data/tables/SchemaFile.h"
#include "paddle/data/tables/SchemaGrowth.h"
#include "paddle/data/tables/SchemaInference.h"
#include "paddle/data/tables/Targets.h"
#include "paddle/distributed/ConfigFingerprint.h"
#include "paddle/distributed/DistributedDataParallel.h"
#include "paddle/distributed/DistributedSampler.h"
#include "paddle/distributed/LocalSgd.h"
#include "paddle/distributed/Sharding.h"
#include "paddle/trainer/DeviceChoice.h"
#include "paddle/trainer/RunSettings.h"

namespace paddle {
namespace {

/// A first guess, made before the config is loaded, since the config may have to come from this
/// checkpoint. If the config then names other paths, it is loaded again.
StartingPoint startingPointByFlags(Options options) {
  if (options.saving.dir.empty()) options.saving.dir = TrainerConfig().save_dir();
  return chooseStartingPoint(options);
}

uint32_t seedFor(const Options& options, StartingPoint::Use use, const ResumeState* saved) {
  const bool takesSaved = options.seed ? options.seed == 0 : use == StartingPoint::kResume;
  if (saved && takesSaved) return saved->seed();
  if (options.seed != 0) return options.seed.value_or(Options::kDefaultSeed);
  return static_cast<uint32_t>(std::chrono::system_clock::now().time_since_epoch().count()) | 1;
}

/// The config puts new classes of images after the saved ones. Only --continue_from grows the
/// parameters to match.
void requireNoNewImageClass(const host::SavedCode& saved, const TrainerConfig& config,
                            const StartingPoint& start) {
  const auto& known = saved.image_classes();
  const auto& names = config.data_config().images().class_names();
  if (start.use == StartingPoint::kContinueFrom || start.use == StartingPoint::kInference ||
      !start.path || known.empty() || names.size() <= known.size() ||
      !std::equal(known.begin(), known.end(), names.begin()))
    return;
  const bool isNewRun = start.use == StartingPoint::kInitialValues;
  fail(
      "the training images have the class '{1}', which {0} was not trained with. To add it, give "
      "--continue_from={0} in place of {2}. If its folder was only renamed, give it the old name "
      "again{3}",
      start.path->string(), names[known.size()],
      isNewRun                              ? "--init_model_path"
      : start.use == StartingPoint::kResume ? "--resume"
                                            : "--start_pass",
      isNewRun ? ". To give the ids other classes, list those in define_image_sources' names="
               : "");
}

/// NCCL needs a GPU for each rank that no other rank has.
DistributedDataParallel::Backend allReduceBackend(const Options& options,
                                                  const OptimizationConfig& config,
                                                  const Device& device) {
  if (usesLocalSgd(config)) return DistributedDataParallel::Backend::kNone;
  const auto* gpu = dynamic_cast<const GpuDevice*>(&device);
  const bool hasOneGpu = gpu && options.compute.trainerCount == 1 && !options.compute.parallelNn;
  const std::string uuid = hasOneGpu ? gpu->uuid() : "";
  std::set<std::vector<char>> distinct;
  for (const std::vector<char>& other : options.communicator.allGatherBytes(uuid)) {
    if (!other.empty() && distinct.insert(other).second) continue;
    LOG_IF(WARNING, !other.empty())
        << "Some ranks share a GPU, so gradients go over MPI and not NCCL";
    return DistributedDataParallel::Backend::kMpi;
  }
  return DistributedDataParallel::Backend::kNccl;
}

}  // namespace

Session::Session(Options options, const std::function<void(TrainerConfig&)>& adapt)
    : options_(std::move(options)), workers_(chooseWorkers(options_)) {
  options_.compute.useGpu = !workers_->device().isHost();
  const std::string givenConfig = options_.config;
  openCheckpoint(startingPointByFlags(options_));
  std::optional<ConfigLoader> loader(std::in_place, options_, checkpoint(), start_);
  loadConfig(*loader);
  resolvePaths();
  const StartingPoint start = chooseStartingPoint(options_);
  if (std::ranges::count(communicator().allGather(start.path == start_.path ? 0 : 1), 1) > 0) {
    options_.config = givenConfig;
    openCheckpoint(start);
    loadConfig(loader.emplace(options_, checkpoint(), start_));
  }
  requireNoNewImageClass(savedCode_, config_, start);
  loader->requireTrainedNetwork(config_.model_config());
  start_ = start;
  if (options_.trains()) applyRunSettings(config_.run_settings(), options_);
  inheritResumedOptions();
  if (adapt) adapt(config_);
  if (readsTables(config_) || imageSourceOf(config_)) resolveSchema();
  if (!communicator().isSingleRank()) setUpRanks();
  const ModelConfig& model = config_.model_config();
  parameters_ = std::make_shared<Parameters>(
      makeParameters(model, *workers_, chooseShards(model, communicator().partition())));
}

Session::Session(Options options, TrainerConfig config, const Session* origin)
    : options_(std::move(options)),
      workers_(origin ? origin->workers_ : chooseWorkers(options_)),
      config_(std::move(config)),
      parameters_(origin ? origin->parameters_
                         : std::make_shared<Parameters>(
                               makeParameters(config_.model_config(), *workers_))) {
  options_.compute.useGpu = !workers_->device().isHost();
  options_.config = "trainer_config.pbtxt";  // As a checkpoint will hold it.
  google::protobuf::TextFormat::PrintToString(config_, &configText_);
  *manifest_.mutable_config() = config_;
  resolvePaths();
  if (options_.trains()) applyRunSettings(config_.run_settings(), options_);
  openCheckpoint(chooseStartingPoint(options_));
  if (start_.use == StartingPoint::kResume) {
    inheritResumedOptions();
  } else if (origin) {
    seed_ = origin->seed_;
  }
  manifest_.set_insertion_order(checkpoint_ && checkpoint_->hasInsertionOrder());
  savedCode_.set_insertion_order(manifest_.insertion_order());
  // Any schema was inferred without the checkpoint, whose own comes first.
  if (checkpoint_ && checkpoint_->has(kSchemaFile)) config_.clear_table_schema();
  if (readsTables(config_) || imageSourceOf(config_)) resolveSchema();
}

PythonHost& Session::python() {
  if (python_) return *python_;
  python_ = std::make_unique<PythonHost>(seed_);
  host::Request request;
  *request.mutable_use_saved_code() = savedCode_;
  python_->call(request);
  return *python_;
}

void Session::openCheckpoint(const StartingPoint& start) {
  start_ = start;
  checkpoint_.reset();
  if (start.path && exists(*start.path)) checkpoint_ = Checkpoint::find(*start.path);
  seed_ = communicator().allGather(seedFor(options_, start.use, resumeState()))[0];
}

const ResumeState* Session::resumeState() const {
  const bool hasState = start_.continuesRun() && checkpoint_ && checkpoint_->state();
  return hasState ? &*checkpoint_->state() : nullptr;
}

void Session::loadConfig(const ConfigLoader& loader) {
  python_.reset();
  savedCode_ = loader.savedCode();
  manifest_ = loader.load([this]() -> PythonHost& { return python(); });
  options_.config = loader.path();
  configText_ = loader.text();
  config_ = manifest_.config();
  if (!manifest_.version1_run()) return;
  if (config_.has_data_config()) config_.mutable_data_config()->set_version1_order(true);
  if (config_.has_test_data_config()) config_.mutable_test_data_config()->set_version1_order(true);
}

void Session::resolvePaths() {
  if (options_.saving.dir.empty()) options_.saving.dir = config_.save_dir();
  // In a checkpoint's copy of the config, init_model_path is what that run began with.
  const bool testsSaveDir = options_.job == Job::kTest && savedCode_.runs_copies();
  if (options_.initModelPath.empty() && !testsSaveDir)
    options_.initModelPath = config_.init_model_path();
  if (options_.startPass == 0) options_.startPass = config_.start_pass();
  if (options_.startPass < 0) fail("start_pass is {}; it must be 0 or more", options_.startPass);
}

/// A saved run keeps --prev_batch_state and --keep_best, even if the flags are not given again.
void Session::inheritResumedOptions() {
  const ResumeState* state = resumeState();
  if (!state) return;
  options_.prevBatchState |= start_.use == StartingPoint::kResume && state->prev_batch_state();
  Options::Stopping& stopping = options_.stopping;
  if (!stopping.tracksBestPass() && state->best().has_pass() && config_.has_test_data_config() &&
      exists(bestFolder(options_.saving.dir)))
    stopping = {.monitor = state->best().monitor(), .keepBest = true};
}

void Session::resolveSchema() {
  const std::optional<TableSchema> saved = savedSchema(checkpoint(), start_.use);
  // A config that left out a size has a schema already, which began as the saved one.
  const bool hasSchema = config_.has_table_schema();
  if (saved && !hasSchema) *config_.mutable_table_schema() = *saved;
  const bool grows = saved && start_.use == StartingPoint::kContinueFrom;
  if (grows) resizeSchema(*saved, config_);
  readsTables(config_) ? inferSchema(config_) : inferImageSchema(config_);
  if (grows) {
    if (!hasSchema) growSchema(*saved, config_);
    applyTargets(config_.table_schema(), *config_.mutable_model_config());
    requireSameMeaning(*saved, config_.table_schema(), checkpoint_->path() / kSchemaFile);
  } else if (saved && start_.use != StartingPoint::kInitialValues) {
    requireSameColumns(*saved, config_.table_schema(), checkpoint_->path() / kSchemaFile);
  }
}

/// Checks that all ranks have the same model, and gives each its own result files.
void Session::setUpRanks() {
  communicator().requireSame({*options_.compute.useGpu ? "a GPU" : "no GPU"});
  communicator().requireSame(fingerprintOf(config_));
  for (EvaluatorConfig& evaluator : *config_.mutable_model_config()->mutable_evaluators()) {
    if (!evaluator.result_file().empty())
      *evaluator.mutable_result_file() += fmt::format(".rank-{:05}", communicator().rank());
  }
}

Manifest Session::manifest() const {
  Manifest manifest = manifest_;
  if (!python_) return manifest;
  const host::UserFiles user = python_->userFiles();
  *manifest.mutable_python_files() = user.files();
  *manifest.mutable_opened_files() = user.opened_files();
  return manifest;
}

std::vector<Path> Session::inputFiles() const {
  std::vector<Path> paths{
      options_.config,         options_.testing.modelList,     options_.prediction.classNames,
      options_.scoringLibrary, options_.generation.promptFile, options_.generation.vocabulary};
  if (checkpoint_) paths.push_back(checkpoint_->path());
  const Manifest now = manifest();
  for (const auto* files : {&now.python_files(), &savedCode_.files()}) {
    for (const PythonFile& file : *files) paths.emplace_back(file.path());
  }
  for (const OpenedFile& file : savedCode_.opened_files()) paths.emplace_back(file.path());
  for (const TrainerConfig* config : {&config_, &now.config()}) {
    for (const DataConfig* data : {&config->data_config(), &config->test_data_config()}) {
      paths.emplace_back(data->files());
      // A job that does not read this data may run without its file list.
      if (data->has_files() && !std::filesystem::is_regular_file(data->files())) continue;
      for (const std::string& entry : listEntries(*data)) {
        paths.emplace_back(entry);
        if (!data->has_images()) continue;
        for (const std::string& match : matchingPaths(entry)) paths.emplace_back(match);
      }
    }
    for (const EvaluatorConfig& evaluator : config->model_config().evaluators())
      paths.emplace_back(evaluator.dict_file());
  }
  std::erase(paths, Path());
  return paths;
}

DataLoader Session::openDataLoader(LoaderMode mode) {
  const bool isTraining = mode == LoaderMode::kTraining;
  if (!(isTraining ? config_.has_data_config() : config_.has_test_data_config())) {
    fail("{} has no {} data; give define_py_data_sources2 a {}", options_.config,
         isTraining ? "training" : "test", isTraining ? "train_list" : "test_list");
  }
  DataLoader loader = paddle::openDataLoader(
      config_, mode, [this]() -> PythonHost& { return python(); },
      communicator().isSingleRank() ? nullptr
                                    : std::make_unique<DistributedSampler>(communicator()),
      workers().threads());
  if (!isTraining) return loader;

  manifest_.clear_inputs();
  for (const TensorType& type : loader.slots()) {
    InputType& input = *manifest_.add_inputs();
    input.set_layer(config_.model_config().input_layer_names(manifest_.inputs_size() - 1));
    input.set_kind(static_cast<int>(type.kind));
    input.set_level(static_cast<int>(type.level));
    input.set_width(type.width);
  }
  return loader;
}

std::map<std::string, TensorType> Session::knownInputTypes() const {
  std::map<std::string, TensorType> types;
  for (const InputType& input : manifest_.inputs())
    types[input.layer()] = {TensorKind(input.kind()), input.width(), SequenceLevel(input.level())};
  return types;
}

MachineOptions Session::machineOptions(Mode mode) const {
  // The gradient check runs one batch again and again.
  const bool carriesState = options_.prevBatchState && options_.compute.trainerCount == 1 &&
                            options_.job != Job::kCheckGrad;
  const int32_t microBatchSize = config_.opt_config().micro_batch_size();
  if (microBatchSize < 0) fail("micro_batch_size is {}; it must be 1 or more", microBatchSize);
  if (microBatchSize > 0 && carriesState) {
    fail(
        "--prev_batch_state carries a state for each sequence of a whole batch, so it cannot be "
        "used with micro_batch_size; lower batch_size instead");
  }
  return {.lowering = {.mode = mode,
                       .placesLayers = options_.compute.parallelNn && *options_.compute.useGpu,
                       .carriesState = carriesState,
                       .logErrorClipping = options_.logging.errorClipping,
                       .logLayerStatistics = options_.logging.layerStats,
                       .scoringLibrary = options_.scoringLibrary},
          .optimize = options_.compute.optimize,
          .microBatchSize = microBatchSize};
}

std::unique_ptr<GradientMachine> Session::compile(const std::vector<TensorType>& slots,
                                                  const MachineOptions& options) {
  const ModelConfig& model = config_.model_config();
  auto machine = std::make_unique<GradientMachine>(model, parameters(), slots, *workers_, options);
  if (communicator().isSingleRank()) return machine;

  communicator().requireSame(fingerprintOf(model, slots));
  machine->setPeers(std::make_unique<DistributedDataParallel>(
      communicator(), machine->program(), parameters(), *workers_,
      allReduceBackend(options_, config_.opt_config(), workers_->device())));
  return machine;
}

std::unique_ptr<GradientMachine> Session::machineFor(DataLoader& loader,
                                                     const MachineOptions& options) {
  std::unique_ptr<GradientMachine> machine = compile(loader.slots(), options);
  loader.setIdLimits(machine->program().idLimits());
  return machine;
}

}  // namespace paddle
