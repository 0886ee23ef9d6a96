#include "paddle/api/swig/Machine.h"

#include "paddle/api/swig/CallInitializer.h"
#include "paddle/api/swig/Settings.h"
#include "paddle/base/StagedFiles.h"
#include "paddle/parameter/ParameterFile.h"
#include "paddle/parameter/ValuesBackup.h"

namespace paddle::python {
namespace {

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

Machine::Machine(std::span<const char> config) : Machine(parseConfig(config), nullptr, false) {}

// Every layer is kept from the start: by the time that one is asked for, the parameters may have
// changed, and the batch could not be run again.
Machine::Machine(TrainerConfig config, const Machine* origin, bool carriesState)
    : session_(options(), withModelOf(origin ? &origin->session_ : nullptr, std::move(config)),
               origin ? &origin->session_ : nullptr),
      network_(session_.config().model_config(), session_.parameters(), session_.workers(),
               optionsFor(session_, carriesState), {.everyLayer = true}),
      gradients_(session_.parameters(), session_.workers()),
      isLoaded_(session_.parameters().size()) {
  session_.useInitializer(callInitializer);
}

Machine* Machine::forSteps() const { return new Machine({}, this, /*carriesState=*/true); }

void Machine::randomize() {
  session_.randomizeParameters();
  isLoaded_.assign(isLoaded_.size(), false);
}

void Machine::loadFolder(const std::string& folder) {
  const ValuesBackup backup(session_.parameters());
  session_.loadParameters(folder);
  isLoaded_.assign(isLoaded_.size(), true);
}

void Machine::loadFile(int parameter, const std::string& path) {
  const ValuesBackup backup({&at(parameter), 1});
  File file = File::open(path);
  readValues(file, at(parameter));
  markLoaded(parameter);
}

void Machine::saveFile(int parameter, const std::string& path) {
  StagedFile staged(path);
  writeValues(staged.file(), at(parameter));
  staged.publish();
}

uint64_t Machine::addressOf(int parameter, int type) {
  if (type == PARAMETER_GRADIENT)
    return reinterpret_cast<uintptr_t>(gradients_.expose(parameter).data());
  for (Parameter* copy : at(parameter).copies()) copy->enable(ParameterType(type));
  if (!at(parameter).device().isHost()) return 0;
  return reinterpret_cast<uintptr_t>(at(parameter).buffer(ParameterType(type)));
}

std::vector<float> Machine::download(int parameter, int type) {
  const Parameter& own = at(parameter);
  return toHost(own.device(), own.buffer(ParameterType(type)), own.size());
}

void Machine::upload(int parameter, int type, std::span<const float> values) {
  CHECK_EQ(std::ssize(values), at(parameter).size());
  for (const Parameter* copy : at(parameter).copies())
    copy->device().upload(values.data(), copy->buffer(ParameterType(type)), values.size_bytes());
  if (type == PARAMETER_VALUE) markLoaded(parameter);
}

void Machine::startPass(int pass) {
  pass_ = pass;
  trainingBatches_ = 0;
  network_.forgetState();
}

RandomKey Machine::nextKey(Mode mode) {
  const RandomKey key = session_.random();
  return mode == Mode::kTrain ? key["batch"][pass_][trainingBatches_++]
                              : key["test"][++testBatches_];
}

void Machine::forward(std::vector<InputSlot> slots, bool trains) {
  const Mode mode = trains ? Mode::kTrain : Mode::kTest;
  network_.forward(makeFeed(network_.model(), std::move(slots)), mode, nextKey(mode));
  lastScores_ = network_.lastMachine().takeResults();
}

void Machine::backward() {
  gradients_.settle();
  gradients_.add(network_.backward());
  network_.lastMachine().takeResults();  // In case the batch was run again.
}

void Machine::evaluate(Evaluation& evaluation) {
  if (network_.refresh()) lastScores_ = network_.lastMachine().takeResults();
  evaluated_ = &network_.lastMachine();
  evaluation.scores_ += lastScores_;
}

std::string Machine::report(const Evaluation& evaluation) const {
  return evaluation.scores_.metricStates.empty() ? "" : evaluated_->report(evaluation.scores_);
}

void Machine::logSummaries(const Evaluation& evaluation) const {
  if (evaluated_) evaluated_->program().logSummaries(evaluation.scores_, Period::kPass);
}

}  // namespace paddle::python
