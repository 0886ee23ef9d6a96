#include <google/protobuf/text_format.h>
#include <zlib.h>

#include <numeric>

#include "paddle/data/OpenSource.h"
#include "paddle/data/tables/SchemaFile.h"
#include "paddle/data/tables/Survey.h"
#include "paddle/utils/tests/TestSupport.h"

namespace paddle {
namespace {

struct Tables : testing::Test {
  Tables() {
    config.mutable_opt_config()->set_batch_size(4);
    data.set_type("table");
    data.add_file_entries(path);
    data.mutable_table()->set_header(true);
  }

  /// `input` is a TableInput in the text format.
  void declare(const std::string& layer, int size, const std::string& input) {
    config.mutable_model_config()->add_input_layer_names(layer);
    LayerConfig& declared = *config.mutable_model_config()->add_layers();
    declared.set_name(layer);
    declared.set_size(size);
    TableInput& columns = *data.mutable_table()->add_inputs();
    ASSERT_TRUE(google::protobuf::TextFormat::ParseFromString(input, &columns));
    columns.set_layer(layer);
  }

  void declareNumbersAndClass() {
    declare("x", 2, "columns { name: 'width' } columns { name: 'height' }");
    declare("y", 2, "kind: CLASS columns { name: 'kind' }");
  }

  void declareLibsvm() {
    data.mutable_table()->set_format(TableSource::LIBSVM);
    declare("x", 5, "kind: SPARSE columns { name: 'features' }");
    declare("y", 2, "kind: CLASS columns { name: 'label' }");
  }

  /// A column for each slot, with all the samples of a pass.
  std::vector<Column> readPass(Purpose purpose = Purpose::kTestJob) {
    *config.mutable_data_config() = *config.mutable_test_data_config() = data;
    config.mutable_test_data_config()->set_for_test(true);
    surveyTables(config);
    Source source = openSource(config, purpose, nullptr);
    source.startPass(RandomKey(1));
    std::vector<Sample> samples;
    for (Batch batch; source.next(batch);)
      samples.insert(samples.end(), batch.samples.begin(), batch.samples.end());
    std::vector<Column> columns;
    for (const Type& type : source.slots()) {
      const auto slot = static_cast<int>(columns.size());
      gather(samples, slot, columns.emplace_back(Column{.type = type}));
    }
    return columns;
  }

  /// With what the earlier files showed.
  std::vector<Column> readNext(const std::string& text) {
    writeFile(path, text);
    return readPass();
  }

  std::vector<Column> read(const std::string& text) {
    config.clear_table_schema();
    return readNext(text);
  }

  std::string refusalFor(const std::string& text) {
    return refusalOf([&] { read(text); });
  }

