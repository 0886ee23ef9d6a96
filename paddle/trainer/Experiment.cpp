#include "paddle/trainer/Experiment.h"

#include <glog/logging.h>
#include <google/protobuf/text_format.h>

#include "paddle/cluster/Agreement.h"
#include "paddle/cluster/LocalSteps.h"
#include "paddle/cluster/Lockstep.h"
#include "paddle/cluster/RankLink.h"
#include "paddle/cluster/Sharding.h"
#include "paddle/data/OpenSource.h"
#include "paddle/data/tables/SchemaFile.h"
#include "paddle/data/tables/Survey.h"
#include "paddle/math/kernels/Elementwise.h"
#include "paddle/parameter/Initialization.h"
#include "paddle/parameter/ParameterFile.h"
#include "paddle/trainer/CheckpointFolders.h"
#include "paddle/trainer/DeviceChoice.h"
#include "paddle/trainer/ParameterArchive.h"
#include "paddle/trainer/ResumeFile.h"
#include "paddle/trainer/StartingPoint.h"

namespace paddle {
namespace {

/// The checkpoint that the flags alone point to. The config, and so its Settings, may be in it.
StartingPoint startingPointByFlags(Options options) {
  if (options.saveDir.empty()) options.saveDir = TrainerConfig().save_dir();
  return chooseStartingPoint(options);
}

uint32_t seedFor(const Options& options) {
  if (options.seed != 0) return options.seed;
  const StartingPoint start = startingPointByFlags(options);
  if (const auto state = start.continuesRun ? resumeStateIn(*start.folder) : std::nullopt)
    return state->seed();
  return static_cast<uint32_t>(std::chrono::system_clock::now().time_since_epoch().count()) | 1;
}

Path savedConfig(const Options& options) {
  const StartingPoint start = startingPointByFlags(options);
  if (!start.folder) fail("there is no config: give --config=FILE");
  return configCopyIn(*start.folder);
}

/// The first that the job will load.
std::optional<Path> firstCheckpoint(const Options& options) {
  if (options.job != Job::kTest) return chooseStartingPoint(options).folder;
  if (!options.modelList.empty()) {
    const std::vector<std::string> folders = readList(options.modelList);
    return folders.empty() ? std::nullopt : std::optional<Path>(folders.front());
  }
  if (!options.initModelPath.empty()) return options.initModelPath;
  for (const SavedFolder& folder : savedFolders(options.saveDir)) {
    if (folder.pass >= options.testPass) return folder.path;
  }
  return std::nullopt;
}

RankLink::Route routeOfGradients(const Options& options, const OptimizationConfig& config) {
  if (takesLocalSteps(config)) return RankLink::Route::kNone;
  const bool hasOneGpu = *options.useGpu && options.trainerCount == 1 &&
                         options.allowOnlyOneModelOnOneGpu && !options.parallelNn;
  return std::ranges::count(options.cluster.allGather(hasOneGpu ? 1 : 0), 0) == 0
             ? RankLink::Route::kBetweenGpus
             : RankLink::Route::kThroughHost;
}

std::string flagArgs(const Options& options) {
  return fmt::format(
      "trainer_id={},local={:d},with_cost={:d},use_gpu={:d},parallel_nn={:d},use_mkldnn={:d},"
      "cudnn_version=0",
      options.trainerId, options.cluster.isAlone(), options.withCost, *options.useGpu,
      options.parallelNn, options.useMkldnn);
}

}  // namespace

Experiment::Experiment(Options options, const std::function<void(TrainerConfig&)>& adapt)
    : options_(std::move(options)),
      seed_(options_.cluster.allGather(seedFor(options_))[0]),
      workers_(chooseWorkers(options_)) {
  options_.useGpu = !workers_->device().isHost();
  readConfig();
  if (adapt) adapt(config_);
  settlePaths();
  if (readsTables(config_)) settleColumns();
  if (!cluster().isAlone()) joinCluster();
  const ModelConfig& model = config_.model_config();
  parameters_ = std::make_shared<Parameters>(
      makeParameters(model, *workers_, chooseShards(model, cluster().share())));
}

Experiment::Experiment(Options options, TrainerConfig config, const Experiment* origin)
    : options_(std::move(options)),
      seed_(origin ? origin->seed_ : seedFor(options_)),
      workers_(origin ? origin->workers_ : chooseWorkers(options_)),
      config_(std::move(config)),
      parameters_(origin ? origin->parameters_
                         : std::make_shared<Parameters>(
                               makeParameters(config_.model_config(), *workers_))) {
  options_.useGpu = !workers_->device().isHost();
  options_.config = "trainer_config.pbtxt";  // As a checkpoint will hold it.
  google::protobuf::TextFormat::PrintToString(config_, &configText_);
  settlePaths();
  if (readsTables(config_)) settleColumns();
}

PythonHost& Experiment::python() {
  if (!python_) python_ = std::make_unique<PythonHost>(seed_);
  return *python_;
}

void Experiment::readConfig() {
  if (options_.config.empty()) options_.config = savedConfig(options_);
  const std::string& path = options_.config;
  configText_ = readFile(path);
  if (path.ends_with(".pbtxt")) {
    if (!google::protobuf::TextFormat::ParseFromString(configText_, &config_)) {
      fail("{} is not a TrainerConfig in protobuf's text format", path);
    }
  } else {
    host::Request request;
    request.mutable_run_config()->set_path(path);
    request.mutable_run_config()->set_flag_args(flagArgs(options_));
    request.mutable_run_config()->set_user_args(options_.configArgs);
    request.mutable_run_config()->set_trains(
        options_.job == Job::kTrain || options_.job == Job::kTime || options_.job == Job::kCheck ||
        options_.job == Job::kCheckGrad);
    config_ = python().call(request).config();
  }

  if (config_.opt_config().batch_size() < 1) {
    fail("{}: batch_size is {}; it must be 1 or more", path, config_.opt_config().batch_size());
  }
  if (config_.model_config().output_layer_names().empty()) {
    fail("{} has no outputs; end it with outputs(cost)", path);
  }
}

void Experiment::settlePaths() {
  if (options_.saveDir.empty()) options_.saveDir = config_.save_dir();
  if (options_.initModelPath.empty()) options_.initModelPath = config_.init_model_path();
  if (options_.startPass == 0) options_.startPass = config_.start_pass();
  if (options_.startPass < 0) fail("start_pass is {}; it must be 0 or more", options_.startPass);
}

void Experiment::settleColumns() {
  const std::optional<Path> folder = firstCheckpoint(options_);
  if (folder && exists(*folder / kSchemaFile))
    *config_.mutable_table_schema() = readSchema(*folder / kSchemaFile);
  surveyTables(config_);
}

void Experiment::joinCluster() {
  cluster().requireSame({*options_.useGpu ? "a GPU" : "no GPU"});
  cluster().requireSame(factsOf(config_));
  for (EvaluatorConfig& evaluator : *config_.mutable_model_config()->mutable_evaluators()) {
    if (!evaluator.result_file().empty())
      *evaluator.mutable_result_file() += fmt::format(".rank-{:05}", cluster().rank());
  }
}

Source Experiment::openSource(Purpose purpose) {
  const bool isTraining = purpose == Purpose::kTraining;
  if (!(isTraining ? config_.has_data_config() : config_.has_test_data_config())) {
    fail("{} has no {} data; give define_py_data_sources2 a {}", options_.config,
         isTraining ? "training" : "test", isTraining ? "train_list" : "test_list");
  }
  return paddle::openSource(
      config_, purpose, [this]() -> PythonHost& { return python(); },
      cluster().isAlone() ? nullptr : std::make_unique<Lockstep>(cluster()));
}

MachineOptions Experiment::machineOptions(Mode mode) const {
  // The gradient check runs one batch again and again.
  const bool carriesState =
      options_.prevBatchState && options_.trainerCount == 1 && options_.job != Job::kCheckGrad;
  return {.lowering = {.mode = mode,
                       .placesLayers = options_.parallelNn && *options_.useGpu,
                       .carriesState = carriesState,
                       .logErrorClipping = options_.logErrorClipping,
                       .logLayerStatistics = options_.showLayerStat,
                       .scoringLibrary = options_.scoringLibrary},
          .optimize = options_.optimize};
}

std::unique_ptr<GradientMachine> Experiment::machineFor(Source& source,
                                                        const MachineOptions& options) {
  const ModelConfig& model = config_.model_config();
  auto machine =
      std::make_unique<GradientMachine>(model, parameters(), source.slots(), *workers_, options);
  source.limitIds(machine->program().idLimits());
  if (cluster().isAlone()) return machine;

  cluster().requireSame(factsOf(model, source.slots()));
  machine->join(std::make_unique<RankLink>(cluster(), machine->program(), parameters(), *workers_,
                                           routeOfGradients(options_, config_.opt_config())));
  return machine;
}

void Experiment::initialize(Parameter& parameter) {
  const ParameterConfig& own = parameter.config();
  if (!own.has_initializer()) return randomize(parameter, random(), *workers_);
  setWholeValues(parameter,
                 initializer_ ? initializer_(own) : initialValuesFrom(python(), seed_, own));
}

void Experiment::randomizeParameters() {
  LOG(INFO) << "Initing parameters..";
  for (Parameter& parameter : parameters()) {
    initialize(parameter);
    const ParameterConfig& own = parameter.config();
    LOG_IF(WARNING, own.is_static() && own.initial_std() != 0 && !own.has_initializer())
        << "Parameter '" << parameter.name()
        << "' is static and nothing loads it, so it stays random; see --init_model_path";
  }
  LOG(INFO) << "Init parameters done.";
}

void Experiment::loadParameters(const Path& folder) {
  LOG(INFO) << "Loading parameters from " << folder.string();
  std::set<std::string> inArchive;
  if (is_regular_file(folder)) {
    inArchive = readParameterArchive(folder, parameters());
  } else if (!is_directory(folder)) {
    if (options_.ifMissing != IfMissing::kZero)
      fail("cannot load parameters: there is no folder {}", folder.string());
    LOG(WARNING) << "There is no folder " << folder.string();
  }
  if (config_.has_table_schema() && exists(folder / kSchemaFile))
    warnOfChanges(folder / kSchemaFile, config_.table_schema());
  for (Parameter& parameter : parameters()) {
    if (inArchive.contains(parameter.name())) continue;
    const Path path = folder / fileNameOf(parameter);
    if (exists(path)) {
      File file = File::open(path);
      readValues(file, parameter);
      LOG_IF(WARNING, file.bytesLeft() > 0)
          << path.string() << " has " << file.bytesLeft() << " bytes after its values";
      continue;
    }
    LOG(INFO) << "missing parameters [" << path.string() << "] while loading model.";
    if (options_.ifMissing == IfMissing::kFail) {
      fail(
          "{} missing, not allowed. There is no file {} for its {} values; "
          "--load_missing_parameter_strategy=rand or zero would go on without it",
          parameter.name(), path.string(), parameter.config().size());
    }
    const bool zeroes = options_.ifMissing == IfMissing::kZero;
    LOG(INFO) << parameter.name() << " missing, set to " << (zeroes ? "zero." : "random.");
    if (zeroes) {
      for (const Parameter* copy : parameter.copies())
        copy->device().run(kernel::Fill{.value = 0, .y = storeIn(copy->matrix())});
    } else {
      initialize(parameter);
    }
  }
}

}  // namespace paddle
