#include "core/cuda/compile/compiler.h"

#include "core/base/files.h"
#include "core/cuda/compile/signature.h"
#include "core/experiment/check/check.h"
#include "core/experiment/sources.h"
#include "core/sim/ptx/module.h"
#include "tests/support/environment.h"
#include "tests/support/matchers.h"
// After GoogleTest, which it builds on.
#include <rapidcheck/gtest.h>

namespace launchlab::test {
using namespace cuda;
using namespace experiment;
namespace {

Program compiled(const std::string& source, const std::string& kernel, int architecture = 90) {
  return compileProgram({.sources = {"k.cu", source}, .architecture = architecture, .kernels = {kernel}});
}

const std::string staged = R"(
template <class T, int N>
__global__ void __launch_bounds__(128) stage(const T* __restrict__ in, T* out, unsigned char flag, double scale) {
  __shared__ T tile[N];
  tile[threadIdx.x] = in[threadIdx.x];
  __syncthreads();
  out[threadIdx.x] = flag ? tile[N - 1 - threadIdx.x] * scale : 0;
})";

}  // namespace

TEST(Compiler, ReportsWhatAKernelNeeds) {
  const Kernel kernel = compiled(staged, "stage<float, 100>").kernels.at("stage<float, 100>");
  EXPECT_EQ(kernel.facts.staticShared, 400U);
  EXPECT_EQ(kernel.facts.maxThreads, 128U);
  EXPECT_EQ(kernel.facts.parameterBytes, 32U);
  EXPECT_THAT(kernel.facts.registers, AllOf(testing::Gt(4U), testing::Lt(40U)));
  EXPECT_FALSE(kernel.facts.registersEstimated);
  EXPECT_EQ(formatSignature("stage", kernel), "stage(float const*, float*, unsigned char, double)");
  EXPECT_FALSE(kernel.parameters[0].mayWrite);
  EXPECT_TRUE(kernel.parameters[1].mayWrite);
}

TEST(Compiler, KnowsTheTypesOfAnExternCKernel) {
  const Kernel kernel =
      compiled("extern \"C\" __global__ void k(unsigned n, float2 p, int (*rows)[4]) {}", "k").kernels.at("k");
  EXPECT_EQ(kernel.parameters[0].element, ElementType::UInt32);
  EXPECT_EQ(kernel.parameters[1].kind, KernelParameter::Kind::Record);
  EXPECT_EQ(kernel.parameters[2].kind, KernelParameter::Kind::Pointer);
}

TEST(Compiler, EstimatesRegistersForACardThatItCannotTarget) {
  EXPECT_TRUE(compiled(staged, "stage<int, 8>", 21).kernels.at("stage<int, 8>").facts.registersEstimated);
}

TEST(Compiler, FailuresSayWhere) {
  EXPECT_EQ(compiled("\n__global__ void k() { x = 1; }", "k").failure, "k.cu:2: identifier \"x\" is undefined");
  EXPECT_THAT(compiled("__global__ void k() {\n", "k").failure, testing::StartsWith("k.cu"));
  EXPECT_EQ(compiled("__global__ void saxpy() {}", "saxpi").failure,
            "k.cu: there is no kernel 'saxpi'. Did you mean 'saxpy'?");
  EXPECT_THAT(compiled(staged, "stage").failure, HasSubstr("template"));
}

TEST(Compiler, LimitsThatItEnforcesBecomeFindings) {
  EXPECT_TRUE(hasKind(findingsOfFailedCompile(compiled(staged, "stage<float, 20000>")), FindingKind::SharedLimit));
  EXPECT_TRUE(hasKind(findingsOfFailedCompile(compiled("struct S { char c[40000]; };\n__global__ void k(S s) {}", "k")),
                      FindingKind::ParamSize));
}

TEST(Compiler, TheCacheFollowsHeadersAndSurvivesDamage) {
  const TemporaryFolder folder;
  const ScopedVariable cache("XDG_CACHE_HOME", folder.path());
  const Experiment experiment{
      .source = folder.write(
          "k.cu", "#include \"sub/a.h\"\n#include \"size.h\"\n__global__ void __launch_bounds__(A + B) k() {}")};
  folder.write("sub/a.h", "#pragma once\n#include \"size.h\"\n");
  folder.write("size.h", "#define B 64\n");
  const auto bounds = [&] {
    return compileProgram({.sources = loadSources(experiment), .architecture = 90, .kernels = {"k"}})
        .kernels.at("k")
        .facts.maxThreads;
  };
  folder.write("sub/size.h", "#define A 32\n");
  EXPECT_EQ(bounds(), 96U);
  writeFileAtomically(std::filesystem::directory_iterator(cacheDirectory() / "programs")->path(), "junk");
  EXPECT_EQ(bounds(), 96U);
  folder.write("sub/size.h", "#define A 64\n");
  EXPECT_EQ(bounds(), 128U);
}

TEST(Compiler, DescribesAPtxSource) {
  const std::string ptx = compiled(staged, "stage<float, 100>").ptx;
  const Program program = compileProgram({.sources = {"k.ptx", ptx}, .kernels = {"stage<float, 100>"}});
  ASSERT_EQ(program.failure, "");
  EXPECT_EQ(program.kernels.at("stage<float, 100>").facts.staticShared, 400U);
  EXPECT_EQ(program.kernels.at("stage<float, 100>").parameters[3].element, ElementType::Float64);
}

RC_GTEST_PROP(Ptx, DamagedTextParsesOrGivesItsLine, ()) {
  static const std::string whole = compiled(staged, "stage<float, 100>").ptx;
  std::string text = whole;
  const auto place = rc::gen::resize(100, rc::gen::inRange<size_t>(0, whole.size()));
  text.erase(*place, *rc::gen::inRange<size_t>(0, 400));
  text.insert(std::min(*place, text.size()),
              *rc::gen::element<std::string>("{", "}", "(", "\"", "/*", ".entry", "[", ""));
  const std::string complaint = complaintOf([&] { const sim::ptx::Module module(text); });
  RC_ASSERT(complaint.starts_with("PTX line ") || complaint == "(nothing was thrown)");
}

}  // namespace launchlab::test
