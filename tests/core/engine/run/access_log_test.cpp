#include "core/cuda/device/catalogue.h"
#include "core/engine/run/access_cost.h"
#include "core/engine/run/single_run.h"
#include "core/engine/worker/worker.h"
#include "tests/support/environment.h"
#include "tests/support/matchers.h"
// After GoogleTest, which it builds on.
#include <rapidcheck/gtest.h>

namespace launchlab::test {
using namespace cuda;
using namespace experiment;
using namespace engine;
namespace {

/// Three blocks of 64 threads, and buffers of 180 integers.
AccessLog logOf(const std::string& body, const AccessQuery& query) {
  const TemporaryFolder folder;
  folder.write(
      "k.cu",
      "__global__ void k(const int* in, int* out) {\n  const int i = blockIdx.x * 64 + threadIdx.x;\n" + body + "\n}");
  const ExperimentFile file{folder.path() / "e.toml",
                            "format = 1\nsource = 'k.cu'\nbuffers.in = { type = 'int32', shape = 180, init = 'iota' }\n"
                            "buffers.out = { type = 'int32', shape = [6, 30], init = 'none' }\n"
                            "[[launch]]\nkernel = 'k'\nblock = 64\ngrid = 3\nargs = ['in', 'out']"};
  Worker worker;
  const Result result =
      runSetup({.file = file, .device = defaultCard()}, file, {.timed = false, .mode = query}, worker, {});
  if (!result.execution.accessLog) throw std::runtime_error("No log: " + result.message);
  return *result.execution.accessLog;
}

WarpAccess strided(int64_t first, int64_t stride, uint32_t bytes = 4) {
  WarpAccess access{.bytes = bytes, .activeLanes = UINT32_MAX};
  for (size_t lane = 0; lane < warpSize; ++lane) access.offsets[lane] = first + (stride * static_cast<int64_t>(lane));
  return access;
}

}  // namespace

TEST(AccessLog, NamesEachElementsWriterAndWhatNobodyWrote) {
  const AccessLog log = logOf("if (i < 170) out[169 - i] = in[i];", {0, "out"});
  EXPECT_EQ(log.findArray("out")->shape, (Shape{6, 30}));
  for (uint64_t element = 0; element < 180; ++element) {
    EXPECT_EQ(log.writers.at(element).who, element < 170 ? 170 - element : 0);
    EXPECT_EQ(log.neverWritten.has(element), element >= 170);
  }
  EXPECT_EQ(log.lines.at(log.writers.at(0).line).line, 3);
  EXPECT_FALSE(log.readers.at(0));
}

TEST(AccessLog, KeepsOverrunsOnBothSidesAndSharedElements) {
  const AccessLog log = logOf("atomicAdd(out, in[i - 1] + in[7]);", {0, "in"});
  ASSERT_EQ(log.overruns.size(), 12);
  EXPECT_EQ(log.overruns.front().index, -1);
  EXPECT_EQ(log.overruns.back().index, 190);
  EXPECT_EQ(log.overruns.back().touch.thread(), 191);
  EXPECT_TRUE(log.readers.at(7).othersToo != 0);
  EXPECT_TRUE(log.readers.at(8).othersToo == 0);
  EXPECT_TRUE(logOf("atomicAdd(out, 1);", {0, "out"}).readUndefined.has(0));
}

TEST(AccessLog, ASharedArrayIsTheChosenBlocksAndTheWarpsAccessesAreInOrder) {
  const std::string body =
      "__shared__ int tile[128];\ntile[threadIdx.x * 2] = i;\n__syncthreads();\nif (i % 2 == 0 && i < 180) out[i] = "
      "tile[63 - threadIdx.x];";
  const AccessLog log = logOf(body, {0, "tile", 1, 40});
  EXPECT_EQ(log.writers.at(10).thread(), 64 + 5);
  EXPECT_TRUE(log.neverWritten.has(11));
  ASSERT_EQ(log.accesses.size(), 3);
  EXPECT_EQ(describeAccess(log.accesses[0], *log.findArray("tile")),
            "32 lanes, with a 2-way bank conflict: 2 turns instead of one.");
  EXPECT_EQ(log.accesses[2].activeLanes, 0x55555555);
  EXPECT_EQ(log.accesses[2].offsets[8], (64 + 40) * 4);
  EXPECT_EQ(logOf(body, {0, "", 1, 40}).accesses.size(), 3);
}

TEST(AccessCost, CountsSectorsAndBankConflicts) {
  const LoggedArray global{"a", LoggedArray::Space::Global, 4, {4096}};
  EXPECT_EQ(describeAccess(strided(0, 4), global), "32 lanes use 128 bytes of 4 sectors: coalesced.");
  EXPECT_THAT(describeAccess(strided(4, 4), global), HasSubstr("5 sectors: nearly coalesced"));
  EXPECT_THAT(describeAccess(strided(0, 128), global), HasSubstr("32 sectors: not coalesced, since 4 would do"));
  EXPECT_THAT(describeAccess(strided(-8, 4), global), HasSubstr("2 of 32 lanes out of bounds"));
  EXPECT_EQ(conflictDegree(strided(0, 128)), 32);
  EXPECT_EQ(conflictDegree(strided(0, 132)), 1);
  EXPECT_EQ(conflictDegree(strided(64, 0)), 1);
  EXPECT_EQ(conflictDegree(strided(0, 16, 16)), 1);
}

RC_GTEST_PROP(TouchMap, GivesBackEveryTouch, ()) {
  std::vector<Touch> touches;
  for (int run = *rc::gen::inRange(0, 6); run > 0; --run) {
    Touch touch{*rc::gen::arbitrary<uint32_t>()};
    touch.line = *rc::gen::inRange(0, 3);
    const int stride = *rc::gen::element(0, 1, -1, 256, -32768, 32768, 70000);
    for (int left = *rc::gen::inRange(1, 30); left > 0; --left, touch.who += stride) touches.push_back(touch);
  }
  const TouchMap map = TouchMap::of(touches);
  for (size_t i = 0; i < touches.size(); ++i) RC_ASSERT(map.at(i) == touches[i] || (!touches[i] && !map.at(i)));
  RC_ASSERT(!map.at(touches.size() + 8));
}

}  // namespace launchlab::test
