#include <fmt/ranges.h>
#include <utf8proc.h>

#include "paddle/base/StagedFiles.h"
#include "paddle/base/Text.h"
#include "paddle/cli/GraphMessage.h"
#include "paddle/cli/Jobs.h"
#include "paddle/data/tables/TextNormalization.h"
#include "paddle/machine/InferenceModel.h"
#include "paddle/passes/Passes.h"

namespace paddle {
namespace {

using TypesByName = std::map<std::string, TensorType>;

TensorType parseType(std::string_view name, int64_t width) {
  for (const TensorKind kind :
       {TensorKind::kDense, TensorKind::kSparseBinary, TensorKind::kSparseFloat, TensorKind::kId}) {
    for (const SequenceLevel level :
         {SequenceLevel::kRow, SequenceLevel::kSequence, SequenceLevel::kNested}) {
      if (describe(kind, level) == name) return {kind, width, level};
    }
  }
  fail(
      "--input_types: there is no type '{}'; there are dense_vector, sparse_binary_vector, "
      "sparse_float_vector and integer_value, each also with _sequence",
      name);
}

/// Dense rows of each data layer's size.
TypesByName assumedTypes(const ModelConfig& model) {
  TypesByName types;
  for (const LayerConfig& layer : model.layers()) {
    if (layer.type() == "data") types[layer.name()] = {.width = static_cast<int64_t>(layer.size())};
  }
  return types;
}

TypesByName givenTypes(const Options& options, const TypesByName& assumed) {
  TypesByName types;
  for (const std::string_view item : options.exporting.inputTypes) {
    const size_t mark = item.rfind('=');
    const std::string name(trimmed(item.substr(0, mark)));
    if (mark == std::string::npos || !assumed.contains(name))
      fail("--input_types: '{}' must be the name of a data layer, '=' and a type", item);
    types[name] = parseType(trimmed(item.substr(mark + 1)), assumed.at(name).width);
  }
  return types;
}

TypesByName sourceTypes(Session& session) {
  const TrainerConfig& config = session.config();
  if (!config.has_test_data_config() && !config.has_data_config()) return {};
  const DataLoader loader = session.openDataLoader(
      config.has_test_data_config() ? LoaderMode::kTestJob : LoaderMode::kTraining);
  TypesByName types;
  for (int i = 0; i < std::ssize(loader.slots()); ++i)
    types[config.model_config().input_layer_names(i)] = loader.slots()[i];
  return types;
}

/// From --input_types, else from the checkpoint, else from the config's source, else assumed.
std::vector<TensorType> inputTypes(Session& session, const ModelConfig& model) {
  TypesByName assumed = assumedTypes(session.config().model_config());
  TypesByName types = givenTypes(session.options(), assumed);
  types.merge(session.knownInputTypes());
  const auto isGiven = [&](const std::string& name) { return types.contains(name); };
  try {
    if (!std::ranges::all_of(model.input_layer_names(), isGiven)) types.merge(sourceTypes(session));
  } catch (const Error& error) {
    fail("{}\nTo export without the data source, give --input_types for {}", error.what(),
         fmt::join(model.input_layer_names(), ", "));
  }
  std::vector<TensorType> slots;
  for (const std::string& name : model.input_layer_names()) {
    LOG_IF(WARNING, !isGiven(name)) << "There is no data source, so '" << name
                                    << "' is taken to be a dense_vector; see --input_types";
    slots.push_back(isGiven(name) ? types[name] : assumed[name]);
  }
  return slots;
}

exported::Graph inferenceGraph(Session& session, const ModelConfig& model) {
  const std::vector<TensorType> slots = inputTypes(session, model);
  Lowering lowering(model, session.parameters(), slots, {.mode = Mode::kTest});
  for (const std::string& name : model.output_layer_names()) pin(lowering.layer(name));
  fuseLinear(lowering.graph());

  exported::Graph graph = graphMessage(lowering.graph(), session.parameters());
  const auto connect = [&](exported::Port* port, const std::string& name) {
    port->set_name(name);
    port->set_value(lowering.layer(name).id);
  };
  for (const std::string& name : model.input_layer_names()) connect(graph.add_inputs(), name);
  for (const std::string& name : model.output_layer_names()) connect(graph.add_outputs(), name);
  return graph;
}

/// Puts each character between two digits, which nothing composes with, to see what becomes of it.
exported::Characters describeCharacters() {
  constexpr int32_t kEndOfScripts = 0x32400;
  constexpr Range kTagsAndSelectors{0xE0000, 0xE1000};
  exported::Characters characters;
  characters.mutable_roles()->resize(kEndOfScripts);
  std::vector<std::string_view> words;
  for (const Range range : {Range{0, 0xD800}, Range{0xE000, kEndOfScripts}, kTagsAndSelectors}) {
    for (auto code = static_cast<int32_t>(range.begin); code < range.end; ++code) {
      std::array<utf8proc_uint8_t, 4> bytes{};
      const std::string letter(bytes.begin(),
                               bytes.begin() + utf8proc_encode_char(code, bytes.data()));
      const std::string text = '0' + letter + '0';
      const std::string normal = normalizeText(text);
      if (normal != text)
        (*characters.mutable_normalized())[code] = normal.substr(1, normal.size() - 2);
      if (code >= kEndOfScripts) continue;
      tokenizeWords(text, words);
      (*characters.mutable_roles())[code] = static_cast<char>(words.size() == 2   ? 0
                                                              : words.size() == 1 ? 1
                                                                                  : 2);
    }
  }
  return characters;
}

/// Whether the model reads these columns, or predicts them.
bool isInputOrTarget(const ModelConfig& model, const InputSchema& input) {
  return std::ranges::count(model.input_layer_names(), input.declared().layer()) > 0 ||
         std::ranges::find_first_of(input.predicted_by(), model.output_layer_names()) !=
             input.predicted_by().end();
}

}  // namespace

void runExportJob(const Options& options) {
  const bool hasGraph = options.job == Job::kExportGraph;
  std::optional<ModelConfig> needed;
  // All layers stay, since the costs tell what is predicted, and a source has their labels.
  Session session(options, [&](TrainerConfig& config) {
    if (!hasGraph && options.layers.empty()) return;
    needed = inferenceModel(config.model_config(), options.layers);
    keepBestResults(*needed);
    *config.mutable_model_config()->mutable_parameters() = needed->parameters();
  });

  exported::Model model;
  if (needed && hasGraph) *model.mutable_graph() = inferenceGraph(session, *needed);
  for (const InputSchema& input : session.config().table_schema().inputs()) {
    if (!needed || isInputOrTarget(*needed, input)) *model.add_columns() = input;
  }
  model.mutable_schema()->set_version1_rules(session.config().table_schema().version1_rules());
  if (options.exporting.rawInputs) *model.mutable_characters() = describeCharacters();
  if (!hasGraph) *model.mutable_pretrained() = session.config().model_config().pretrained();
  for (const Path& path : session.inputFiles()) model.add_input_files(path.string());
  session.initializeParameters();
  for (const Parameter& parameter : session.parameters())
    *model.add_parameters() = parameter.config();
  const std::string message = model.SerializeAsString();
  const int64_t messageBytes = std::ssize(message);

  StagedFile staged(options.exporting.modelFile);
  staged.file().write(std::span(&messageBytes, 1));
  staged.file().write(message);
  for (const Parameter& parameter : session.parameters()) {
    const std::vector<float> values = parameter.values();
    staged.file().write(std::span(values));
  }
  staged.publish();
}

}  // namespace paddle
