#include "core/base/files.h"
#include "core/cuda/compile/compiler.h"
#include "core/cuda/compile/cuda_install.h"
#include "core/cuda/compile/nvcc.h"
#include "core/cuda/source/options.h"
#include "core/experiment/plan.h"
#include "core/experiment/sources.h"
#include "tests/support/environment.h"
#include "tests/support/matchers.h"

namespace launchlab::test {
using namespace cuda;
using namespace experiment;
namespace {
using testing::Not;
using testing::StartsWith;

class OrdinaryFile : public testing::Test {
 protected:
  /// With a host side that no compiler would accept.
  static Program compiled(const std::string& source, const std::string& kernel = "k",
                          const std::vector<std::string>& options = {}) {
    return compileProgram({.sources = {"k.cu", source + "\n#include <stdio.h>\nint main() { cudaThreadSynchronize() }"},
                           .architecture = 90,
                           .options = options,
                           .kernels = {kernel}});
  }

  /// The value of a constant expression, read from a kernel's bounds.
  static uint64_t valueOf(const std::string& expression, const std::string& before,
                          const std::vector<std::string>& options = {}) {
    const Program program =
        compiled(before + "\n__global__ void __launch_bounds__(" + expression + ") k() {}", "k", options);
    EXPECT_EQ(program.failure, "");
    return program.failure.empty() ? program.kernels.at("k").facts.maxThreads : 0;
  }

  ScopedVariable noNvcc{"LAUNCHLAB_NVCC", "off"};
};

}  // namespace

TEST_F(OrdinaryFile, EveryStudentsProgramCompiles) {
  int programs = 0;
  for (const auto& entry : std::filesystem::directory_iterator(dataPath("students"))) {
    if (entry.path().extension() != ".cu") continue;
    const Program program = compileProgram({.sources = loadSources({.source = entry.path()}), .architecture = 90});
    EXPECT_EQ(program.failure, "");
    EXPECT_THAT(program.compiler, StartsWith("NVRTC"));
    ++programs;
  }
  EXPECT_GE(programs, 20);
}

TEST_F(OrdinaryFile, HasWhatDeviceCodeTakesFromStandardHeaders) {
  EXPECT_EQ(compiled(R"(#include <helper_math.h>
using namespace std;
typedef unsigned long uint64_t;
struct P { char c; int i; };
__global__ void k(float* f, std::int64_t n, uint u, uint64_t w, float3 v) {
  const float top = std::numeric_limits<float>::max(), none = NAN;
  f[0] = std::min(f[1], top) + pow(2, u) + pow(f[0], 0.5) + std::sqrt(u) + std::abs(n) + max(n, 1L) + none - INFINITY;
  swap(f[2], f[3]);
  register double old = ldexp(1, u);
  f[4] = M_PI * INT_MAX / RAND_MAX + offsetof(P, i) + std::max({1, 2, 3}) + std::isnan(f[5]) + std::pow(f[6], 2);
  v += 2 * normalize(cross(v, make_float3(1))) - make_float3(make_float4(v, 1));
  f[7] = [] __device__(auto x) { return clamp(x, 0.f, 1.f); }(dot(v, v));
})")
                .failure,
            "");
}

TEST_F(OrdinaryFile, APyTorchKernelMayTakeAccessors) {
  EXPECT_EQ(compiled(R"(#include <torch/extension.h>
template <class T> __global__ void k(torch::PackedTensorAccessor32<T, 2, torch::RestrictPtrTraits> a, at::Half* h) {
  a[1][a.size(1) - 1] = 1 / h[0];
})",
                     "k<float>")
                .failure,
            "");
}

TEST_F(OrdinaryFile, TestsForTheCompilerAndTheSystemGoAsUnderNvcc) {
  EXPECT_EQ(valueOf("A + B",
                    "#if defined(__NVCC__) && __linux__ && CUDA_VERSION > 9000\nconst int A = 32;\n#endif\n"
                    "#ifndef _WIN32\n#error Windows only\n#endif\nenum { B = 64 };"),
            96U);
}

TEST_F(OrdinaryFile, HostMembersLeaveTheLayoutAlone) {
  EXPECT_EQ(valueOf("sizeof(S)", "struct S { virtual void show() { std::cout << 1; } int x; };"), 16U);
  EXPECT_EQ(valueOf("sizeof(S)", "struct S { std::string name = \"s\"; std::vector<int> all; FILE* log; };"), 64U);
}

TEST_F(OrdinaryFile, AMemberMayPointToAHostType) {
  const std::string holder = "#include <opencv2/core.hpp>\nstruct S { cv::Mat* picture; int n; };";
  EXPECT_EQ(valueOf("sizeof(S)", holder), 16U);
  EXPECT_THAT(compiled(holder + "\n__global__ void k(S s) { s.picture->rows = 1; }").failure,
              AllOf(StartsWith("k.cu:2: "), HasSubstr("opencv2/core.hpp")));
}

