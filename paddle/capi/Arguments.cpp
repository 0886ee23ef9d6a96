#include "paddle/capi/Handles.h"

using namespace paddle;
using namespace paddle::capi;

SlotHandles SlotHandles::of(LayerOutput output) {
  SlotHandles slot;
  const HostTensor& grouped = output.ids ? *output.ids : *output.value;
  if (grouped.type.level >= SequenceLevel::kSequence)
    slot.starts[0] = vectorOf(grouped.sequences.starts);
  if (grouped.type.level == SequenceLevel::kNested)
    slot.starts[1] = vectorOf(grouped.sequences.subStarts);
  if (output.ids) slot.ids = vectorOf(std::move(output.ids->ids));
  if (output.value) slot.value = std::make_shared<HostTensor>(std::move(*output.value));
  return slot;
}

InputSlot SlotHandles::input(size_t position) const {
  if (!value && !ids)
    throw CodedError(kPD_NULLPTR, fmt::format("slot {} has neither a value nor ids", position));
  if (starts[1] && !starts[0])
    fail("slot {} has sub-sequence start positions, but none for its sequences", position);
  const auto copyOf = [](const VectorHandle& vector) {
    return std::vector<int32_t>(vector->items.begin(), vector->items.end());
  };
  HostTensor column = value ? *value : HostTensor{.type = {TensorKind::kId}, .ids = copyOf(ids)};
  column.type.level = starts[1]   ? SequenceLevel::kNested
                      : starts[0] ? SequenceLevel::kSequence
                                  : SequenceLevel::kRow;
  column.sequences = {};
  if (starts[0]) column.sequences.starts = copyOf(starts[0]);
  if (starts[1]) column.sequences.subStarts = copyOf(starts[1]);
  return {std::move(column), frameHeight, frameWidth};
}

namespace {

SlotHandles& slotIn(paddle_arguments arguments, uint64_t slot) {
  auto& slots = deref<Arguments>(arguments, "arguments");
  requireBelow(slot, slots.size(), "slot");
  return slots[slot];
}

VectorHandle& startsIn(paddle_arguments arguments, uint64_t slot, uint32_t level) {
  auto& starts = slotIn(arguments, slot).starts;
  requireBelow(level, starts.size(), "level");
  return starts[level];
}

}  // namespace

paddle_arguments paddle_arguments_create_none() {
  return newHandle([] { return Arguments(); });
}

paddle_error paddle_arguments_destroy(paddle_arguments arguments) {
  return destroy<Arguments>(arguments, "arguments");
}

paddle_error paddle_arguments_resize(paddle_arguments arguments, uint64_t size) {
  return guarded([&] { deref<Arguments>(arguments, "arguments").resize(size); });
}

paddle_error paddle_arguments_get_size(paddle_arguments arguments, uint64_t* size) {
  return guarded([&] { *notNull(size, "size") = deref<Arguments>(arguments, "arguments").size(); });
}

paddle_error paddle_arguments_set_value(paddle_arguments arguments, uint64_t slot,
                                        paddle_matrix matrix) {
  return guarded(
      [&] { slotIn(arguments, slot).value = derefNonEmpty<MatrixHandle>(matrix, "matrix"); });
}

// A slot without a value empties the handle, which is no error. The same holds for ids.
paddle_error paddle_arguments_get_value(paddle_arguments arguments, uint64_t slot,
                                        paddle_matrix matrix) {
  return guarded([&] { deref<MatrixHandle>(matrix, "matrix") = slotIn(arguments, slot).value; });
}

paddle_error paddle_arguments_set_ids(paddle_arguments arguments, uint64_t slot,
                                      paddle_ivector ids) {
  return guarded([&] { slotIn(arguments, slot).ids = derefNonEmpty<VectorHandle>(ids, "ids"); });
}

paddle_error paddle_arguments_get_ids(paddle_arguments arguments, uint64_t slot,
                                      paddle_ivector ids) {
  return guarded([&] { deref<VectorHandle>(ids, "ids") = slotIn(arguments, slot).ids; });
}

paddle_error paddle_arguments_set_sequence_start_pos(paddle_arguments arguments, uint64_t slot,
                                                     uint32_t level, paddle_ivector starts) {
  return guarded(
      [&] { startsIn(arguments, slot, level) = derefNonEmpty<VectorHandle>(starts, "starts"); });
}

paddle_error paddle_arguments_get_sequence_start_pos(paddle_arguments arguments, uint64_t slot,
                                                     uint32_t level, paddle_ivector starts) {
  return guarded([&] {
    deref<VectorHandle>(starts, "starts") =
        notEmpty(startsIn(arguments, slot, level), "the slot's start positions");
  });
}

paddle_error paddle_arguments_set_frame_shape(paddle_arguments arguments, uint64_t slot,
                                              uint64_t height, uint64_t width) {
  return guarded([&] {
    SlotHandles& own = slotIn(arguments, slot);
    own.frameHeight = static_cast<int64_t>(height);
    own.frameWidth = static_cast<int64_t>(width);
  });
}
