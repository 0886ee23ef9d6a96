#include "paddle/data/FileList.h"

#include <strings.h>

#include "paddle/base/Files.h"

namespace paddle {

std::vector<std::string> listEntries(const DataConfig& data) {
  if (!data.has_files()) return {data.file_entries().begin(), data.file_entries().end()};
  std::vector<std::string> entries = readList(data.files());
  if (entries.empty() && data.type() == "py2") {
    // A provider that needs no file is called once for a list of blanks.
    const std::string text = readText(data.files());
    if (!text.empty()) entries.push_back(text.substr(0, text.find_first_of("\r\n")));
  }
  return entries;
}

void overrideInput(const std::string& input, DataConfig& data) {
  data.clear_files();
  data.clear_file_entries();
  data.clear_usage_ratio();
  const bool isList = strcasecmp(Path(input).extension().c_str(), ".list") == 0;
  isList ? data.set_files(input) : data.add_file_entries(input);
  if (data.has_table()) data.mutable_table()->clear_held_out();
}

}  // namespace paddle
