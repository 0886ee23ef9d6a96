#pragma once

#include <string>

#include "paddle/trainer/Options.h"

namespace paddle {

/// Turns the progress bar off unless stderr is a terminal. If it stays on, it replaces the dots and
/// the Batch= lines, and the log appears above a status line, without glog's prefix.
void configureForTerminal(Options& options);

/// Replaces the status line. An empty text removes it.
void showStatus(const std::string& text);

/// How many columns a status line may take.
int statusWidth();

}  // namespace paddle
