#include "paddle/cli/Help.h"

#include <fmt/format.h>
#include <gflags/gflags.h>

#include <cctype>
#include <map>
#include <set>

#include "paddle/base/Text.h"

namespace paddle {
namespace {

struct HelpPage {
  struct Group {
    std::string title;
    std::vector<std::string> flags;
  };

  std::string usage;
  std::vector<Group> groups;
};

const std::map<std::string, HelpPage> kHelpPages = {
    {"train",
     {"paddle train --config=FILE [FLAGS]",
      {{"What to run", {"config", "config_args", "job", "num_passes", "init_model_path", "seed"}},
       {"Where", {"threads", "trainer_count", "use_gpu"}},
       {"Saving",
        {"save_dir", "resume", "continue_from", "saving_period", "keep_last", "keep_best"}},
       {"Stopping early", {"patience", "monitor", "min_delta"}},
       {"Watching", {"log_period", "progress_bar", "tensorboard"}}}}},
    {"test",
     {"paddle test --model_dir=FOLDER [--input=FILE] [FLAGS]",
      {{"Which models", {"model_dir", "model_list", "test_pass", "num_passes", "save_dir"}},
       {"Data and scores", {"input", "output", "format", "predict_output_dir"}},
       {"How", {"config", "config_args", "threads", "trainer_count", "use_gpu"}}}}},
    {"check",
     {"paddle check CONFIG [FLAGS]",
      {{"Runs all data through the model, and trains and saves nothing",
        {"config_args", "check_batches", "init_model_path", "threads", "trainer_count",
         "use_gpu"}}}}},
    {"predict",
     {"paddle predict --model_dir=FOLDER [FLAGS]",
      {{"Model", {"model_dir", "config", "config_args", "layer"}},
       {"Records", {"input", "output", "format", "key", "top_k", "class_names"}},
       {"Where", {"threads", "trainer_count", "use_gpu"}}}}},
    {"generate",
     {"paddle generate --model_dir=FOLDER [FLAGS]",
      {{"Model", {"model_dir", "config", "layer", "use_gpu"}},
       {"Prompts", {"prompt", "prompt_file", "input"}},
       {"Tokens", {"vocabulary", "delimited", "begin_token", "end_token", "max_tokens"}},
       {"Search", {"beam_size", "length_penalty", "temperature", "top_k", "top_p", "seed"}},
       {"Records", {"num_results", "output", "format", "key"}}}}},
    {"merge_model",
     {"paddle merge_model --model_dir=FOLDER --model_file=FILE [FLAGS]",
      {{"Packs a config and a checkpoint into one file",
        {"model_dir", "model_file", "config_file", "config_args", "layer"}}}}},
};

/// Flags of other frameworks, and their equivalents here.
const std::map<std::string, std::string> kOtherTrainersFlags = {
    {"epochs", "num_passes"},     {"num_epochs", "num_passes"},   {"max_epochs", "num_passes"},
    {"num_threads", "threads"},   {"gpus", "trainer_count"},      {"gpu", "use_gpu"},
    {"output_dir", "save_dir"},   {"early_stopping", "patience"}, {"max_new_tokens", "max_tokens"},
    {"max_length", "max_tokens"}, {"num_beams", "beam_size"}};
const std::set<std::string> kConfigSettings = {"batch_size", "learning_rate", "lr", "optimizer",
                                               "learning_method"};

std::vector<gflags::CommandLineFlagInfo> ownFlags() {
  std::vector<gflags::CommandLineFlagInfo> flags;
  gflags::GetAllFlags(&flags);
  std::erase_if(flags, [](const auto& flag) { return !flag.filename.ends_with("/Flags.cpp"); });
  return flags;
}

/// The flag with its default, and its description in a second column, wrapped to fit a terminal.
std::string helpLines(const gflags::CommandLineFlagInfo& flag) {
  constexpr size_t kIndent = 25;
  constexpr size_t kWidth = 80;
  std::string line = flag.type != "bool" ? fmt::format("  --{}={}", flag.name, flag.default_value)
                     : flag.default_value == "true" ? "  --[no]" + flag.name
                                                    : "  --" + flag.name;
  std::string text;
  if (line.size() >= kIndent) text = std::exchange(line, "") + "\n";
  for (const std::string_view word : split(flag.description, ' ')) {
    if (line.size() + 1 + word.size() > kWidth) text += std::exchange(line, "") + "\n";
    line = fmt::format("{:<{}} {}", line, kIndent, word);
  }
  return text + line + "\n";
}

/// A description that starts like "predict: the file" need not name its job on that job's page.
gflags::CommandLineFlagInfo withoutJobName(gflags::CommandLineFlagInfo flag) {
  std::string& text = flag.description;
  if (const size_t colon = text.find(": "); colon != std::string::npos && !std::isupper(text[0])) {
    text.erase(0, colon + 2);
    text[0] = static_cast<char>(std::toupper(text[0]));
  }
  return flag;
}

}  // namespace

std::string helpText(const std::string& job) {
  const HelpPage& page = kHelpPages.at(kHelpPages.contains(job) ? job : "train");
  std::string text = fmt::format("Usage: {}\n", page.usage);
  for (const HelpPage::Group& group : page.groups) {
    text += fmt::format("\n{}:\n", group.title);
    for (const std::string& name : group.flags)
      text += helpLines(withoutJobName(gflags::GetCommandLineFlagInfoOrDie(name.c_str())));
  }
  return text + "\n--helpfull lists the rest.\n";
}

std::string fullHelpText() {
  std::string text;
  for (const gflags::CommandLineFlagInfo& flag : ownFlags()) text += helpLines(flag);
  return text + "\nAll other flags of v1 are accepted too, and so are glog's.\n";
}

std::string hintForFlag(const std::string& name) {
  if (kConfigSettings.contains(name))
    return "; the config sets that, in settings(...), and can read it from --config_args";
  std::vector<std::string> names{"help", "flagfile"};
  for (const gflags::CommandLineFlagInfo& flag : ownFlags()) {
    names.push_back(flag.name);
    if (flag.type == "bool") names.push_back("no" + flag.name);
  }
  const std::string meant =
      kOtherTrainersFlags.contains(name) ? kOtherTrainersFlags.at(name) : nearestWord(name, names);
  return meant.empty() ? "; --help lists the flags" : fmt::format("; did you mean --{}?", meant);
}

}  // namespace paddle
