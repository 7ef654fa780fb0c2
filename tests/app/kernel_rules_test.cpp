// The rules that come from how a kernel was written or built, each beside a twin that launches.
#include <fmt/core.h>

#include <cstdlib>

#include "core/base/files.h"
#include "core/base/text.h"
#include "tests/support/command.h"
#include "tests/support/environment.h"
#include "tests/support/matchers.h"
#include "tests/support/real_gpus.h"

namespace launchlab::test {
namespace {
using nlohmann::json;

struct RuleCase {
  std::string name;
  /// Of its one error on an H100; empty when it launches.
  std::string kind;
  std::string error;
  std::string kernel;
  std::string launch;
  std::string options = "-arch=sm_90";
};

std::string markingKernel(const std::string& attribute = {}) {
  return fmt::format("__global__ void {} k(int* a) {{ a[blockIdx.x * blockDim.x + threadIdx.x] = 1; }}", attribute);
}

std::string kernelWithStack(int bytes) {
  return fmt::format(
      "__device__ __noinline__ int pick(int* a) {{ volatile int big[{}]; for (int i = 0; i < a[0]; ++i) big[i] = i; "
      "return big[a[1]]; }}\n__global__ void k(int* a) {{ a[2 + threadIdx.x] = pick(a); }}",
      bytes / 4);
}

std::string launchInClustersOf(int blocks) {
  return fmt::format(R"(cudaLaunchConfig_t config = {{0}};
  config.gridDim = {0} * 2;
  config.blockDim = dim3(32);
  cudaLaunchAttribute attributes[1];
  attributes[0].id = cudaLaunchAttributeClusterDimension;
  attributes[0].val.clusterDim.x = {0};
  attributes[0].val.clusterDim.y = 1;
  attributes[0].val.clusterDim.z = 1;
  config.attrs = attributes;
  config.numAttrs = 1;
  cudaLaunchKernelEx(&config, k, a);)",
                     blocks);
}

std::vector<RuleCase> ruleCases() {
  const std::string plain = "k<<<32, 32>>>(a);";
  const std::string optIn = "cudaFuncSetAttribute(k, cudaFuncAttributeNonPortableClusterSizeAllowed, 1);";
  const std::string optOut = "cudaFuncSetAttribute(k, cudaFuncAttributeNonPortableClusterSizeAllowed, 0);";
  const std::string ok = "cudaSuccess";
  const std::string size = "cudaErrorInvalidClusterSize";
  const std::string noImage = "cudaErrorNoKernelImageForDevice";
  const std::string any = markingKernel();
  const std::string sixteen = markingKernel("__cluster_dims__(16, 1, 1)");
  const std::string generic = "template <int N> " + any;
  const std::string designated = R"(cudaLaunchAttribute cluster{};
  cluster.id = cudaLaunchAttributeClusterDimension;
  cluster.val.clusterDim = {16, 1, 1};
  cudaFuncSetAttribute(k<1>, cudaFuncAttributeNonPortableClusterSizeAllowed, 1);
  cudaLaunchConfig_t config{.gridDim = dim3(32), .blockDim = dim3(32), .attrs = &cluster, .numAttrs = 1};)";
  const std::string threeWide = R"(cudaFuncSetAttribute(k, cudaFuncAttributeRequiredClusterWidth, 3);
  cudaFuncSetAttribute(k, cudaFuncAttributeRequiredClusterHeight, 1);
  cudaFuncSetAttribute(k, cudaFuncAttributeRequiredClusterDepth, 1);)";
  const std::string sized = markingKernel("__block_size__((128, 1, 1), (2, 1, 1))");
  return {{"SmallStack", "", ok, kernelWithStack(40'000), plain},
          {"StackOverTheMemory", "local-memory", "cudaErrorMemoryAllocation", kernelWithStack(400'000), plain},
          {"StackOverTheLimit", "local-memory", "cudaErrorInvalidValue", kernelWithStack(524'300), plain},
          {"Cluster16", "cluster", size, sixteen, plain},
          {"Cluster16OptedIn", "", ok, sixteen, optIn + plain},
          {"Cluster16OptedOut", "cluster", size, sixteen, optIn + optOut + plain},
          {"LaunchedAs12OptedIn", "", ok, any, optIn + launchInClustersOf(12)},
          {"LaunchedAs12", "cluster", size, any, launchInClustersOf(12)},
          {"LaunchedAs17OptedIn", "cluster", size, any, optIn + launchInClustersOf(17)},
          {"InstanceOptedIn", "", ok, generic, designated + "cudaLaunchKernelEx(&config, k<1>, a);"},
          {"AnotherInstanceOptedIn", "cluster", size, generic, designated + "cudaLaunchKernelEx(&config, k<2>, a);"},
          {"ClusterAsAttribute", "", ok, any, threeWide + "k<<<33, 32>>>(a);"},
          {"ClusterAsAttributeNotDividing", "cluster", size, any, threeWide + plain},
          {"RequiredCluster", "", ok, markingKernel("__cluster_dims__(2, 1, 1)"), launchInClustersOf(2)},
          {"AnotherCluster", "cluster", size, markingKernel("__cluster_dims__(2, 1, 1)"), launchInClustersOf(4)},
          {"OpenCluster", "", ok, markingKernel("__cluster_dims__()"), launchInClustersOf(4)},
          {"OpenClusterNotGiven", "cluster", size, markingKernel("__cluster_dims__()"), plain},
          {"BoundedCluster", "", ok, markingKernel("__launch_bounds__(32, 1, 4)"), launchInClustersOf(4)},
          {"ClusterOverItsBound", "cluster", size, markingKernel("__launch_bounds__(32, 1, 2)"), launchInClustersOf(4)},
          {"BlockSize", "", ok, sized, "k<<<3>>>(a);"},
          {"AnotherBlockSize", "required-block", "cudaErrorInvalidValue", sized, "k<<<4, 64>>>(a);"},
          {"OlderWithPtx", "", ok, any, plain, "-arch=sm_80"},
          {"OlderWithoutPtx", "architecture", noImage, any, plain, "-gencode arch=compute_80,code=sm_80"},
          {"Newer", "architecture", noImage, any, plain, "-arch=sm_100"},
          {"OwnFeatures", "", ok, any, plain, "-gencode arch=compute_90a,code=sm_90a"},
          {"OneOfSeveral", "", ok, any, plain, "-gencode arch=compute_100,code=sm_100 -arch=sm_86"}};
}

bool runsInShell(const std::string& command) { return std::system(command.c_str()) == 0; }

class KernelRules : public testing::TestWithParam<RuleCase> {
 protected:
  [[nodiscard]] json ask(const char* command, const char* where) const {
    return askLaunchlab({command, source, "--option=" + GetParam().options, "--on", where});
  }

  TemporaryFolder folder;
  const std::string source = folder.write("k.cu", fmt::format(R"(#include <cstdio>
{}
int main() {{
  int* a;
  cudaMalloc(&a, 4096 * sizeof(int));
  cudaMemset(a, 0, 4096 * sizeof(int));
  {}
  printf("%s", cudaGetErrorName(cudaGetLastError()));
}}
)",
                                                              GetParam().kernel, GetParam().launch));
};

TEST_P(KernelRules, AreFoundInTheProgram) {
  const FakeDriver driver("no-gpu");
  const json answer = ask("check", "sim");
  EXPECT_EQ(joined(kindsOf(answer), " "), GetParam().kind) << answer;
  EXPECT_THAT(kindsOf(answer, "warning"), IsEmpty()) << answer;
  EXPECT_EQ(answer["cuda_error"], GetParam().error);
}

TEST_P(KernelRules, AgreeWithARealGpu) {
  SKIP_WITHOUT_GPU();
  if (realGpus().gpus[0].architecture != 90) GTEST_SKIP() << "The programs are built for compute capability 9.0.";
  if (!runsInShell("command -v nvcc >/dev/null")) GTEST_SKIP() << "Needs nvcc.";
  ASSERT_TRUE(runsInShell(
      fmt::format("cd '{}' && nvcc -w {} k.cu -o k && ./k >answer", folder.path().string(), GetParam().options)));
  const std::string real = readFile(folder.path() / "answer");
  EXPECT_EQ(ask("check", "gpu")["cuda_error"], real);
  const json run = ask("run", "gpu");
  EXPECT_EQ(run["cuda_error"], real) << run;
}

INSTANTIATE_TEST_SUITE_P(, KernelRules, testing::ValuesIn(ruleCases()),
                         [](const auto& given) { return given.param.name; });

class PtxRules : public testing::Test {
 protected:
  [[nodiscard]] std::string ptx(const std::string& target, const std::string& rest) const {
    return folder.write(
        "k.ptx", fmt::format(".version 8.6\n.target {}\n.address_size 64\n.visible .entry k() {}\n", target, rest));
  }

  [[nodiscard]] json ask(const char* command, const std::string& block, const std::string& device) const {
    const std::string file = folder.write(
        "k.toml", "format = 1\nsource = 'k.ptx'\nlaunch = [{ kernel = 'k', grid = 1, block = 32, args = [] }]\n");
    return askLaunchlab({command, file, "--block", block, "--device", device});
  }

  TemporaryFolder folder;
};

TEST_F(PtxRules, ARequiredBlockMustMatchOnEveryAxis) {
  const std::string file = ptx("sm_75", ".reqntid 64, 8 { ret; }");
  EXPECT_EQ(ask("check", "64,8", "T4")["status"], "ok");
  for (const char* block : {"512", "8,64", "64,4", "64,16"}) {
    const json answer = ask("check", block, "T4");
    EXPECT_THAT(kindsOf(answer), ElementsAre("required-block")) << block;
    EXPECT_THAT(answer["findings"][0]["fixes"][0]["label"], HasSubstr("64 × 8"));
  }
  EXPECT_EQ(askLaunchlab({"check", file})["launches"][0]["block"], json({64, 8, 1})) << "A draft takes it.";
}

TEST_F(PtxRules, TheTargetDecidesWhichCardsTakeIt) {
  const std::vector<std::tuple<std::string, std::string, bool>> cases{
      {"sm_80, debug", "RTX 5090", true}, {"sm_90", "3090", false},  {"sm_90a", "H200", true},
      {"sm_90a", "B200", false},          {"sm_100f", "B300", true}, {"sm_100f", "5090", false}};
  for (const auto& [target, card, runs] : cases) {
    std::ignore = ptx(target, "{ ret; }");
    const json answer = ask("run", "32", card);
    EXPECT_EQ(answer["cuda_error"], runs ? "cudaSuccess" : "cudaErrorInvalidPtx") << target << " on " << card;
    EXPECT_EQ(answer["exit"], runs ? 0 : 1) << answer;
  }
}

TEST_F(PtxRules, LocalArraysCount) {
  std::ignore = ptx("sm_75", "{ .local .align 4 .b8 depot[600000]; ret; }");
  EXPECT_THAT(kindsOf(ask("check", "32", "T4")), ElementsAre("local-memory"));
}

TEST_F(PtxRules, RequiredBlocksAgreeWithARealGpu) {
  SKIP_WITHOUT_GPU();
  std::ignore = ptx("sm_50", ".reqntid 64, 2 { ret; }");
  for (const char* block : {"64,2", "128", "2,64", "64", "64,4", "1"})
    EXPECT_EQ(ask("check", block, "gpu0")["cuda_error"], ask("run", block, "gpu0")["cuda_error"]) << block;
}

TEST_F(PtxRules, ABlockOfOneMeansTheRequiredOne) {
  folder.write("count.ptx", R"(.version 7.0
.target sm_75
.address_size 64
.visible .entry k(.param .u64 total) .reqntid 64, 2 {
  .reg .u64 %a;
  ld.param.u64 %a, [total];
  red.add.u32 [%a], 1;
  ret;
})");
  const std::string file = folder.write("count.toml", R"(format = 1
source = "count.ptx"
buffers.total = { type = "int32", shape = [1], expect = 128 }
launch = [{ kernel = "k", grid = 1, block = 1, args = ["total"] }])");
  for (const char* place : {"sim", "auto"})
    EXPECT_EQ(askLaunchlab({"run", file, "--on", place})["status"], "ok") << place;
}

TEST_F(PtxRules, TargetsAgreeWithARealGpu) {
  SKIP_WITHOUT_GPU();
  if (!runsInShell("command -v nvcc >/dev/null")) GTEST_SKIP() << "Needs nvcc.";
  folder.write("load.cu", R"(#include <cstdio>
#include <dlfcn.h>
int main() {
  cudaFree(nullptr);
  const auto load = (int (*)(void**, const char*))dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuModuleLoad");
  void* module;
  printf("%s", cudaGetErrorName((cudaError_t)load(&module, "k.ptx")));
})");
  const std::string there = fmt::format("cd '{}' && ", folder.path().string());
  ASSERT_TRUE(runsInShell(there + "nvcc -w load.cu -ldl -o load"));
  for (const char* target : {"sm_75", "sm_90", "sm_90a", "sm_100", "sm_100a"}) {
    std::ignore = ptx(target, "{ ret; }");
    ASSERT_TRUE(runsInShell(there + "./load >answer"));
    EXPECT_EQ(ask("check", "32", "gpu0")["cuda_error"], readFile(folder.path() / "answer")) << target;
  }
}

TEST(KernelAttributes, BlockSizeIsSimulatedInWholeClusters) {
  const TemporaryFolder folder;
  folder.write("k.cu", "__global__ void __block_size__((64, 1, 1), (2, 1, 1)) k(int* n) { atomicAdd(n, 1); }");
  const std::string file = folder.write("k.toml", R"(format = 1
source = "k.cu"
buffers.n = { type = "int32", shape = [1], init = 0, expect = [384] }
launch = [{ kernel = "k", grid = 3, block = 1, args = ["n"] }]
)");
  const json answer = askLaunchlab({"run", file, "--on", "sim", "--device", "sm_90"});
  EXPECT_EQ(answer["status"], "ok") << answer;
}

TEST(KernelAttributes, ATensorMapIsAnArgumentOf128Bytes) {
  const TemporaryFolder folder;
  const std::string source = folder.write("k.cu", R"(#include <cuda.h>
#include <cuda/barrier>
__global__ void k(const __grid_constant__ CUtensorMap map, cuuint64_t* out) { static_assert(sizeof map == 128); *out = 1; }
int main() {
  cuuint64_t* out;
  cudaMalloc(&out, 8);
  CUtensorMap map;
  cuTensorMapEncodeTiled(&map, CU_TENSOR_MAP_DATA_TYPE_INT32, 2, out);
  k<<<1, 1>>>(map, out);
})");
  const ScopedVariable withoutNvcc("LAUNCHLAB_NVCC", "off");
  const json answer = askLaunchlab({"check", source, "--device", "sm_90"});
  EXPECT_EQ(answer["status"], "ok") << answer;
}

TEST(KernelAttributes, TheOptInIsOfferedAndIsSureOnlyWhereDocumented) {
  const auto check = [](const char* card, std::vector<std::string> more) {
    more.insert(more.begin(), {"check", "--grid", "1600", "--block", "128", "--cluster", "16", "--device", card});
    return askLaunchlab(std::move(more));
  };
  EXPECT_THAT(check("B200", {})["findings"][0]["fixes"][0]["code"], HasSubstr("NonPortableClusterSizeAllowed"));
  EXPECT_THAT(kindsOf(check("B200", {"--non-portable-cluster"}), "warning"), IsEmpty());
  EXPECT_EQ(check("5090", {"--non-portable-cluster"})["status"], "ok");
  EXPECT_THAT(kindsOf(check("5090", {"--non-portable-cluster"}), "warning"), ElementsAre("cluster"));
  EXPECT_EQ(check("4090", {"--non-portable-cluster"})["status"], "rejected");
}

}  // namespace
}  // namespace launchlab::test
