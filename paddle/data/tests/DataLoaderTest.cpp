#include "paddle/data/DataLoader.h"

#include <numeric>

#include "paddle/base/tests/TestSupport.h"

namespace paddle {
namespace {

using Batches = std::vector<std::vector<int32_t>>;

/// Sample i is the id i.
struct CountingReader : DatasetReader {
  std::vector<TensorType> slots() const override { return {{TensorKind::kId, 1}}; }
  LoaderOptions options() const override { return {}; }
  void start(std::optional<uint64_t> /*seed*/, const std::string& /*state*/) override {
    next = 0;
    ++starts;
  }
  std::shared_ptr<const SampleBlock> read() override {
    SampleBlock block{.slots = {{.type = slots()[0]}}};
    for (; next < std::ssize(weights) && block.size() < blockSize; ++next) {
      block.slots[0].ids.push_back(next == changed ? -1 : next);
      block.entries.push_back(0);
      block.numbers.push_back(next + 1);
      block.weights.push_back(weights[next]);
    }
    if (block.size() == 0) return nullptr;
    SharedBlock shared = std::make_shared<SampleBlock>(block);
    std::erase_if(alive, [](const auto& earlier) { return earlier.expired(); });
    alive.push_back(shared);
    mostAlive = std::max(mostAlive, alive.size());
    return shared;
  }

  std::vector<int32_t> weights;
  int32_t blockSize = 3;
  int32_t next = 0;
  int32_t changed = -1;
  int starts = 0;
  std::vector<std::weak_ptr<const SampleBlock>> alive;
  size_t mostAlive = 0;
};

struct Rig {
  Rig(LoaderOptions options, std::vector<int32_t> weights, int batchSize,
      LoaderMode mode = LoaderMode::kTraining) {
    auto own = std::make_unique<CountingReader>();
    reader = own.get();
    reader->weights = std::move(weights);
    source.emplace("train.list", std::move(own), options, SampleValidator{{"north.txt"}, {"word"}},
                   batchSize, mode);
  }

  Batches pass(int seed = 0) {
    source->startPass(RandomKey(seed));
    Batches batches;
    HostTensor column{.type = {TensorKind::kId, 1}};
    for (Batch batch; source->next(batch);) {
      gather(batch.samples, 0, column);
      batches.push_back(column.ids);
    }
    return batches;
  }

  /// After each batch.
  std::vector<uint64_t> fingerprints(int seed) {
    source->startPass(RandomKey(seed));
    std::vector<uint64_t> all;
    for (Batch batch; source->next(batch);) all.push_back(source->fingerprint());
    return all;
  }

