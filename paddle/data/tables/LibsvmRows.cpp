#include "paddle/base/Error.h"
#include "paddle/data/tables/LineReader.h"
#include "paddle/data/tables/Rows.h"

namespace paddle {
namespace {

class LibsvmRows : public Rows {
 public:
  explicit LibsvmRows(const TextFile& file) : lines_(file) {}

  bool next(Cells& cells) override {
    place_ = {};
    while (const auto line = lines_.next()) {
      const size_t hash = line->find('#');
      const std::string_view comment = hash == std::string_view::npos ? "" : line->substr(hash + 1);
      std::string_view rest = withoutBlanks(line->substr(0, hash));
      if (rest.empty() && hash == std::string_view::npos) ++place_.blankLinesAbove;
      if (rest.empty()) continue;
      place_.line = lines_.number();
      const std::string_view label = takeLabel(rest);
      const std::string_view query = rest.starts_with("qid:") ? takeFirstWord(rest).substr(4) : "";
      cells = {label, query, rest, withoutBlanks(comment)};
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

std::unique_ptr<Rows> libsvmRows(const TextFile& file) {
  return std::make_unique<LibsvmRows>(file);
}

}  // namespace paddle
