#include "paddle/tensor/HostMemory.h"

#include "paddle/base/tests/TestSupport.h"

namespace paddle {
namespace {

TEST(HostMemory, RefusesWhatCannotFitOrBeNumbered) {
  requireRoomFor(1000, 1000);
  EXPECT_THAT(refusalOf([] { requireMemory(1e18); }), HasSubstr("1000000000000000000 bytes"));
  EXPECT_THAT(refusalOf([] { requireRoomFor(3e9, 0); }), HasSubstr("3000000000 rows"));
}

}  // namespace
}  // namespace paddle