TEST_F(OrdinaryFile, AHostArrayMayBeMeasuredButNotRead) {
  const std::string array = "float h[64]; int const n = sizeof(h) / sizeof(h[0]), *other;";
  EXPECT_EQ(valueOf("n", array), 64U);
  EXPECT_THAT(compiled(array + "\n__global__ void k(float* p) { *p = h[n - 1]; }").failure, HasSubstr("host variable"));
}

TEST_F(OrdinaryFile, ATemplatesArgumentsReachTypesAndMacros) {
  EXPECT_EQ(compiled("struct Add {}; const int n = 4;\n#define WIDTH (2 * n)\n"
                     "template <class, class, int> __global__ void k() {}",
                     "k<Add, uint8_t, WIDTH>")
                .failure,
            "");
}

TEST_F(OrdinaryFile, MistakesInUnusedCodeDoNotStopAKernel) {
  const std::string source = R"(const int n = atoi("4");
struct S {
  int x;
  __host__ __device__ void fill() { x = rand(); }
};
__device__ int helper() { return nonsense; }
__global__ void broken(int* p) { *p = helper(); }
__global__ void greedy(int* p) { __shared__ int s[99999]; s[*p] = 1; *p = s[p[1]]; }
__global__ void k(S* s, int n) { s->x = n; }
__global__ void filler(S* s) { s->fill(); })";
  EXPECT_EQ(compiled(source).failure, "");
  EXPECT_EQ(compiled(source, "broken").failure, "k.cu:6: identifier \"nonsense\" is undefined");
  EXPECT_THAT(compiled(source, "filler").failure, StartsWith("k.cu:4: identifier \"rand\""));
  EXPECT_THAT(compiled(source, "greedy").failure, HasSubstr("too much shared data"));
}

TEST_F(OrdinaryFile, NothingStandsInForCodeThatFails) {
  const std::string kernel = "\n__global__ void k(float* p) { *p = f(*p); }";
  EXPECT_THAT(
      compiled("__device__ double f(double) { return 1; }\n__device__ float f(float) { return x; }" + kernel).failure,
      StartsWith("k.cu:2: "));
  EXPECT_THAT(compiled("template <class T> struct A { static const int v = 1; };\n"
                       "template <> struct A<float> { static const int v = x; };\n"
                       "__device__ float f(float) { return A<float>::v; }" +
                       kernel)
                  .failure,
              StartsWith("k.cu:2: "));
  EXPECT_THAT(compiled("static_assert(1 > 2, \"no\");\n__global__ void k() {}").failure, StartsWith("k.cu:1: static"));
}

TEST_F(OrdinaryFile, FailuresNameTheirCause) {
  const std::string use = "\n__global__ void k(int* p) { *p = ";
  EXPECT_THAT(compiled("#include \"book.h\"" + use + "SIZE; }").failure,
              AllOf(StartsWith("k.cu:2: "), HasSubstr("not found: book.h."), Not(HasSubstr("stdio"))));
  EXPECT_THAT(compiled("int n = 4;" + use + "n; }").failure, HasSubstr("'n' (k.cu:1) is a host variable"));
  EXPECT_THAT(compiled("int f() { return 1; }" + use + "f(); }").failure, HasSubstr("is a host function"));
  EXPECT_THAT(compiled("texture<int, 1> t;" + use + "tex1Dfetch(t, 0); }").failure, HasSubstr("texture or surface"));
  EXPECT_THAT(compiled("__global__ void c() {}" + use + "1; c<<<1, 1>>>(); }").failure,
              HasSubstr("dynamic parallelism"));
  EXPECT_THAT(compiled("__global__ void c() {}" + use + "1;\nc\n<<<1, 1>>>\n(); }").failure,
              HasSubstr("dynamic parallelism"));
  EXPECT_THAT(compiled("template <class T> struct V; template <class T> __device__ int operator<<(V<T>&, int);\n"
                       "template <class T> struct V { friend __device__ int operator<<<T>(V<T>&, int); foo x; };" +
                       use + "sizeof(V<int>); }")
                  .failure,
              AllOf(HasSubstr("foo"), Not(HasSubstr("dynamic parallelism"))));
  const std::string nested = "namespace a { template <int> __global__ void reduce() {} }";
  for (const std::string name : {"reduce<1>", "a::reduse<1>", "b::reduce<1>"})
    EXPECT_THAT(compiled(nested, name).failure, HasSubstr("Did you mean 'a::reduce'?")) << name;
}

TEST_F(OrdinaryFile, AnExperimentsDefineWinsOverTheSources) {
  EXPECT_EQ(valueOf("N", "#define N 32", {"-DN=64"}), 64U);
  EXPECT_EQ(valueOf("N", "#undef N\n#define N 32", {"-DN=64"}), 32U);
  EXPECT_EQ(valueOf("N", "#define N 32", separateOptions({"-DN=64"})), 32U);
  const Program deviceOnly =
      compileProgram({.sources = {"k.cu", "#define N 32\n__global__ void __launch_bounds__(N) k() {}"},
                      .architecture = 90,
                      .options = {"-DN=64"},
                      .kernels = {"k"}});
  EXPECT_EQ(deviceOnly.kernels.at("k").facts.maxThreads, 64U);
}

