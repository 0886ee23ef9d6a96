// The order in which a table's rows are trained on.

#include <numeric>

#include "paddle/data/tests/TablesFixture.h"

namespace paddle {
namespace {

/// A rank whose peers read as it does.
struct LoneRank : DataLoaderPeers {
  explicit LoneRank(Partition fraction) : own(fraction) {}
  Partition shard() const override { return own; }
  bool isSameOnAllRanks(const std::vector<std::string>& /*list*/) const override { return true; }
  void runOnAllRanks(const std::function<void()>& work) const override { work(); }
  bool readOnAllRanks(const std::function<void()>& read, Batch& batch) const override {
    read();
    return !batch.samples.empty();
  }
  Partition own;
};

/// Two files, whose rows count from 0 to 1999.
struct TableOrder : Tables {
  TableOrder() {
    declare("n", 1, "columns { name: 'n' }");
    data.add_file_entries(folder / "b.csv");
    for (int file = 0; file < 2; ++file) {
      std::string text = "n\n";
      for (int n = 0; n < 1000; ++n) text += fmt::format("{}\n", 1000 * file + n);
      writeFile(data.file_entries(file), text);
    }
  }

  DataLoader open(int64_t poolSize, std::unique_ptr<DataLoaderPeers> peers = nullptr) {
    data.mutable_table()->set_pool_size(poolSize);
    *config.mutable_data_config() = data;
    inferSchema(config);
    return openDataLoader(config, LoaderMode::kTraining, nullptr, std::move(peers), threads);
  }

  static std::vector<float> pass(DataLoader& source, int seed) {
    std::vector<float> rows;
    HostTensor column{.type = source.slots()[0]};
    source.startPass(RandomKey(seed));
    for (Batch batch; source.next(batch);) {
      gather(batch.samples, 0, column);
      rows.insert(rows.end(), column.values.begin(), column.values.end());
    }
    return rows;
  }

  int threads = 1;
};

TEST_F(TableOrder, ASortedTableLargerThanItsPoolIsShuffledFully) {
  DataLoader source = open(50);
  for (const int seed : {0, 1}) {
    const std::vector<float> rows = pass(source, seed);
    ASSERT_EQ(rows.size(), 2000);
    // The mean of 200 uniform draws has a deviation of 41.
    for (auto part = rows.begin(); part != rows.end(); part += 200)
      EXPECT_NEAR(std::accumulate(part, part + 200, 0.0) / 200, 1000, 160);
  }
}

TEST_F(TableOrder, ThreadsChangeNeitherTheOrderNorTheFingerprint) {
  for (int file = 0; file < 2; ++file) {  // Several chunks of each.
    std::string text = "n,padding\n";
    for (int n = 0; n < 1000; ++n) text += fmt::format("{},{:x<300}\n", 1000 * file + n, "");
    writeFile(data.file_entries(file), text);
  }
  for (const int64_t poolSize : {50, 5000}) {
    threads = 1;
    DataLoader alone = open(poolSize);
    threads = 3;
    DataLoader parallel = open(poolSize);
    for (const int seed : {0, 1}) {
      EXPECT_EQ(pass(parallel, seed), pass(alone, seed));
      EXPECT_EQ(parallel.fingerprint(), alone.fingerprint());
    }
  }
}

TEST_F(TableOrder, ThreadsReportTheFirstBadRowOnlyWhenItIsReached) {
  data.mutable_table()->set_shuffle(false);
  std::string text = "n,padding\n";
  for (int n = 0; n < 3000; ++n)
    text += fmt::format("{}{},{:x<300}\n", n, n > 0 && n % 700 == 0 ? "x" : "", "");
  writeFile(path, text);
  threads = 4;
  DataLoader loader = open(50);
  for (int attempt = 0; attempt < 2; ++attempt) {
    int64_t samples = 0;
    const auto readAll = [&] {
      loader.startPass(RandomKey(0));
      for (Batch batch; loader.next(batch);) samples += batch.size;
    };
    EXPECT_THAT(refusalOf(readAll), HasSubstr("line 702 (sample 701)"));
    EXPECT_EQ(samples, 512);  // Two whole blocks.
  }
}

TEST_F(TableOrder, AResumedRunHasTheOrderOfAnUnbrokenOne) {
  DataLoader unbroken = open(50);
  pass(unbroken, 0);
  for (const int seed : {1, 2, 3}) {
    DataLoader resumed = open(50);
    EXPECT_EQ(pass(resumed, seed), pass(unbroken, seed));
    EXPECT_EQ(resumed.fingerprint(), unbroken.fingerprint());
  }
}

TEST_F(TableOrder, Version1KeepsItsWindowAndATableThatFitsKeepsItsOrder) {
  DataLoader fits = open(2000);
  data.set_version1_order(true);
  DataLoader old = open(2000);
  EXPECT_EQ(pass(fits, 1), pass(old, 1));

  DataLoader window = open(48);
  std::vector<float> first = pass(window, 1);
  first.resize(48);
  EXPECT_EQ(std::ranges::max(first) - std::ranges::min(first), 47);
}

TEST_F(TableOrder, RanksShardTheRowsEvenIfOnlySomeNeedATemporaryFile) {
  std::vector<float> all;
  for (int rank = 0; rank < 3; ++rank) {  // They have 668, 668 and 664 rows.
    DataLoader source = open(666, std::make_unique<LoneRank>(Partition{rank, 3}));
    pass(source, 0);
    std::ranges::copy(pass(source, 1), std::back_inserter(all));
  }
  std::ranges::sort(all);
  std::vector<float> expected(2000);
  std::iota(expected.begin(), expected.end(), 0);
  EXPECT_EQ(all, expected);
}

}  // namespace
}  // namespace paddle
