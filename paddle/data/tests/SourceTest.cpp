#include "paddle/data/Source.h"

#include <numeric>

#include "paddle/utils/tests/TestSupport.h"

namespace paddle {
namespace {

using Batches = std::vector<std::vector<int32_t>>;

/// Sample i is the id i.
struct CountingReader : Reader {
  std::vector<Type> slots() const override { return {{Kind::kId, 1}}; }
  PoolPolicy policy() const override { return pooling; }
  void start(std::optional<uint64_t> /*seed*/, const std::string& /*state*/) override {
    next = 0;
    ++starts;
  }
  std::shared_ptr<const SampleBlock> read() override {
    SampleBlock block{.columns = {{.type = slots()[0]}}};
    for (; next < std::ssize(weights) && block.size() < blockSize; ++next) {
      block.columns[0].ids.push_back(next);
      block.entries.push_back(0);
      block.numbers.push_back(next + 1);
      block.weights.push_back(weights[next]);
    }
    return block.size() > 0 ? std::make_shared<SampleBlock>(block) : nullptr;
  }

  PoolPolicy pooling;
  std::vector<int32_t> weights;
  int32_t blockSize = 3;
  int32_t next = 0;
  int starts = 0;
};

struct Rig {
  Rig(PoolPolicy policy, std::vector<int32_t> weights, int batchSize,
      Purpose purpose = Purpose::kTraining) {
    auto own = std::make_unique<CountingReader>();
    reader = own.get();
    reader->pooling = policy;
    reader->weights = std::move(weights);
    source.emplace("train.list", std::move(own), SampleCheck{{"north.txt"}, {"word"}}, batchSize,
                   purpose);
  }

  Batches pass(int seed = 0) {
    source->startPass(RandomKey(seed));
    Batches batches;
    Column column{.type = {Kind::kId, 1}};
    for (Batch batch; source->next(batch);) {
      gather(batch.samples, 0, column);
      batches.push_back(column.ids);
    }
    return batches;
  }

  CountingReader* reader;
  std::optional<Source> source;
};

std::vector<int32_t> ones(int count) { return std::vector<int32_t>(count, 1); }

TEST(Source, BatchesGoByWeight) {
  const std::vector<int32_t> weights{2, 3, 1, 4, 2, 6, 1};
  EXPECT_EQ(Rig({.shuffle = false}, weights, 5).pass(), (Batches{{0, 1}, {2, 3}, {4, 5}, {6}}));
  EXPECT_EQ(Rig({.shuffle = false, .canOverBatchSize = false}, weights, 5).pass(),
            (Batches{{0, 1}, {2, 3}, {4}, {5}, {6}}));
}

TEST(Source, OnlyTrainingShufflesByDefaultAndATestJobNever) {
  const Batches inOrder = Rig({.shuffle = false}, ones(20), 4).pass();
  EXPECT_NE(Rig({}, ones(20), 4).pass(), inOrder);
  EXPECT_EQ(Rig({}, ones(20), 4, Purpose::kTestWhileTraining).pass(), inOrder);
  EXPECT_NE(Rig({.shuffle = true}, ones(20), 4, Purpose::kTestWhileTraining).pass(), inOrder);
  EXPECT_EQ(Rig({.shuffle = true}, ones(20), 4, Purpose::kTestJob).pass(), inOrder);
}

TEST(Source, EverySampleComesOnceInFullBatchesWhateverTheBlocks) {
  Dice dice;
  for (int trial = 0; trial < 100; ++trial) {
    PoolPolicy policy{.cache = dice.roll(0, 3) == 0};
    if (dice.roll(0, 1)) policy.poolSize = dice.roll(0, 30);
    if (dice.roll(0, 1)) policy.minPoolSize = dice.roll(0, 30);
    const int count = dice.roll(1, 60);
    const int batchSize = dice.roll(1, 9);
    Rig rig(policy, ones(count), batchSize);
    const Batches batches = rig.pass(trial);
    rig.reader->blockSize = dice.roll(1, 20);
    EXPECT_EQ(rig.pass(trial), batches);
    EXPECT_EQ(rig.reader->starts, policy.cache ? 1 : 2);
    EXPECT_EQ(batches.size(), (count + batchSize - 1) / batchSize);

    std::vector<int32_t> seen;
    for (const auto& batch : batches) seen.insert(seen.end(), batch.begin(), batch.end());
    std::vector<int32_t> all(count);
    std::iota(all.begin(), all.end(), 0);
    EXPECT_THAT(seen, testing::UnorderedElementsAreArray(all));
  }
}

TEST(Source, ACachedPassIsShuffledAfresh) {
  Rig rig({.cache = true}, ones(20), 4);
  EXPECT_NE(rig.pass(0), rig.pass(1));
}

TEST(Source, ReadsNoFurtherAheadThanItsPool) {
  for (const PoolPolicy policy :
       {PoolPolicy{.shuffle = false}, {.poolSize = 10}, {.minPoolSize = 0}}) {
    Rig rig(policy, ones(1000), 4);
    rig.source->startPass(RandomKey());
    Batch batch;
    ASSERT_TRUE(rig.source->next(batch));
    EXPECT_LE(rig.reader->next, 12);
  }
}

TEST(Source, AnIdBeyondItsReadersLimitIsTracedToItsFile) {
  Rig rig({}, ones(20), 4);
  rig.source->limitIds({{{.count = 17, .reason = "there are 17 classes"}}});
  EXPECT_THAT(refusalOf([&] { rig.pass(); }),
              HasSubstr("north.txt, sample 18, slot 'word': 17 is out of range: there are 17"));
}

}  // namespace
}  // namespace paddle
