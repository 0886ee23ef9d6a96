// Files as people and programs write them.

#include <archive.h>
#include <archive_entry.h>

#include "paddle/data/tests/TablesFixture.h"

namespace paddle {
namespace {

/// An archive with a file for each text.
std::string packed(int format, int filter, const std::vector<std::string>& texts) {
  std::string bytes(1 << 16, '\0');
  size_t size = 0;
  archive* writer = archive_write_new();
  archive_write_set_format(writer, format);
  archive_write_add_filter(writer, filter);
  archive_write_set_bytes_in_last_block(writer, 1);
  archive_write_open_memory(writer, bytes.data(), bytes.size(), &size);
  for (size_t i = 0; i < texts.size(); ++i) {
    archive_entry* entry = archive_entry_new();
    archive_entry_set_pathname(entry, fmt::format("{}.csv", i).c_str());
    archive_entry_set_filetype(entry, AE_IFREG);
    archive_entry_set_size(entry, std::ssize(texts[i]));
    archive_write_header(writer, entry);
    archive_write_data(writer, texts[i].data(), texts[i].size());
    archive_entry_free(entry);
  }
  archive_write_free(writer);
  return bytes.substr(0, size);
}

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
           "width,height,kind\r\r\n1.5,-2000,oak\r\r\n3,4,elm\r\r\n",
           "width,height,kind,,\n1.5,-2000,oak,,\n3,4,elm,old,\n",
           "width,height,kind,note\n1.5,-2000,oak\n3,4,elm,old\n",
           "\"width\" \"height\" \"kind\"\n\"1\" 1.5 -2000 \"oak\"\n\"2\" 3 4 \"elm\"\n",
           "width,height,kind\nfirst,1.5,-2000,oak\nsecond,3,4,elm\n",
           "width\theight\t\tkind\n1.5\t\t-2000\toak\n3\t\t4\telm\n",
           "n,width,height,kind\na,1.5,-2000,oak\nTotal,3,4,elm\n",
       }) {
    SCOPED_TRACE(text);
    const std::vector<HostTensor> slots = read(text);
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
           {"3;4;elm\n", "has 1"},
           {"3,4,elm,5\n", "needs quotes"},
           {"3,4,\"elm\n", "none closes it"},
           {"3,4,\xE9\n", "not UTF-8"},
           {"3,4,elm\n5,6,ash\n", "'ash' is one more class"},
       }) {
    EXPECT_THAT(refusalFor(top + rest), HasSubstr(cause));
  }
  EXPECT_THAT(refusalFor("width,heigth,kind\n1,2,oak\n"), HasSubstr("did you mean 'heigth'"));
  EXPECT_THAT(refusalFor("width,height,kind,height\n1,2,oak,3\n"), HasSubstr("2 columns called"));
  EXPECT_THAT(refusalFor("n,width,height,kind\na,1,2,oak\nb,1,1,oak\nTotal,2,3,oak\n"),
              HasSubstr("totals"));
  EXPECT_THAT(refusalFor({"\xFF\xFEw\0i\0", 6}), HasSubstr("UTF-16"));
  EXPECT_THAT(refusalFor("\n"), HasSubstr("no samples"));
}

TEST_F(Tables, CompressedFilesAreReadAndMustBeWhole) {
  declareNumbersAndClass();
  const std::string text = "width,height,kind\n1,2,oak\n";
  for (const int filter :
       {ARCHIVE_FILTER_GZIP, ARCHIVE_FILTER_BZIP2, ARCHIVE_FILTER_XZ, ARCHIVE_FILTER_ZSTD}) {
    SCOPED_TRACE(filter);
    const std::string one = packed(ARCHIVE_FORMAT_RAW, filter, {text});
    EXPECT_THAT(read(one)[0].values, ElementsAre(1, 2));
    EXPECT_THAT(read(one + one)[0].values, ElementsAre(1, 2, 1, 2));
    EXPECT_THAT(refusalFor(one + "3,4,elm\n"), HasSubstr("cannot"));
    EXPECT_THAT(refusalFor(one.substr(0, one.size() - 9)), HasSubstr("cannot"));
    EXPECT_THAT(read(packed(ARCHIVE_FORMAT_TAR, filter, {text}))[0].values, ElementsAre(1, 2));
  }
  std::string damaged = packed(ARCHIVE_FORMAT_RAW, ARCHIVE_FILTER_GZIP, {text});
  EXPECT_THAT(refusalFor(damaged + "3"), HasSubstr("follow the end"));
  damaged[damaged.size() - 6] ^= 1;
  EXPECT_THAT(refusalFor(damaged), HasSubstr("incorrect data check"));

  for (const int format : {ARCHIVE_FORMAT_ZIP, ARCHIVE_FORMAT_TAR}) {
    EXPECT_THAT(read(packed(format, ARCHIVE_FILTER_NONE, {text}))[0].values, ElementsAre(1, 2));
    EXPECT_THAT(refusalFor(packed(format, ARCHIVE_FILTER_NONE, {text, text})),
                HasSubstr("several files"));
  }
}

