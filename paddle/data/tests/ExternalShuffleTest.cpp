#include "paddle/data/ExternalShuffle.h"

#include <cstdlib>
#include <numeric>

#include "paddle/base/tests/TestSupport.h"

namespace paddle {
namespace {

const std::vector<TensorType> kShuffledSlots{{TensorKind::kId, 1},
                                             {TensorKind::kDense, 4000},
                                             {TensorKind::kSparseFloat, 9, SequenceLevel::kNested},
                                             {TensorKind::kId, 9, SequenceLevel::kSequence}};

/// Everything in it follows from its number, which is also its first slot.
SampleBlock numberedSample(int32_t number) {
  SampleBlock block = emptyBlock(kShuffledSlots);
  block.weights = {number % 3};
  block.slots[0].ids = {number};
  block.slots[1].values.assign(4000, static_cast<float>(number));
  HostTensor& nested = block.slots[2];
  const int32_t rows = number % 4;
  for (int32_t row = 0; row < rows; ++row) {
    nested.ids.push_back(row);
    nested.values.push_back(static_cast<float>(number + row));
    nested.rowOffsets.push_back(row + 1);
  }
  nested.sequences = {
      .starts = {0, rows}, .subStarts = {0, rows / 2, rows}, .firstSubSequences = {0, 2}};
  block.slots[3].ids.assign(number % 5, number);
  block.slots[3].sequences.starts = {0, number % 5};
  return block;
}

TEST(ExternalShuffle, EverySampleComesBackWholeInBucketsOfBoundedSize) {
  constexpr int32_t kCount = 700;
  constexpr int64_t kLargestBucket = 140'000;  // Eight samples; some buckets get more.
  ExternalShuffle shuffle(kShuffledSlots, RandomKey(1), kLargestBucket);
  for (int32_t number = 0; number < kCount; ++number) shuffle.add(numberedSample(number));

  shuffle.start(RandomKey(2));
  EXPECT_EQ(shuffle.weightLeft(), kCount - 1);
  std::vector<int32_t> seen;
  for (auto bucket = shuffle.nextBucket(); !bucket.empty(); bucket = shuffle.nextBucket()) {
    int64_t footprint = 0;
    for (const SharedBlock& block : bucket) {
      footprint += footprintOf(*block);
      for (int32_t i = 0; i < block->size(); ++i) {
        SampleBlock alone = emptyBlock(kShuffledSlots);
        for (size_t slot = 0; slot < alone.slots.size(); ++slot)
          alone.slots[slot].append(block->slots[slot], i);
        alone.weights = {block->weights[i]};
        seen.push_back(alone.slots[0].ids.at(0));
        ASSERT_EQ(hashOf(alone, 0), hashOf(numberedSample(seen.back()), 0));
      }
    }
    EXPECT_LE(footprint, kLargestBucket);
  }
  EXPECT_EQ(shuffle.weightLeft(), 0);
  std::vector<int32_t> all(kCount);
  std::iota(all.begin(), all.end(), 0);
  std::ranges::sort(seen);
  EXPECT_EQ(seen, all);
}

TEST(ExternalShuffle, ItsFileIsUnlinkedAndAFailureSaysWhatToDo) {
  const auto fill = [](const Path& folder) {
    ::setenv("TMPDIR", folder.c_str(), 1);
    ExternalShuffle shuffle(kShuffledSlots, RandomKey(1), 1 << 20);
    for (int32_t number = 0; number < 400; ++number) shuffle.add(numberedSample(number));
    EXPECT_TRUE(std::filesystem::is_empty(folder));
  };
  const Path usual = std::filesystem::temp_directory_path();
  const TemporaryFolder folder;
  fill(folder / "");
  EXPECT_THAT(refusalOf([&] { fill(folder / "absent"); }),
              AllOf(HasSubstr("absent"), HasSubstr("Set TMPDIR")));
  ::setenv("TMPDIR", usual.c_str(), 1);
}

}  // namespace
}  // namespace paddle
