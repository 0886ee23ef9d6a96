#include "paddle/data/tables/CellTokens.h"

#include "paddle/data/tables/ClassVocabulary.h"

namespace paddle {
namespace {

std::string_view withoutEnclosing(std::string_view text, std::string_view pairs) {
  for (size_t i = 0; i < pairs.size() && text.size() >= 2; i += 2) {
    if (text.front() == pairs[i] && text.back() == pairs[i + 1])
      return trimBlanks(text.substr(1, text.size() - 2));
  }
  return text;
}

}  // namespace

bool hasCategories(const TableInput& declared) {
  const TableInput::Kind kind = declared.kind();
  return kind == TableInput::CATEGORY || kind == TableInput::CATEGORIES ||
         kind == TableInput::DATE_PARTS;
}

int32_t tokenColumns(const InputSchema& schema) {
  const TableInput& declared = schema.declared();
  if (!hasCategories(declared)) return 1;
  return schema.positions_size() * std::max(declared.date_parts_size(), 1);
}

void splitText(std::string_view text, TableInput::Split split, std::string& buffer,
               std::vector<std::string_view>& tokens) {
  if (split == TableInput::WORDS) return tokenizeWords(normalizeText(text, buffer), tokens);
  requireUtf8(text);
  tokens.clear();
  if (split == TableInput::SPACES) text = trimBlanks(text);
  while (!text.empty()) {
    if (split == TableInput::SPACES) {
      tokens.push_back(takeFirstWord(text));
      continue;
    }
    size_t length = 1;
    while (length < text.size() && (text[length] & 0xC0) == 0x80) ++length;
    tokens.push_back(text.substr(0, length));
    text.remove_prefix(length);
  }
}

void forEachToken(const TableInput& declared, const TableRow& row, size_t input,
                  const std::function<void(int32_t, std::string_view)>& visit) {
  std::string buffer;
  std::vector<std::string_view> words;
  row.forEachCell(input, [&](size_t index, std::string_view cell) {
    if (declared.kind() == TableInput::DATE_PARTS) {
      const std::optional<DateTime> date = parseDateOrMissing(cell, row.dateOrder(input, index));
      for (int i = 0; i < declared.date_parts_size(); ++i) {
        buffer = date ? std::to_string(date->part(declared.date_parts(i))) : kMissingCategory;
        visit(static_cast<int32_t>(index) * declared.date_parts_size() + i, buffer);
      }
    } else if (hasCategories(declared)) {
      const std::string_view name = isMissingLabel(cell) ? "" : normalizeCategory(cell, buffer);
      visit(static_cast<int32_t>(index), name.empty() ? kMissingCategory : name);
    } else {
      splitText(cell, declared.split(), buffer, words);
      for (const std::string_view word : words) visit(0, word);
    }
  });
}

std::vector<std::string_view> splitLabels(std::string_view cell, const TableInput& declared) {
  std::vector<std::string_view> labels;
  if (isMissingLabel(cell)) return labels;
  const std::string& separator = declared.label_separator();
  for (std::string_view rest = withoutEnclosing(cell, "[]{}"); !rest.empty();) {
    // In a list as Python or JSON writes it, a label in quotes may hold a separator.
    rest = trimBlanks(rest);
    const bool isQuoted = rest.starts_with('"') || rest.starts_with('\'');
    const size_t closing = isQuoted ? rest.find(rest[0], 1) : std::string_view::npos;
    const size_t from = closing == std::string_view::npos ? 0 : closing;
    const size_t end =
        separator.empty() ? rest.find_first_of(",;|", from) : rest.find(separator, from);
    const std::string_view label = withoutEnclosing(trimBlanks(rest.substr(0, end)), "''\"\"");
    if (!label.empty()) labels.push_back(label);
    if (end == std::string_view::npos) break;
    rest.remove_prefix(end + std::max<size_t>(separator.size(), 1));
  }
  return labels;
}

bool parseIndicator(std::string_view cell) {
  std::optional<double> number = parseCellNumber(cell, Decimal::kUnknown);
  if (!number) number = parseCellNumber(cell, Decimal::kComma);
  if (number && (*number == 0 || *number == 1)) return *number == 1;
  const std::string word = normalizeText(cell);
  if (word == "yes" || word == "y") return true;
  if (word == "no" || word == "n" || isMissing(cell)) return false;
  fail("as_classes reads each of several columns as 0 or 1, but got '{:.40}'", cell);
}

}  // namespace paddle
