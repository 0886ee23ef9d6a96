#include "paddle/tensor/Batch.h"

#include "paddle/base/tests/TestSupport.h"

namespace paddle {
namespace {

TEST(Gather, KeepsEmptyRowsSubSequencesAndSequencesWithTheirSamples) {
  // Three samples: [[{5}, {}], []], [], and [[], [{6, 7}]].
  const HostTensor nested{
      .type = {TensorKind::kSparseFloat, 9, SequenceLevel::kNested},
      .values = {0.5, 0.6, 0.7},
      .ids = {5, 6, 7},
      .rowOffsets = {0, 1, 1, 3},
      .sequences = {
          .starts = {0, 2, 2, 3}, .subStarts = {0, 2, 2, 2, 3}, .firstSubSequences = {0, 2, 2, 4}}};
  const auto block = std::make_shared<SampleBlock>(SampleBlock{.slots = {nested}});
  const std::vector<Sample> reversed = {{block, 2}, {block, 1}, {block, 0}};

  HostTensor tensor = nested;
  gather(reversed, 0, tensor);
  EXPECT_THAT(tensor.ids, ElementsAre(6, 7, 5));
  EXPECT_THAT(tensor.values, ElementsAre(0.6F, 0.7F, 0.5F));
  EXPECT_THAT(tensor.rowOffsets, ElementsAre(0, 2, 3, 3));
  EXPECT_THAT(tensor.sequences.starts, ElementsAre(0, 1, 1, 3));
  EXPECT_THAT(tensor.sequences.subStarts, ElementsAre(0, 0, 1, 3, 3));
  EXPECT_THAT(tensor.sequences.firstSubSequences, ElementsAre(0, 2, 2, 4));
}

}  // namespace
}  // namespace paddle
