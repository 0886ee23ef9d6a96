// Vocabularies, scalings, dates, labels and holdouts.

#include <set>

#include "paddle/data/tables/DateParsing.h"
#include "paddle/data/tables/NumberStatistics.h"
#include "paddle/data/tables/SchemaFile.h"
#include "paddle/data/tables/Vocabulary.h"
#include "paddle/data/tests/TablesFixture.h"

namespace paddle {
namespace {

using testing::FloatNear;
using testing::Pointwise;

struct TableColumns : Tables {
  /// Declares an input whose size is left out.
  void declareUnsized(const std::string& layer, const std::string& input) {
    declare(layer, 1, input);
    config.mutable_model_config()->mutable_layers()->RemoveLast();
  }

  const InputSchema& schema(int i = 0) const { return config.table_schema().inputs(i); }

  /// Also stores and loads the schema, as a checkpoint does.
  std::vector<HostTensor> train(const std::string& text) {
    read(text);
    writeSchema(folder / "columns.json", config.table_schema());
    *config.mutable_table_schema() = readSchema(folder / "columns.json");
    return readPass();
  }

  static auto isNear(const std::vector<float>& values) {
    return Pointwise(FloatNear(1e-5), values);
  }
};

TEST_F(TableColumns, EachColumnHasIdsForItsCategoriesAndForTheRareOnes) {
  declareUnsized("x", "kind: CATEGORIES columns { name: 'a' } columns { name: 'b' } min_count: 2");
  EXPECT_THAT(train("a,b\nelm,7\nOak,7.0\noak,\nELM,NA\noak,7\nyew,7\n")[0].ids,
              ElementsAre(1, 3, 0, 3, 0, 4, 1, 4, 0, 3, 2, 3));
  EXPECT_THAT(schema().vocabulary(), ElementsAre("oak", "elm", "<UNK>", "7", "<MISSING>"));
  EXPECT_EQ(schema().size(), 5);
  // Column b had no rare category, so no weight was trained for one.
  EXPECT_THAT(predictFor("a,b\nfir,elm\n,7\n").ids, ElementsAre(2, 2, 3));
}

TEST_F(TableColumns, ASizeCapsAVocabularyOrElseTheCategoriesAreHashed) {
  const std::string text = "a\nx\ny\ny\nz\nz\nz\nw\n";
  declare("x", 4, "kind: CATEGORY columns { name: 'a' }");
  EXPECT_THAT(train(text)[0].ids, ElementsAre(3, 1, 1, 0, 0, 0, 2));
  EXPECT_THAT(predictFor("a\nv\n").ids, ElementsAre(-1));

  config.mutable_model_config()->mutable_layers(0)->set_size(3);
  train(text);
  EXPECT_THAT(schema().vocabulary(), ElementsAre());
  data.mutable_table()->mutable_inputs(0)->set_min_count(1);
  EXPECT_THAT(train(text)[0].ids, ElementsAre(2, 1, 1, 0, 0, 0, 2));
}

TEST_F(TableColumns, CountingForgetsRareTokensAndKeepsCommonOnes) {
  InputSchema input;
  input.mutable_declared()->set_kind(TableInput::CATEGORY);
  input.add_positions(0);
  VocabularyBuilder builder(input, /*maxTokens=*/50);
  for (int row = 0; row < 1000; ++row) {
    builder.add(0, std::to_string(row));
    if (row % 5 == 0) builder.add(0, "common");
    ASSERT_LE(builder.size(), 50);
  }
  builder.writeTo(input);
  EXPECT_EQ(input.vocabulary(0), "common");
  EXPECT_EQ(*input.vocabulary().rbegin(), "<UNK>");
}

TEST_F(TableColumns, ADecodersInputAndLabelShareTheirWords) {
  const std::string words = "kind: WORD_SEQUENCE columns { name: 't' } split: SPACES min_count: 2 ";
  declareUnsized("x", words + "adds_start: true");
  declareUnsized("y", words + "adds_end: true");
  const std::vector<HostTensor> slots = train("n,t\n1,Oui ! oui\n2,! Oui !\n3,\n");
  EXPECT_THAT(slots[0].ids, ElementsAre(0, 4, 3, 2, 0, 3, 4, 3, 0));
  EXPECT_THAT(slots[1].ids, ElementsAre(4, 3, 2, 1, 3, 4, 3, 1, 1));
  EXPECT_EQ(textOfIds(schema(1), std::vector{4, 3, 2, 1}), "Oui ! <unk>");
}

TEST_F(TableColumns, RobustScalingClipsSmoothlyAndFlagsWhatIsMissing) {
  declareUnsized("x",
                 "columns { name: 'a' } columns { name: 'c' ends_range: true } scale: ROBUST "
                 "missing_is_flagged: true");
  train("a,b,c\n1,0,5\n2,0,5\n3,0,5\n4,0,5\n100,8,5\nNA,0,5\n");
  // a has the median 3 and the interquartile range 2. b has none, and half its range is 4.
  EXPECT_THAT(predictFor("a,b,c\n11,-16,9\n,,\n3e38,0,5\n").values,
              isNear({2.4, -2.4, 0, 0, 0, 0, 0, 1, 3, 0, 0, 0}));
}

TEST_F(TableColumns, TheQuantileTransformGivesTiesTheirMidRank) {
  declareUnsized("x", "columns { name: 'a' } scale: QUANTILE");
  train("a\n1000\n1\n1\n10\n");
  // The normal quantiles of 2/8, 5/8 and 7/8.
  EXPECT_THAT(predictFor("a\n-5\n1\n10\n505\n1e9\n").values,
              isNear({-0.674490, -0.674490, 0.318639, 0.734494, 1.150349}));
  EXPECT_THAT(refusalOf([&] { predictFor("a\nNA\n"); }), HasSubstr("the value is missing"));
}

TEST_F(TableColumns, BinsFillUpOneAfterAnother) {
  declareUnsized("x", "columns { name: 'a' } columns { name: 'b' } bins: 2");
  train("a,b\n0,0\n1,1\n2,0\n6,1\n10,0\n");
  EXPECT_THAT(predictFor("a,b\n-1,0\n1,1\n4,0\n99,0\n").values,
              isNear({-1, 0, 0, 0, 1, 1, 0.5, 0, 4, 0, 1, 0.25, 99, 0, 1, 1}));
}

TEST(QuantileSample, EstimatesALongSortedColumnAndKeepsItsRange) {
  QuantileSample sample(/*columns=*/2048);
  for (int x = 0; x <= 100'000; ++x) sample.add(x);
  const ColumnScaling scaling = sample.fitScaling({});
  EXPECT_NEAR(scaling.median(), 50'000, 3000);
  EXPECT_NEAR(scaling.spread(), 50'000, 3000);
  EXPECT_EQ(scaling.min(), 0);
  EXPECT_EQ(scaling.max(), 100'000);
}

TEST(DateParsing, ReadsDatesAsPeopleSpellThem) {
  const auto timeOf = [](const char* text, DateOrder order = UNKNOWN_ORDER) {
    const std::optional<DateTime> date = parseDate(text, order);
    return date ? date->unixTime() : -1;
  };
  constexpr double kDay = 1709164800;  // 2024-02-29
  for (const char* text :
       {"2024-02-29", "2024/2/29", "2024.02.29", "20240229", "20240229.0", "29.02.2024", "2/29/24",
        "29 Feb 2024", "29-FEB-24", "29FEB2024", "February 29th, 2024", "Thursday, Feb. 29, 2024",
        "2024\u5E742\u670829\u65E5", "2024-02-28 24:00", "2024-02-29 12:00 AM"})
    EXPECT_EQ(timeOf(text), kDay) << text;
  for (const char* text :
       {"2024-02-29 14:30", "2024-02-29T14:30:00Z", "2024-02-29T15:30:00.000+01:00",
        "2024-02-29 09:30:00-0500", "2024-02-29 14:30:00 +0000 UTC", "20240229T143000",
        "20240229143000", "2/29/2024 2:30\u202FPM", "Feb 29, 2024 at 2:30 p.m.",
        "Thu, 29 Feb 2024 14:30:00 GMT", "Thu Feb 29 09:30:00 EST 2024", "29FEB2024:14:30:00",
        "29/Feb/2024:14:30:00 +0000", "1709217000", "1709217000000"})
    EXPECT_EQ(timeOf(text), kDay + 52200) << text;
  for (const char* text : {"2024-02", "02/2024", "02.2024", "Feb 2024"})
    EXPECT_EQ(timeOf(text), kDay - 28 * 86400) << text;
  EXPECT_EQ(timeOf("14:30:01.5"), 52201.5);
  EXPECT_EQ(timeOf("1969-12-31"), -86400);
  EXPECT_EQ(timeOf("24/02/29", YMD), kDay);
  EXPECT_EQ(timeOf("01/03/2024", DMY), kDay + 86400);
  EXPECT_EQ(timeOf("03/01/2024", MDY), kDay + 86400);
  for (const char* text :
       {"", "01/03/2024", "2023-02-29", "2024-13-01", "2024-02-29 25:00", "45351", "2024.5", "12",
        "-2024", "Feb 29", "soon", "1.2.3.4", "13:00 pm", "inf", "2024-02-29 14:30 XYZ", "\xff"})
    EXPECT_EQ(timeOf(text), -1) << text;
}

TEST_F(TableColumns, ADateGivesItsTimeAndCycles) {
  declareUnsized("x", "kind: DATE columns { name: 'd' } scale: ROBUST missing_is_flagged: true");
  train("n,d\n1,2024-01-01\n2,2024-01-09 06:00\n3,2024-01-17 12:00\n4,\n");
  // The first is later than all of training, the 184th day of 366, the 2nd of 31, and a Tuesday.
  EXPECT_THAT(predictFor("n,d\n1,2 July 2024 18:00+02:00\n2,NaT\n").values,
              isNear({0.948683, 0, 0, -1, 0.201299, 0.979530, 0.781831, 0.623490, -1, 0,  //
                      0,        1, 0, 0,  0,        0,        0,        0,        0,  0}));
  EXPECT_THAT(refusalOf([&] { predictFor("n,d\n1,soon\n"); }),
              HasSubstr("line 2 (sample 1), column 'd', slot 'x': expected a date"));
}

TEST_F(TableColumns, AColumnShowsTheOrderOfDayAndMonthOrElseItIsAskedFor) {
  declareUnsized("x", "kind: DATE_PARTS columns { name: 'd' } date_parts: [MONTH, WEEKDAY]");
  std::string unclear = "d\n";
  for (int row = 0; row < 150; ++row) unclear += "01/02/2024\n";
  EXPECT_THAT(refusalFor(unclear), HasSubstr("'01/02/2024' may have the day or the month first"));
  EXPECT_THAT(refusalFor("d\n25/12/2024\n12/25/2024\n"), HasSubstr("no date with the day first"));

  train(unclear + "25/12/2024\n");
  EXPECT_THAT(schema().vocabulary(), ElementsAre("2", "12", "3", "2"));
  EXPECT_THAT(predictFor("d\n08/02/2024\n").ids, ElementsAre(0, 2));
  EXPECT_THAT(predictFor("d\n02/08/2024\n12/25/2024\n").ids, ElementsAre(0, 2, 1, 3));

  data.mutable_table()->mutable_inputs(0)->set_date_order(MDY);
  train(unclear);
  EXPECT_THAT(schema().vocabulary(), ElementsAre("1", "1"));
}

TEST_F(TableColumns, ThePositiveClassIsTheSecondOfTwo) {
  declareUnsized("y", "kind: CLASS columns { name: 'y' } positive: 'late' balance: true");
  addCost();
  EXPECT_THAT(train("y\nok\nLate\nok\nlate\nok\n")[0].ids, ElementsAre(0, 1, 0, 1, 0));
  EXPECT_THAT(schema().classes(), ElementsAre("ok", "late"));
  EXPECT_THAT(train("y\nok\nlate\nlost\n?\nok\n")[0].ids, ElementsAre(0, 1, 0, 0));
  EXPECT_THAT(schema().classes(), ElementsAre("not late", "late"));
  EXPECT_THAT(config.model_config().layers(0).class_weights(), isNear({2.0 / 3, 2}));
  EXPECT_THAT(refusalFor("y\nok\nlost\n"), HasSubstr("positive='late' is none of the classes"));
}

TEST_F(TableColumns, SeveralLabelsComeFromAListOrFromColumns) {
  declareUnsized("y", "kind: CLASSES columns { name: 'tags' }");
  declareUnsized("z", "kind: CLASSES columns { name: 'p' } columns { name: 'q' }");
  addCost("multi_binary_label_cross_entropy");
  const std::vector<HostTensor> slots =
      train("tags,p,q\nred; big;red,1,0\n,yes,true\nNA,0,0\n\"['a, b', 'red']\",0,1.0\n[],0,0\n");
  EXPECT_THAT(schema().classes(), ElementsAre("a, b", "big", "red"));
  EXPECT_THAT(slots[0].ids, ElementsAre(1, 2, 0, 2));
  EXPECT_THAT(slots[0].rowOffsets, ElementsAre(0, 2, 2, 4, 4));
  EXPECT_THAT(schema(1).classes(), ElementsAre("p", "q"));
  EXPECT_THAT(slots[1].ids, ElementsAre(0, 0, 1, 1));
  EXPECT_THAT(readNext("tags,p,q\nnew|big,0,0\n")[0].ids, ElementsAre(1));
  EXPECT_THAT(refusalFor("tags,p,q\na,2,0\n"), HasSubstr("0 or 1, but got '2'"));
}

TEST_F(TableColumns, AGroupIsHeldOutWhole) {
  declare("x", 1, "columns { name: 'n' }");
  data.mutable_table()->set_held_out(0.25);
  data.mutable_table()->mutable_holdout()->add_groups()->set_name("user");
  std::string text = "user,n\n";
  for (int row = 0; row < 800; ++row)
    text += fmt::format("{}{},{}\n", "uU"[row / 400], row % 200, row);
  const std::vector<float> held = train(text)[0].values;
  std::set<int> users;
  for (const float row : held) users.insert(static_cast<int>(row) % 200);
  EXPECT_EQ(held.size(), 4 * users.size());
  EXPECT_NEAR(users.size(), 50, 20);
  EXPECT_EQ(readPass(LoaderMode::kTraining)[0].values.size(), 800 - held.size());
}

TEST_F(TableColumns, TheLatestRowsAreHeldOutAndAffectNoStatistic) {
  declare("x", 1, "columns { name: 'n' } missing_is_mean: true");
  data.mutable_table()->set_held_out(0.4);
  data.mutable_table()->mutable_holdout()->mutable_time()->set_name("day");
  const std::string text =
      "day,n\n2/3/2024,50\n5/1/2024,1\n31/1/2024,3\n2/3/2024,60\n3/2/2024,5\n,7\n";
  EXPECT_THAT(train(text)[0].values, ElementsAre(50, 60));
  EXPECT_THAT(schema().means(), ElementsAre(4));
  // A later job keeps the cut, so no row that was trained on is tested.
  EXPECT_THAT(readNext("day,n\n3/2/2024,5\n2/3/2024,50\n")[0].values, ElementsAre(50));
  EXPECT_THAT(refusalFor("day,n\n7,1\n7,2\n"), HasSubstr("two different times"));
  EXPECT_THAT(refusalFor("day,n\n7,1\nsoon,2\n"), HasSubstr("line 3 (sample 2), column 'day'"));
}

TEST_F(TableColumns, AnotherVocabularyOrScaleIsNotTheModels) {
  declareUnsized("x", "kind: CATEGORY columns { name: 'a' }");
  declareUnsized("n", "columns { name: 'n' } scale: ROBUST");
  train("a,n\np,1\nq,2\n");
  const TableSchema saved = config.table_schema();
  const auto refusal = [&](const std::string& text) {
    train(text);
    return refusalOf([&] { requireSameColumns(saved, config.table_schema(), "columns.json"); });
  };
  EXPECT_THAT(refusal("a,n\np,1\nr,2\n"), HasSubstr("other categories"));
  EXPECT_THAT(refusal("a,n\np,1\nq,3\n"), HasSubstr("other scales"));

  TableSchema damaged = saved;
  damaged.mutable_inputs(1)->mutable_scalings(0)->set_varies_in_date(true);
  writeSchema(folder / "columns.json", damaged);
  EXPECT_THAT(refusalOf([&] { readSchema(folder / "columns.json"); }), HasSubstr("is damaged"));
}

}  // namespace
}  // namespace paddle
