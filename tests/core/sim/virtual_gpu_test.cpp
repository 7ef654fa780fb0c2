#include "tests/core/sim/ptx_bench.h"
// After GoogleTest, which it builds on.
#include <rapidcheck/gtest.h>

namespace launchlab::test {
namespace {

class Modules : public testing::Test, public PtxBench {};
class Listening : public testing::Test, public PtxBench {};
class Pausing : public testing::Test, public PtxBench {};

class AccessRecorder final : public sim::Listener {
 public:
  void accessed(const sim::Warp& /*warp*/, const sim::AccessEvent& event) override { events.push_back(event); }

  std::vector<sim::AccessEvent> events;
};

/// Lanes part and meet, loop for longer than a turn, wait for a later block, read the clock, race and overrun.
constexpr const char* eventfulBody = R"(
  .shared .align 4 .b8 tile[256];
  setp.ne.u32 %p1, %i, 128;
  @!%p1 st.volatile.global.u32 [%b], 1;
  WAIT: ld.volatile.global.u32 %r1, [%b];
  setp.eq.u32 %p1, %r1, 0;
  @%p1 bra WAIT;
  setp.eq.u32 %p2, %i, 5;
  selp.u32 %r2, 4200, %t, %p2;
  LOOP: mad.lo.u32 %r1, %r1, 3, %r2;
  sub.u32 %r2, %r2, 1;
  setp.gt.s32 %p1, %r2, 0;
  @%p1 bra LOOP;
  mov.u32 %r3, tile;
  mad.lo.u32 %r4, %t, 4, %r3;
  st.shared.u32 [%r4], %r1;
  bar.sync 0;
  ld.shared.u32 %r5, [%r3+4];
  ld.shared.u32 %r6, [%r3+8];
  shfl.sync.bfly.b32 %r1, %r1, 1, 31, -1;
  st.shared.u32 [%r4], %r1;
  add.u32 %r1, %r1, %r5;
  mov.u32 %r7, %clock;
  mad.lo.u32 %r1, %r1, %r6, %r7;
  atom.global.add.u32 %r2, [%b+4], 1;
  add.u32 %r1, %r1, %r2;
  st.global.u32 [%ai+4], %r1;)";

/// All that can be seen of that kernel, once `drive` has run it.
auto outcomeOf(const std::function<void(sim::KernelRun&)>& drive) {
  PtxBench bench;
  const uint64_t out = bench.allocate("out", 192);
  const auto run = bench.start(bench.load(eventfulBody), out, bench.allocate("flags", 2), 64, 3);
  drive(*run);
  std::vector<uint64_t> counts{run->blocksDone(), run->machine().instructionsRun};
  for (const sim::LineCost& cost : run->machine().costs)
    counts.insert(counts.end(), {cost.instructions, cost.lanes, cost.sectors, cost.bankConflicts});
  return std::tuple(bench.messages(), bench.wordsAt(out, 192), counts);
}

const auto& undisturbed() {
  static const auto outcome = outcomeOf([](sim::KernelRun& run) { run.run(); });
  return outcome;
}

}  // namespace

TEST_F(Modules, EachHasItsOwnVariablesAndKernelsUntilItIsUnloaded) {
  const auto adding = [&](const std::string& step) -> sim::LoadedModule& {
    return load("atom.global.add.u32 %r1, [total], " + step + ";", ".global .u32 total = 100;");
  };
  sim::LoadedModule& ones = adding("1");
  sim::LoadedModule& tens = adding("10");
  for (sim::LoadedModule* module : {&ones, &tens, &ones}) EXPECT_THAT(run(*module, 0), IsEmpty());
  const uint64_t gone = ones.addressOf("total").value();
  EXPECT_THAT(wordsAt(gone), ElementsAre(102));
  EXPECT_NE(ones.addressOf("k"), tens.addressOf("k"));

  gpu.unload(ones);
  EXPECT_EQ(gpu.memory().near(gone), nullptr);
  EXPECT_THAT(run(tens, 0), IsEmpty());
  EXPECT_THAT(wordsAt(tens.addressOf("total").value()), ElementsAre(120));
}

TEST_F(Modules, KeepTheirFindingsApart) {
  const uint64_t buffer = allocate("a", 1);
  start(load("st.global.u32 [%a+4], 1;"), buffer)->run();
  start(load("st.global.u32 [%a+8], 1;"), buffer)->run();
  EXPECT_THAT(messages(), ElementsAre(HasSubstr("a[1] is written"), HasSubstr("a[2] is written")));
}

TEST_F(Modules, RefuseAnUnknownKernelAndAnImpossibleLaunch) {
  sim::LoadedModule& module = load("");
  EXPECT_EQ(complaintOf([&] { module.kernel("other"); }), "PTX: there is no kernel other.");
  EXPECT_THROW(start(module, 0, 0, 1025), DeviceError);
  EXPECT_THROW(start(module, 0, 0, 0), DeviceError);
  EXPECT_THROW(start(module, 0, 0, 1, 0), DeviceError);
  EXPECT_THROW(gpu.start(module.kernel("k"), {.parameters = {bytesOf(0)}}), DeviceError);
}

