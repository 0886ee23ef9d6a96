#include "paddle/cli/Flags.h"

#include <fmt/ranges.h>
#include <gflags/gflags.h>
#include <glog/logging.h>

#include <cmath>
#include <cstdlib>
#include <map>

#include "paddle/base/Files.h"
#include "paddle/base/Text.h"
#include "paddle/cli/Help.h"
#include "paddle/cli/predict/RecordFormat.h"
#include "paddle/trainer/Version.h"

namespace {
const paddle::Options kDefault;
}

DEFINE_string(job, "train", "train, test, time or checkgrad");
DEFINE_string(config, "", "The config file; by default, the copy in the checkpoint being loaded");
DEFINE_string(config_args, "", "NAME=VALUE,... for get_config_arg");
DEFINE_string(python, "auto", "Read the user's files as Python 2 or 3; auto: as each file shows");
DEFINE_bool(with_cost, kDefault.withCost, "Passed to the config");
DEFINE_int32(num_passes, kDefault.numPasses,
             "How many passes to train; for a test, the pass to stop before");
DEFINE_int32(start_pass, 0, "The first pass's number; above 0, go on from the pass before it");
DEFINE_bool(resume, false, "Go on from the newest checkpoint in save_dir, if there is one");
DEFINE_string(continue_from, "",
              "Begin a new run with the parameters and the optimizer of this earlier one");
DEFINE_string(init_model_path, "", "A folder, or a v2 tar file, to load the parameters from");
DEFINE_string(load_missing_parameter_strategy, "fail",
              "If a parameter has no file: fail, rand or zero");
DEFINE_int32(seed, paddle::Options::kDefaultSeed,
             "Seeds starting values, shuffling, dropout and sampling; 0 takes the clock");

DEFINE_bool(use_gpu, false, "Train on GPUs; without this flag, if there are any");
DEFINE_int32(gpu_id, 0, "The first GPU to use");
DEFINE_bool(allow_only_one_model_on_one_gpu, true, "If false, threads may share a GPU");
DEFINE_uint32(cudnn_conv_workspace_limit_in_mb, kDefault.compute.convolutionWorkspaceMb,
              "The most working memory that a convolution may take on a GPU");
DEFINE_bool(replay_steps, kDefault.compute.replaySteps,
            "On a GPU, launch a step that repeats as one graph");
DEFINE_bool(parallel_nn, false, "Keep layers with ExtraAttr(device=-1) on the CPU");
DEFINE_bool(use_mkldnn, false, "Passed to the config");
DEFINE_int32(trainer_count, kDefault.compute.trainerCount,
             "Replicas, or GPUs, among which each batch is split");
DEFINE_int32(threads, 0, "CPU threads, which change no result; 0: one for each usable core");
DEFINE_int32(trainer_id, 0, "The MPI rank; on one machine, it names the file of a test's outputs");
DEFINE_bool(local, true, "If false, refuse to run without mpirun");
DEFINE_string(precision, "float32",
              "To what the inputs of GEMMs and convolutions are rounded: float32, tf32 or bf16");
DEFINE_string(blas, "builtin", "What multiplies matrices on the CPU: builtin, onednn or openblas");
DEFINE_bool(optimize, kDefault.compute.optimize, "Fuse ops and reuse buffers");

DEFINE_int32(test_period, 0,
             "Also test after every so many batches; for --job=time, the batches to time");
DEFINE_int32(average_test_period, 0,
             "Score the averaged values on training data every so many batches");
DEFINE_string(save_dir, "", "Where checkpoints go; by default the config's, or ./output/model");
DEFINE_int32(saving_period, kDefault.saving.period,
             "Save the passes whose number is a multiple of this");
DEFINE_int32(saving_period_by_batches, 0, "Also test and save after every so many batches");
DEFINE_bool(save_only_one, false, "Delete each pass's checkpoint once the next is saved");
DEFINE_int32(keep_last, 0, "Delete all but so many of the newest checkpoints; 0 keeps all");
DEFINE_bool(keep_best, false,
            "Save the best pass as save_dir/best; on with --patience or --monitor");
DEFINE_string(
    monitor, "cost",
    "What makes a pass the best: a name from the Test line, with :min or :max if that is unclear");
