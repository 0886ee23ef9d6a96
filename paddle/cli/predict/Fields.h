#pragma once

#include <optional>
#include <string>
#include <vector>

#include "paddle/proto/Tables.pb.h"
#include "paddle/tensor/Batch.h"

namespace paddle {

/// What an output's numbers stand for in the user's data.
struct OutputUnits {
  std::vector<std::string> classes;  // Those that have names, by id.
  // Of a standardized target, for each column. A prediction is value × scale + mean.
  std::vector<double> means;
  std::vector<double> scales;
  std::optional<InputSchema> words;  // For generated ids: the input whose vocabulary they are in.
};

/// For an output that predicts this table input, which may be null.
OutputUnits unitsOf(const InputSchema* target, TensorType type);

/// One named item of each prediction, such as the best class or its score.
struct Field {
  enum Content { kValues, kBestClasses, kBestScores, kText };

  /// A number, or a text if `isText`.
  struct Cell {
    std::string text;
    bool isText = false;
  };

  /// The cells for one dense or id row of its output.
  std::vector<Cell> cellsOf(const HostTensor& column, int64_t row) const;

  /// For kText: the words of a sample's ids.
  std::string textOf(const HostTensor& column, int64_t sample) const;

  std::string name;
  Content content = kValues;
  int output = 0;
  TensorType type;    // The output's.
  int64_t count = 1;  // How many cells a row gives.
  OutputUnits units;
};

/// With a `topK` above 0, a dense output gives its best classes and their scores.
std::vector<Field> fieldsFor(int output, TensorType type, int64_t topK, const OutputUnits& units);

}  // namespace paddle
