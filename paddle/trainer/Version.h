#pragma once

#include <string>

namespace paddle {

/// The version and the build's options, in the lines that v1 prints.
std::string versionText();

}  // namespace paddle