  CountingReader* reader;
  std::optional<DataLoader> source;
};

std::vector<int32_t> ones(int count) { return std::vector<int32_t>(count, 1); }

std::vector<int32_t> sorted(const Batches& batches) {
  std::vector<int32_t> all;
  for (const auto& batch : batches) all.insert(all.end(), batch.begin(), batch.end());
  std::ranges::sort(all);
  return all;
}

std::vector<int32_t> upTo(int count) {
  std::vector<int32_t> all(count);
  std::iota(all.begin(), all.end(), 0);
  return all;
}

TEST(DataLoader, BatchesGoByWeight) {
  const std::vector<int32_t> weights{2, 3, 1, 4, 2, 6, 1};
  EXPECT_EQ(Rig({.shuffle = false}, weights, 5).pass(), (Batches{{0, 1}, {2, 3}, {4, 5}, {6}}));
  EXPECT_EQ(Rig({.shuffle = false, .canOverBatchSize = false}, weights, 5).pass(),
            (Batches{{0, 1}, {2, 3}, {4}, {5}, {6}}));
}

TEST(DataLoader, OnlyTrainingShufflesByDefaultAndATestJobNever) {
  const Batches inOrder = Rig({.shuffle = false}, ones(20), 4).pass();
  EXPECT_NE(Rig({}, ones(20), 4).pass(), inOrder);
  EXPECT_EQ(Rig({}, ones(20), 4, LoaderMode::kTestWhileTraining).pass(), inOrder);
  EXPECT_NE(Rig({.shuffle = true}, ones(20), 4, LoaderMode::kTestWhileTraining).pass(), inOrder);
  EXPECT_EQ(Rig({.shuffle = true}, ones(20), 4, LoaderMode::kTestJob).pass(), inOrder);
}

TEST(DataLoader, EverySampleComesOnceInFullBatchesWhateverTheBlocks) {
  Dice dice;
  for (int trial = 0; trial < 100; ++trial) {
    LoaderOptions options{.cache = dice.roll(0, 3) == 0};
    if (dice.roll(0, 1)) options.poolSize = dice.roll(0, 30);
    if (dice.roll(0, 1)) options.minPoolSize = dice.roll(0, 30);
    const int count = dice.roll(1, 60);
    const int batchSize = dice.roll(1, 9);
    Rig rig(options, ones(count), batchSize);
    const Batches batches = rig.pass(trial);
    rig.reader->blockSize = dice.roll(1, 20);
    EXPECT_EQ(rig.pass(trial), batches);
    EXPECT_EQ(rig.reader->starts, options.cache ? 1 : 2);
    EXPECT_EQ(batches.size(), (count + batchSize - 1) / batchSize);
    EXPECT_EQ(sorted(batches), upTo(count));
  }
}

TEST(DataLoader, ACachedPassIsShuffledAfresh) {
  Rig rig({.cache = true}, ones(20), 4);
  EXPECT_NE(rig.pass(0), rig.pass(1));
}

TEST(DataLoader, OnlyTheFirstPassOfACacheHasAWindow) {
  const LoaderOptions options{.minPoolSize = 0, .cache = true};
  Rig unbroken(options, ones(200), 4);
  EXPECT_EQ(sorted({unbroken.pass(0).front()}), upTo(4));
  Rig resumed(options, ones(200), 4);
  for (Rig* rig : {&unbroken, &resumed}) {
    rig->source->setPass(1);
    EXPECT_EQ(rig->pass(1), Rig({}, ones(200), 4).pass(1));
    EXPECT_EQ(rig->reader->starts, 1);
  }
}

TEST(DataLoader, ReadsNoFurtherAheadThanItsPool) {
  for (const LoaderOptions options : {LoaderOptions{.shuffle = false},
                                      {.poolSize = 10},
                                      {.minPoolSize = 0},
                                      {.minPoolSize = 0, .cache = true}}) {
    Rig rig(options, ones(1000), 4);
    rig.source->startPass(RandomKey());
    Batch batch;
    ASSERT_TRUE(rig.source->next(batch));
    EXPECT_LE(rig.reader->next, 12);
  }
}

TEST(DataLoader, APassThatFitsItsMemoryHasTheOrderOfAnUnboundedPool) {
  const Batches whole = Rig({}, ones(200), 7).pass(3);
  EXPECT_EQ(Rig({.memory = 1 << 20}, ones(200), 7).pass(3), whole);
  EXPECT_EQ(Rig({.poolSize = 200, .spills = true}, ones(200), 7).pass(3), whole);
  EXPECT_EQ(Rig({.memory = 1, .cache = true}, ones(200), 7).pass(3), whole);
}

TEST(DataLoader, ALargerPassIsShuffledFullyInFullBatches) {
  constexpr int kCount = 4000;
  for (const LoaderOptions options :
       {LoaderOptions{.memory = 3000}, {.poolSize = 50, .spills = true}}) {
    Rig rig(options, ones(kCount), 400);
    rig.reader->blockSize = 100;
    const Batches batches = rig.pass();
    EXPECT_EQ(sorted(batches), upTo(kCount));
    EXPECT_THAT(batches, testing::Each(testing::SizeIs(400)));
    // The mean of 400 uniform draws has a deviation of 58.
    for (const auto& batch : batches)
      EXPECT_NEAR(std::accumulate(batch.begin(), batch.end(), 0.0) / 400, kCount / 2.0, 250);
    EXPECT_NE(rig.pass(1), batches);

    rig.source->startPass({});
    Batch batch;
    rig.source->next(batch);
    EXPECT_EQ(rig.source->samplesLeft(), kCount - 400);
  }
}

TEST(DataLoader, APassDoesNotDependOnThoseThatTheProcessReadBefore) {
  for (const LoaderOptions options : {LoaderOptions{.memory = 9000},
                                      {.memory = 9000, .repeats = true},
                                      {.poolSize = 20, .memory = 1},
                                      {.shuffle = false, .cache = true},
                                      {.cache = true}}) {
    Rig unbroken(options, ones(300), 8);
    unbroken.pass(0);
    EXPECT_EQ(unbroken.pass(1), Rig(options, ones(300), 8).pass(1));
    EXPECT_EQ(unbroken.fingerprints(2), Rig(options, ones(300), 8).fingerprints(2));
    EXPECT_EQ(unbroken.reader->starts, options.repeats || options.cache ? 1 : 3);
  }
}

TEST(DataLoader, TheFingerprintShowsAChangeInAnySampleThatHasBeenRead) {
  for (const LoaderOptions options :
       {LoaderOptions{}, {.shuffle = false}, {.poolSize = 8}, {.memory = 2000, .repeats = true}}) {
    const uint64_t unchanged = Rig(options, ones(40), 4).fingerprints(0).at(4);
    for (const int changed : {0, 7, 19}) {
      Rig rig(options, ones(40), 4);
      rig.reader->changed = changed;
      EXPECT_NE(rig.fingerprints(0).at(4), unchanged);
    }
  }
  EXPECT_NE(Rig({}, ones(40), 4).fingerprints(0), Rig({}, ones(40), 4).fingerprints(1));
}

TEST(DataLoader, AWindowLetsGoOfBlocksThatAFewSamplesAreLeftIn) {
  const auto mostHeld = [](int64_t memory, Batches& batches) {
    Rig rig({.poolSize = 400, .memory = memory}, ones(4000), 10);
    rig.reader->blockSize = 100;
    batches = rig.pass();
    return rig.reader->mostAlive;
  };
  Batches compacted;
  Batches plain;
  EXPECT_LE(mostHeld(1, compacted), 10);
  EXPECT_GT(mostHeld(LoaderOptions::kUnlimited, plain), 20);
  EXPECT_EQ(compacted, plain);
}

TEST(DataLoader, AnIdBeyondItsReadersLimitIsTracedToItsFile) {
  Rig rig({}, ones(20), 4);
  rig.source->setIdLimits({{{.count = 17, .reason = "there are 17 classes"}}});
  EXPECT_THAT(refusalOf([&] { rig.pass(); }),
              HasSubstr("north.txt, sample 18, slot 'word': 17 is out of range: there are 17"));
}

}  // namespace
}  // namespace paddle
