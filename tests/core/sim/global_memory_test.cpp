#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <fstream>

#include "core/base/resource_limits.h"
#include "tests/core/sim/ptx_bench.h"
#include "tests/support/environment.h"
// After GoogleTest, which it builds on.
#include <rapidcheck/gtest.h>

namespace launchlab::test {
namespace {

class Memory : public testing::Test, public PtxBench {};

/// To the word that is `b` bytes on from `a`.
constexpr const char* storeAtAnOffset = "add.u64 %rd1, %a, %b;\nst.global.u32 [%rd1], 7;";
constexpr uint64_t gibibyte = uint64_t{1} << 30;

}  // namespace

TEST_F(Memory, NamesTheArrayOfAFarOverrunAndNoneForAStrayPointer) {
  sim::LoadedModule& module = load(storeAtAnOffset);
  const uint64_t first = allocate("first", 4);
  const uint64_t second = allocate("second", 4);
  EXPECT_THAT(run(module, first, 400 * gibibyte), ElementsAre(HasSubstr("first[107374182400] is written")));
  EXPECT_THAT(run(module, second, -(400 * gibibyte)), ElementsAre(HasSubstr("second[-107374182400] is written")));
  EXPECT_THAT(run(module, 0, 8), ElementsAre(HasSubstr("a null pointer (0x8)")));
  const auto onHost = std::make_unique<uint32_t>(0);
  EXPECT_THAT(run(module, reinterpret_cast<uint64_t>(onHost.get())), ElementsAre(HasSubstr("belongs to no array")));
  EXPECT_EQ(*onHost, 0);
}

TEST_F(Memory, NamesAFreedArray) {
  sim::LoadedModule& module = load(storeAtAnOffset);
  const uint64_t freed = allocate("scratch", 4);
  EXPECT_FALSE(gpu.memory().release(freed + 4));
  EXPECT_THAT(run(module, freed), IsEmpty());
  EXPECT_TRUE(gpu.memory().release(freed));
  EXPECT_FALSE(gpu.memory().release(freed));
  allocate("next", 4);
  EXPECT_THAT(run(module, freed, 4),
              ElementsAre(HasSubstr("a write through a pointer to 'scratch', which has been freed")));
  EXPECT_THROW(wordsAt(freed), DeviceError);
}

TEST_F(Memory, AFreedArrayIsNotMistakenForOneMadeLongAfter) {
  sim::LoadedModule& module = load(storeAtAnOffset);
  const uint64_t freed = allocate("scratch", 4);
  gpu.memory().release(freed);
  for (int later = 0; later < 200; ++later) {
    const uint64_t other = allocate("other", 1024);
    ASSERT_THAT(run(module, freed), ElementsAre(HasSubstr("'scratch', which has been freed"))) << later;
    ASSERT_THAT(run(module, other), IsEmpty()) << later;
    gpu.memory().release(other);
  }
}

TEST_F(Memory, AnIndexThatWrapsMeetsNoOtherArray) {
  sim::LoadedModule& module = load(storeAtAnOffset);
  std::vector<uint64_t> arrays(600);
  for (size_t i = 0; i < arrays.size(); ++i) arrays[i] = allocate("a" + std::to_string(i), 32);
  for (size_t i = 0; i < arrays.size(); ++i)
    for (const uint64_t elementBytes : {1, 2, 4, 8, 16}) {
      ASSERT_THAT(run(module, arrays[i], elementBytes << 32), testing::SizeIs(1)) << i;
      if (i >= 250) continue;
      ASSERT_THAT(run(module, arrays[i], (elementBytes << 32) - 16),
                  ElementsAre(HasSubstr("a" + std::to_string(i) + "[")));
    }
}

TEST_F(Memory, HasRoomForManyArraysThatStayApart) {
  sim::LoadedModule& module = load(storeAtAnOffset);
  std::vector<uint64_t> arrays(20'000);
  for (size_t i = 0; i < arrays.size(); ++i) arrays[i] = allocate("a" + std::to_string(i), 2);
  for (const size_t i : {126, 127, 128, 19'999}) {
    EXPECT_LT(arrays[i], uint64_t{1} << 47);
    EXPECT_THAT(run(module, arrays[i], 4), IsEmpty());
    EXPECT_THAT(wordsAt(arrays[i], 2), ElementsAre(0, 7));
    EXPECT_THAT(run(module, arrays[i], 4'000'000), ElementsAre(HasSubstr("a" + std::to_string(i) + "[1000000]")));
  }
}

TEST_F(Memory, GivesTheSameAddressesEveryTimeAndTheHostCannotReadThem) {
  const uint64_t address = allocate("a", 1);
  EXPECT_EQ(PtxBench().allocate("a", 1), address);
  gpu.memory().fill(address, 4, 0x01020304);
  void* page = std::bit_cast<void*>(address);
  void* taken = mmap(page, 4096, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  EXPECT_NE(taken, page);
  munmap(taken, 4096);
  EXPECT_DEATH(_exit(*static_cast<volatile int*>(page) == 0x01020304 ? 0 : 1), "");
}

TEST(MemoryWithLittleAddressSpace, WorksAllTheSame) {
  const auto storeUnderALimit = [] {
    uint64_t pages = 0;
    std::ifstream("/proc/self/statm") >> pages;
    const rlimit limit{(pages * getpagesize()) + gibibyte, RLIM_INFINITY};
    setrlimit(RLIMIT_AS, &limit);
    PtxBench bench;
    const uint64_t buffer = bench.allocate("a", 1);
    _exit(bench.run(bench.load(storeAtAnOffset), buffer).empty() ? static_cast<int>(bench.wordsAt(buffer)[0]) : 1);
  };
  EXPECT_EXIT(storeUnderALimit(), testing::ExitedWithCode(7), "");
}

TEST_F(Memory, AdoptedPagesAreUsedInPlaceAndStillHaveBounds) {
  alignas(16) std::array<uint32_t, 40> host{};
  host[5] = 20;
  const uint64_t pinned = gpu.memory().adopt("pinned", {reinterpret_cast<char*>(&host[1]), 32 * 4}).address;
  EXPECT_EQ(pinned, reinterpret_cast<uint64_t>(&host[1]));
  sim::LoadedModule& module = load("ld.global.u32 %r1, [%ai];\nadd.u32 %r1, %r1, %i;\nst.global.u32 [%ai], %r1;");
  EXPECT_THAT(run(module, pinned, 0, 32), IsEmpty());
  EXPECT_EQ(std::tuple(host[5], host[32]), std::tuple(24, 31));
  EXPECT_THAT(run(module, pinned, 0, 33), Contains(HasSubstr("pinned[32] is written")));
  EXPECT_EQ(host[33], 0);
  EXPECT_THAT(run(load("ld.global.v2.u32 {%r1, %r2}, [%a];"), pinned),
              ElementsAre(HasSubstr("start is no multiple of 8")));

  gpu.memory().fill(pinned, 32 * 4, 0);
  EXPECT_EQ(host[32], 0);
}

TEST_F(Memory, PointersInsideBuffersWorkAtGivenAddressesThatAreClose) {
  constexpr uint64_t table = 0x7F12'3400'0000;
  constexpr uint64_t left = table + 16;
  constexpr uint64_t right = table + 512;
  gpu.memory().allocateAt("table", table, 16);
  gpu.memory().allocateAt("right", right, 64);
  gpu.memory().allocateAt("left", left, 64);
  gpu.memory().write(table, bytesOf(left) + bytesOf(right));
  // The halves of one warp follow different pointers.
  sim::LoadedModule& module = load(R"(
    shr.u32 %r1, %t, 4;
    mad.wide.u32 %rd1, %r1, 8, %a;
    ld.global.u64 %rd2, [%rd1];
    and.b32 %r2, %t, 15;
    mad.wide.u32 %rd2, %r2, 4, %rd2;
    st.global.u32 [%rd2], %t;)");
  EXPECT_THAT(run(module, table, 0, 32), IsEmpty());
  EXPECT_THAT(wordsAt(left + 56, 2), ElementsAre(14, 15));
  EXPECT_THAT(wordsAt(right, 2), ElementsAre(16, 17));

  sim::LoadedModule& storing = load(storeAtAnOffset);
  EXPECT_THAT(run(storing, left, 64), ElementsAre(HasSubstr("left[16]")));
  EXPECT_THAT(run(storing, right, -4), ElementsAre(HasSubstr("right[-1]")));
  EXPECT_THAT(complaintOf([&] { gpu.memory().allocateAt("other", right - 4, 8); }), HasSubstr("'right' is there"));
  EXPECT_THAT(complaintOf([&] { gpu.memory().allocateAt("other", 0, 8); }), HasSubstr("no buffer can lie there"));
}

TEST_F(Memory, AHugeArrayTakesOnlyWhatIsTouchedAndIsCheckedToItsEnd) {
  const uint64_t before = residentMemory();
  constexpr uint64_t bytes = 5 * gibibyte;
  const uint64_t huge = allocate("huge", bytes / 4);
  gpu.memory().fill(huge, bytes, 0, sim::neverWritten);
  // Words that are 4 GiB apart must not be taken for one.
  EXPECT_THAT(run(load("cvt.u64.u32 %rd1, %t;\nmad.lo.u64 %rd1, %rd1, %b, %a;\nst.global.u32 [%rd1], %t;"), huge,
                  4 * gibibyte, 2),
              IsEmpty());
  EXPECT_THAT(wordsAt(huge + (4 * gibibyte)), ElementsAre(1));
  EXPECT_THAT(run(load("st.global.u32 [%a], %t;"), huge + bytes - 4, 0, 2),
              ElementsAre(HasSubstr("huge[1342177279] is written by thread 1")));
  EXPECT_THAT(run(load("ld.global.u32 %r1, [%a];\nst.global.u32 [%a+4], %r1;"), huge + bytes - 16),
              ElementsAre(AllOf(HasSubstr("huge[1342177276] is read"), HasSubstr("ends up in 'huge'"))));
  EXPECT_LT(residentMemory(), before + (100 << 20));
}

TEST_F(Memory, RefusesWhatWouldTakeMoreThanIsFree) {
  const ScopedVariable memory("LAUNCHLAB_MEMORY_MIB", "64");
  const auto isRefusedWith = [](const char* words) {
    return testing::ThrowsMessage<UnsupportedError>(HasSubstr(words));
  };
  EXPECT_THAT([&] { gpu.memory().allocate("absurd", UINT64_MAX); }, isRefusedWith("no room for 'absurd'"));
  const uint64_t large = allocate("large", gibibyte / 4);
  EXPECT_THAT([&] { gpu.memory().fill(large, gibibyte, 1); },
              isRefusedWith("'large' on the simulator: it needs 1.00 GiB"));
  sim::LoadedModule& touchingEveryPage = load("mad.wide.u32 %rd1, %i, 4096, %a;\nst.global.u32 [%rd1], 1;");
  EXPECT_THAT([&] { run(touchingEveryPage, large, 0, 256, 1024); }, isRefusedWith("little host memory is left"));
}

RC_GTEST_PROP(Regions, NeverOverlapAndAreFoundFromEachOfTheirBytes, ()) {
  const auto below = [](uint64_t end) { return *rc::gen::resize(100, rc::gen::inRange<uint64_t>(0, end)); };
  sim::GlobalMemory memory;
  std::vector<const sim::Region*> live;
  for (int step = 0; step < 300; ++step) {
    const uint64_t choice = below(8);
    if (choice < 3 && !live.empty()) {
      std::swap(live[below(live.size())], live.back());
      RC_ASSERT(memory.release(live.back()->address));
      live.pop_back();
    } else if (choice == 3 && !live.empty()) {
      const uint64_t address = roundUp(live.back()->address + live.back()->bytes, 4) + (4 * below(4));
      try {
        live.push_back(&memory.allocateAt("given", address, 1 + below(64)));
      } catch (const InputError&) {
        RC_ASSERT(std::ranges::any_of(live, [&](auto* it) { return it->address < address + 64 && it != live.back(); }));
      }
    } else {
      live.push_back(&memory.allocate("chosen", 1 + below(1000)));
    }
  }
  for (const sim::Region* region : live)
    RC_ASSERT(memory.near(region->address) == region && memory.near(region->address + region->bytes - 1) == region);
}

TEST(LoadedModule, TakesItsVariablesWithIt) {
  sim::GlobalMemory memory;
  const uint64_t buffer = memory.allocate("buffer", 4).address;
  {
    sim::LoadedModule module(".global .u32 table[8];\n.entry k() { ret; }", {}, memory);
    EXPECT_EQ(memory.near(module.addressOf("table").value())->bytes, 32);
  }
  for (const sim::Region& region : memory.regions()) EXPECT_TRUE(&region == memory.near(buffer));
  EXPECT_NE(memory.near(buffer), nullptr);
}

}  // namespace launchlab::test
