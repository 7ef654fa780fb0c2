// A watched launch is executed once its code, arguments and memory are known.
#include <cstring>

#include "core/cuda/compile/compiler.h"
#include "core/cuda/device/catalogue.h"
#include "core/engine/run/replay_launch.h"
#include "core/engine/simulation/simulator.h"
#include "core/program/watch/trace.h"
#include "tests/support/environment.h"
#include "tests/support/matchers.h"

namespace launchlab::test {
using namespace cuda;
using namespace engine;
using namespace program;

class ReplayedLaunch : public testing::Test {
 protected:
  static constexpr uint64_t inputAt = 0x7F12'0000'0000;
  static constexpr uint64_t outputAt = inputAt + 512;

  template <class T>
  static std::string bytesOf(std::initializer_list<T> values) {
    return {reinterpret_cast<const char*>(values.begin()), values.size() * sizeof(T)};
  }

  /// It is given the input from its second element to its end.
  static Launch wholeLaunch() {
    const auto code = std::make_shared<Program>(compileProgram({.sources = {"k.cu", R"(
struct Span { const int* first; const int* end; };
__device__ int calls;
__global__ void add(int* out, Span in, long long extra) {
  if (in.first + threadIdx.x < in.end) out[threadIdx.x] += in.first[threadIdx.x] + extra;
  if (threadIdx.x == 0) ++calls;
})"},
                                                                .architecture = 90,
                                                                .kernels = {"add"}}));
    return {"add",
            {.block = {32, 1, 1}},
            code->kernels.at("add").facts,
            code,
            {{bytesOf({outputAt}), bytesOf({inputAt + 4, inputAt + 16}), bytesOf<int64_t>({100})}},
            {{{"in", inputAt, bytesOf({1, 2, 3, 4})},
              {"out", outputAt, bytesOf({10, 20, 30})},
              {"calls", inputAt + 4096, bytesOf({6}), true}}}};
  }

  std::unique_ptr<Backend> simulator = makeSimulator(defaultCard(), {}, [](const Progress&) {});
};

TEST_F(ReplayedLaunch, ComputesOnACopyOfItsMemoryEachTime) {
  const Launch launch = wholeLaunch();
  Launch::Memory expected = *launch.memory;
  expected[1].contents = bytesOf({112, 123, 134});
  expected[2].contents = bytesOf({7});
  EXPECT_EQ(replayLaunch(launch, *simulator), expected);
  EXPECT_EQ(replayLaunch(launch, *simulator), expected);
  EXPECT_THAT(simulator->takeObservations({}).findings, IsEmpty());
}

TEST_F(ReplayedLaunch, AnOverrunNamesItsAllocation) {
  Launch launch = wholeLaunch();
  launch.arguments->at(1) = bytesOf({inputAt, inputAt + 16});
  replayLaunch(launch, *simulator);
  const Findings findings = simulator->takeObservations({}).findings;
  ASSERT_THAT(findings, Not(IsEmpty()));
  EXPECT_EQ(findings[0].kind, FindingKind::OutOfBounds);
  EXPECT_EQ(findings[0].buffer, "out");
}

TEST_F(ReplayedLaunch, IsRefusedWhileAPartIsUnknown) {
  std::vector launches(3, wholeLaunch());
  launches[0].code.reset();
  launches[1].arguments.reset();
  launches[2].memory.reset();
  launches.push_back(loadTrace(dataPath("traces/correct.json")).launches.at(0));
  for (const Launch& launch : launches)
    EXPECT_THAT([&] { replayLaunch(launch, *simulator); },
                testing::ThrowsMessage<UnsupportedError>(HasSubstr("not its code")));
}

}  // namespace launchlab::test
