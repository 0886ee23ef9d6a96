#pragma once

#include <set>

#include "paddle/parameter/Parameter.h"
#include "paddle/utils/Files.h"

namespace paddle {

/// Fills the parameters that have a file in a tar, gzipped or not, as v2's `Parameters.to_tar`
/// wrote it. Returns their names.
std::set<std::string> readParameterArchive(const Path& path, Parameters& parameters);

}  // namespace paddle
