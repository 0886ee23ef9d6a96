#pragma once

#include "paddle/base/Files.h"

namespace paddle {

/// Refuses an output that is one of the inputs, by whatever path or link. A folder among the inputs
/// stands for the files in it. Those that do not exist are passed over.
void requireNotAnInput(const Path& output, const std::vector<Path>& inputs);

/// Writes and flushes `text`. A failure is an Error, as with any File.
void writeToStandardOutput(std::string_view text);

/// Puts /dev/null in the place of a closed stdin, stdout or stderr, or the next file to be opened
/// would take it. Writing to the standard output still fails.
void reserveStandardStreams();

}  // namespace paddle
