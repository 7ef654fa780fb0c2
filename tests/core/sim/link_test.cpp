#include "core/sim/ptx/link.h"

#include "tests/core/sim/ptx_bench.h"

namespace launchlab::test {
namespace {

class Linking : public testing::Test, public PtxBench {};

constexpr const char* callingFile = R"(.version 8.0
  .target sm_80
  .address_size 64
  .extern .func (.param .b32 result) other();
  .visible .global .align 4 .u32 common = 100;
  .global .align 4 .u32 own = 1;
  .visible .entry k(.param .u64 a, .param .u64 b) {
    .reg .u64 %a;
    .reg .u32 %r<3>;
    .loc 1 5 1
    ld.param.u64 %a, [a];
    ld.global.u32 %r1, [own];
    { .param .b32 got; call.uni (got), other, (); ld.param.b32 %r2, [got]; }
    st.global.v2.u32 [%a], {%r1, %r2};
    ret;
  }
  .file 1 "main.cu"
  .section .debug_str { $L__info_string0: .b8 95, 0 })";

constexpr const char* calledFile = R"(.version 8.0
  .target sm_80
  .address_size 64
  .extern .global .align 4 .u32 common;
  .global .align 4 .u32 own = 20;
  .visible .func (.param .b32 result) other() {
    .reg .u32 %r<3>;
    .loc 1 9 1
    ld.global.u32 %r1, [own];
    ld.global.u32 %r2, [common];
    add.u32 %r1, %r1, %r2;
    st.global.u32 [common+4], %r1;
    st.param.b32 [result], %r1;
    ret;
  }
  .file 1 "other.cu")";

TEST_F(Linking, SharesVisibleNamesKeepsPrivateOnesApartAndCitesEachFile) {
  const std::vector<std::string> files{callingFile, calledFile};
  const uint64_t out = allocate("out", 2);
  start(gpu.load(sim::ptx::link(files), {"main.cu", "other.cu"}), out)->run();
  EXPECT_THAT(wordsAt(out, 2), testing::ElementsAre(1, 120));
  const Findings findings = gpu.takeFindings();
  ASSERT_EQ(findings.size(), 1U);
  EXPECT_EQ(findings[0].file, "other.cu");
  EXPECT_EQ(findings[0].line, 9);
}

TEST_F(Linking, KeepsLinesAfterASectionThatItPassesOver) {
  const std::vector<sim::ptx::Token> tokens = sim::ptx::tokenize(".section .debug_str\n{\n.b8 1,\n2\n}\n1.5e-3 a::b");
  ASSERT_EQ(tokens.size(), 6U);
  EXPECT_EQ(tokens[4].text, "1.5e-3");
  EXPECT_EQ(tokens[5].text, "a::b");
  EXPECT_EQ(tokens[5].line, 6);
}

TEST(SymbolsOfOneFile, LoseTheirPrefix) {
  EXPECT_EQ(sim::sourceNameOf("__nv_static_19__566fd32b_4_a_cu_mv_count"), "count");
  EXPECT_EQ(sim::sourceNameOf("__nv_static_99_short"), "__nv_static_99_short");
}

}  // namespace
}  // namespace launchlab::test
