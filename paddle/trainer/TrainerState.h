#pragma once

#include "paddle/machine/GradientMachine.h"
#include "paddle/proto/ResumeState.pb.h"

// Conversions between the state of training and the messages of a checkpoint's resume file.

namespace paddle {

SavedEvalResults toProto(const EvalResults& results);
EvalResults fromProto(const SavedEvalResults& saved);

/// The recurrent state that a machine carries from batch to batch under --prev_batch_state.
using SavedCarriedState = google::protobuf::RepeatedPtrField<CarriedRows>;

void saveCarriedState(const GradientMachine& machine, SavedCarriedState& saved);
/// Returns false, and changes nothing, if the machine has another number of stateful ops.
bool loadCarriedState(const GradientMachine& machine, const SavedCarriedState& saved);

}  // namespace paddle
