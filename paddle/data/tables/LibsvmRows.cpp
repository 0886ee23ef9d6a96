#include "paddle/data/tables/LineReader.h"
#include "paddle/data/tables/Rows.h"
#include "paddle/utils/Error.h"

namespace paddle {
namespace {

class LibsvmRows : public Rows {
 public:
  explicit LibsvmRows(const std::string& path) : lines_(path) {}

  bool next(Cells& cells) override {
    while (const auto line = lines_.next()) {
      const size_t hash = line->find('#');
      const std::string_view comment = hash == std::string_view::npos ? "" : line->substr(hash + 1);
      std::string_view rest = withoutBlanks(line->substr(0, hash));
      if (rest.empty()) continue;
      const std::string_view label = takeLabel(rest);
      const std::string_view query = rest.starts_with("qid:") ? takeFirstWord(rest).substr(4) : "";
      cells = {label, query, rest, withoutBlanks(comment)};
      return true;
    }
    return false;
  }

  int64_t line() const override { return lines_.number(); }

 private:
  std::string_view takeLabel(std::string_view& text) const {
    std::string_view rest = text;
    const std::string_view word = takeFirstWord(rest);
    if (word.find(':') != std::string_view::npos) return "";
    if (word.find(',') != std::string_view::npos) {
      fail("{}, line {}: expected one LIBSVM label, without a comma, but got '{:.40}'",
           lines_.path(), line(), word);
    }
    text = rest;
    return word;
  }

  LineReader lines_;
};

}  // namespace

std::unique_ptr<Rows> libsvmRows(const std::string& path) {
  return std::make_unique<LibsvmRows>(path);
}

}  // namespace paddle
