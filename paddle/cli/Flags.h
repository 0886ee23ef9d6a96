#pragma once

#include "paddle/trainer/Options.h"

namespace paddle {

/// Reads and checks the command line. --help and --version print their text and exit.
Options parseFlags(int argc, char** argv);

/// Whether the flag has been given, even if with its default value.
bool isFlagSet(const char* name);

}  // namespace paddle
