#include <google/protobuf/text_format.h>
#include <google/protobuf/util/delimited_message_util.h>
#include <zlib.h>

#include <set>
#include <sstream>

#include "paddle/base/tests/TestSupport.h"
#include "paddle/data/OpenDataLoader.h"
#include "paddle/proto/DataFormat.pb.h"

namespace paddle {
namespace {

struct ProtoData : testing::Test {
  static constexpr const char* kWordsAndLabel =
      "slot_defs {type: VECTOR_SPARSE_NON_VALUE dim: 9} slot_defs {type: INDEX dim: 100}";

  ProtoData() {
    config.mutable_opt_config()->set_batch_size(3);
    config.mutable_model_config()->add_input_layer_names("x");
    config.mutable_model_config()->add_input_layer_names("label");
    data.set_type("proto");
  }

  template <class Message>
  static std::string record(const std::string& text) {
    Message message;
    EXPECT_TRUE(google::protobuf::TextFormat::ParseFromString(text, &message));
    std::ostringstream bytes;
    google::protobuf::util::SerializeDelimitedToOstream(message, &bytes);
    return bytes.str();
  }

  static std::string fileOf(const std::string& header, const std::vector<std::string>& samples) {
    std::string bytes = record<DataHeader>(header);
    for (const std::string& sample : samples) bytes += record<DataSample>(sample);
    return bytes;
  }

  static std::string labelled(int first, int count) {
    std::vector<std::string> samples(count);
    for (std::string& text : samples) text = fmt::format("vector_slots {{}} id_slots: {}", first++);
    return fileOf(kWordsAndLabel, samples);
  }

  DataLoader open(const std::vector<std::string>& files, LoaderMode mode = LoaderMode::kTestJob) {
    data.clear_file_entries();
    for (const std::string& bytes : files) {
      data.add_file_entries(folder / fmt::format("part{}", data.file_entries_size()));
      writeFile(*data.file_entries().rbegin(), bytes);
    }
    *config.mutable_data_config() = *config.mutable_test_data_config() = data;
    return openDataLoader(config, mode, nullptr);
  }

  static std::vector<HostTensor> batches(DataLoader& source, int slot, int seed = 0) {
    std::vector<HostTensor> columns;
    source.startPass(RandomKey(seed));
    for (Batch batch; source.next(batch);) {
      columns.push_back({.type = source.slots().at(slot)});
      gather(batch.samples, slot, columns.back());
    }
    return columns;
  }

  static std::vector<std::vector<int32_t>> labels(DataLoader& source, int seed = 0) {
    std::vector<std::vector<int32_t>> all;
    for (const HostTensor& column : batches(source, 1, seed)) all.push_back(column.ids);
    return all;
  }

