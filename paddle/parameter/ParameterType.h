#pragma once

namespace paddle {

/// The buffers that a parameter can have, under v1's names and numbers. Those without a comment
/// are never allocated here.
enum ParameterType {
  PARAMETER_VALUE = 0,          // w
  PARAMETER_GRADIENT = 1,       // Sparse rows, scattered for a dense update. Zero between batches.
  PARAMETER_MOMENTUM = 2,       // The velocity v, or the first moment m of Adam and Adamax.
  PARAMETER_SUM1 = 3,           // For averaging: the recent part of the open window's sum.
  PARAMETER_SUM2 = 4,           // Its older part.
  PARAMETER_SUM3 = 5,           // The sum of the last closed window.
  PARAMETER_LEARNING_RATE = 6,  // Per-element rate r, if lazy decay or the statistics need it.
  PARAMETER_UPDATE_TIME = 7,
  PARAMETER_DELTA = 8,
  PARAMETER_GRADIENT_SUM = 9,
  PARAMETER_GRADIENT_SQURESUM = 10,   // A: accumulated squared gradients.
  PARAMETER_GRADIENT_SQURESUM1 = 11,  // B: of RMSProp and AdaDelta.
  PARAMETER_ROWS = 12,
  PARAMETER_COLS = 13,
  PARAMETER_SECOND_MOMENTUM = 14,         // Adam's second moment.
  PARAMETER_WEIGHTED_INFINITY_NORM = 15,  // Adamax's U
  PARAMETER_APPLY = 16,                   // w, while PARAMETER_VALUE holds the average.
  PARAMETER_MOMENTUM_UT = 17,
  PARAMETER_MOMENTUM_VT = 18,
  NUM_PARAMETER_TYPES
};

}  // namespace paddle
