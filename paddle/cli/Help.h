#pragma once

#include <string>

namespace paddle {

/// The flags that users of this --job usually need, in groups.
std::string helpText(const std::string& job);

/// Every flag of Flags.cpp.
std::string fullHelpText();

/// A hint to append to the error for an unknown flag, such as "; did you mean --seed?".
std::string hintForFlag(const std::string& name);

}  // namespace paddle