  TemporaryFolder folder;
  TrainerConfig config;
  DataConfig data;
};

TEST_F(ProtoData, OneContinuedRecordMakesSequencesAndBatchesCountRows) {
  const std::string more = "is_beginning: false vector_slots {ids: [4, 2]} id_slots: 7";
  const std::string first = "vector_slots {} id_slots: 4294967295";
  DataLoader source =
      open({labelled(0, 2), fileOf(kWordsAndLabel, {first, more, first, more, more, more})});
  EXPECT_THAT(labels(source),
              ElementsAre(ElementsAre(0, 1), ElementsAre(-1, 7), ElementsAre(-1, 7, 7, 7)));
  const std::vector<HostTensor> words = batches(source, 0);
  EXPECT_THAT(words[0].sequences.starts, ElementsAre(0, 1, 2));
  EXPECT_THAT(words[1].rowOffsets, ElementsAre(0, 0, 2));
}

TEST_F(ProtoData, ASequenceRecordIsAWholeSample) {
  data.set_type("proto_sequence");
  DataLoader source = open({fileOf(
      kWordsAndLabel, {"vector_slots {ids: [1, 2, 3]} id_slots: 5 subseq_slots {slot_id: 0 lens: "
                       "[2, 1]}",
                       "vector_slots {} id_slots: 6"})});
  const HostTensor words = batches(source, 0).at(0);
  EXPECT_THAT(words.ids, ElementsAre(1, 2, 3, -1));
  EXPECT_THAT(words.sequences.starts, ElementsAre(0, 3, 4));
  EXPECT_THAT(words.sequences.subStarts, ElementsAre(0, 2, 3, 4));
  EXPECT_THAT(batches(source, 1).at(0).sequences.starts, ElementsAre(0, 1, 2));
}

TEST_F(ProtoData, ValuedSlotsAndIdSequences) {
  DataLoader source = open({fileOf(
      "slot_defs {type: VECTOR_SPARSE_VALUE dim: 9} slot_defs {type: VAR_MDIM_INDEX dim: 9}",
      {"vector_slots {ids: 3 values: 0.5} var_id_slots {ids: [1, 2]}"})});
  EXPECT_THAT(batches(source, 0).at(0).values, ElementsAre(0.5));
  EXPECT_THAT(batches(source, 1).at(0).sequences.starts, ElementsAre(0, 2));
}

TEST_F(ProtoData, EachGroupEndsWithAShortBatchAndFilesAreShuffled) {
  data.set_type("proto_group");
  data.mutable_file_group_conf()->set_load_file_count(2);
  const std::vector<std::string> files{labelled(0, 2), labelled(2, 2), labelled(4, 2)};
  DataLoader inOrder = open(files);
  EXPECT_THAT(labels(inOrder),
              ElementsAre(ElementsAre(0, 1, 2), ElementsAre(3), ElementsAre(4, 5)));

  DataLoader shuffled = open(files, LoaderMode::kTestWhileTraining);
  std::set<int32_t> lastFiles;
  for (int seed = 0; seed < 20; ++seed) lastFiles.insert(labels(shuffled, seed).at(2).at(0) / 2);
  EXPECT_THAT(lastFiles, ElementsAre(0, 1, 2));
}

TEST_F(ProtoData, UsageRatioKeepsTheStartOfEachPassOrder) {
  data.set_usage_ratio(0.39);
  DataLoader inOrder = open({labelled(0, 10)});
  EXPECT_THAT(labels(inOrder), ElementsAre(ElementsAre(0, 1, 2)));

  DataLoader shuffled = open({labelled(0, 10)}, LoaderMode::kTraining);
  std::set<int32_t> seen;
  for (int seed = 0; seed < 30; ++seed) {
    const auto pass = labels(shuffled, seed);
    ASSERT_THAT(pass, ElementsAre(testing::SizeIs(3)));
    seen.insert(pass[0].begin(), pass[0].end());
  }
  EXPECT_EQ(seen.size(), 10);
}

TEST_F(ProtoData, FilesThatDoNotFitInMemoryGiveTheSameSamples) {
  const std::vector<std::string> files{labelled(0, 20), labelled(20, 0), labelled(20, 30)};
  data.mutable_file_group_conf()->set_load_file_count(2);
  for (const char* type : {"proto", "proto_group"}) {
    for (const double ratio : {1.0, 0.5}) {
      data.set_type(type);
      data.set_usage_ratio(ratio);
      data.clear_pool_memory();
      DataLoader kept = open(files);
      data.set_pool_memory(2000);
      DataLoader streamed = open(files);
      EXPECT_EQ(labels(streamed), labels(kept));

      DataLoader unbroken = open(files, LoaderMode::kTraining);
      DataLoader resumed = open(files, LoaderMode::kTraining);
      labels(unbroken, 0);
      const auto pass = labels(unbroken, 1);
      EXPECT_EQ(labels(resumed, 1), pass);
      std::set<int32_t> seen;
      for (const auto& batch : pass) seen.insert(batch.begin(), batch.end());
      EXPECT_EQ(seen.size(), 50 * ratio);
    }
  }
}

TEST_F(ProtoData, ASequenceIsNotCutWhereABlockEnds) {
  const std::string header =
      "slot_defs {type: VECTOR_DENSE dim: 30000} slot_defs {type: INDEX dim: 100}";
  std::ostringstream file;
  DataSample sample;
  sample.add_vector_slots()->mutable_values()->Resize(30000, 1);
  sample.add_id_slots(0);
  for (int row = 0; row < 9; ++row) {
    sample.set_is_beginning(row < 4 || row == 8);
    sample.set_id_slots(0, row);
    google::protobuf::util::SerializeDelimitedToOstream(sample, &file);
  }
  DataLoader source = open({record<DataHeader>(header) + file.str()});
  EXPECT_THAT(labels(source),
              ElementsAre(ElementsAre(0, 1, 2), ElementsAre(3, 4, 5, 6, 7), ElementsAre(8)));
}

TEST_F(ProtoData, AGzippedFileMustBeWhole) {
  const std::string plain = labelled(0, 2);
  gzFile file = gzopen((folder / "a.gz").c_str(), "wb");
  gzfwrite(plain.data(), 1, plain.size(), file);
  gzclose(file);
  const std::string zipped = readFile(folder / "a.gz");
  DataLoader source = open({zipped});
  EXPECT_THAT(labels(source), ElementsAre(ElementsAre(0, 1)));
  EXPECT_THAT(refusalOf([&] { open({zipped.substr(0, zipped.size() - 3)}); }),
              HasSubstr("unexpected end"));
}

TEST_F(ProtoData, DamageIsNamed) {
  const std::string dense =
      "slot_defs {type: VECTOR_DENSE dim: 4000000000} slot_defs {type: INDEX dim: 2}";
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "part1: it is empty"},
      {"1 0.5 0.25\n", "part1: it is cut short"},
      {labelled(0, 1) + "\xFF\xFF\xFF\x7F.", "record 2: it is cut short"},
      {labelled(0, 1) + "\xFF\xFF\xFF\xFF\x7F", "record 2: it claims"},
      {labelled(100, 1), "record 1, slot 'label': 100 is out of range"},
      {fileOf(kWordsAndLabel, {"vector_slots {}"}), "slot 'label': it is missing"},
      {fileOf(kWordsAndLabel, {"id_slots: 1"}), "expected 1 vector slots"},
      {fileOf(kWordsAndLabel, {"is_beginning: false vector_slots {}"}), "no sequence"},
      {fileOf(dense, {"vector_slots {values: 1}"}), "slot 'x': expected 4000000000 numbers"},
      {fileOf(dense, {}), "but sparse_binary_vector(9) in"},
      {fileOf("slot_defs {type: INDEX dim: 2}", {}), "it has 1 slots"},
      {fileOf("slot_defs {type: STRING dim: 1} slot_defs {type: INDEX dim: 2}", {}), "STRING"}};
  for (const auto& bad : cases)
    EXPECT_THAT(refusalOf([&] { open({labelled(0, 1), bad.first}); }), HasSubstr(bad.second));
}

}  // namespace
}  // namespace paddle
