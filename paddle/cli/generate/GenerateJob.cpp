#include <fmt/ranges.h>
#include <glog/logging.h>

#include <set>

#include "paddle/cli/Jobs.h"
#include "paddle/cli/OutputChecks.h"
#include "paddle/cli/generate/TextFormat.h"
#include "paddle/cli/predict/Destination.h"
#include "paddle/cli/predict/PredictionInput.h"
#include "paddle/cli/predict/RecordFormat.h"
#include "paddle/data/Blocks.h"
#include "paddle/machine/InferenceModel.h"
#include "paddle/tensor/HostOps.h"

namespace paddle {
namespace {

const LayerConfig& layerNamed(const std::string& name, const ModelConfig& model) {
  return *std::ranges::find(model.layers(), name, &LayerConfig::name);
}

/// Whether the model has inputs besides the ids that it generates. It may still list unused ones.
bool hasEncoder(const ModelConfig& model) {
  const std::string& ids = generatedInputOf(model).name();
  return std::ranges::any_of(model.layers(), [&](const LayerConfig& layer) {
    return layer.name() != ids && std::ranges::count(model.input_layer_names(), layer.name()) > 0;
  });
}

void checkPromptFlags(const Options& options, const ModelConfig& model) {
  const Options::Generation& flags = options.generation;
  const bool hasInput = !options.prediction.input.empty();
  if (hasEncoder(model)) {
    if (flags.promptFile.empty()) return;
    fail("--prompt_file cannot feed all the model's inputs, {}; give --input",
         model.input_layer_names());
  }
  if (hasInput && (flags.prompt || !flags.promptFile.empty()))
    fail("give the prompts with only one of --prompt, --prompt_file and --input");
  if (!hasInput && !options.prediction.key.empty()) fail("--key needs --input");
}

/// Prunes the model to the layer that gives the next token's probabilities. Afterwards its inputs
/// are those that the data source gives, and its batch_size counts prompts.
void adaptForGeneration(const Options& options, TrainerConfig& config) {
  ModelConfig model = inferenceModel(config.model_config(), options.layers);
  if (model.output_layer_names_size() != 1) {
    fail(
        "generating needs one layer that gives the next token's probabilities, but there are {}; "
        "name one with --layer",
        model.output_layer_names());
  }
  checkPromptFlags(options, model);
  if (hasEncoder(model) || !options.prediction.input.empty()) {
    const DataConfig& data = readPredictionInput(options.prediction, config);
    auto& inputs = *model.mutable_input_layer_names();
    if (!canOmitInputs(data)) {
      inputs = config.model_config().input_layer_names();
    } else if (hasEncoder(model)) {
      inputs.erase(std::remove(inputs.begin(), inputs.end(), generatedInputOf(model).name()),
                   inputs.end());
    }
  }
  *config.mutable_model_config() = std::move(model);

  OptimizationConfig& settings = *config.mutable_opt_config();
  const int sequences =
      settings.micro_batch_size() > 0 ? settings.micro_batch_size() : settings.batch_size();
  settings.set_batch_size(std::max(1, sequences / options.generation.search.width()));
}

/// Generates for batches of prompts, and writes a record for each result.
class TextGenerator {
 public:
  TextGenerator(Session& session, Destination& destination)
      : session_(session),
        flags_(session.options().generation),
        destination_(destination),
        model_(session.config().model_config()),
        hasEncoder_(hasEncoder(model_)) {
    if (hasEncoder_ || !session.options().prediction.input.empty())
      loader_.emplace(session.openDataLoader(LoaderMode::kTestJob));
    compile();
    text_.emplace(session, generatedInputOf(model_),
                  layerNamed(model_.output_layer_names(0), model_));
    keyName_ = session.options().prediction.key;
    if (std::set<std::string>{"prompt", "text", "score", "ids"}.contains(keyName_))
      keyName_ = "key";
  }

  void run() {
    if (!session_.options().prediction.isJson) {
      destination_.write(fmt::format("{}{}text,score\n",
                                     keyName_.empty() ? "" : csvText(keyName_) + ",",
                                     hasEncoder_ ? "" : "prompt,"));
    }
    loader_ ? runOnSamples(*loader_) : runOnTexts();
    LOG_IF(WARNING, done_ == 0) << "There are no prompts in "
                                << (loader_ ? loader_->name() : flags_.promptFile);
  }

 private:
  /// What a record repeats of its prompt.
  struct Label {
    std::string key;
    std::string prompt;
  };

  void compile() {
    if (loader_) slots_ = loader_->slots();
    const std::string ids = generatedInputOf(model_).name();
    if (!loader_) model_.clear_input_layer_names();
    if (std::ranges::count(model_.input_layer_names(), ids) == 0) {
      model_.add_input_layer_names(ids);
      const std::map<std::string, TensorType> known = session_.knownInputTypes();
      const auto size = static_cast<int64_t>(generatedInputOf(model_).size());
      slots_.push_back(known.contains(ids)
                           ? known.at(ids)
                           : TensorType{TensorKind::kId, size, SequenceLevel::kSequence});
    }
    decoder_.emplace(model_, session_.parameters(), slots_, session_.workers().device(),
                     session_.options().compute.optimize);
    if (loader_) loader_->setIdLimits(decoder_->program().idLimits);
  }

