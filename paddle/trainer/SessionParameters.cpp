// The part of Session that initializes and loads the parameters.

#include <glog/logging.h>

#include <set>

#include "paddle/checkpoint/CheckpointFolders.h"
#include "paddle/checkpoint/ResumeFile.h"
#include "paddle/distributed/DistributedDataParallel.h"
#include "paddle/kernels/Elementwise.h"
#include "paddle/parameter/Initialization.h"
#include "paddle/parameter/ParameterFile.h"
#include "paddle/trainer/Continuation.h"
#include "paddle/trainer/Session.h"
#include "paddle/trainer/UnseenWeights.h"

namespace paddle {
namespace {

/// Calls the parameter's initializer function in the Python child, which has run the config.
std::vector<float> callPythonInitializer(PythonHost& python, uint32_t seed,
                                         const ParameterConfig& config,
                                         const TrainerConfig& whole) {
  host::Request request;
  host::ReadInitialValues& read = *request.mutable_read_initial_values();
  *read.mutable_parameter() = config;
  read.set_seed(seed);
  for (const InputSchema* column : columnsBehind(config, whole)) *read.add_columns() = *column;

  std::vector<float> values(config.size());
  forEachChunk({0, std::ssize(values)}, [&](Range chunk) {
    read.set_first(chunk.begin);
    read.set_count(chunk.size());
    const host::Reply reply = python.call(request);
    read.clear_columns();
    CHECK_EQ(reply.values().size(), chunk.size() * sizeof(float));
    std::ranges::copy(reply.values(), reinterpret_cast<char*>(&values[chunk.begin]));
  });
  return values;
}

/// A sharded parameter takes only the rows that this rank holds.
void setGlobalValues(Parameter& parameter, std::span<const float> values) {
  if (!parameter.isSharded()) return parameter.setValues(values);
  for (int64_t first = 0; first < parameter.size(); first += parameter.width())
    parameter.setValues(values.subspan(parameter.globalIndex(first), parameter.width()), first);
}

/// Without a checkpoint, only a pretrained model's weights are not random. A low-rank term adds 0.
void requirePretrained(const ModelConfig& model) {
  std::set<std::string> loaded;
  std::set<std::string> lowRank;
  for (const PretrainedModel& pretrained : model.pretrained()) {
    for (const PretrainedModel::Network& network : pretrained.networks()) {
      for (const PretrainedModel::Weight& weight : network.weights()) {
        loaded.insert(weight.parameter());
        lowRank.insert({weight.lora_a(), weight.lora_b()});
      }
    }
  }
  for (const ParameterConfig& parameter : model.parameters()) {
    const std::string& name = parameter.name();
    if (!(parameter.has_initializer() && loaded.contains(name)) && !lowRank.contains(name))
      fail("parameter '{}' is not pretrained; give a checkpoint with --model_dir", name);
  }
}
}  // namespace

void Session::initializeParameters() {
  communicator().requireSame({start_.continuesRun() ? fmt::format("the checkpoint {} to go on from",
                                                                  start_.path->filename().string())
                                                    : "no checkpoint in save_dir to go on from"});
  communicator().runOnAllRanks([&] {
    if (start_.continuesRun() && !resumeState()) requireComplete(*start_.path);
    if (start_.use == StartingPoint::kContinueFrom) return loadToContinue();
    if (checkpoint_) return load(*checkpoint_);
    if (start_.path) return loadParameters(*start_.path);
    if (options_.job == Job::kPredict || options_.job == Job::kGenerate)
      requirePretrained(config_.model_config());
    randomizeParameters();
    if (options_.trains()) clearUnseenWeights(config_, parameters());
  });
  broadcastParameters(communicator(), parameters());
}

void Session::initialize(Parameter& parameter) {
  const ParameterConfig& own = parameter.config();
  if (!own.has_initializer()) return randomize(parameter, random(), *workers_);
  setGlobalValues(parameter, initializer_ ? initializer_(own)
                                          : callPythonInitializer(python(), seed_, own, config_));
}

void Session::randomizeParameters() {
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

void Session::loadParameters(const Path& path) {
  if (exists(path) || options_.ifMissing != IfMissing::kZero) return load(Checkpoint::find(path));
  LOG(WARNING) << "There is no folder " << path.string();
  for (Parameter& parameter : parameters()) fillMissing(parameter, path);
}

void Session::load(const Checkpoint& checkpoint) {
  LOG(INFO) << "Loading parameters from " << checkpoint.path().string();
  for (Parameter* parameter : checkpoint.load(parameters()))
    fillMissing(*parameter, checkpoint.path());
}

void Session::loadToContinue() {
  if (!checkpoint_) fail("--continue_from={} does not exist", options_.continueFrom);
  const Continuation continuation(*checkpoint_, config_);
  LOG(INFO) << "Loading parameters from " << checkpoint_->path().string();
  const auto hasGrown = [&](const Parameter& each) { return continuation.hasGrown(each); };
  for (Parameter* parameter : checkpoint_->load(parameters(), hasGrown))
    fillMissing(*parameter, checkpoint_->path());
  for (Parameter& parameter : parameters()) {
    if (!hasGrown(parameter)) continue;
    initialize(parameter);
    continuation.loadGrown(parameter);
  }
}

void Session::fillMissing(Parameter& parameter, const Path& folder) {
  const Path path = folder / fileNameOf(parameter);
  LOG(INFO) << "missing parameters [" << path.string() << "] while loading model.";
  if (options_.ifMissing == IfMissing::kFail) {
    fail(
        "{} missing, not allowed. There is no file {} for its {} values; "
        "--load_missing_parameter_strategy=rand or zero would go on without it",
        parameter.name(), path.string(), parameter.config().size());
  }
  const bool zeroes = options_.ifMissing == IfMissing::kZero;
  LOG(INFO) << parameter.name() << " missing, set to " << (zeroes ? "zero." : "random.");
  if (!zeroes) return initialize(parameter);
  for (const Parameter* copy : parameter.copies())
    copy->device().run(kernel::Fill{.value = 0, .y = storeIn(copy->matrix())});
}
}  // namespace paddle