TEST_F(Tables, AnotherEncodingMustBeNamed) {
  declare("y", 1, "kind: CLASS columns { name: 'y' }");
  EXPECT_THAT(refusalFor("y\ncaf\xE9\n"), HasSubstr("encoding="));
  std::string wide("\xFF\xFEy\0\n\0", 6);
  for (int row = 0; row < 12000; ++row)
    wide.append("\x3C\xD8\x33\xDF\n\0", 6);  // Pieces end inside it.
  for (const auto& [encoding, text, name] :
       {std::tuple("cp1252", std::string("y\ncaf\xE9\n"), "caf\u00E9"),
        std::tuple("utf-16", wide, "\U0001F333")}) {
    data.mutable_table()->set_encoding(encoding);
    read(text);
    EXPECT_THAT(config.table_schema().inputs(0).classes(), ElementsAre(name));
  }
  data.mutable_table()->set_encoding("cp1252");
  EXPECT_THAT(refusalFor("y\na\n\x81\n"), HasSubstr("line 3: it is not in the encoding 'cp1252'"));
}

TEST_F(Tables, AStrayQuoteSwallowsNoRows) {
  declare("x", 1000, "kind: WORD_BAG columns { name: 'text' }");
  declare("y", 2, "kind: CLASS columns { name: 'y' }");
  for (const char* text : {
           "text,y\n\"so good,0\nbad,1\nfine,0\n",
           "text,y\n\"so good,0\nbad,1\n6 foot 2\",0\n",
           "text,y\n\"so good,0\n\"bad\" too,1\nfine,0\n",
           "text,y\n\"so good,no\nbad,yes\n6 foot 2\",no\n",
           "y,text\n0,\"so good\n1,bad\n0,6 foot 2\"\n",
           "y\ttext\nno\t\"so good\nyes\tbad\"\nno\t\"\n",
           "n,text,y\n5\" disk,\"a, b\",0\n\"x\" y,\"c,\nd\",1\n\"e\nf\",5\" g,0\n",
           // These are as they should be.
           "\"text\" \"y\"\n\"1\" \"a \\\"b\\\" c\" 0\n\"2\" \"5\\\"\" 1\n\"3\" \"d\" 0\n",
           "y\ttext\n0\t\"a\tb\"\n1\t\"c\n1\td\"\n0\te\n",
           "text,y\n\"Hi, there\nbye\",no\nbad,yes\nfine,no\n",
           "y,text\n0,\"a, b\"\n1,\"c\n2,000 of them\"\n0,d\n",
       }) {
    SCOPED_TRACE(text);
    EXPECT_THAT(read(text)[1].ids, ElementsAre(0, 1, 0));
  }
  EXPECT_THAT(refusalFor("text,y\n\"bad,yes\n6 foot 2\",no\n"), HasSubstr("lines 2 to 3"));
}

TEST_F(Tables, WithoutNamesTheFirstRowIsASampleUnlessItIsPlainlyNot) {
  data.mutable_table()->clear_header();
  declare("x", 1, "columns { position: 1 }");
  for (const char* text : {
           "# one fan,1,a\nb,2,c\n",
           "# by me\n# text,n,m\na,1,a\nb,2,c\n",
           "text,n,m\na,1,a\nb,2,c\n",
           "0,1,2\n0.5,1,3\n0.5,2,3\n",
           "0.5\t1\t3\n7\t\t2\t3\n",
           "0.5   1\t\"a b\"\n7.5   2\t\"c\"\n",
           "a,1,\ntotal,2,\n",
       }) {
    SCOPED_TRACE(text);
    EXPECT_THAT(read(text)[0].values, ElementsAre(1, 2));
  }
  data.mutable_table()->set_header(true);
  for (const char* text : {"m,n,\na,1,x\nb,2,x\n", "\"m\" \"n\"\n\"r1\" 5 1\n\"r2\" 5 2\n"})
    EXPECT_THAT(read(text)[0].values, ElementsAre(1, 2)) << text;
}

TEST_F(Tables, TabsAfterTheLastCellDoNotHideALaterGap) {
  declare("x", 2, "columns { name: 'a' } columns { name: 'b' } missing: 7");
  std::string text = "a\tb\n";
  for (int row = 0; row < 150; ++row) text += "1\t2\t\n";
  const std::vector<float> values = read(text + "\t3\t\n")[0].values;
  EXPECT_THAT(std::vector(values.end() - 2, values.end()), ElementsAre(7, 3));
}

TEST_F(Tables, AHeaderAboveTextIsNoClass) {
  data.mutable_table()->clear_header();
  declare("y", 3, "kind: CLASS columns { position: 1 }");
  const std::string text = "review,verdict\na,pos\nb,neg\nc,pos\nd,neg\n";
  EXPECT_THAT(refusalFor(text), HasSubstr("line 1 may be a header"));
  data.mutable_table()->set_header(false);
  EXPECT_THAT(read(text)[0].ids, ElementsAre(2, 1, 0, 1, 0));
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
  const std::vector<HostTensor> slots = read(text);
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

}  // namespace
}  // namespace paddle