DEFINE_int32(patience, 0, "Stop after so many passes without a new best; 0 never");
DEFINE_double(min_delta, 0, "What a pass must gain to be the new best");
DEFINE_int32(check_batches, 0, "check: stop after so many batches of each source; 0 reads all");
DEFINE_int32(test_pass, kDefault.testing.firstPass, "--job=test: the first saved pass to test");
DEFINE_int32(test_wait, 0, "--job=test: if not 0, wait for passes that are not saved yet");
DEFINE_string(model_list, "", "--job=test: a file with a model folder on each line");
DEFINE_string(predict_output_dir, "", "--job=test: write the outputs to this folder");
DEFINE_bool(report, false, "--job=test: write the scores to stdout, as `paddle test` does");
DEFINE_double(checkgrad_eps, kDefault.diagnostics.checkgradEps,
              "--job=checkgrad: the relative change of cost to try first");
DEFINE_bool(prev_batch_state, false, "Carry recurrent state from each batch to the next");
DEFINE_string(diy_beam_search_prob_so, "", "A shared library that rescores beam search");
DEFINE_bool(feed_data, false, "--job=time: read a new batch for each step");

DEFINE_bool(progress_bar, true, "On a terminal, show a bar in place of v1's lines");
DEFINE_bool(tensorboard, false, "Also write event files for TensorBoard in save_dir");
DEFINE_int32(log_period, kDefault.logging.period, "Batches between progress lines");
DEFINE_int32(dot_period, kDefault.logging.dotPeriod, "Batches between dots; 0 for none");
DEFINE_int32(show_parameter_stats_period, 0, "Batches between parameter statistics");
DEFINE_bool(show_layer_stat, false, "Log statistics of each layer's output");
DEFINE_bool(log_clipping, false, "Log each gradient that is clipped");
DEFINE_bool(log_error_clipping, false, "Log each layer whose error is clipped");

DEFINE_string(
    input, "",
    "predict, generate, test: a file, a provider's entry or a .list; by default the test data");
DEFINE_string(output, "", "predict, generate, test: the file to write; by default, stdout");
DEFINE_string(format, "",
              "predict, generate, test: either csv or jsonl; by default, as --output ends");
DEFINE_string(key, "",
              "predict, generate: a column, or an item of each sample, to copy to its record");
DEFINE_int32(top_k, 1,
             "predict, generate: how many of the best classes to show, or of the best tokens to "
             "sample from; 0 for all");
DEFINE_string(class_names, "", "predict: a file with the name of a class on each line");

DEFINE_string(prompt, "", "generate: the text to continue");
DEFINE_string(prompt_file, "", "generate: a file with such a text on each line");
DEFINE_string(vocabulary, "",
              "generate: a file with a token on each line, or a tokenizer.json; by default, the "
              "model's tokenizer");
DEFINE_bool(delimited, true, "generate: text has spaces between the tokens of --vocabulary");
DEFINE_string(begin_token, "", "generate: the token that a text begins with, such as <s>");
DEFINE_string(end_token, "", "generate: the token that ends a text, such as </s>");
DEFINE_int32(max_tokens, kDefault.generation.search.maxTokens,
             "generate: the most tokens to add to a prompt");
DEFINE_int32(beam_size, 1, "generate: above 1, search with a beam of so many");
DEFINE_double(length_penalty, 0,
              "generate: a beam ranks its results by score / length to this power");
DEFINE_double(temperature, 1,
              "generate: sample, with the logits divided by this; 0 is greedy, as is giving no "
              "flag of a search");
DEFINE_double(top_p, 1, "generate: sample from the best tokens that make up this probability");
DEFINE_int32(num_results, 1, "generate: how many samples, or results of the beam, for each prompt");

DEFINE_string(model_dir, "", "predict, generate, test, merge_model: the checkpoint");
DEFINE_string(config_file, "", "merge_model: its config; by default, the copy in the checkpoint");
DEFINE_bool(raw_inputs, false, "export: take the columns of a table as they are");
DEFINE_string(model_file, "", "merge_model: the file to write");
DEFINE_string(
    layer, "",
    "predict, generate, export, merge_model: LAYER,... to output in place of the usual ones");
