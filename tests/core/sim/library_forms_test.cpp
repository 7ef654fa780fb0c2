#include "tests/core/sim/ptx_bench.h"

namespace launchlab::test {
namespace {

/// Instructions that only libraries write.
class LibraryForms : public testing::Test, public PtxBench {};

TEST_F(LibraryForms, AnElectionChoosesTheLowestMember) {
  sim::LoadedModule& module = load(R"(
    setp.eq.u32 %p1, %t, 0;
    @%p1 ret;
    elect.sync %r1|%p2, 14;
    selp.u32 %r2, 100, 0, %p2;
    add.u32 %r1, %r1, %r2;
    st.global.u32 [%ai], %r1;)");
  const uint64_t out = allocate("out", 4);
  EXPECT_THAT(run(module, out, 0, 4), IsEmpty());
  EXPECT_THAT(wordsAt(out, 4), ElementsAre(0, 101, 1, 1));
}

TEST_F(LibraryForms, WritingABitFieldDefinesItsWordButSettingABitDoesNot) {
  const auto messagesAfter = [&](const std::string& update) {
    const uint64_t word = allocate("word", 1);
    gpu.memory().fill(word, 4, 0, sim::neverWritten);
    return run(load("ld.global.u32 %r1, [%a];" + update + R"(
      st.global.u32 [%a], %r3;
      ld.global.u32 %r4, [%a];
      setp.eq.u32 %p1, %r4, 0;
      @%p1 st.global.u32 [%a], 0;)"),
               word);
  };
  EXPECT_THAT(messagesAfter("and.b32 %r2, %r1, -256; or.b32 %r3, %r2, %t;"), IsEmpty());
  EXPECT_THAT(messagesAfter("bfi.b32 %r3, %t, %r1, 4, 4;"), IsEmpty());
  EXPECT_THAT(messagesAfter("or.b32 %r3, %r1, 2;"), Contains(HasSubstr("before anything has written it")));
}

TEST_F(LibraryForms, AFindingInALibrarysFunctionCitesTheCall) {
  start(gpu.load(R"(.version 8.0
    .target sm_80, debug
    .func fail() {
      .loc 2 70 1
      trap;
    }
    .entry k(.param .u64 a, .param .u64 b) {
      .loc 1 5 1
      call.uni fail, ();
    }
    .file 1 "own.cu"
    .file 2 "library.h")",
                 {"own.cu"}),
        0)
      ->run();
  EXPECT_EQ(gpu.takeFindings().at(0).line, 5);
}

TEST_F(LibraryForms, HintsChangeNoResult) {
  sim::LoadedModule& module = load(R"(
    .shared .align 4 .b8 tile[40];
    st.shared.u32 [tile], %t;
    griddepcontrol.wait;
    createpolicy.fractional.L2::evict_last.b64 %rd1, 1.0;
    st.global.L2::cache_hint.u32 [%a], %total_smem_size, %rd1;
    applypriority.global.L2::evict_normal [%a], 128;
    griddepcontrol.launch_dependents;)");
  const uint64_t out = allocate("out", 1);
  EXPECT_THAT(run(module, out), IsEmpty());
  EXPECT_THAT(wordsAt(out), ElementsAre(40));
}

}  // namespace
}  // namespace launchlab::test