  TemporaryFolder folder;
  Path path = folder / "a.csv";
  TrainerConfig config;
  DataConfig data;
};

TEST_F(Tables, UntidyFilesGiveTheCleanResult) {
  declareNumbersAndClass();
  for (const char* text : {
           "width,height,kind\n1.5,-2000,oak\n3,4,elm\n",
           "\xEF\xBB\xBFwidth,height,kind\r\n1.5,-2e3,oak\r\n\r\n,,\r\n+3,4.,elm",
           "width\theight\tkind\r1.5\t-2000\toak\r3\t4\telm\r",
           "width;height;kind;\n1,5;-2.000;oak;\n3;4;elm;\n",
           "sep=|\nKind | Height | WIDTH\nOak | \u22122 000 | 1.5\nelm | 4 | 3\n",
           "Trees, by width\n\nwidth,height,kind\n1.5,\"-2,000\",oak\n3,4,elm\n",
           "\"width\",\"height\",\"kind\"\n\"1,5\",\"-2000\",\"oak\"\n\"3\",\"4\",\"elm\"\n",
           "note,width,height,kind\n\"a,\n\"\"b\"\"\",1.5,-2000,oak\n5\" \xE9,3,4,elm\n",
           "note\twidth\theight\tkind\n\"so\t1.5\t-2000\toak\nit\t3\t4\telm\n",
           "width,height,kind\n1.5,-2000,oak\nwidth,height,kind\n3,4,elm\n",
           "# width height kind\n1.5   -2000 oak\n  3       4 elm\n",
       }) {
    SCOPED_TRACE(text);
    const std::vector<Column> slots = read(text);
    EXPECT_THAT(slots[0].values, ElementsAre(1.5, -2000, 3, 4));
    EXPECT_THAT(slots[1].ids, ElementsAre(1, 0));
  }
}

TEST_F(Tables, ARefusalNamesThePlaceAndTheCause) {
  declareNumbersAndClass();
  const std::string top = "width,height,kind\n1,2,oak\n\n";
  EXPECT_THAT(refusalFor(top + "3,tall,elm\n"),
              HasSubstr("a.csv, line 4 (sample 2), column 'height', slot 'x': expected a number"));
  for (const auto& [rest, cause] : std::map<std::string, std::string>{
           {"3,,elm\n", "missing="},
           {"3,1e39,elm\n", "not finite"},
           {"3,\"1,234\",elm\n", "decimal="},
           {"3,4\n", "has 2"},
           {"3,4,elm,5\n", "needs quotes"},
           {"3,4,\"elm\n", "none closes it"},
           {"3,4,\n", "the cell is empty"},
           {"3,4,\xE9\n", "not UTF-8"},
           {"3,4,elm\n5,6,ash\n", "'ash' is one more class"},
       }) {
    EXPECT_THAT(refusalFor(top + rest), HasSubstr(cause));
  }
  EXPECT_THAT(refusalFor("width,heigth,kind\n1,2,oak\n"), HasSubstr("did you mean 'heigth'"));
  EXPECT_THAT(refusalFor("width,height,kind,height\n1,2,oak,3\n"), HasSubstr("2 columns called"));
  EXPECT_THAT(refusalFor("n,width,height,kind\na,1,2,oak\nTotal,1,2,oak\n"), HasSubstr("totals"));
  EXPECT_THAT(refusalFor({"\xFF\xFEw\0i\0", 6}), HasSubstr("UTF-16"));
  EXPECT_THAT(refusalFor("\n"), HasSubstr("no samples"));
}

TEST_F(Tables, GzipIsReadAndMustBeWhole) {
  declareNumbersAndClass();
  gzFile file = gzopen(path.c_str(), "wb");
  gzputs(file, "width,height,kind\n1,2,oak\n");
  gzclose(file);
  const std::string packed = readFile(path);
  EXPECT_THAT(read(packed)[0].values, ElementsAre(1, 2));
  EXPECT_THAT(refusalFor(packed.substr(0, packed.size() - 9)), HasSubstr("unexpected end"));
}

TEST_F(Tables, RandomCellsSurviveQuotingAndLongFiles) {
  declare("text", 1 << 30, "kind: CATEGORY columns { name: 'text' }");
  declare("n", 1, "columns { name: 'n' }");
  Dice dice;
  std::string text = "text,n\r\n";
  std::vector<std::string> cells;
  for (int row = 0; row < 5000; ++row) {  // Longer than a piece that is read at once.
    std::string& cell = cells.emplace_back("a");
    for (const int letter : dice.ints(dice.roll(0, 3), 0, 4))
      cell += std::array{",", "\"\"", "\r\n", ";", "b"}[letter];
    text += fmt::format("\"{}z\",{}\r\n", cell, row);
  }
  const std::vector<Column> slots = read(text);
  ASSERT_EQ(slots[1].rows(), std::ssize(cells));
  std::map<std::string, int32_t> ids;
  std::set<int32_t> different;
  for (int row = 0; row < std::ssize(cells); ++row) {
    ASSERT_EQ(slots[1].values[row], row);
    ASSERT_EQ(ids.emplace(cells[row], slots[0].ids[row]).first->second, slots[0].ids[row]);
    different.insert(slots[0].ids[row]);
  }
  EXPECT_EQ(different.size(), ids.size());
}

TEST_F(Tables, LaterFilesKeepTheTrainingScalesAndClasses) {
  declare("x", 2, "columns { name: 'a' } columns { name: 'b' } standardize: 1 missing_is_mean: 1");
  declare("y", 3, "kind: CLASS columns { name: 'y' }");
  const std::vector<Column> slots = read("a,b,y\n1,7,10\nNA,7,9\n5,7,-1\n");
  EXPECT_THAT(slots[0].values, ElementsAre(-1, 0, 0, 0, 1, 0));
  EXPECT_THAT(slots[1].ids, ElementsAre(2, 1, 0));

  writeSchema(folder / "columns.json", config.table_schema());
  *config.mutable_table_schema() = readSchema(folder / "columns.json");
  const std::vector<Column> later = readNext("y,b,a\n10.0,8,9\n");
  EXPECT_THAT(later[0].values, ElementsAre(3, 1));
  EXPECT_THAT(later[1].ids, ElementsAre(2));
  EXPECT_THAT(refusalOf([&] { readNext("a,b,y\n1,2,3\n"); }), HasSubstr("none of the classes"));
}

TEST_F(Tables, ClassesThatAreIdsKeepThem) {
  declare("y", 5, "kind: CLASS columns { name: 'y' }");
  EXPECT_THAT(read("y\n4\n1\n")[0].ids, ElementsAre(4, 1));
}

TEST_F(Tables, PositionsAndRangesNeedNoHeader) {
  data.mutable_table()->set_header(false);
  declare("x", 3, "columns { position: 1 } columns { position: -1 ends_range: true }");
  for (const char* text :
       {"9,1,2.5,3\n9,4,5,6\n", "9;1;2,5;3\n9;4;5;6\n", "9 1  2.5 3\n 9 4 5 6\n"})
    EXPECT_THAT(read(text)[0].values, ElementsAre(1, 2.5, 3, 4, 5, 6)) << text;
  EXPECT_THAT(refusalFor("a,b,c,d\n9,4,5,6\n"), HasSubstr("header=True"));
  EXPECT_THAT(refusalFor("1,2,3\n"), HasSubstr("has size 3, but is given 2 columns"));
}

TEST_F(Tables, WordsAreFoldedAndCutAtPunctuation) {
  declare("words", 1 << 30, "kind: WORD_SEQUENCE columns { name: 'text' }");
  declare("bag", 1 << 30, "kind: WORD_BAG columns { name: 'text' }");
  const std::vector<Column> slots =
      read("n,text\n1,Caf\u00E9! cafe\u0301-bar\n2,\n3,\u732B\u732B\n");
  const std::vector<int32_t>& ids = slots[0].ids;
  EXPECT_THAT(slots[0].sequences.starts, ElementsAre(0, 3, 3, 5));
  EXPECT_THAT(ids, ElementsAre(ids[1], ids[0], testing::Ne(ids[0]), ids[4], ids[3]));
  EXPECT_EQ(slots[1].ids, ids);
  EXPECT_EQ(slots[1].rowStarts, slots[0].sequences.starts);
}

TEST_F(Tables, CategoriesDifferByColumn) {
  declare("x", 1 << 30, "kind: CATEGORIES columns { name: 'a' } columns { name: 'b' }");
  const Column column = read("a,b\n12,12\n12.0,\n")[0];
  EXPECT_THAT(column.rowStarts, ElementsAre(0, 2, 3));
  EXPECT_THAT(column.ids, ElementsAre(column.ids[2], testing::Ne(column.ids[0]), column.ids[0]));
}

TEST_F(Tables, Libsvm) {
  declareLibsvm();
  const std::vector<Column> slots =
      read("# Made up\n+1 qid:3 1:0.5\t5:-2 # one\r\n-1\n\n1  2:1e1 \n");
  EXPECT_THAT(slots[0].rowStarts, ElementsAre(0, 2, 2, 3));
  EXPECT_THAT(slots[0].ids, ElementsAre(0, 4, 1));
  EXPECT_THAT(slots[0].values, ElementsAre(0.5, -2, 10));
  EXPECT_THAT(slots[1].ids, ElementsAre(1, 0, 1));
  EXPECT_THAT(refusalFor("1 0:1\n"), HasSubstr("first_index=0"));
  EXPECT_THAT(refusalFor("1 6:1\n"), HasSubstr("from 1 to 5"));
  EXPECT_THAT(refusalFor("1 2:\n"), HasSubstr("INDEX:NUMBER"));
}

TEST_F(Tables, EachRowOfEachFileIsTrainedOnOrHeldOut) {
  declare("n", 1, "columns { name: 'n' }");
  data.mutable_table()->set_held_out(0.25);
  data.mutable_table()->set_pool_size(50);
  data.add_file_entries(folder / "b.csv");
  std::array<std::string, 2> texts{"n\n", "n\n"};
  for (int n = 0; n < 2000; ++n) texts[n / 1000] += fmt::format("{}\n", n);
  writeFile(folder / "b.csv", texts[1]);

  const std::vector<float> heldOut = read(texts[0])[0].values;
  EXPECT_NEAR(heldOut.size(), 500, 80);
  EXPECT_TRUE(std::ranges::is_sorted(heldOut));
  std::vector<float> all = readPass(Purpose::kTraining)[0].values;
  EXPECT_FALSE(std::ranges::is_sorted(all));
  all.insert(all.end(), heldOut.begin(), heldOut.end());
  std::ranges::sort(all);
  std::vector<float> expected(2000);
  std::iota(expected.begin(), expected.end(), 0);
  EXPECT_EQ(all, expected);
}

}  // namespace
}  // namespace paddle
