#pragma once

#include <string>

#include "paddle/trainer/Options.h"

namespace paddle {

/// If someone is watching, turns the progress bar on in place of the dots and the Batch= lines, and
/// from then on logs without glog's prefix, above a status line. Anywhere else it does nothing.
void fitToTerminal(Options& options);

/// Replaces the status line. An empty text removes it.
void showStatus(const std::string& text);

/// How many columns a status line may take.
int statusWidth();

}  // namespace paddle
