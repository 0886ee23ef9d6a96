// A file to predict for is read as the training file was, and loses no row.

#include "paddle/data/tests/TablesFixture.h"

namespace paddle {
namespace {

TEST_F(Tables, EmptyRowsArePredictedFor) {
  declare("x", 2, "columns { name: 'a' } columns { name: 'b' } missing: 9");
  EXPECT_THAT(read("a,b\n1,2\n,\n")[0].values, ElementsAre(1, 2));
  EXPECT_THAT(predictFor("a,b\n,\n\n1,2\n,\n\n").values, ElementsAre(9, 9, 1, 2, 9, 9));
}

TEST_F(Tables, InASingleColumnABlankLineIsARow) {
  declare("x", 1, "columns { name: 'a' } missing: 9");
  read("a,y\n1,2\n");
  EXPECT_THAT(predictFor("\na\n\n1\n\"\"\n\n \n2\n\n").values, ElementsAre(9, 1, 9, 9, 9, 2));
  EXPECT_THAT(predictFor("a\r\r\n1\r\r\n2\r\r\n").values, ElementsAre(1, 2));
}

TEST_F(Tables, ALibsvmLineWithoutLabelOrFeaturesIsARow) {
  declareLibsvm();
  read("1 1:1\n");
  EXPECT_THAT(predictFor("1:1\n\n2:1 9:1\n").rowOffsets, ElementsAre(0, 1, 1, 2));
  EXPECT_THAT(predictFor("1 1:1\n\n1 2:1\n").rowOffsets, ElementsAre(0, 1, 2));
}

TEST_F(Tables, TheDecimalMarkIsTrainingsUnlessTheFileShowsAnother) {
  declare("x", 1, "columns { name: 'a' }");
  read("a;y\n2,5;u\n");
  EXPECT_THAT(predictFor("a;y\n1.500;u\n").values, ElementsAre(1500));
  EXPECT_THAT(predictFor("a\n1,500\n").values, ElementsAre(1.5));
  EXPECT_THAT(predictFor("a;y\n1.500;u\n2.25;u\n").values, ElementsAre(1.5, 2.25));
}

TEST_F(Tables, GapsBetweenTabsAreNotTakenForLiningUp) {
  declare("x", 2, "columns { name: 'a' } columns { name: 'b' } missing: 9");
  read("\ta\tb\ty\n0\t1\t2\tu\n");
  EXPECT_THAT(predictFor("\ta\tb\ty\n0\t3\t4\t\n1\t5\t6\t\n").values, ElementsAre(3, 4, 5, 6));
  EXPECT_THAT(predictFor("\ta\tb\ty\n0\t3\t4\n").values, ElementsAre(3, 4));

  data.mutable_table()->clear_inputs();
  config.clear_model_config();
  data.mutable_table()->clear_header();
  declare("x", 2, "columns { position: 0 } columns { position: 1 } missing: 9");
  EXPECT_THAT(read("1\t\t2\n3\t4\t\n")[0].values, ElementsAre(1, 9, 3, 4));
}

TEST_F(Tables, ARowThatEndsEarlyHasEmptyCells) {
  declare("x", 2, "columns { name: 'a' } columns { name: 'b' } missing: 9");
  declare("y", 2, "kind: CLASS columns { name: 'y' }");
  addCost();
  EXPECT_THAT(read("n,a,b,y\np,1,2,u\nq,3,4\nr,5,6,v\n")[0].values, ElementsAre(1, 2, 5, 6));
  EXPECT_THAT(predictFor("n,a,b\np,1\nq,3,4\n").values, ElementsAre(1, 9, 3, 4));
}

TEST_F(Tables, AnUnnamedLastColumnCountsIfMostRowsFillIt) {
  declare("x", 1, "columns { name: 'a' }");
  declare("y", 2, "kind: CLASS columns { position: -1 }");
  EXPECT_THAT(read("a,b,\n1,0,v\n2,1,u\n")[1].ids, ElementsAre(1, 0));
  EXPECT_THAT(read("a,b,\n1,0,note\n2,1,\n")[1].ids, ElementsAre(0, 1));
}

TEST_F(Tables, UnnamedColumnsAreFoundOnceTheLabelIsGone) {
  declare("x", 3, "columns { name: 'a' } columns { position: -1 ends_range: true } missing: 9");
  declare("y", 2, "kind: CLASS columns { name: 'y' }");
  read("y,a,,\nu,1,2,3\n");
  EXPECT_THAT(predictFor("a,,\n4,5,6\n").values, ElementsAre(4, 5, 6));
  EXPECT_THAT(predictFor("y,a,,\nu,4,5,\n").values, ElementsAre(4, 5, 9));
}

TEST_F(Tables, EmptyLastCellsCountAsTheyDidInTraining) {
  data.mutable_table()->clear_header();
  declare("x", 3, "columns { position: 1 } columns { position: -1 ends_range: true } missing: 0");
  declare("y", 2, "kind: CLASS columns { position: 0 }");
  for (const char* training : {"0,1,2,3\n1,4,5,\n", "0,1,2,\n1,4,5,\n"}) {
    read(training);
    for (const char* text : {"1,4,5,\n", "4,5,\n", "4;5;\n", "a,b,c\n4,5,\n"})
      EXPECT_THAT(predictFor(text).values, ElementsAre(4, 5, 0)) << training << text;
    EXPECT_THAT(predictFor(",,\n").values, ElementsAre(0, 0, 0));
    EXPECT_THAT(predictFor("1,5;2,5;3\n").values, ElementsAre(1.5, 2.5, 3));
  }
  read("0,1,2,3,\n");
  for (const char* text : {"1,4,5,6,\n", "4,5,6,\n", "4,5,6\n"})
    EXPECT_THAT(predictFor(text).values, ElementsAre(4, 5, 6)) << text;
}

TEST_F(Tables, ALineOfTextIsNotCutAtItsCommas) {
  data.mutable_table()->clear_header();
  declare("x", 1000, "kind: WORD_BAG columns { position: 1 }");
  declare("y", 2, "kind: CLASS columns { position: 0 }");
  for (const char* training : {"u\ta b\nv\tc\n", "u,a b\nv,c\n"}) {
    SCOPED_TRACE(training);
    read(training);
    EXPECT_THAT(predictFor("a b, c\n").rowOffsets, ElementsAre(0, 3));
    EXPECT_THAT(predictFor("# a\n\n\"b, c\nd; e\"\n").rowOffsets, ElementsAre(0, 1, 1, 3, 5));
    EXPECT_THAT(predictFor("u,a b\nv,c\n").rowOffsets, ElementsAre(0, 2, 3));
    EXPECT_THAT(predictFor("u\ta, b\nv\tc, d\n").rowOffsets, ElementsAre(0, 2, 4));
  }
  EXPECT_THAT(predictFor("new,a b\nnew,c\n").rowOffsets, ElementsAre(0, 2, 3));
  EXPECT_THAT(refusalOf([&] { predictFor("a,b\n"); }), HasSubstr("where training had the label"));
}

TEST_F(Tables, ACommaInEachTextMakesNoRowNames) {
  declare("x", 1000, "kind: WORD_BAG columns { name: 'text' }");
  read("id,text\n1,a\n");
  EXPECT_THAT(refusalOf([&] { predictFor("id,text\n1,a, b\n2,c, d\n"); }),
              HasSubstr("needs quotes"));
}

TEST_F(Tables, AColumnNeverStandsInForOneThatDiffersInCase) {
  declare("x", 1, "columns { name: 'T' }");
  read("t,T\n1,2\n");
  EXPECT_THAT(predictFor("T,t\n3,4\n").values, ElementsAre(3));
  EXPECT_THAT(refusalOf([&] { predictFor("n,t\n3,4\n"); }), HasSubstr("no column 'T'"));
  read("n,T\n1,2\n");
  EXPECT_THAT(predictFor("n,t\n3,4\n").values, ElementsAre(4));
}

}  // namespace
}  // namespace paddle
