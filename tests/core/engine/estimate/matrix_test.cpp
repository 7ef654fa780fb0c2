#include "tests/core/engine/estimate/estimated.h"

namespace launchlab::test {
namespace {

/// Runs PTX 1,000 times in each of 1,056 blocks of 256 threads. %0 to %7 are sums, and %8 is a shared address.
class EstimatedMatrices : public Estimated {
 protected:
  EstimatedMatrices() { elements = 1 << 20; }

  [[nodiscard]] nlohmann::json repeating(const std::string& code, int pitch = 0) const {
    const std::string body = R"(__shared__ __align__(1024) int s[2048];
      for (int j = t; j < 2048; j += 256) s[j] = 0;
      asm volatile("fence.proxy.async;");
      __syncthreads();
      int d[8] = {}, at = __cvta_generic_to_shared(s) + t % 32 * )" +
                             std::to_string(pitch) + R"(;
      for (int r = 0; r < 1000; ++r)
        asm volatile(")" + code +
                             R"(" : "+r"(d[0]), "+r"(d[1]), "+r"(d[2]), "+r"(d[3]), "+r"(d[4]), "+r"(d[5]), "+r"(d[6]),
          "+r"(d[7]) : "r"(at), "l"((at & 0x3FFFF) >> 4 | 0x1000080000));
      b[i] = d[0] + d[4];)";
    return estimate(kernel(body), launch("1056") + "[compiler]\noptions = ['-arch=sm_90a']\n");
  }
  static std::string bottleneckOf(const nlohmann::json& answer) {
    return answer["launches"][0].value("bottleneck", "");
  }
};

TEST_F(EstimatedMatrices, AProductTakesTheTensorCoresByItsBytes) {
  const auto mma = [&](const std::string& form) {
    const std::string name = "mma.sync.aligned." + form;
    return repeating(name + " {%0,%1,%2,%3}, {%8,%8,%8,%8}, {%8,%8}, {%0,%1,%2,%3};" + name +
                     " {%4,%5,%6,%7}, {%8,%8,%8,%8}, {%8,%8}, {%4,%5,%6,%7};");
  };
  const nlohmann::json halves = mma("m16n8k16.row.col.f32.f16.f16.f32");
  EXPECT_EQ(bottleneckOf(halves), "tensor cores");
  // Between a third of the card's peak of 989 TFLOP/s and all of it.
  const double teraflops = 2.0 * 2048 * 2 * 1000 * 8 * 1056 / timeOf(halves) / 1e6;
  EXPECT_THAT(teraflops, AllOf(testing::Gt(330), testing::Lt(989)));
  EXPECT_DOUBLE_EQ(timeOf(mma("m16n8k32.row.col.s32.s8.s8.s32")), timeOf(halves));
}

TEST_F(EstimatedMatrices, RowsInTheSameBanksAreNamed) {
  const std::string load = "ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%8];";
  const nlohmann::json padded = repeating(load, 144);
  const nlohmann::json unpadded = repeating(load, 128);
  EXPECT_EQ(bottleneckOf(padded), "shared memory bandwidth");
  EXPECT_EQ(bottleneckOf(unpadded), "bank conflicts");
  EXPECT_GT(timeOf(unpadded), 5 * timeOf(padded));
}

TEST_F(EstimatedMatrices, ANarrowWgmmaWaitsForSharedMemoryUnlessAIsInRegisters) {
  const auto wgmma = [&](const std::string& a, const std::string& more) {
    const std::string product = "wgmma.mma_async.sync.aligned.m64n16k16.f32.f16.f16 {%0,%1,%2,%3,%4,%5,%6,%7}, " + a +
                                ", %9, 1, 1, 1, 0" + more + ";";
    return repeating("wgmma.fence.sync.aligned;" + product + product + product + product +
                     "wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;");
  };
  EXPECT_EQ(bottleneckOf(wgmma("%9", ", 0")), "shared memory bandwidth");
  EXPECT_EQ(bottleneckOf(wgmma("{%8,%8,%8,%8}", "")), "tensor cores");
}

}  // namespace
}  // namespace launchlab::test
