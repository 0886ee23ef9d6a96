#pragma once

#include "paddle/trainer/Options.h"

namespace paddle {

/// Reads and checks the command line. --help and --version print their text and exit.
Options parseFlags(int argc, char** argv);

/// Refuses options with which training would save nothing. It takes those of an Session, since
/// MPI and the config have a say.
void requireTrainingToSave(const Options& options);

}  // namespace paddle
