#pragma once

#include <string>

#include "paddle/trainer/Options.h"

namespace paddle {

/// If stderr is a terminal, turns the progress bar on in place of the dots and the Batch= lines.
/// The log then appears above a status line, without glog's prefix.
void configureForTerminal(Options& options);

/// Replaces the status line. An empty text removes it.
void showStatus(const std::string& text);

/// How many columns a status line may take.
int statusWidth();

}  // namespace paddle
