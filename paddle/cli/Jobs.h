#pragma once

#include "paddle/trainer/Session.h"

// The jobs of the command, each in a file of its own. Those that take options make their own
// session, because they change the config or load several checkpoints.

namespace paddle {

void runTrainJob(Session& session);

/// Evaluates saved models on the test data, and writes their outputs if asked to.
void runTestJob(const Options& flags);

/// Writes a CSV or JSON record for each sample of an input.
void runPredictJob(const Options& options);

/// Continues prompts with a decoder, and writes a record for each result.
void runGenerateJob(const Options& options);

/// Runs all data through the model, and fails wherever training would. It writes no file.
void runCheckJob(Session& session);

/// Times and profiles training steps.
void runTimeJob(Session& session);

/// Compares each parameter's gradient with finite differences, and fails if one is wrong.
void runCheckGradJob(Session& session);

/// The first half of `paddle export`: writes a file that proto/ExportedGraph.proto describes.
void runExportJob(const Options& options);

/// The first half of `paddle new --from`. It reads a DataConfig from stdin, and writes that table's
/// TableStatistics to stdout. --key names the label.
void runColumnStatisticsJob(const Options& options);

/// Packs the config and a checkpoint's parameters into one file.
void runMergeModelJob(const Options& options);

/// For a config that leaves out a size, and runs outside the trainer: reads it from stdin as it is
/// so far, and writes its TableSchema to stdout.
void runSchemaJob();

/// For the jobs that run a Trainer, which writes no predictions: warns of --predict_output_dir, or
/// fails if the user may expect the predictions of the tests during training.
void checkPredictOutputDir(const Session& session);

}  // namespace paddle
