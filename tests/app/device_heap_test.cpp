#include "tests/app/simulated.h"

namespace launchlab::test {

TEST_F(Simulated, AnExperimentHasAHeapOfTheUsualSizeUnlessItsSourceSetsOne) {
  const std::string body =
      "int* p = new int[32768];\np[t] = t; __syncthreads(); a[b * 64 + t] = *(volatile int*)&p[t];";
  const json full = run(body);
  EXPECT_EQ(full["status"], "fault");
  EXPECT_THAT(full["findings"][0]["message"], HasSubstr("the device heap of 8 MiB ran out"));
  EXPECT_EQ(run("int* p = new int[64];\np[t] = t; a[b * 64 + t] = *(volatile int*)&p[t]; delete[] p;")["status"], "ok");
  EXPECT_EQ(run(body, {}, "/* It needs cudaLimitMallocHeapSize. */ ")["status"], "ok");
}

}  // namespace launchlab::test
