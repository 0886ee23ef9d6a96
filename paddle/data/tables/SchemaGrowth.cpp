#include "paddle/data/tables/SchemaGrowth.h"

#include <glog/logging.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "paddle/base/Interrupt.h"
#include "paddle/data/FileList.h"
#include "paddle/data/tables/CellTokens.h"
#include "paddle/data/tables/InputStatistics.h"
#include "paddle/data/tables/SchemaFile.h"
#include "paddle/data/tables/TableCursor.h"
#include "paddle/data/tables/Vocabulary.h"

namespace paddle {
namespace {

bool hasOpenClasses(const InputSchema& input) {
  return needsClasses(input.declared()) && !input.declared().has_positive();
}

bool learnsNewIds(const InputSchema& input) {
  return hasOpenClasses(input) || !input.vocabulary().empty();
}

std::optional<int32_t> dataLayerSize(const ModelConfig& model, const InputSchema& input) {
  const auto layer =
      std::ranges::find(model.layers(), input.declared().layer(), &LayerConfig::name);
  if (layer == model.layers().end()) return std::nullopt;
  return static_cast<int32_t>(std::min<uint64_t>(layer->size(), INT32_MAX));
}

void cutLists(int32_t classes, int32_t tokens, InputSchema& input) {
  const auto cut = [](auto* list, int32_t size) {
    if (list->size() > size) list->erase(list->begin() + size, list->end());
  };
  cut(input.mutable_classes(), classes);
  cut(input.mutable_class_counts(), classes);
  cut(input.mutable_vocabulary(), tokens);
  cut(input.mutable_vocabulary_columns(), tokens);
}

void appendClass(const std::string& name, InputSchema& input) {
  input.add_classes(name);
  if (!input.class_counts().empty()) input.add_class_counts(0);
}

void adoptAppendedNames(const TableInput& declared, InputSchema& input) {
  const auto& names = declared.class_names();
  const int known = input.classes_size();
  if (input.declared().class_names().empty() || names.size() <= known ||
      !std::equal(names.begin(), names.begin() + known, input.classes().begin()))
    return;
  for (int id = known; id < names.size(); ++id) appendClass(names[id], input);
  *input.mutable_declared()->mutable_class_names() = names;
  input.set_size(std::max(input.size(), names.size()));
}

/// Counts what one input's rows have and its schema lacks.
class NewTokens {
 public:
  explicit NewTokens(InputSchema& input)
      : input_(input),
        classes_({input.classes().begin(), input.classes().end()}),
        vocabulary_(input),
        counts_(input) {}

  void add(const TableRow& row, size_t input, bool isHeldOut) {
    const TableInput& declared = input_.declared();
    if (input_.vocabulary().empty()) {
      row.forEachCell(input, [&](size_t, std::string_view cell) {
        if (declared.kind() == TableInput::CLASS) return addLabel(cell, isHeldOut);
        for (const std::string_view label : splitLabels(cell, declared)) addLabel(label, isHeldOut);
      });
    } else if (!isHeldOut) {
      forEachToken(declared, row, input, [&](int32_t column, std::string_view token) {
        if (!vocabulary_.contains(column, token)) counts_.add(column, token);
      });
    }
  }

  /// The commonest come first.
  void append(std::optional<int32_t> size) {
    const bool areClasses = input_.vocabulary().empty();
    const std::string& layer = input_.declared().layer();
    std::vector<std::tuple<int64_t, int32_t, std::string>> found;
    counts_.forEach([&](int32_t column, const std::string& token, int64_t count) {
      if (areClasses || count >= input_.declared().min_count())
        found.emplace_back(-count, column, token);
    });
    if (found.empty()) return;
    std::ranges::sort(found);

    const int64_t known = std::max(input_.classes_size(), input_.vocabulary_size());
    const int64_t most =
        areClasses ? ClassVocabularyBuilder::kMaxClasses : VocabularyBuilder::kMaxSize;
    const int64_t room = std::clamp<int64_t>((size ? *size : most) - known, 0, std::ssize(found));
    if (areClasses && room < std::ssize(found)) {
      fail(
          "data layer '{}' has no room for the new class '{:.40}'. Raise its size and that of the "
          "layer that scores it to {}, or leave both out",
          layer, std::get<std::string>(found[room]), known + std::ssize(found));
    }
    std::vector<std::string> names;
    for (const auto& [negatedCount, column, token] : std::span(found).first(room)) {
      names.push_back(token);
      if (areClasses) {
        input_.add_classes(token);
        if (!input_.class_counts().empty()) input_.add_class_counts(-negatedCount);
      } else {
        input_.add_vocabulary(token);
        if (!input_.vocabulary_columns().empty()) input_.add_vocabulary_columns(column);
      }
    }
    input_.set_size(std::max(input_.size(), static_cast<int32_t>(known + room)));
    const char* what = areClasses                         ? "classes"
                       : hasCategories(input_.declared()) ? "categories"
                                                          : "words";
    LOG_IF(INFO, room > 0) << fmt::format("New {} of '{}': {}, which are {:.200}", what, layer,
                                          room, formatClasses(names));
    LOG_IF(WARNING, room < std::ssize(found)) << fmt::format(
        "Data layer '{}' has no room for {} new {}, so they count as unknown. Without a size it "
        "would grow",
        layer, std::ssize(found) - room, what);
  }

