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
