#pragma once

#include "paddle/parameter/Parameter.h"
#include "paddle/utils/Files.h"

// v1's parameter file: a 16-byte header, then the values. See doc/formats.md.

namespace paddle {

/// Both go on from the file's present position.
void writeValues(File& file, const Parameter& parameter);
void readValues(File& file, Parameter& parameter);

/// The parameter's name, but for a '/', which is written as "%2F".
std::string fileNameOf(const Parameter& parameter);

}  // namespace paddle
