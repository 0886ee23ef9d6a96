#pragma once

#include "paddle/trainer/Session.h"

// The jobs other than training, each in a file of its own.

namespace paddle {

/// Scores saved models on the test data, and writes their outputs if asked to.
void runTestJob(const Options& flags);

/// Writes a record for each sample of an input. It needs an experiment of its own making.
void runPredictJob(const Options& options);

/// Runs all data through the model, and refuses what training would refuse. It writes no file.
void runCheckJob(Session& session);

/// Times training steps.
void runTimeJob(Session& session);

/// Compares each parameter's gradient with finite differences, and refuses a wrong one.
void runCheckGradJob(Session& session);

/// The first half of `paddle export`: writes a file that proto/ExportedGraph.proto describes.
void runExportJob(const Options& options);

/// Packs the config and a checkpoint's parameters into one file.
void runMergeModelJob(const Options& options);

}  // namespace paddle