 private:
  void addLabel(std::string_view label, bool isHeldOut) {
    if (const std::optional<int32_t> id = classes_.find(label)) {
      if (!isHeldOut && !input_.class_counts().empty()) ++(*input_.mutable_class_counts())[*id];
    } else if (!isMissingLabel(label)) {
      requireUtf8(label);
      counts_.add(0, label);
    }
  }

  InputSchema& input_;
  ClassVocabulary classes_;
  Vocabulary vocabulary_;
  VocabularyBuilder counts_;
};

}  // namespace

const InputSchema* findInput(const TableSchema& schema, const std::string& layer) {
  const auto found = std::ranges::find_if(
      schema.inputs(), [&](const InputSchema& input) { return input.declared().layer() == layer; });
  return found == schema.inputs().end() ? nullptr : &*found;
}

void resizeSchema(const TableSchema& saved, TrainerConfig& config) {
  for (InputSchema& input : *config.mutable_table_schema()->mutable_inputs()) {
    const InputSchema* old = findInput(saved, input.declared().layer());
    if (!old) continue;
    for (const TableInput& declared : config.data_config().table().inputs()) {
      if (declared.layer() == old->declared().layer()) adoptAppendedNames(declared, input);
    }
    const std::optional<int32_t> size = dataLayerSize(config.model_config(), input);
    const bool canGrow = learnsNewIds(input) || !input.declared().class_names().empty();
    if (!canGrow || !size || *size < old->size()) continue;
    cutLists(*size, *size, input);
    input.set_size(*size);
  }
}

void growSchema(const TableSchema& saved, TrainerConfig& config) {
  const DataConfig& data = config.data_config();
  TableSchema& schema = *config.mutable_table_schema();
  std::vector<InputSchema> inputs;
  std::map<size_t, NewTokens> tokens;  // By the index in `inputs`.
  for (InputSchema& input : *schema.mutable_inputs()) {
    const std::string& layer = input.declared().layer();
    if (std::ranges::count(data.table().inputs(), layer, &TableInput::layer) == 0) continue;
    if (findInput(saved, layer) && learnsNewIds(input)) tokens.try_emplace(inputs.size(), input);
    inputs.push_back(input);
  }
  if (tokens.empty()) return;
  for (const std::string& path : listEntries(data)) {
    const Table table(path, data, schema, inputs);
    for (TableCursor cursor(table); cursor.next();) {
      throwIfInterrupted();
      if (cursor.lacksTarget()) continue;
      const bool isHeldOut = cursor.isHeldOut();
      for (auto& [input, own] : tokens) own.add(cursor, input, isHeldOut);
    }
  }
  for (auto& [input, own] : tokens) own.append(dataLayerSize(config.model_config(), inputs[input]));
}

void requireSameMeaning(const TableSchema& saved, TableSchema schema, const Path& path) {
  for (InputSchema& input : *schema.mutable_inputs()) {
    const InputSchema* old = findInput(saved, input.declared().layer());
    if (!old || input.size() < old->size() || (old->classes().empty() && old->vocabulary().empty()))
      continue;
    cutLists(old->classes_size(), old->vocabulary_size(), input);
    input.set_size(old->size());
  }
  requireSameColumns(saved, schema, path);
}

}  // namespace paddle