TEST_F(Listening, AnAccessMadeLaneByLaneIsToldOnceForTheWarp) {
  const uint64_t buffer = allocate("a", 30);
  gpu.memory().fill(buffer, 8, 0, sim::neverWritten);
  const auto run = start(load(R"(
    .shared .align 4 .b8 tile[128];
    mov.u32 %r1, tile;
    mad.lo.u32 %r1, %t, 4, %r1;
    cp.async.ca.shared.global [%r1], [%ai], 4;)"),
                         buffer, 0, 32);
  AccessRecorder recorder;
  run->listen(recorder, {sim::Topic::Accesses});
  run->run();
  ASSERT_EQ(recorder.events.size(), 2);
  const sim::AccessEvent& read = recorder.events[0];
  EXPECT_EQ(std::tuple(read.writes, read.lanes, read.readUnwritten, read.offsets[31], read.arrayBytes),
            std::tuple(false, sim::allLanes, 0b11U, 124, 120));
  EXPECT_EQ(std::tuple(recorder.events[1].writes, recorder.events[1].lanes), std::tuple(true, sim::allLanes));
}

TEST_F(Listening, MissesNoneOfTheLoadsFromOneAddressRegister) {
  const auto run = start(load(R"(
    .shared .align 4 .b8 tile[128];
    mov.u32 %r1, tile;
    mad.lo.u32 %r2, %t, 4, %r1;
    st.shared.u32 [%r2], %t;
    bar.sync 0;
    ld.shared.u32 %r3, [%r1];
    ld.shared.u32 %r4, [%r1+4];
    mad.lo.u32 %r3, %r3, %r4, %r4;
    st.global.u32 [%ai], %r3;)"),
                         allocate("a", 32), 0, 32);
  AccessRecorder recorder;
  run->listen(recorder, {sim::Topic::Accesses});
  run->run();
  ASSERT_EQ(recorder.events.size(), 4);
  EXPECT_EQ(recorder.events[2].offsets[9], 4);
}

TEST_F(Listening, ChangesNoResultFindingOrCost) {
  EXPECT_THAT(std::get<0>(undisturbed()),
              AllOf(Contains(HasSubstr("out[192] is written")), Contains(HasSubstr("tile[2] is read"))));
  AccessRecorder recorder;
  const auto heard = outcomeOf([&](sim::KernelRun& run) {
    run.listen(recorder, {sim::Topic::Instructions, sim::Topic::Accesses, sim::Topic::Barriers, sim::Topic::Warps});
    run.run();
  });
  EXPECT_EQ(heard, undisturbed());
  EXPECT_THAT(recorder.events, Not(IsEmpty()));
}

TEST_F(Pausing, StopsBeforeTheInstructionWithRegistersAndMemoryToLookAt) {
  const uint64_t out = allocate("out", 128);
  const auto run = start(load("mul.lo.u32 %r1, %i, 7;\nst.global.u32 [%ai], %r1;"), out, 0, 64, 2);
  const std::vector<sim::Instruction>& code = run->machine().code.instructions;
  const auto lastWarpStores = [&](const sim::Warp& warp, uint32_t pc, sim::Mask /*lanes*/) {
    return warp.block->number == 1 && warp.index == 1 && code[pc].effect == sim::Effect::Stores;
  };
  ASSERT_FALSE(run->run(lastWarpStores));
  const sim::Pause& pause = run->machine().pause.value();
  EXPECT_EQ(pause.lanes, sim::allLanes);
  EXPECT_EQ(pause.warp->registers().lanes<uint32_t>(code[pause.pc].in[1])[3], 99 * 7);
  EXPECT_EQ(std::tuple(run->blocksDone(), run->blocks().size()), std::tuple(1, 1));
  EXPECT_THAT(wordsAt(out + (95 * 4), 2), ElementsAre(95 * 7, 0));

  EXPECT_TRUE(run->run(lastWarpStores));
  EXPECT_THAT(wordsAt(out + (95 * 4), 2), ElementsAre(95 * 7, 96 * 7));
  EXPECT_TRUE(run->run());
  EXPECT_EQ(run->blocksDone(), 2);
}

TEST_F(Pausing, AtEveryInstructionChangesNothing) {
  const auto stepped = outcomeOf([](sim::KernelRun& run) {
    uint64_t steps = 0;
    while (!run.run([](const sim::Warp&, uint32_t, sim::Mask) { return true; })) ++steps;
    EXPECT_EQ(steps, run.machine().instructionsRun);
  });
  EXPECT_EQ(stepped, undisturbed());
}

RC_GTEST_PROP(Pauses, AnywhereChangeNothing, (const std::vector<uint8_t>& gaps)) {
  const auto paused = outcomeOf([&](sim::KernelRun& run) {
    for (const uint8_t gap : gaps)
      run.run([left = gap * 8](const sim::Warp&, uint32_t, sim::Mask) mutable { return left-- == 0; });
    run.run();
  });
  RC_ASSERT(paused == undisturbed());
}

}  // namespace launchlab::test
