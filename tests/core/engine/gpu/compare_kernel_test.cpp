#include <cstring>

#include "core/base/random.h"
#include "core/cuda/device/catalogue.h"
#include "core/engine/gpu/gpu_backend.h"
#include "core/engine/gpu/own_kernels.h"
#include "core/engine/simulation/simulator.h"
#include "core/experiment/data/compare.h"
#include "core/experiment/data/fill.h"
#include "tests/support/environment.h"
#include "tests/support/matchers.h"
#include "tests/support/real_gpus.h"

namespace launchlab::test {
using namespace cuda;
using namespace experiment;
using namespace engine;
namespace {

constexpr size_t count = 700;

template <class T>
std::string bytesOf(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

/// Any bits at all are expected. Some come back the same, some a little off, some as poison and some as anything.
std::pair<Array, Expected> awkwardOutput(ElementType type, SplitMix64& random) {
  Expected expected{Array(type, {count})};
  for (char& byte : expected.values.bytes()) byte = static_cast<char>(random.next() % 3 == 0 ? 0xFF : random.next());
  Array got = expected.values;
  const uint64_t poison = uint64_t{poisonWord(type)} * 0x100000001;
  for (size_t i = 0; i < count; ++i) {
    char* element = &got.bytes()[i * sizeOf(type)];
    const uint64_t bits = random.next();
    if (i % 4 == 1) *element = static_cast<char>(*element ^ (bits % 8));
    if (i % 4 == 2) std::memcpy(element, i % 8 == 2 ? &poison : &bits, sizeOf(type));
    expected.checked.push_back(random.next() % 5 != 0 ? 1 : 0);
  }
  return {std::move(got), std::move(expected)};
}

/// Each pair is what the kernel counted as passed or unchecked, and what the host did.
std::vector<std::pair<uint64_t, uint64_t>> countsOn(Backend& backend, int architecture) {
  backend.load(compileCompare(architecture));
  const auto put = [&](std::span<const char> bytes) {
    const Address address = backend.allocate("data", bytes.size());
    backend.upload(address, bytes, false);
    return address;
  };
  std::vector<std::pair<uint64_t, uint64_t>> counts;
  SplitMix64 random(7);
  for (const std::string& name : elementTypeNames()) {
    for (const Tolerance& tolerance : {Tolerance{}, {1e-6, 0}, {0, 3}, {0.7, 0}}) {
      const ElementType type = elementTypeNamed(name).value();
      const auto [got, expected] = awkwardOutput(type, random);
      const DeviceComparison job{put(got.bytes()),
                                 put(expected.values.bytes()),
                                 put({reinterpret_cast<const char*>(expected.checked.data()), count}),
                                 count,
                                 uint64_t{poisonWord(type)} * 0x100000001,
                                 tolerance.relative,
                                 tolerance.absolute,
                                 1,
                                 type};
      ComparisonTally tally;
      const Address sums = put(bytesOf(tally));
      backend.launch({compareKernel, {.grid = {3, 1, 1}, .block = {64, 1, 1}}, {bytesOf(job), bytesOf(sums)}});
      backend.synchronize();
      backend.download({reinterpret_cast<char*>(&tally), sizeof tally}, sums);
      const Comparison host = compare(got, expected, tolerance, {true});
      counts.insert(counts.end(), {{tally.passed, host.right}, {tally.unchecked, host.unchecked}});
    }
  }
  return counts;
}

void expectAgreement(const std::vector<std::pair<uint64_t, uint64_t>>& counts) {
  for (size_t i = 0; i < counts.size(); ++i)
    EXPECT_EQ(counts[i].first, counts[i].second) << elementTypeNames()[i / 8] << ", tolerance " << i / 2 % 4;
}

}  // namespace

TEST(CompareKernel, JudgesEveryTypeAsTheHostDoesOnTheSimulator) {
  expectAgreement(countsOn(*makeSimulator(defaultCard(), {}, [](const Progress&) {}), defaultCard().architecture));
}

TEST(CompareKernel, JudgesEveryTypeAsTheHostDoesOnAGpu) {
  SKIP_WITHOUT_GPU();
  const Device& gpu = realGpus().gpus[0];
  const auto counts = countsOn(*makeGpuBackend(gpu), gpu.architecture);
  expectAgreement(counts);
}

}  // namespace launchlab::test