TEST_F(OrdinaryFile, ParametersChooseAnOverload) {
  const std::string source = "__global__ void add(float*, int) {}\n__global__ void add(double*) {}";
  EXPECT_EQ(compiled(source, "add(float*, int)").kernels.at("add(float*, int)").symbol, "_Z3addPfi");
  EXPECT_THAT(compiled(source, "add").failure, HasSubstr("overloaded"));
}

TEST_F(OrdinaryFile, APastedIncludeFolderIsRelativeToTheExperiment) {
  const TemporaryFolder folder;
  folder.write("my headers/size.h", "#define N 96\nvoid host() {}");
  folder.write("src/k.cu", "#include <size.h>\n__global__ void __launch_bounds__(N) k() {}");
  const Experiment experiment = parseExperiment({folder.path() / "e.toml", R"(format = 1
source = "src/k.cu"
compiler.options = ["-O3 -I my headers -arch=sm_52"]
launch = [{ kernel = "k", grid = 1, block = 1 }])"});
  const Program program =
      compileProgram({loadSources(experiment), 90, separateOptions(experiment.compilerOptions), {"k"}});
  ASSERT_EQ(program.failure, "");
  EXPECT_EQ(program.kernels.at("k").facts.maxThreads, 96U);
}

TEST_F(OrdinaryFile, NvccTakesOverWhereNvrtcLacksALibrary) {
  const std::string source = R"(#include <ratio>
__constant__ float table[4];
template <class T> __global__ void k(T* p, int n) {
  __shared__ T s[std::kilo::num];
  s[n] = table[n];
  __syncthreads();
  *p = s[0];
}
int main() { cudaThreadSynchronize(); })";
  const CompileRequest request{{"k.cu", source}, 90, {}, {"k<float>"}, {"table"}};
  EXPECT_THAT(compileProgram(request).failure, StartsWith("k.cu:4: "));
  const ScopedVariable anyNvcc("LAUNCHLAB_NVCC", "");
  if (!findNvcc(findCudaInstall().value_or(CudaInstall{.includeFolders = {""}}))) GTEST_SKIP() << "Needs nvcc.";
  const Program program = compileProgram(request);
  ASSERT_EQ(program.failure, "");
  EXPECT_EQ(program.compiler, "nvcc");
  EXPECT_EQ(program.kernels.at("k<float>").facts.staticShared, 4000U);
  EXPECT_EQ(program.kernels.at("k<float>").parameters.at(0).element, ElementType::Float32);
  EXPECT_EQ(program.variables.at("table").bytes, 16U);
  EXPECT_THAT(program.ptx, HasSubstr("k.cu\""));
  EXPECT_NE(program.cubin, "");
}

TEST_F(OrdinaryFile, APlainMistakeDoesNotWaitForNvcc) {
  const TemporaryFolder folder;
  const std::string fake = folder.write("nvcc", "#!/bin/sh\ntouch \"$0.ran\"\nexit 1\n");
  std::filesystem::permissions(fake, std::filesystem::perms::owner_all);
  const ScopedVariable nvcc("LAUNCHLAB_NVCC", fake);
  for (const std::string body : {"*p = typo;", "*p = 1", "*p = std::min(1, typo);"})
    EXPECT_THAT(compiled("__global__ void k(int* p) { " + body + " }").failure, StartsWith("k.cu:1: "));
  EXPECT_FALSE(std::filesystem::exists(fake + ".ran"));
  EXPECT_THAT(compiled("__global__ void k(int* p) { *p = std::gcd(2, 4); }").failure, StartsWith("k.cu:1: "));
  EXPECT_TRUE(std::filesystem::exists(fake + ".ran"));
}

TEST_F(OrdinaryFile, AHeaderNamedByAnOptionIsFoundFromTheExperimentAndFollowedWhenItChanges) {
  const TemporaryFolder folder;
  folder.write("src/k.cu",
               "#if WIDE\n__global__ void __launch_bounds__(SIZE) k() {}\n#endif\nint main() { puts(\"\"); }");
  for (const uint64_t size : {64, 96}) {
    folder.write("first.h", "#include <stdio.h>\n#define WIDE 1\n#define SIZE " + std::to_string(size));
    const Experiment experiment{
        .folder = folder.path(), .source = folder.path() / "src/k.cu", .compilerOptions = {"-include first.h"}};
    CompileRequest request = compileRequest(experiment, {}, loadSources(experiment), 90);
    request.kernels = {"k"};
    const Program program = compileProgram(request);
    ASSERT_EQ(program.failure, "");
    EXPECT_EQ(program.kernels.at("k").facts.maxThreads, size);
  }
}

}  // namespace launchlab::test
