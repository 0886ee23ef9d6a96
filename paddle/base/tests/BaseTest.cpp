#include <set>

#include "paddle/base/Random.h"
#include "paddle/base/Range.h"
#include "paddle/base/Text.h"
#include "paddle/base/tests/TestSupport.h"

namespace paddle {
namespace {

TEST(Partition, PartsCoverTheWholeInOrder) {
  Dice dice;
  for (int trial = 0; trial < 200; ++trial) {
    const int total = dice.roll(0, 99);
    const int count = dice.roll(1, 9);
    const int grain = dice.roll(1, 16);
    int64_t reached = 0;
    for (int index = 0; index < count; ++index) {
      const Range part = Partition{index, count}.of(total, grain);
      EXPECT_EQ(part.begin, reached);
      EXPECT_TRUE(part.end % grain == 0 || part.end == total);
      reached = part.end;
    }
    EXPECT_EQ(reached, total);
  }
}

TEST(RandomKey, DrawsHaveTheRightMoments) {
  constexpr int kDraws = 40000;
  const RandomKey key = RandomKey(7)["test"];
  double uniform = 0;
  double neighbours = 0;
  double squares = 0;
  for (int i = 0; i < kDraws; ++i) {
    uniform += key.uniform(i) / kDraws;
    neighbours += key.uniform(i) * key.uniform(i + 1) / kDraws;
    squares += key.normal(i) * key.normal(i) / kDraws;
  }
  EXPECT_NEAR(uniform, 0.5, 0.01);
  EXPECT_NEAR(neighbours, 0.25, 0.01);
  EXPECT_NEAR(squares, 1, 0.03);
}

TEST(RandomKey, EveryPathGivesAnotherKey) {
  std::set<uint64_t> keys;
  for (int i = 0; i < 1000; ++i) keys.insert(RandomKey(i / 100)[i / 10 % 10][i % 10].bits());
  EXPECT_EQ(keys.size(), 1000);
}

TEST(Text, SuggestsOnlyCloseWords) {
  EXPECT_EQ(nearestWord("num_pases", {"start_pass", "num_passes"}), "num_passes");
  EXPECT_EQ(nearestWord("colour", {"start_pass", "num_passes"}), "");
}

}  // namespace
}  // namespace paddle
