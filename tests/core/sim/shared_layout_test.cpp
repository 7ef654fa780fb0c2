#include <fmt/core.h>

#include "tests/core/sim/ptx_bench.h"

namespace launchlab::test {
namespace {

class SharedLayout : public testing::Test, public PtxBench {};

TEST_F(SharedLayout, ArraysLieInOrderAfterTheSystemsKilobyteWithDynamicMemoryLast) {
  std::string body =
      ".shared .align 4 .b8 first[20]; .shared .align 8 .b8 second[8]; .shared .align 1024 .b8 tile[40];";
  for (int i = 0; const char* name : {"rest", "first", "second", "tile"})
    body += fmt::format("mov.u32 %r1, {}; and.b32 %r1, %r1, 0x3FFFF; st.global.u32 [%a+{}], %r1;", name, 4 * i++);
  const uint64_t out = allocate("out", 4);
  EXPECT_THAT(run(load(body, ".extern .shared .align 16 .b8 rest[];"), out), IsEmpty());
  EXPECT_THAT(wordsAt(out, 4), ElementsAre(2096, 1024, 1048, 2048));
}

TEST_F(SharedLayout, AnAddressMayBeMaskedRoundedOrSwizzled) {
  for (const char* change :
       {"and.b32 %r1, %r1, 0x3FFFF;", "and.b32 %r1, %r1, 0xFFFFFF;", "and.b32 %r1, %r1, 0xFEFFFFFF;",
        "sub.u32 %r1, %r1, 5; and.b32 %r1, %r1, -1024; add.u32 %r1, %r1, 1024;",
        "add.u32 %r1, %r1, 16; xor.b32 %r1, %r1, 16;"}) {
    const uint64_t out = allocate("out", 1);
    EXPECT_THAT(run(load(fmt::format(R"(.shared .align 4 .b8 first[20]; .shared .align 1024 .b8 tile[64];
      st.shared.u32 [tile+8], 77;
      mov.u32 %r1, tile; {}
      ld.shared.u32 %r2, [%r1+8];
      st.global.u32 [%a], %r2;)",
                                     change)),
                    out),
                IsEmpty())
        << change;
    EXPECT_THAT(wordsAt(out), ElementsAre(77)) << change;
  }
}

TEST_F(SharedLayout, AnOverrunKeepsItsArraysNameHoweverManyThereAre) {
  for (const int count : {2, 7, 40, 112}) {
    std::string arrays;
    for (int i = 0; i < count; ++i) arrays += fmt::format(".shared .align 4 .b8 s{}[16];", i);
    for (const int array : {0, count / 2, count - 1})
      for (const int index : {4, -1, 60'000, -60'000, count <= 7 ? 1'000'000 : 5})
        EXPECT_THAT(run(load(fmt::format("{} st.shared.u32 [s{}+{}], 1;", arrays, array, index * 4)), 0),
                    ElementsAre(HasSubstr(fmt::format("s{}[{}", array, index < 0 ? "-" : ""))))
            << count << " arrays, index " << index;
  }
}

TEST_F(SharedLayout, ArraysBeyondTheNamesAreFoundByTheirOffsets) {
  std::string body;
  for (int i = 0; i < 300; ++i) body += fmt::format(".shared .align 4 .b8 s{0}[4]; st.shared.u32 [s{0}], {0};", i);
  const uint64_t out = allocate("out", 1);
  EXPECT_THAT(run(load(body + "ld.shared.u32 %r1, [s288]; st.global.u32 [%a], %r1;"), out), IsEmpty());
  EXPECT_THAT(wordsAt(out), ElementsAre(288));
}

}  // namespace
}  // namespace launchlab::test
