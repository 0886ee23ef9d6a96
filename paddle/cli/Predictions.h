#pragma once

#include <string>
#include <vector>

#include "paddle/tensor/Batch.h"

namespace paddle {

/// The format of --predict_output_dir: a line for each row of the first output, holding that row of
/// every output, each ended by ';'.
std::string predictionLines(const std::vector<HostTensor>& outputs);

}  // namespace paddle
