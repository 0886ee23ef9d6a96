// What cells become, and which rows are used.

#include <numeric>

#include "paddle/base/Text.h"
#include "paddle/data/tables/CsvTokenizer.h"
#include "paddle/data/tables/NumberParsing.h"
#include "paddle/data/tables/SchemaFile.h"
#include "paddle/data/tables/TextNormalization.h"
#include "paddle/data/tests/TablesFixture.h"
#include "paddle/tensor/TensorType.h"

namespace paddle {
namespace {

TEST_F(Tables, LaterFilesKeepTheTrainingScalesAndClasses) {
  declare("x", 2, "columns { name: 'a' } columns { name: 'b' } standardize: 1 missing_is_mean: 1");
  declare("y", 3, "kind: CLASS columns { name: 'y' }");
  const std::vector<HostTensor> slots = read("a,b,y\n1,7,10\nNA,7,9\n5,7,-1\n");
  EXPECT_THAT(slots[0].values, ElementsAre(-1, 0, 0, 0, 1, 0));
  EXPECT_THAT(slots[1].ids, ElementsAre(2, 1, 0));

  writeSchema(folder / "columns.json", config.table_schema());
  *config.mutable_table_schema() = readSchema(folder / "columns.json");
  const std::vector<HostTensor> later = readNext("y,b,a\n10.0,8,9\n");
  EXPECT_THAT(later[0].values, ElementsAre(3, 1));
  EXPECT_THAT(later[1].ids, ElementsAre(2));
  EXPECT_THAT(refusalOf([&] { readNext("a,b,y\n1,2,3\n", LoaderMode::kTraining); }),
              HasSubstr("none of the classes"));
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

TEST_F(Tables, WordsAreNormalizedAndSplitAtPunctuation) {
  declare("words", 1 << 30, "kind: WORD_SEQUENCE columns { name: 'text' }");
  declare("bag", 1 << 30, "kind: WORD_BAG columns { name: 'text' }");
  const std::vector<HostTensor> slots =
      read("n,text\n1,Caf\u00E9! cafe\u0301-bar\n2,\n3,\u732B\u732B\n");
  const std::vector<int32_t>& ids = slots[0].ids;
  EXPECT_THAT(slots[0].sequences.starts, ElementsAre(0, 3, 3, 5));
  EXPECT_THAT(ids, ElementsAre(ids[1], ids[0], testing::Ne(ids[0]), ids[4], ids[3]));
  EXPECT_EQ(slots[1].ids, ids);
  EXPECT_EQ(slots[1].rowOffsets, slots[0].sequences.starts);
}

TEST_F(Tables, ABagOfWordsMayCountWordAndCharacterNgrams) {
  declare("words", 1 << 30, "kind: WORD_BAG columns { name: 'text' }");
  declare("pairs", 1 << 30, "kind: WORD_BAG ngrams: 2 columns { name: 'text' }");
  declare("chars", 1 << 30, "kind: WORD_BAG min_chars: 2 max_chars: 3 columns { name: 'text' }");
  const std::vector<HostTensor> slots = read("n,text\n1,a b a b\n2,\u00E9a\n");
  const auto [a, b] = std::pair(slots[0].ids[0], slots[0].ids[1]);
  const std::vector<int32_t>& pairs = slots[1].ids;
  EXPECT_THAT(pairs, ElementsAre(a, pairs[5], b, testing::Ne(pairs[1]), a, testing::Ne(b), b,
                                 slots[0].ids[4]));
  // Each word, then <a, <a> and a>. The last has <é, <éa, éa, éa> and a>.
  const std::vector<int32_t>& chars = slots[2].ids;
  ASSERT_THAT(slots[2].rowOffsets, ElementsAre(0, 16, 22));
  EXPECT_EQ(chars[21], chars[3]);
  EXPECT_EQ(std::set(chars.begin(), chars.end()).size(), 13);
}

TEST(TextScanning, AgreesWithALoopOverTheBytesAtEveryLength) {
  Dice dice;
  constexpr std::string_view kLetters = "@AZ[`az{/09: ,,";
  for (size_t length = 0; length < 200; ++length) {
    std::string text;
    while (text.size() < length) text += kLetters[dice.roll(0, kLetters.size() - 1)];
    Cells cells;
    for (const std::string_view cell : split(text, ',')) cells.push_back(trimBlanks(cell));
    Cells found(dice.roll(0, 30));
    CsvTokenizer(CsvFormat{}).splitUnquoted(text, found);
    EXPECT_EQ(found, cells) << text;

    std::string lower(trimBlanks(text));
    for (char& letter : lower) letter = static_cast<char>(std::tolower(letter));
    ASSERT_EQ(normalizeText(text), lower);
    tokenizeWords(lower, found);
    std::string spaced = lower;
    std::ranges::replace_if(
        spaced, [](char letter) { return !std::isalnum(letter); }, ' ');
    Cells words = split(spaced, ' ');
    std::erase(words, "");
    EXPECT_EQ(found, words) << text;
  }
}

TEST(TextScanning, ShortIntegersAreParsedAsAnyOtherNumber) {
  for (int n = 0; n < 1100; ++n) EXPECT_EQ(parsePlainNumber(std::to_string(n), Decimal::kPoint), n);
  EXPECT_EQ(parsePlainNumber("1.5", Decimal::kPoint), 1.5);
  EXPECT_EQ(parsePlainNumber("-7", Decimal::kPoint), -7);
  for (const char* text : {"1:", "/1", "1x1", ""})
    EXPECT_TRUE(std::isnan(parsePlainNumber(text, Decimal::kPoint))) << text;
}

TEST_F(Tables, AClassFarDownALongFileIsFoundOrRefused) {
  config.mutable_opt_config()->set_batch_size(50'000);
  declare("y", 2, "kind: CLASS columns { name: 'y' }");
  std::string text = "y\n";
  for (int row = 0; row < 100'001; ++row) text += "b\n";
  EXPECT_EQ(read(text + "a\n")[0].ids.back(), 0);
  config.clear_table_schema();
  writeFile(path, text + "a\nc\n");
  EXPECT_THAT(refusalOf([&] { readPass(LoaderMode::kTraining); }),
              HasSubstr("'c' is none of the classes"));
}

TEST_F(Tables, CategoriesDifferByColumn) {
  declare("x", 1 << 30, "kind: CATEGORIES columns { name: 'a' } columns { name: 'b' }");
  data.mutable_table()->mutable_inputs(0)->set_buckets(1 << 30);
  const HostTensor column = read("a,b\n12,12\n12.0,\n")[0];
  EXPECT_THAT(column.rowOffsets, ElementsAre(0, 2, 3));
  EXPECT_THAT(column.ids, ElementsAre(column.ids[2], testing::Ne(column.ids[0]), column.ids[0]));

  EXPECT_THAT(readNext("a,b\nNA,?\n")[0].ids, ElementsAre());
  config.mutable_table_schema()->set_version1_rules(true);
  EXPECT_EQ(readPass()[0].ids.size(), 2);
}

TEST_F(Tables, Libsvm) {
  declareLibsvm();
  const std::vector<HostTensor> slots =
      read("# Made up\n+1 qid:3 1:0.5\t5:-2 # one\r\n-1\n\n1  2:1e1 \n");
  EXPECT_THAT(slots[0].rowOffsets, ElementsAre(0, 2, 2, 3));
  EXPECT_THAT(slots[0].ids, ElementsAre(0, 4, 1));
  EXPECT_THAT(slots[0].values, ElementsAre(0.5, -2, 10));
  EXPECT_THAT(slots[1].ids, ElementsAre(1, 0, 1));
  EXPECT_THAT(refusalFor("1 0:1\n"), HasSubstr("first_index=0"));
  EXPECT_THAT(read("1 2:1 6:1\n")[0].ids, ElementsAre(1));
  EXPECT_THAT(refusalOf([&] { readPass(LoaderMode::kTraining); }), HasSubstr("from 1 to 5"));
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
  std::vector<float> all = readPass(LoaderMode::kTraining)[0].values;
  EXPECT_FALSE(std::ranges::is_sorted(all));
  all.insert(all.end(), heldOut.begin(), heldOut.end());
  std::ranges::sort(all);
  std::vector<float> expected(2000);
  std::iota(expected.begin(), expected.end(), 0);
  EXPECT_EQ(all, expected);
}

TEST_F(Tables, ARowStaysOnItsSideHoweverTheFileChanges) {
  declare("n", 1, "columns { name: 'n' }");
  data.mutable_table()->set_held_out(0.5);
  std::string text = ",n,note,size\n";
  std::string changed = "size;new;n;note;\n";
  for (int n = 0; n < 200; ++n) {
    text += fmt::format("{},{},a{},{}\n", n, n, n % 7, n % 2 ? "2.5" : "");
    changed += fmt::format("{};b;{}.0;a{};{}\n", n % 2 ? "NA" : "2.50", 199 - n, (199 - n) % 7, n);
  }
  const std::vector<float> heldOut = read(text)[0].values;
  EXPECT_NEAR(heldOut.size(), 100, 25);
  EXPECT_THAT(readNext(changed)[0].values, testing::UnorderedElementsAreArray(heldOut));
  EXPECT_THAT(refusalOf([&] { readNext("n,size\n1,2\n"); }), HasSubstr("no column 'note'"));
}

TEST_F(Tables, SpellingsAreDistinctClassesIfThereIsRoom) {
  declare("y", 4, "kind: CLASS columns { name: 'y' }");
  EXPECT_THAT(read("y\na\nA\n01\n1\n")[0].ids, ElementsAre(3, 2, 1, 0));
  EXPECT_THAT(read("y\na\nA\n01\n1\nb\n")[0].ids, ElementsAre(1, 1, 0, 0, 2));
  read("y\nOAK\nOak\noak\nOak\nElm\nelm\n");
  EXPECT_THAT(config.table_schema().inputs(0).classes(), ElementsAre("elm", "Oak"));
  EXPECT_THAT(read("y\n01\n03\n")[0].ids, ElementsAre(1, 3));
  EXPECT_THAT(config.table_schema().inputs(0).classes(), ElementsAre("0", "01", "2", "03"));
}

TEST_F(Tables, RowsWithoutAClassAreSkippedAndMoveNoMean) {
  declare("x", 1, "columns { name: 'x' } standardize: true");
  declare("y", 3, "kind: CLASS columns { name: 'y' }");
  addCost();
  const std::string text = "x,y\n1,none\n50,NA\n60,?\njunk,\n3,Na\n";
  EXPECT_THAT(read(text)[0].values, ElementsAre(-1, 1));
  EXPECT_THAT(config.table_schema().inputs(1).classes(), ElementsAre("Na", "none"));

  for (const char* name : {"NA", "none", "Na"})
    data.mutable_table()->mutable_inputs(1)->add_class_names(name);
  EXPECT_THAT(read(text)[1].ids, ElementsAre(1, 0, 2));
}

TEST_F(Tables, RowsWithoutANumberToPredictAreSkippedUnlessItIsFilledIn) {
  declare("y", 1, "columns { name: 'y' }");
  addCost("square_error");
  EXPECT_THAT(read("x,y\n1,NA\n2,5\n3,<NA>\n")[0].values, ElementsAre(5));
  data.mutable_table()->mutable_inputs(0)->set_missing(0);
  EXPECT_THAT(readPass()[0].values, ElementsAre(0, 5, 0));
}

TEST_F(Tables, AnUnseenClassIsAnErrorWhereItCanBeScored) {
  declare("x", 2, "kind: CLASS columns { name: 'x' }");
  declare("y", 2, "kind: CLASS columns { name: 'y' }");
  addCost();
  read("x,y\na,u\nb,v\n");
  const std::vector<HostTensor> slots = readNext("x,y\nc,V\nb,w\nNA,u\n");
  EXPECT_THAT(slots[0].ids, ElementsAre(-1, 1, -1));
  EXPECT_THAT(slots[1].ids, ElementsAre(1, kUnseenClass, 0));
  addCost("huber_classification");
  EXPECT_THAT(readPass()[1].ids, ElementsAre(1, 0));
}

TEST_F(Tables, AModelIsNotUsedWithOtherClassesOrScales) {
  declare("x", 1, "columns { name: 'x' } standardize: true");
  declare("y", 2, "kind: CLASS columns { name: 'y' }");
  read("x,y\n1,u\n2,v\n");
  const TableSchema saved = config.table_schema();
  const auto refusalAfter = [&](const std::string& text) {
    read(text);
    return refusalOf([&] { requireSameColumns(saved, config.table_schema(), "columns.json"); });
  };
  EXPECT_THAT(refusalAfter("y,x\nv,1\nu,2\n"), HasSubstr("nothing was refused"));
  EXPECT_THAT(refusalAfter("x,y\n1,u\n3,v\n"), HasSubstr("'x' would get other scales"));
  EXPECT_THAT(refusalAfter("x,y\n1,u\n2,w\n"), HasSubstr("'y' would get other classes"));

  config.clear_data_config();
  config.clear_table_schema();
  EXPECT_THAT(refusalOf([&] { inferSchema(config); }), HasSubstr("means of the training data"));
}

TEST(FileList, BlanksGiveAProviderOneEntry) {
  const TemporaryFolder folder;
  DataConfig data;
  data.set_type("py2");
  overrideInput(folder / "A.LIST", data);
  for (const auto& [text, entries] : std::map<std::string, std::vector<std::string>>{
           {" \n", {" "}}, {"\r\n\r\n", {""}}, {"", {}}, {" \na\n", {"a"}}}) {
    writeFile(folder / "A.LIST", text);
    EXPECT_EQ(listEntries(data), entries);
  }
}

}  // namespace
}  // namespace paddle
