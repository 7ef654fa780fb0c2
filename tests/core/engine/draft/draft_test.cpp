#include "core/experiment/draft/draft.h"

#include <fmt/core.h>
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "core/base/error.h"
#include "core/base/files.h"
#include "core/cuda/device/catalogue.h"
#include "core/engine/run/host_data.h"
#include "core/experiment/draft/fragment.h"
#include "core/experiment/resolve.h"
#include "tests/support/environment.h"
#include "tests/support/matchers.h"

namespace launchlab::test {
using namespace cuda;
using namespace experiment;
using namespace engine;
namespace {

struct Drafted {
  Experiment experiment;
  Plan plan;

  [[nodiscard]] const LaunchConfig& config(size_t launch = 0) const { return plan.launches.at(launch).config(); }
  [[nodiscard]] std::vector<std::string> guessed() const {
    std::vector<std::string> keys;
    keys.reserve(experiment.guesses.size());
    for (const Guess& guess : experiment.guesses) keys.push_back(guess.key);
    return keys;
  }
  [[nodiscard]] std::vector<double> numbersOf(const std::string& buffer) const {
    const Registry registry;
    const DataFiles files;
    HostData data(registry);
    data.use(plan, files);
    const std::shared_ptr<const Array> array = data.contents(*plan.findBuffer(buffer));
    std::vector<double> numbers;
    numbers.reserve(array->numbers());
    for (size_t i = 0; i < array->numbers(); ++i) numbers.push_back(static_cast<double>(array->at(i)));
    return numbers;
  }
};

Drafted draftOf(const std::string& code, const std::string& kernel = {}, const Edits& edits = {}) {
  const ExperimentFile file =
      draftExperiment("/none/program.cu", {.kernel = kernel, .unsaved = {{"/none/program.cu", code}}}).file;
  Drafted drafted{parseExperiment(file, edits)};
  drafted.plan = resolve(drafted.experiment, defaultCard(), ProblemSize::Full);
  return drafted;
}

constexpr const char* scale = "__global__ void scale(float* x, int n) { int i = threadIdx.x; if (i < n) x[i] *= 2; }\n";

/// `before` declares n, and `launch` may use it and d.
Drafted launching(const std::string& before, const std::string& launch, const Edits& edits = {}) {
  return draftOf(
      fmt::format("{}int main(int argc, char** argv) {{\n{}\nfloat* d; cudaMalloc((void**)&d, n * sizeof(float));"
                  "cudaMemset(d, 0, n * 4);\n{} }}",
                  scale, before, launch),
      {}, edits);
}

Drafted filledBy(const std::string& code, int count) {
  return draftOf(fmt::format(
      "{}int main() {{ const int n = {}; float* h = (float*)calloc(n, 4); {}\n float* d; cudaMalloc(&d, n * 4);"
      "cudaMemcpy(d, h, n * 4, cudaMemcpyHostToDevice); scale<<<1, 32>>>(d, n); }}",
      scale, count, code));
}

TEST(Draft, WorksOutEveryUsualWayToRoundAGridAndFollowsTheSize) {
  for (const char* launch :
       {"scale<<<(n + 255) / 256, 256>>>(d, n);", "scale << <(n - 1) / 256 + 1, 256 >> > (d, n);",
        "scale<<<ceil(n / 256.0), 256>>>(d, n);", "int t = 256; scale<<<(int)ceil((float)n / t), t>>>(d, n);",
        "int t = 256, b = n / t; if (n % t) b++; scale<<<b, t, 0, 0>>>(d, n);",
        "dim3 b(256), g; g.x = n / b.x + (n % b.x == 0 ? 0 : 1); scale<<<g, b>>>(d, n);",
        "auto up = [](int a, int b) { return (a + b - 1) / b; }; scale<<<up(n, 256), {256}>>>(d, n);",
        "scale<<<(n + 0xFF) >> 8, 1u << 8>>>(d, n);"}) {
    SCOPED_TRACE(launch);
    const Drafted drafted = launching("int n = 1000;", launch);
    EXPECT_EQ(drafted.config().grid, (Dim3{4, 1, 1}));
    EXPECT_EQ(drafted.config().block, (Dim3{256, 1, 1}));
    EXPECT_THAT(drafted.guessed(), IsEmpty());
    const Drafted larger = launching("int n = 1000;", launch, {{{"params"}, "n", "5120"}});
    EXPECT_EQ(larger.config().grid[0], 20U);
    EXPECT_EQ(larger.plan.buffers[0].shape, Shape{5120});
  }
}

TEST(Draft, KeepsTheProgramsMistakes) {
  EXPECT_EQ(launching("int n = 100;", "scale<<<n / 256, 256>>>(d, n);").config().grid[0], 0U);
  EXPECT_EQ(launching("int n = 1000;", "scale<<<ceil(n / 256), 256>>>(d, n);").config().grid[0], 3U);
  EXPECT_EQ(launching("int n = 9;", "dim3 b = (32, 16); scale<<<1, b>>>(d, n);").config().block, (Dim3{16, 1, 1}));
  EXPECT_EQ(launching("#define T 200 + 56\nint n = 1000;", "scale<<<n / T, T>>>(d, n);").config().grid[0], 61U);
  EXPECT_EQ(launching("int n = 9; char t = 300;", "scale<<<1, t>>>(d, n);").config().block[0], 44U);
}

TEST(Draft, MarksWhatComesFromOutsideUntilItIsSet) {
  const char* launch = "scale<<<(n + 63) / 64, 64>>>(d, n);";
  for (const char* before :
       {"if (argc < 2) return 1; int n = atoi(argv[1]);", "int n; scanf(\"%d\", &n);", "int n = 5; std::cin >> n;"}) {
    const Drafted drafted = launching(before, launch);
    ASSERT_THAT(drafted.guessed(), testing::ElementsAre("params.n")) << before;
    EXPECT_THAT(drafted.experiment.guesses[0].reason, HasSubstr("program.cu:3"));
    EXPECT_THAT(launching(before, launch, {{{"params"}, "n", "7"}}).guessed(), IsEmpty());
  }
  const Drafted defaulted = launching("int n = 640; if (argc > 1) n = atoi(argv[1]);", launch);
  EXPECT_EQ(defaulted.config().grid[0], 10U);
}

TEST(Draft, GivesBuffersTheProgramsOwnData) {
  const std::vector<std::pair<const char*, std::function<double(int, int)>>> fills{
      {"for (int i = 0; i < n; i++) h[i] = 0.25f * i + 1;", [](int i, int) { return (0.25 * i) + 1; }},
      {"for (int r = 0; r < n / 8; ++r) for (int c = 0; c < 8; ++c) h[r * 8 + c] = r - c;",
       [](int i, int) { return (i / 8) - (i % 8); }},
      {"for (int i = 1; i < n - 1; i += 2) if (i % 3 == 0) h[i] = 5; else h[i] = -1;",
       [](int i, int n) { return i % 2 == 0 || i == n - 1 ? 0 : (i % 3 == 0 ? 5 : -1); }},
      {"std::fill(h, h + n, 3.f); h[0] = 100;", [](int i, int) { return i == 0 ? 100 : 3; }},
      {"for (int i = n - 1; i >= 0; i--) h[i] = 2;", [](int, int) { return 2; }}};
  for (const auto& [code, want] : fills) {
    for (const int count : {16, 80'000}) {
      const Drafted drafted = filledBy(code, count);
      const std::vector<double> got = drafted.numbersOf("d");
      EXPECT_THAT(drafted.guessed(), IsEmpty()) << code;
      for (int i = 0; i < count; ++i) ASSERT_EQ(got[i], want(i, count)) << code << " at " << i << " of " << count;
    }
  }
  const char* running = "int sum = 0; for (int i = 0; i < n; i++) { sum += i; h[i] = sum; }";
  EXPECT_THAT(filledBy(running, 5).numbersOf("d"), testing::ElementsAre(0, 1, 3, 6, 10));
  EXPECT_THAT(filledBy(running, 80'000).guessed(), testing::ElementsAre("buffers.d.init"));
  EXPECT_THAT(filledBy("fread(h, 4, n, file);", 5).guessed(), testing::ElementsAre("buffers.d.init"));
  EXPECT_THAT(filledBy("for (int i = 0; i < n; i++) h[i] = rand() % 5 + 10;", 500).numbersOf("d"),
              testing::Each(testing::AllOf(testing::Ge(10), testing::Le(14))));
}

TEST(Draft, NeverPassesOffWhatItDidNotFollowAsTheProgramsOwn) {
  for (const char* change : {"h.erase(h.begin());", "h.insert(h.begin(), 0);", "std::reverse(h.begin(), h.end());",
                             "std::copy(from, to, std::back_inserter(h));", "load(h);", "cudaFree(d);"}) {
    const Drafted drafted =
        draftOf(fmt::format("{}int main() {{ std::vector<float> h = {{1, 2, 3}}; float* d; cudaMalloc(&d, 12); {} "
                            "cudaMemcpy(d, h.data(), 12, cudaMemcpyHostToDevice); scale<<<1, 32>>>(d, 3); }}",
                            scale, change));
    EXPECT_THAT(drafted.guessed(), Contains("buffers.d.init")) << change;
    EXPECT_FALSE(drafted.plan.buffers[0].overrunsHost()) << change;
  }
}

TEST(Draft, FollowsLoopsOfLaunches) {
  const Drafted halving = launching("int n = 64;", "for (int m = n; m > 8; m /= 2) scale<<<1, m>>>(d, m);");
  ASSERT_EQ(halving.plan.launches.size(), 3U);
  EXPECT_EQ(halving.config(2).block[0], 16U);
  const Drafted counted = launching("int n = 64;", "for (int k = 0; k < 50; ++k) scale<<<1, 32>>>(d, 2 * k + 1);");
  ASSERT_EQ(counted.plan.launches.size(), 1U);
  EXPECT_EQ(counted.plan.launches[0].steps.at(49).arguments[1].value, Scalar(int64_t{99}));
  const Drafted unseen =
      draftOf(std::string(scale) + "void f(float* p) { for (int m = 900; m > 0; m /= 2) scale<<<1, m>>>(p, m); }");
  EXPECT_EQ(unseen.plan.buffers.size(), 1U);
  const Drafted endless = launching("int n = 64;", "do { scale<<<1, 32>>>(d, n); } while (!converged());");
  EXPECT_THAT(endless.guessed(), testing::ElementsAre("launch.0.repeat"));
}

TEST(Draft, ShrinksForTheSimulatorOnlyWhenEverySizeFollows) {
  const Drafted tied = launching("int n = 100000007;", "scale<<<n / 256, 256>>>(d, n);");
  ASSERT_THAT(tied.guessed(), ElementsAre("simulator.n"));
  EXPECT_EQ(tied.config().grid[0], 390'625U);
  const uint64_t smaller = resolve(tied.experiment, defaultCard(), ProblemSize::Simulator).buffers[0].shape[0];
  EXPECT_LT(smaller, 10'000'000U);
  EXPECT_EQ(smaller % 256, 100'000'007U % 256);
  EXPECT_THAT(launching("int n = 100000007;", "scale<<<390625, 256>>>(d, 100000000);").guessed(), IsEmpty());
}

TEST(Draft, DoesNotTakeACopyIntoTheMiddleOfASymbolForItsStart) {
  const auto copying = [](int offset) {
    return draftOf(fmt::format(R"(__constant__ int table[4]; __global__ void k() {{}}
      int main() {{ int two[2] = {{5, 7}}; cudaMemcpyToSymbol(table, two, 8, {}); k<<<1, 1>>>(); }})",
                               offset));
  };
  EXPECT_THAT(copying(0).guessed(), IsEmpty());
  EXPECT_THAT(copying(8).guessed(), ElementsAre("symbols.table"));
}

TEST(Draft, TakesTemplateArgumentsFromTheLaunch) {
  const Drafted drafted = draftOf(R"(
    namespace lib { template <class T, int B, bool Fast = true> __global__ void sum(const T* in) {} }
    template <class Real> void go(int n) { Real* p; cudaMalloc(&p, n * sizeof *p); lib::sum<Real, 2 * 64><<<1, 128>>>(p); }
    template <typename T> __global__ void twice(T* x, T by) {}
    int main() { go<double>(32); unsigned short* s; cudaMalloc(&s, 8); twice<<<1, 4>>>(s, 3); })");
  EXPECT_EQ(drafted.plan.launches.at(0).kernel, "lib::sum<double, 128, true>");
  EXPECT_EQ(drafted.plan.launches.at(1).kernel, "twice<unsigned short>");
}

TEST(Draft, GuessesALaunchFromTheSignatureAlone) {
  const Drafted drafted = draftOf(R"(
    __global__ void other() {}
    __global__ void mul(const float* a, const float* b, float* c, int M, int N, int K) {
      int row = blockIdx.y * blockDim.y + threadIdx.y, col = blockIdx.x * blockDim.x + threadIdx.x;
      if (row >= M || col >= N) return;
      float sum = 0;
      for (int k = 0; k < K; ++k) sum += a[row * K + k] * b[k * N + col];
      c[row * N + col] = sum; })",
                                  "mul", {{{"params"}, "M", "20"}, {{"params"}, "N", "40"}, {{"params"}, "K", "3"}});
  EXPECT_EQ(drafted.plan.findBuffer("a")->shape, (Shape{20, 3}));
  EXPECT_EQ(drafted.plan.findBuffer("b")->shape, (Shape{3, 40}));
  EXPECT_EQ(drafted.plan.comparedBuffers(), std::set<std::string>{"c"});
  EXPECT_EQ(drafted.config().grid, (Dim3{3, 2, 1}));
  EXPECT_THAT(drafted.guessed(), testing::IsSupersetOf({"launch.0.grid", "launch.0.block", "buffers.a.shape"}));
}

TEST(Draft, ReadsAFragmentAndNamesWhatItLacks) {
  const char* post = "Why does this fail?\n  dim3 b(32, rows);\n  k<<<n / 32, b, 3 * sizeof(double)>>>(...);\nThanks";
  const FragmentLaunch open = readFragment(post, {}).launches.at(0);
  EXPECT_THAT(open.unknownNames, testing::UnorderedElementsAre("n", "rows"));
  EXPECT_EQ(open.grid[0].value, std::nullopt);
  const FragmentLaunch given = readFragment(post, {{"n", {320}}, {"rows", {64}}}).launches.at(0);
  EXPECT_EQ(given.grid[0].value, 10U);
  EXPECT_EQ(given.block[1].value, 64U);
  EXPECT_EQ(given.shared.value, 24U);
}

RC_GTEST_PROP(Draft, OfADamagedProgramIsAnExperimentOrAnError, ()) {
  const char* name = *rc::gen::element("tiled_matmul", "visual_studio", "template_reduce", "life_class", "mandelbrot");
  std::string code = readFile(dataPath(fmt::format("students/{}.cu", name)));
  for (int cuts = 0; cuts < 3; ++cuts) {
    const size_t at = *rc::gen::resize(100, rc::gen::inRange<size_t>(0, code.size()));
    code.replace(at, *rc::gen::inRange(0, 12), *rc::gen::element("", "{", ")", "<", "0", "*", "\"", "99999999999"));
  }
  ExperimentFile file;
  try {
    file = draftExperiment("/none/p.cu", {.unsaved = {{"/none/p.cu", code}}}).file;
  } catch (const InputError& error) {
    RC_SUCCEED_IF(std::string_view(error.what()).starts_with("/none/p.cu: "));
  }
  RC_ASSERT(!parseExperiment(file).launches.empty());
}

TEST(Draft, SpendsNoStepsOnEndlessLoopsThatLaunchNothing) {
  std::string code = "__global__ void k(int* p) { p[threadIdx.x] = 1; }\nint main() { int* p;\n";
  for (int loop = 0; loop < 40; ++loop) code += "do { cudaMalloc(&p, 96 * sizeof(int)); } while (1);\n";
  EXPECT_EQ(draftOf(code + "k<<<1, 96>>>(p); }").config().block[0], 96U);
}

TEST(Draft, FollowsAShortRecursionAndGivesUpALongOne) {
  const auto program = [](const std::string& work) {
    return draftOf(fmt::format(R"({}float host[100000]; int calls;
      int fib(int n) {{ return n < 2 ? n : fib(n - 1) + fib(n - 2); }}
      void count(int n) {{ ++calls; if (n > 1) {{ count(n - 1); count(n - 2); }} }}
      float sum(const float* x, int n) {{ return n == 1 ? x[0] : sum(x, n / 2) + sum(x + n / 2, n - n / 2); }}
      void mix(int low, int high) {{
        if (high - low < 2) return;
        int middle = (low + high) / 2;
        mix(low, middle); mix(middle, high);
        for (int i = low; i < middle; ++i) host[i] += host[high - 1 - i + low];
      }}
      int main() {{ int threads = 96; float* d;
        for (int i = 0; i < 100000; ++i) host[i] = i;
        {}
        cudaMalloc(&d, sizeof host); cudaMemcpy(d, host, sizeof host, cudaMemcpyHostToDevice);
        scale<<<1, threads>>>(d, 100000); }})",
                               scale, work));
  };
  EXPECT_EQ(program("threads = fib(10);").config().block[0], 55U);
  EXPECT_THAT(program("threads = fib(35);").guessed(), ElementsAre("params.threads"));
  EXPECT_THAT(program("count(35); threads = calls;").guessed(), ElementsAre("params.calls"));
  const Drafted reading = program("sum(host, 100000); fib(35);");
  EXPECT_THAT(reading.guessed(), IsEmpty());
  EXPECT_EQ(reading.numbersOf("d").back(), 99'999);
  const Drafted writing = program("mix(0, 100000);");
  EXPECT_EQ(writing.config().block[0], 96U);
  EXPECT_THAT(writing.guessed(), ElementsAre("buffers.d.init"));
}

}  // namespace
}  // namespace launchlab::test
