#pragma once

#include "paddle/api/LayerOutput.h"
#include "paddle/proto/TrainerConfig.pb.h"

namespace paddle {

/// How a model's table was read, and what its outputs mean there. It is empty for other models.
struct ServedTable {
  /// From a checkpoint's or a merged model's config, before its costs are dropped.
  static ServedTable of(const TrainerConfig& config);

  /// Converts a layer's predictions of a standardized target to the table's units.
  void toTableUnits(const std::string& layer, LayerOutput& output) const;
  /// The classes that an output scores or the words that it generates, by id. Null if it has none.
  const google::protobuf::RepeatedPtrField<std::string>* namesOf(const ModelConfig& model,
                                                                 const std::string& layer) const;

  TableSchema schema;
  TableSource format;
};

}  // namespace paddle
