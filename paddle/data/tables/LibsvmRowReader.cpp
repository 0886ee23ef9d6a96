#include "paddle/base/Error.h"
#include "paddle/data/tables/LineReader.h"
#include "paddle/data/tables/RowReader.h"
#include "paddle/data/tables/TextNormalization.h"

namespace paddle {
namespace {

class LibsvmRowReader : public RowReader {
 public:
  explicit LibsvmRowReader(const TextFile& file) : lines_(file) {}

  bool next(Cells& cells) override {
    location_ = {};
    while (const auto line = lines_.next()) {
      const size_t hash = line->find('#');
      const std::string_view comment = hash == std::string_view::npos ? "" : line->substr(hash + 1);
      std::string_view rest = trimBlanks(line->substr(0, hash));
      if (rest.empty() && hash == std::string_view::npos) ++location_.blankLinesAbove;
      if (rest.empty()) continue;
      location_.line = lines_.number();
      const std::string_view label = takeLabel(rest);
      const std::string_view query = rest.starts_with("qid:") ? takeFirstWord(rest).substr(4) : "";
      cells = {label, query, rest, trimBlanks(comment)};
      return true;
    }
    return false;
  }

 private:
  std::string_view takeLabel(std::string_view& text) const {
    std::string_view rest = text;
    const std::string_view word = takeFirstWord(rest);
    if (word.find(':') != std::string_view::npos) return "";
    if (word.find(',') != std::string_view::npos) {
      fail("{}, line {}: expected one LIBSVM label, without a comma, but got '{:.40}'",
           lines_.path(), lines_.number(), word);
    }
    text = rest;
    return word;
  }

  LineReader lines_;
};

}  // namespace

std::unique_ptr<RowReader> openLibsvm(const TextFile& file) {
  return std::make_unique<LibsvmRowReader>(file);
}

}  // namespace paddle
