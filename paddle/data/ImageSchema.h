#pragma once

#include "paddle/proto/TrainerConfig.pb.h"

namespace paddle {

/// The config's folders of images, or null if it has other sources.
const ImageSource* imageSourceOf(const TrainerConfig& config);

/// Describes the images' label as a table's column of classes. So checkpoints, predictions and
/// exports name the classes. A model without that label keeps the schema that it has.
void inferImageSchema(TrainerConfig& config);

/// The classes in a schema that `inferImageSchema` wrote. Empty for a table's schema.
std::vector<std::string> imageClassesIn(const TableSchema& schema);

}  // namespace paddle
