#include "paddle/api/swig/MachineBinding.h"

#include "paddle/api/swig/CallInitializer.h"
#include "paddle/api/swig/Settings.h"
#include "paddle/base/StagedFiles.h"
#include "paddle/parameter/ParameterFile.h"
#include "paddle/parameter/ValuesBackup.h"

namespace paddle::python {
namespace {

/// --num_passes does not apply, since the caller's loop decides how many there are.
Options sessionOptions() {
  Options chosen = options();
  chosen.numPasses = -1;
  chosen.givenFlags.insert("num_passes");
  return chosen;
}

MachineOptions optionsFor(const Session& session, bool carriesState) {
  MachineOptions chosen = session.machineOptions(Mode::kTest);
  chosen.lowering.carriesState |= carriesState;
  return chosen;
}

TrainerConfig withModelOf(const Session* origin, TrainerConfig config) {
  if (origin) *config.mutable_model_config() = origin->config().model_config();
  return config;
}

}  // namespace

MachineBinding::MachineBinding(std::span<const char> config)
    : MachineBinding(parseConfig(config), nullptr, false) {}

MachineBinding::MachineBinding(TrainerConfig config, const MachineBinding* origin,
                               bool carriesState)
    : session_(sessionOptions(),
               withModelOf(origin ? &origin->session_ : nullptr, std::move(config)),
               origin ? &origin->session_ : nullptr),
      network_(session_.config().model_config(), session_.parameters(), session_.workers(),
               optionsFor(session_, carriesState)),
      gradients_(session_.parameters(), session_.workers()),
      isLoaded_(session_.parameters().size()) {
  session_.setInitializer(callInitializer);
}

MachineBinding* MachineBinding::forStepwiseDecoding() const {
  return new MachineBinding({}, this, /*carriesState=*/true);
}

void MachineBinding::beforeWrite() {
  if (network_.hasBatch()) network_.expectParameterChanges();
}

void MachineBinding::randomize() {
  beforeWrite();
  session_.randomizeParameters();
  isLoaded_.assign(isLoaded_.size(), false);
}

void MachineBinding::loadFolder(const std::string& folder) {
  beforeWrite();
  const ValuesBackup backup(session_.parameters());
  session_.loadParameters(folder);
  isLoaded_.assign(isLoaded_.size(), true);
}

void MachineBinding::loadFile(int parameter, const std::string& path) {
  beforeWrite();
  const ValuesBackup backup({&at(parameter), 1});
  File file = File::open(path);
  readValues(file, at(parameter));
  markLoaded(parameter);
}

void MachineBinding::saveFile(int parameter, const std::string& path) {
  StagedFile staged(path);
  writeValues(staged.file(), at(parameter));
  staged.publish();
}

uint64_t MachineBinding::addressOf(int parameter, int type) {
  if (type == PARAMETER_GRADIENT)
    return reinterpret_cast<uintptr_t>(gradients_.expose(parameter).data());
  for (Parameter* copy : at(parameter).copies()) copy->enable(ParameterType(type));
  if (!at(parameter).device().isHost()) return 0;
  return reinterpret_cast<uintptr_t>(at(parameter).buffer(ParameterType(type)));
}

std::vector<float> MachineBinding::download(int parameter, int type) {
  const Parameter& own = at(parameter);
  return toHost(own.device(), own.buffer(ParameterType(type)), own.size());
}

void MachineBinding::upload(int parameter, int type, std::span<const float> values) {
  CHECK_EQ(std::ssize(values), at(parameter).size());
  if (type == PARAMETER_VALUE) beforeWrite();
  for (const Parameter* copy : at(parameter).copies())
    copy->device().upload(values.data(), copy->buffer(ParameterType(type)), values.size_bytes());
  if (type == PARAMETER_VALUE) markLoaded(parameter);
}

void MachineBinding::startPass(int pass) {
  pass_ = pass;
  trainingBatches_ = 0;
  network_.forgetState();
}

RandomKey MachineBinding::nextKey(Mode mode) {
  const RandomKey key = session_.random();
  return mode == Mode::kTrain ? key["batch"][pass_][trainingBatches_++]
                              : key["test"][++testBatches_];
}

void MachineBinding::forward(std::vector<InputSlot> slots, bool isTraining) {
  const Mode mode = isTraining ? Mode::kTrain : Mode::kTest;
  network_.forward(makeFeed(network_.model(), std::move(slots)), mode, nextKey(mode));
}

void MachineBinding::backward() {
  gradients_.accumulate();
  gradients_.add(network_.backward());
}

void MachineBinding::evaluate(EvaluatorState& state) {
  const EvalResults& results = network_.lastResults();
  evaluate(state, results, network_.lastMachine());
}

void MachineBinding::evaluate(EvaluatorState& state, const EvalResults& results,
                              const GradientMachine& machine) {
  state.results_ += results;
  evaluated_ = &machine;
}

MetricValues MachineBinding::loggedMetrics(const EvaluatorState& state) const {
  if (state.results_.metricStates.empty()) return {};
  MetricValues values = evaluated_->program().metrics(state.results_);
  values.erase(values.begin());  // The cost, which is no evaluator.
  return values;
}

MetricValues MachineBinding::metrics(const EvaluatorState& state) const {
  MetricValues all;
  std::map<std::string, int> uses;
  for (size_t i = 0; i < state.results_.metricStates.size(); ++i) {
    const Evaluator& evaluator = *evaluated_->program().evaluators[i];
    const MetricValues own = evaluator.figures(state.results_.metricStates[i]);
    for (const MetricValue& figure : own) {
      std::string name = evaluator.configName;
      if (own.size() > 1) name += "." + figure.name;
      if (const int use = ++uses[name]; use > 1) name += fmt::format("#{}", use);
      all.push_back({std::move(name), figure.value});
    }
  }
  return all;
}

std::string MachineBinding::report(const EvaluatorState& state) const {
  return state.results_.metricStates.empty() ? "" : evaluated_->report(state.results_);
}

void MachineBinding::logSummaries(const EvaluatorState& state) const {
  if (evaluated_) evaluated_->program().logSummaries(state.results_, Period::kPass);
}

}  // namespace paddle::python
