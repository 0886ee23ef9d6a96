#include <sys/stat.h>

#include "paddle/base/Files.h"
#include "paddle/base/StagedFiles.h"
#include "paddle/base/tests/TestSupport.h"

namespace paddle {
namespace {

namespace fs = std::filesystem;

int modeOf(const Path& path) { return static_cast<int>(fs::status(path).permissions()); }

std::vector<Path> entriesOf(const Path& folder) { return {fs::directory_iterator(folder), {}}; }

void replace(const Path& path, std::string_view text) {
  StagedFile staged(path);
  staged.file().write(text);
  staged.publish();
}

TEST(Files, AnUntidyListReadsLikeATidyOne) {
  const TemporaryFolder folder;
  writeFile(folder / "list", "\xEF\xBB\xBF one.txt \r\n\r\n\ttwo words\rthree");
  EXPECT_THAT(readList(folder / "list"), ElementsAre("one.txt", "two words", "three"));
  EXPECT_THAT(refusalOf([&] { readList(folder / "absent"); }),
              AllOf(HasSubstr("absent"), HasSubstr("No such file")));
}

TEST(Files, AStagedFolderReplacesTheOldOneOnlyWhenPublished) {
  const TemporaryFolder root;
  const auto stage = [&](const char* text, bool publishes) {
    StagedFolder staged(root / "model");
    writeFile(staged.path() / "file", text);
    if (publishes) staged.publish();
  };
  stage("first", true);
  stage("abandoned", false);
  EXPECT_EQ(readFile(root / "model/file"), "first");
  stage("second", true);
  EXPECT_EQ(readFile(root / "model/file"), "second");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(root.path()), {}), 1);
}

TEST(Files, AReplacedFileKeepsItsModeAndItsLinks) {
  const TemporaryFolder root;
  createFolder(root / "store");
  fs::create_symlink("store/file", root / "link");
  replace(root / "link", "first");
  for (const int mode : {0600, 0640, 0444, 0777}) {
    ::chmod((root / "link").c_str(), mode);
    StagedFile staged(root / "link");
    for (const Path& path : entriesOf(root / "store")) EXPECT_EQ(modeOf(path) & ~mode & 077, 0);
    staged.file().write(std::to_string(mode));
    staged.publish();
    EXPECT_TRUE(is_symlink(root / "link"));
    EXPECT_EQ(readFile(root / "store/file"), std::to_string(mode));
    EXPECT_EQ(modeOf(root / "store/file"), mode);
  }
}

TEST(Files, AReplacedFolderKeepsItsModesAndItsLinks) {
  const TemporaryFolder root;
  createFolder(root / "folder");
  writeFile(root / "folder/file", "old");
  ::chmod((root / "folder").c_str(), 0710);
  ::chmod((root / "folder/file").c_str(), 0600);
  fs::create_symlink("folder", root / "link");

  StagedFolder staged(root / "link");
  EXPECT_EQ(modeOf(staged.path()), 0700);
  writeFile(staged.path() / "file", "new");
  staged.publish();
  EXPECT_TRUE(is_symlink(root / "link"));
  EXPECT_EQ(readFile(root / "folder/file"), "new");
  EXPECT_EQ(modeOf(root / "folder"), 0710);
  EXPECT_EQ(modeOf(root / "folder/file"), 0600);
}

TEST(Files, TwoWritersOfOneFileDoNotMix) {
  const TemporaryFolder root;
  const Path path = root / std::string(255, 'x');
  StagedFile slow(path);
  slow.file().write("slow");
  replace(path, "quick");
  EXPECT_EQ(readFile(path), "quick");
  slow.publish();
  EXPECT_EQ(readFile(path), "slow");
}

TEST(Files, OnlyWhatDeadWritersLeftIsCleared) {
  const TemporaryFolder root;
  writeFile(hiddenSibling(root / "a.csv", "new"), "");
  createFolder(hiddenSibling(root / "pass", "old") / "inner");
  replace(root / "a.csv", "");
  EXPECT_EQ(entriesOf(root.path()).size(), 2);

  for (const char* name : {".notes.old", ".notes.original.old", "a.1a2b3c4d.new"})
    writeFile(root / name, "");
  StagedFile live(root / "b.csv");
  removeLeftovers(root.path());
  live.publish();
  EXPECT_EQ(entriesOf(root.path()).size(), 5);
}

TEST(Files, AWriterKnowsTheChecksumOfItsFile) {
  const TemporaryFolder root;
  Dice dice;
  File file = File::create(root / "file");
  EXPECT_EQ(file.checksum(), 0x2D06800538D394C2);
  for (const int count : {1, 50, 100'000, 7}) {
    const std::vector<float> numbers = dice.floats(count);
    file.write(std::span(numbers));
    file.flush();
    EXPECT_EQ(file.checksum(), checksumOfFile(root / "file"));
  }
}

TEST(Files, AnOutputMayNotBeAnInputByAnyPath) {
  const TemporaryFolder root;
  createFolder(root / "model");
  for (const char* name : {"data", "other", "model/weights"}) writeFile(root / name, "");
  fs::create_symlink("data", root / "link");
  const std::vector<Path> inputs{root / "absent", root / "data", root / "model"};
  for (const char* name : {"data", "link", "model/../data", "model/weights"})
    EXPECT_THAT(refusalOf([&] { requireNotAnInput(root / name, inputs); }), HasSubstr(name));
  for (const char* name : {"other", "new", "model/new"})
    EXPECT_NO_THROW(requireNotAnInput(root / name, inputs));
}

}  // namespace
}  // namespace paddle
