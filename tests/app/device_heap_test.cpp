#include "core/base/files.h"
#include "tests/app/simulated.h"

namespace launchlab::test {

TEST_F(Simulated, AnExperimentHasAHeapOfTheUsualSizeUnlessItsSourceSetsOne) {
  const std::string body =
      "int* p = new int[32768];\np[t] = t; __syncthreads(); a[b * 64 + t] = *(volatile int*)&p[t];";
  const json full = run(body);
  EXPECT_EQ(full["status"], "fault");
  EXPECT_THAT(full["findings"][0]["message"], HasSubstr("the device heap of 8.00 MiB ran out"));
  EXPECT_EQ(run("int* p = new int[64];\np[t] = t; a[b * 64 + t] = *(volatile int*)&p[t]; delete[] p;")["status"], "ok");
  EXPECT_EQ(run(body, {}, "/* It needs cudaLimitMallocHeapSize. */ ")["status"], "ok");
}

TEST_F(Simulated, HeapBlocksAndAsynchronousCopiesHaveTheirCosts) {
  const auto costOf = [&](const std::string& body) {
    const json answer = run(body);
    EXPECT_EQ(answer["status"], "ok") << answer["message"];
    return *std::ranges::find(answer["lines"], 3, [](const json& line) { return line["line"].get<int>(); });
  };
  EXPECT_EQ(costOf("int* p = new int[4];\n*(volatile int*)p = t;\ndelete[] p;")["sectors"], 128);
  const json copy = costOf(
      "__shared__ int s[128]; const unsigned to = __cvta_generic_to_shared(s + 2 * t);\n"
      R"(asm volatile("cp.async.ca.shared.global [%0], [%1], 4; cp.async.wait_all;" :: "r"(to), "l"(a + 4 * t));)");
  EXPECT_EQ(copy["sectors"], 4 * 16);
  EXPECT_EQ(copy["bank_conflicts"], 4);
}

TEST_F(Simulated, ALaunchThatUsesAnEarlierOnesHeapBlockIsNotCaptured) {
  if (!findOnPath("nvcc")) GTEST_SKIP() << "Needs nvcc.";
  const std::string source = folder.write("p.cu", R"(__global__ void make(int** p) { *p = new int[32]; }
__global__ void use(int** p) { (*p)[threadIdx.x] = 1; }
int main() {
  int** p;
  cudaMalloc(&p, sizeof *p);
  make<<<1, 1>>>(p);
  use<<<1, 32>>>(p);
  return cudaDeviceSynchronize();
})");
  EXPECT_THAT(runLaunchlab({"run", source, "--on", "sim", "--launch", "1"}).err, HasSubstr("on the device heap"));
}

}  // namespace launchlab::test
