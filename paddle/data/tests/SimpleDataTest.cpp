#include <numeric>

#include "paddle/base/tests/TestSupport.h"
#include "paddle/data/OpenDataLoader.h"

namespace paddle {
namespace {

using Batches = std::vector<std::vector<int32_t>>;

struct SimpleData : testing::Test {
  SimpleData() {
    config.mutable_opt_config()->set_batch_size(4);
    config.mutable_model_config()->add_input_layer_names("x");
    config.mutable_model_config()->add_input_layer_names("label");
    data.set_type("simple");
    data.set_feat_dim(2);
    data.add_file_entries(folder / "a.txt");
  }

  DataLoader open(const std::string& text, LoaderMode mode = LoaderMode::kTestJob) {
    writeFile(folder / "a.txt", text);
    *config.mutable_data_config() = *config.mutable_test_data_config() = data;
    return openDataLoader(config, mode, nullptr);
  }

  HostTensor firstBatch(const std::string& text, int slot) {
    DataLoader source = open(text);
    source.startPass({});
    Batch batch;
    source.next(batch);
    HostTensor column{.type = source.slots().at(slot)};
    gather(batch.samples, slot, column);
    return column;
  }

  /// Of a file whose labels count from 0.
  Batches labels(int count, LoaderMode mode, int seed = 0) {
    std::string text;
    for (int i = 0; i < count; ++i) text += fmt::format("{} 0 0\n", i);
    DataLoader source = open(text, mode);
    source.startPass(RandomKey(seed));
    Batches batches;
    HostTensor column{.type = source.slots()[1]};
    for (Batch batch; source.next(batch); batches.push_back(column.ids))
      gather(batch.samples, 1, column);
    return batches;
  }

  TemporaryFolder folder;
  TrainerConfig config;
  DataConfig data;
};

TEST_F(SimpleData, UntidyFilesGiveTheCleanResult) {
  for (const char* text :
       {"1 0.5 -2\n0 3 0\n", "1\t0.5  -2 \n\n \t\n  0 3\t0",
        "\xEF\xBB\xBF+1 .5 -2\r\n\r\n0 +3 1e-60\r\n", "1.0e0 5e-1 -2.\r0 3 0\r"}) {
    EXPECT_THAT(firstBatch(text, 0).values, ElementsAre(0.5, -2, 3, 0)) << text;
    EXPECT_THAT(firstBatch(text, 1).ids, ElementsAre(1, 0)) << text;
  }
}

TEST_F(SimpleData, JunkIsRefusedOnOpeningWithItsLine) {
  const std::pair<std::string, std::string> cases[] = {
      {"1 2", "'x': expected 2 numbers after the label, but got 1"},
      {"1 2 3 4", "but got 3"},
      {"1 2 3x", "'x': '3x' at position 1"},
      {"1 nan 3", "'nan' at position 0"},
      {"1 2 1e39", "not finite"},
      {"1.5 2 3", "'label': expected an integer label, but got '1.5'"},
      {"4294967297 2 3", "'4294967297'"},
      {"1,2,3", "'1,2,3'"}};
  for (const auto& bad : cases) {
    EXPECT_THAT(refusalOf([&] { open("1 2 3\r\n\r\n" + bad.first + "\r\n"); }),
                AllOf(HasSubstr("a.txt, line 3 (sample 2)"), HasSubstr(bad.second)));
  }
  data.add_file_entries(folder / "absent.txt");
  EXPECT_THAT(refusalOf([&] { open("1 2 3"); }), HasSubstr("absent.txt"));
}

TEST_F(SimpleData, ContextWidensTheLine) {
  data.set_context_len(1);
  EXPECT_THAT(firstBatch("0 1 2 3 4 5 6", 0).values, ElementsAre(1, 2, 3, 4, 5, 6));
}

TEST_F(SimpleData, TheBufferIsToppedUpOnlyWhenItHoldsLessThanABatch) {
  data.set_buffer_capacity(10);
  for (int seed = 0; seed < 20; ++seed) {
    std::vector<int32_t> seen;
    const Batches batches = labels(23, LoaderMode::kTraining, seed);
    ASSERT_EQ(batches.size(), 6);
    for (int i = 0; i < 6; ++i) {
      EXPECT_THAT(batches[i], testing::Each(testing::Lt(10 + i / 2 * 8)));
      seen.insert(seen.end(), batches[i].begin(), batches[i].end());
    }
    std::vector<int32_t> all(23);
    std::iota(all.begin(), all.end(), 0);
    EXPECT_NE(seen, all);
    std::ranges::sort(seen);
    EXPECT_EQ(seen, all);
  }
}

TEST_F(SimpleData, OnlyTheTestJobReadsInOrder) {
  const Batches inOrder{{0, 1, 2, 3}, {4, 5, 6, 7}, {8}};
  EXPECT_EQ(labels(9, LoaderMode::kTestJob), inOrder);
  EXPECT_NE(labels(9, LoaderMode::kTestWhileTraining), inOrder);
}

TEST_F(SimpleData, FilesThatDoNotFitInMemoryAreParsedAgain) {
  const Batches kept = labels(30, LoaderMode::kTestJob);
  data.set_pool_memory(100);
  EXPECT_EQ(labels(30, LoaderMode::kTestJob), kept);

  DataLoader source = open("1 2 3\n");
  writeFile(folder / "a.txt", "1 2 4\n");
  source.startPass({});
  Batch batch;
  EXPECT_THAT(refusalOf([&] { source.next(batch); }), HasSubstr("a.txt has changed"));
}

TEST_F(SimpleData, TheFingerprintCoversWhatHasNotBeenReadYet) {
  data.set_buffer_capacity(4);
  data.add_file_entries(folder / "b.txt");
  const auto afterOneBatch = [&](const std::string& later) {
    writeFile(folder / "b.txt", later);
    DataLoader source = open("0 0 0\n1 0 0\n2 0 0\n3 0 0\n4 0 0\n", LoaderMode::kTraining);
    source.startPass({});
    Batch batch;
    source.next(batch);
    return source.fingerprint();
  };
  EXPECT_EQ(afterOneBatch("1 2 3"), afterOneBatch("1 2 3"));
  EXPECT_NE(afterOneBatch("1 2 3"), afterOneBatch("1 2 4"));
}

TEST_F(SimpleData, ASmallBufferCapsTheBatch) {
  data.set_buffer_capacity(3);
  EXPECT_EQ(labels(5, LoaderMode::kTestJob), (Batches{{0, 1, 2}, {3, 4}}));
}

TEST_F(SimpleData, ConstantSlotsFollowItsOwn) {
  data.add_constant_slots(0.25);
  EXPECT_THAT(refusalOf([&] { open("1 2 3"); }), HasSubstr("a dense vector and then a label"));
  config.mutable_model_config()->add_input_layer_names("weight");
  EXPECT_THAT(firstBatch("1 2 3\n0 4 5", 2).values, ElementsAre(0.25, 0.25));
}

}  // namespace
}  // namespace paddle