  /// `source` is a text or ids, and `place` names it in an error.
  template <class Source>
  TokenIds promptOf(const Source& source, const std::string& place) const {
    try {
      TokenIds ids = text_->promptOf(source);
      if (const DecoderProgram& program = decoder_->program();
          std::ssize(ids) > program.maxLength) {
        fail("the prompt has {} tokens, but {} allows only {}", ids.size(), program.limitingLayer,
             program.maxLength);
      }
      return ids;
    } catch (const Error& error) {
      fail("{}: {}", place, error.what());
    }
  }

  void runOnTexts() {
    const std::string& file = flags_.promptFile;
    const std::vector<std::string> texts =
        file.empty() ? std::vector{flags_.prompt.value_or("")} : readLines(file);
    forEachBlock(
        {0, std::ssize(texts)}, session_.config().opt_config().batch_size(), [&](Range lines) {
          PromptBatch batch{.inputs = emptyBlock(slots_).slots};
          std::vector<Label> labels;
          for (int64_t i = lines.begin; i < lines.end; ++i) {
            batch.prompts.push_back(
                promptOf(texts[i], file.empty() ? "--prompt" : fmt::format("{}:{}", file, i + 1)));
            labels.push_back({.prompt = texts[i]});
          }
          runOn(batch, labels);
        });
  }

  void runOnSamples(DataLoader& loader) {
    const TokenIds common =
        hasEncoder_ ? promptOf(flags_.prompt.value_or(""), "--prompt") : TokenIds();
    loader.startPass(session_.random()["test"]["order"]);
    for (Batch samples; loader.next(samples);) {
      PromptBatch batch{.inputs = emptyBlock(slots_).slots};
      for (int slot = 0; slot < std::ssize(loader.slots()); ++slot)
        gather(samples.samples, slot, batch.inputs[slot]);
      std::vector<Label> labels(samples.samples.size());
      batch.prompts.assign(labels.size(), common);
      for (int64_t i = 0; i < std::ssize(labels); ++i) {
        if (!keyName_.empty()) labels[i].key = keyOf(samples.samples[i]);
        if (hasEncoder_) continue;
        const std::span<const int32_t> ids = idsOf(batch.inputs[decoder_->program().idsSlot], i);
        batch.prompts[i] = promptOf(TokenIds(ids.begin(), ids.end()),
                                    fmt::format("{}, sample {}", loader.name(), done_ + i + 1));
        labels[i].prompt = text_->textOf(batch.prompts[i]);
      }
      runOn(batch, labels);
    }
  }

  void runOn(PromptBatch& batch, const std::vector<Label>& labels) {
    batch.firstPrompt = std::exchange(done_, done_ + std::ssize(labels));
    std::vector<std::vector<Completion>> results;
    session_.workers().run([&](Device& /*device*/, Partition /*worker*/) {
      results =
          generate(*decoder_, batch, flags_.search, text_->endIds(), session_.random()["generate"]);
    });
    for (size_t i = 0; i < results.size(); ++i) {
      for (const Completion& result : results[i])
        destination_.write(recordOf(labels[i], text_->textOf(batch.prompts[i], result), result));
    }
  }

  std::string recordOf(const Label& label, const std::string& text,
                       const Completion& result) const {
    const bool isJson = session_.options().prediction.isJson;
    std::string fields;
    const auto add = [&](std::string_view name, const std::string& value) {
      fields += (isJson ? jsonText(name) + ':' + jsonText(value) : csvText(value)) + ',';
    };
    if (!keyName_.empty()) add(keyName_, label.key);
    if (!hasEncoder_) add("prompt", label.prompt);
    add("text", text);
    const auto score = static_cast<float>(result.score);
    if (!isJson) return fmt::format("{}{}\n", fields, score);
    return fmt::format("{{{}\"score\":{},\"ids\":[{}]}}\n", fields, score,
                       fmt::join(result.ids, ","));
  }

  Session& session_;
  const Options::Generation& flags_;
  Destination& destination_;
  ModelConfig model_;  // Its inputs are those of the loader, and the ids.
  bool hasEncoder_;
  std::string keyName_;
  std::optional<DataLoader> loader_;
  std::vector<TensorType> slots_;
  std::optional<Decoder> decoder_;
  std::optional<TextFormat> text_;
  int64_t done_ = 0;
};

}  // namespace

void runGenerateJob(const Options& options) {
  Destination destination(options.prediction.output);
  Session session(options, [&](TrainerConfig& config) { adaptForGeneration(options, config); });
  requireReplaceable(destination.path(), session);
  TextGenerator generator(session, destination);
  session.initializeParameters();
  generator.run();
  destination.finish();
}

}  // namespace paddle