DEFINE_string(input_types, "", "export: NAME=TYPE,... in place of those of the data source");

DECLARE_bool(help);
DECLARE_bool(helpfull);
DECLARE_bool(helpshort);
DECLARE_bool(version);
DECLARE_bool(test_all_data_in_one_period);
DECLARE_string(feat_file);
DECLARE_string(predict_file);

namespace paddle {
namespace {

constexpr int kMaxThreads = 4096;
constexpr int kMaxFlagFileDepth = 8;

std::vector<gflags::CommandLineFlagInfo> allFlags() {
  std::vector<gflags::CommandLineFlagInfo> flags;
  gflags::GetAllFlags(&flags);
  return flags;
}

/// The flag that `--name` or `--noname` sets.
gflags::CommandLineFlagInfo findFlag(std::string name) {
  std::ranges::replace(name, '-', '_');
  for (const gflags::CommandLineFlagInfo& flag : allFlags()) {
    if (flag.name == name || (flag.type == "bool" && "no" + flag.name == name)) return flag;
  }
  fail("unknown command line flag '{}'{}", name, hintForFlag(name));
}

/// Fails for a value that does not parse. gflags would exit, which py_paddle's host must not do.
void checkValue(const gflags::CommandLineFlagInfo& flag, const std::string& value) {
  const gflags::FlagSaver unchanged;
  if (gflags::SetCommandLineOption(flag.name.c_str(), value.c_str()).empty())
    fail("illegal value '{}' specified for {} flag '{}'", value, flag.type, flag.name);
}

/// Appends each flag as one word, and the lines of each --flagfile in its place. gflags would
/// suggest nothing for a misspelt flag, and would silently ignore one in a file.
void appendChecked(const std::vector<std::string>& words, int depth,
                   std::vector<std::string>& flags) {
  for (size_t i = 0; i < words.size(); ++i) {
    std::string word = words[i] == "-h" ? "--help" : words[i];
    if (depth > 0 && word.starts_with('#')) continue;
    const size_t dashes = word.find_first_not_of('-');
    if (dashes == 0 && !flags.empty() && flags.back().starts_with("--input=")) {
      fail(
          "'{}' is not a flag, and --input takes one value. If the shell has expanded a pattern of "
          "images, put it in quotes. Other files can be named in a .list file",
          word);
    }
    if (dashes == 0 || dashes == std::string::npos)
      fail("'{}' is not a flag; flags look like --name=value", word);
    const gflags::CommandLineFlagInfo flag = findFlag(word.substr(dashes, word.find('=') - dashes));
    if (flag.type != "bool" && word.find('=') == std::string::npos) {
      if (++i == words.size()) fail("--{} needs a value", flag.name);
      word += "=" + words[i];
    }
    if (flag.name != "flagfile") {
      if (const size_t equals = word.find('='); equals != std::string::npos)
        checkValue(flag, word.substr(equals + 1));
      flags.push_back(word);
      continue;
    }
    if (depth == kMaxFlagFileDepth)
      fail("{}: flag files may nest only {} deep", word, kMaxFlagFileDepth);
    appendChecked(readList(word.substr(word.find('=') + 1)), depth + 1, flags);
  }
}

template <class T>
T oneOf(const char* flag, const std::string& value, const std::map<std::string, T>& choices) {
  if (const auto found = choices.find(value); found != choices.end()) return found->second;
  std::vector<std::string> names;
  names.reserve(choices.size());
  for (const auto& choice : choices) names.push_back(choice.first);
  fail("--{}={} is not allowed; the choices are {}", flag, value, fmt::join(names, ", "));
}

int atLeast(int least, const char* flag, int value) {
  if (value < least) fail("--{}={} is not allowed; it must be {} or more", flag, value, least);
  return value;
}

Options::Prediction readPredictionFlags() {
  for (const char* ending : {".parquet", ".arrow", ".feather", ".xlsx"}) {
    if (FLAGS_format.empty() && FLAGS_output.ends_with(ending)) {
      fail("--output={} would be a CSV file; end its name in .csv or .jsonl, or give --format",
           FLAGS_output);
    }
  }
  const bool hasTopK = isFlagSet("top_k");
  return {.input = FLAGS_input,
          .output = FLAGS_output,
          .isJson = FLAGS_format.empty()
                        ? FLAGS_output.ends_with(".jsonl") || FLAGS_output.ends_with(".json")
                        : oneOf<bool>("format", FLAGS_format, {{"csv", false}, {"jsonl", true}}),
          .key = FLAGS_key,
          .topK = hasTopK ? std::optional(atLeast(0, "top_k", FLAGS_top_k)) : std::nullopt,
          .classNames = FLAGS_class_names};
}

std::optional<std::string> ifSet(const char* flag, const std::string& value) {
  return isFlagSet(flag) ? std::optional(value) : std::nullopt;
}

double notNegative(const char* flag, double value) {
  if (!std::isfinite(value) || value < 0)
    fail("--{}={} is not allowed; it must be finite, and 0 or more", flag, value);
  return value;
}

SearchOptions readSearchFlags() {
  constexpr int kMaxWidth = 1 << 20;
  const bool samples = isFlagSet("temperature") || isFlagSet("top_k") || isFlagSet("top_p");
  if (!(FLAGS_top_p > 0 && FLAGS_top_p <= 1))
    fail("--top_p={} is not allowed; it must be above 0, and at most 1", FLAGS_top_p);
  const SearchOptions search{
      .maxTokens = atLeast(1, "max_tokens", FLAGS_max_tokens),
      .numResults = atLeast(1, "num_results", FLAGS_num_results),
      .beamSize = atLeast(1, "beam_size", FLAGS_beam_size),
      .lengthPenalty = notNegative("length_penalty", FLAGS_length_penalty),
      .sampling = {.temperature = samples ? notNegative("temperature", FLAGS_temperature) : 0,
                   .topK = isFlagSet("top_k") ? atLeast(0, "top_k", FLAGS_top_k) : 0,
                   .topP = FLAGS_top_p}};
  if (search.width() > kMaxWidth)
    fail("--beam_size and --num_results may be at most {}", kMaxWidth);
  if (search.beamSize > 1 && samples)
    fail(
        "a beam search does not sample; give either --beam_size, or --temperature, --top_k and "
        "--top_p");
  if (search.beamSize == 1 && search.lengthPenalty > 0)
    fail("--length_penalty would do nothing without a --beam_size above 1");
  if (search.sampling.temperature > 0) return search;
  if (search.sampling.topK > 0 || search.sampling.topP < 1)
    fail("--top_k and --top_p would do nothing with --temperature=0");
  if (search.numResults > search.beamSize) {
    fail("--num_results={0} needs a --beam_size of at least {0}, or sampling with --temperature",
         search.numResults);
  }
  return search;
}

Options::Generation readGenerationFlags() {
  if (FLAGS_job != "generate") {
    // Not --beam_size, which v1's scripts give to other jobs.
    for (const char* flag :
         {"prompt", "prompt_file", "vocabulary", "delimited", "begin_token", "end_token",
          "max_tokens", "length_penalty", "temperature", "top_p", "num_results"}) {
      if (isFlagSet(flag))
        fail("--{} would do nothing in this job: it is for `paddle generate`", flag);
    }
    return {};
  }
  if (FLAGS_model_dir.empty() && FLAGS_init_model_path.empty() && FLAGS_config.empty())
    fail("usage: paddle generate --model_dir=FOLDER [--prompt=TEXT] [--output=FILE]");
  if (isFlagSet("prompt") && !FLAGS_prompt_file.empty())
    fail("give either --prompt or --prompt_file");
  if (!FLAGS_delimited && (FLAGS_vocabulary.empty() || FLAGS_vocabulary.ends_with(".json")))
    fail("--nodelimited would do nothing without a --vocabulary that has a token on each line");
  if (!FLAGS_class_names.empty()) fail("--class_names is for predict; generate takes --vocabulary");
  if (FLAGS_trainer_count != 1 || FLAGS_parallel_nn)
    fail("generate runs on one device, so it takes neither --trainer_count nor --parallel_nn");
  return {.prompt = ifSet("prompt", FLAGS_prompt),
          .promptFile = FLAGS_prompt_file,
          .vocabulary = FLAGS_vocabulary,
          .isDelimited = FLAGS_delimited,
          .beginToken = ifSet("begin_token", FLAGS_begin_token),
          .endToken = ifSet("end_token", FLAGS_end_token),
          .search = readSearchFlags()};
}

std::vector<std::string> itemsOf(std::string_view list) {
  std::vector<std::string> items;
  for (const std::string_view piece : split(list, ',')) {
    const std::string_view item = trimmed(piece);
    if (!item.empty() && std::ranges::count(items, item) == 0) items.emplace_back(item);
  }
  return items;
}

Options::Stopping readStoppingFlags() {
  return {.monitor = FLAGS_monitor,
          .patience = atLeast(0, "patience", FLAGS_patience),
          .minDelta = notNegative("min_delta", FLAGS_min_delta),
          .keepBest = isFlagSet("keep_best")
                          ? FLAGS_keep_best
                          : FLAGS_patience > 0 || isFlagSet("monitor") || isFlagSet("min_delta")};
}

Options::Compute readComputeFlags() {
  return {
      .useGpu = isFlagSet("use_gpu") ? std::optional(FLAGS_use_gpu) : std::nullopt,
      .gpuId = atLeast(0, "gpu_id", FLAGS_gpu_id),
      .trainerCount = atLeast(1, "trainer_count", FLAGS_trainer_count),
      .threads = atLeast(0, "threads", FLAGS_threads),
      .allowOnlyOneModelOnOneGpu = FLAGS_allow_only_one_model_on_one_gpu,
      .convolutionWorkspaceMb = FLAGS_cudnn_conv_workspace_limit_in_mb,
      .replaySteps = FLAGS_replay_steps,
      .parallelNn = FLAGS_parallel_nn,
      .useMkldnn = FLAGS_use_mkldnn,
      .blas = oneOf<Blas>(
          "blas", FLAGS_blas,
          {{"builtin", Blas::kBuiltIn}, {"onednn", Blas::kOneDnn}, {"openblas", Blas::kOpenBlas}}),
      .precision = oneOf<Precision>("precision", FLAGS_precision,
                                    {{"float32", Precision::kFloat32},
                                     {"tf32", Precision::kTf32},
                                     {"bf16", Precision::kBf16}}),
      .optimize = FLAGS_optimize};
}

Options::Testing::Report readReportFlags() {
  using Report = Options::Testing::Report;
  if (FLAGS_job != "test") {
    if (FLAGS_report) fail("--report would do nothing in this job: it is for --job=test");
    return Report::kNone;
  }
  if (FLAGS_output.empty() && FLAGS_format.empty())
    return FLAGS_report ? Report::kTable : Report::kNone;
  return readPredictionFlags().isJson ? Report::kJson : Report::kCsv;
}

Options::Testing readTestingFlags() {
  return {.period = atLeast(0, "test_period", FLAGS_test_period),
          .averagePeriod = atLeast(0, "average_test_period", FLAGS_average_test_period),
          .firstPass = FLAGS_test_pass,
          .wait = FLAGS_test_wait,
          .modelList = FLAGS_model_list,
          .predictOutputDir = FLAGS_predict_output_dir,
          .report = readReportFlags()};
}

Options::Saving readSavingFlags() {
  return {.dir = FLAGS_save_dir,
          .period = atLeast(1, "saving_period", FLAGS_saving_period),
          .periodByBatches = atLeast(0, "saving_period_by_batches", FLAGS_saving_period_by_batches),
          .onlyOne = FLAGS_save_only_one,
          .keepLast = atLeast(0, "keep_last", FLAGS_keep_last)};
}

Options::Logging readLoggingFlags() {
  return {.period = atLeast(1, "log_period", FLAGS_log_period),
          .dotPeriod = atLeast(0, "dot_period", FLAGS_dot_period),
          .parameterStatsPeriod =
              atLeast(0, "show_parameter_stats_period", FLAGS_show_parameter_stats_period),
          .layerStats = FLAGS_show_layer_stat,
          .clipping = FLAGS_log_clipping,
          .errorClipping = FLAGS_log_error_clipping,
          .tensorboard = FLAGS_tensorboard,
          .progressBar = FLAGS_progress_bar,
          .batchLines = !FLAGS_report || isFlagSet("log_period")};
}

std::set<std::string> givenFlags() {
  std::set<std::string> names;
  for (const gflags::CommandLineFlagInfo& flag : allFlags()) {
    if (!flag.is_default) names.insert(flag.name);
  }
  return names;
}

Options readFlags() {
  return {
      .job = oneOf<Job>("job", FLAGS_job,
                        {{"train", Job::kTrain},
                         {"test", Job::kTest},
                         {"predict", Job::kPredict},
                         {"generate", Job::kGenerate},
                         {"time", Job::kTime},
                         {"check", Job::kCheck},
                         {"checkgrad", Job::kCheckGrad},
                         {"column_statistics", Job::kColumnStatistics},
                         {"export_graph", Job::kExportGraph},
                         {"export_parameters", Job::kExportParameters},
                         {"schema", Job::kSchema},
                         {"merge_model", Job::kMergeModel}}),
      .config = FLAGS_config_file.empty() ? FLAGS_config : FLAGS_config_file,
      .configArgs = FLAGS_config_args,
      .withCost = FLAGS_with_cost,
      .prevBatchState = FLAGS_prev_batch_state,
      .scoringLibrary = FLAGS_diy_beam_search_prob_so,
      .layers = itemsOf(FLAGS_layer),
      .numPasses = FLAGS_num_passes,
      .startPass = atLeast(0, "start_pass", FLAGS_start_pass),
      .resume = FLAGS_resume,
      .initModelPath = FLAGS_model_dir.empty() ? FLAGS_init_model_path : FLAGS_model_dir,
      .continueFrom = FLAGS_continue_from,
      .ifMissing =
          oneOf<IfMissing>("load_missing_parameter_strategy", FLAGS_load_missing_parameter_strategy,
                           {{"fail", IfMissing::kFail},
                            {"rand", IfMissing::kRandomize},
                            {"zero", IfMissing::kZero}}),
      .seed = isFlagSet("seed") ? std::optional(static_cast<uint32_t>(FLAGS_seed)) : std::nullopt,
      .givenFlags = givenFlags(),
      .trainerId = atLeast(0, "trainer_id", FLAGS_trainer_id),
      .compute = readComputeFlags(),
      .testing = readTestingFlags(),
      .saving = readSavingFlags(),
      .stopping = readStoppingFlags(),
      .logging = readLoggingFlags(),
      .diagnostics = {.checkBatches = atLeast(0, "check_batches", FLAGS_check_batches),
                      .checkgradEps = FLAGS_checkgrad_eps,
                      .feedData = FLAGS_feed_data},
      .prediction = readPredictionFlags(),
      .generation = readGenerationFlags(),
      .exporting = {.modelFile = FLAGS_model_file,
                    .inputTypes = itemsOf(FLAGS_input_types),
                    .rawInputs = FLAGS_raw_inputs},
  };
}

/// Whether --input names the table to train on.
bool inputIsForTraining() { return !FLAGS_continue_from.empty() || FLAGS_resume; }

/// Fails for a file flag that this job ignores, since it would succeed without touching the file.
void checkFileFlags(Job job) {
  struct Use {
    const char* flag;
    std::vector<Job> jobs;
    const char* hint;
  };
  const std::vector<Use> uses = {
      {"input",
       {Job::kPredict, Job::kGenerate, Job::kTest},
       "it is for predict, generate, --job=test and --continue_from"},
      {"output",
       {Job::kPredict, Job::kGenerate, Job::kTest},
       "predict and test take it; train takes --save_dir, and merge_model --model_file"},
      {"model_file",
       {Job::kMergeModel, Job::kExportGraph, Job::kExportParameters},
       "it is what merge_model writes"},
      {"predict_output_dir",
       {Job::kTest, Job::kTrain, Job::kTime, Job::kCheckGrad, Job::kCheck},
       "it is for --job=test; predict takes --output"}};
  for (const auto& [flag, jobs, hint] : uses) {
    const std::string value = gflags::GetCommandLineFlagInfoOrDie(flag).current_value;
    if (flag == std::string_view("input") && inputIsForTraining()) continue;
    if (!value.empty() && std::ranges::count(jobs, job) == 0)
      fail("--{}={} would do nothing in this job: {}", flag, value, hint);
  }
  if (!FLAGS_predict_file.empty())
    fail("--predict_file is not built; `paddle predict --output=FILE` writes each sample's scores");
}

void checkCombination(const Options& options) {
  checkFileFlags(options.job);
  if (options.compute.trainerCount > kMaxThreads) {
    fail("--trainer_count={} is not allowed; it must be from 1 to {}", options.compute.trainerCount,
         kMaxThreads);
  }
  if (options.compute.threads > kMaxThreads)
    fail("--threads={} is not allowed; it must be from 0 to {}", FLAGS_threads, kMaxThreads);
  if (options.testing.averagePeriod % options.logging.period != 0) {
    fail("--average_test_period={} must be a multiple of --log_period={}",
         options.testing.averagePeriod, options.logging.period);
  }
  if (!std::isfinite(options.diagnostics.checkgradEps) || options.diagnostics.checkgradEps <= 0)
    fail("--checkgrad_eps={} is not allowed; it must be finite, and above 0",
         options.diagnostics.checkgradEps);
  if (options.saving.keepLast > 0 && options.saving.onlyOne)
    fail("give either --keep_last or --save_only_one");
  if (options.exporting.rawInputs && options.job != Job::kExportGraph)
    fail("--raw_inputs would do nothing in this job: it is for `paddle export --format=onnx`");
  if (!options.continueFrom.empty() && !options.trains())
    fail("--continue_from would do nothing in this job: it is for training");
  if (!options.continueFrom.empty() && (!options.initModelPath.empty() || options.startPass > 0))
    fail(
        "--continue_from says where the run starts, so it takes no --init_model_path or "
        "--start_pass");
  if (options.resume && options.job != Job::kTrain) fail("--resume works only with --job=train");
  if (options.job == Job::kPredict && options.initModelPath.empty() && options.config.empty())
    fail("usage: paddle predict --model_dir=FOLDER [--input=FILE] [--output=FILE]");
  if (options.job == Job::kMergeModel &&
      (options.initModelPath.empty() || options.exporting.modelFile.empty())) {
    fail("usage: paddle merge_model --model_dir=FOLDER [--config_file=FILE] --model_file=FILE");
  }

  LOG_IF(WARNING, options.prevBatchState && options.compute.trainerCount > 1)
      << "--prev_batch_state has no effect unless --trainer_count=1";
  LOG_IF(WARNING, FLAGS_test_all_data_in_one_period)
      << "--test_all_data_in_one_period has no effect: a test always reads all test data";
  LOG_IF(WARNING, !FLAGS_feat_file.empty())
      << "--feat_file writes nothing; use --job=test with --predict_output_dir";
}

}  // namespace

bool isFlagSet(const char* name) { return !gflags::GetCommandLineFlagInfoOrDie(name).is_default; }

Options parseFlags(int argc, char** argv) {
  std::vector<std::string> words{argv[0]};
  appendChecked({argv + 1, argv + argc}, 0, words);
  std::vector<char*> pointers = nullTerminated(words);
  argc = static_cast<int>(words.size());
  argv = pointers.data();
  gflags::ParseCommandLineNonHelpFlags(&argc, &argv, /*remove_flags=*/false);
  if (FLAGS_help || FLAGS_helpshort || FLAGS_helpfull || FLAGS_version) {
    writeToStandardOutput(FLAGS_version    ? versionText()
                          : FLAGS_helpfull ? fullHelpText()
                                           : helpText(FLAGS_job));
    std::exit(0);
  }
  Options options = readFlags();
  checkCombination(options);
  // Only the Python child, which inherits this, has a use for it.
  if (isFlagSet("python")) setenv("PADDLE_PYTHON_DIALECT", FLAGS_python.c_str(), /*overwrite=*/1);
  if (inputIsForTraining() && !FLAGS_input.empty())
    setenv("PADDLE_TABLES", fmt::format(R"({{"train": {}}})", jsonText(FLAGS_input)).c_str(),
           /*overwrite=*/1);
  return options;
}

}  // namespace paddle
