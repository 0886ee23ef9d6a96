#include "paddle/tensor/Batch.h"

#include "paddle/base/tests/TestSupport.h"

namespace paddle {
namespace {

TEST(Gather, KeepsEmptyRowsSubSequencesAndSequencesWithTheirSamples) {
  // Three samples: [[{5}, {}], []], [], and [[], [{6, 7}]].
  const Column nested{
      .type = {Kind::kSparseFloat, 9, Level::kNested},
      .values = {0.5, 0.6, 0.7},
      .ids = {5, 6, 7},
      .rowStarts = {0, 1, 1, 3},
      .sequences = {
          .starts = {0, 2, 2, 3}, .subStarts = {0, 2, 2, 2, 3}, .firstSubs = {0, 2, 2, 4}}};
  const auto block = std::make_shared<SampleBlock>(SampleBlock{.columns = {nested}});
  const std::vector<Sample> reversed = {{block, 2}, {block, 1}, {block, 0}};

  Column column = nested;
  gather(reversed, 0, column);
  EXPECT_THAT(column.ids, ElementsAre(6, 7, 5));
  EXPECT_THAT(column.values, ElementsAre(0.6F, 0.7F, 0.5F));
  EXPECT_THAT(column.rowStarts, ElementsAre(0, 2, 3, 3));
  EXPECT_THAT(column.sequences.starts, ElementsAre(0, 1, 1, 3));
  EXPECT_THAT(column.sequences.subStarts, ElementsAre(0, 0, 1, 3, 3));
  EXPECT_THAT(column.sequences.firstSubs, ElementsAre(0, 2, 2, 4));
}

}  // namespace
}  // namespace paddle
