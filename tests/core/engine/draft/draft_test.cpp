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

TEST(Draft, KeepsOneNumberThatFillsABufferAndGuessesAnyOtherData) {
  EXPECT_THAT(filledBy("", 500).guessed(), IsEmpty());
  EXPECT_THAT(filledBy("", 500).numbersOf("d"), testing::Each(0));
  const Drafted constant = filledBy("std::vector<float> v(n, 2.5f); h = v.data();", 500);
  EXPECT_THAT(constant.guessed(), IsEmpty());
  EXPECT_THAT(constant.numbersOf("d"), testing::Each(2.5));
  for (const char* code :
       {"for (int i = 0; i < n; i++) h[i] = 0.25f * i + 1;", "for (float* p = h; p != h + n;) *p++ = 1;",
        "for (int r = 0; r < n / 8; ++r) { float* row = h + r * 8; for (int c = 0; c < 8; ++c) row[c] = c; }",
        "for (int i = 0; i < n; i++) if (i == n - 1) h[i] = 5;", "auto set = [&](int i) { h[i] = 1; }; set(rand());",
        "int i = 0; while (more()) h[i++] = 1;", "std::fill(h, h + n, 3.f);", "h[3] = 100;", "memset(h, 1, 8);",
        "fread(h, 4, n, file);", "(pick() ? h : other)[1] = 2;", "file.read((char*)h, 4 * n);"})
    for (const int count : {16, 80'000})
      EXPECT_THAT(filledBy(code, count).guessed(), ElementsAre("buffers.d.init")) << code << " for " << count;
}

TEST(Draft, WorksOutAShortLoopOfArithmeticAndGuessesWhatOtherCodeSets) {
  const auto threadsAfter = [](const std::string& code) {
    return launching("int n = 100, t = 32; float h[5000];" + code, "scale<<<1, t>>>(d, n);");
  };
  for (const char* code :
       {"while (t < n) t *= 2;", "for (int each : {64, 128}) t = each;",
        "for (int i = 0; i < 5000; ++i) h[i] = t; t = 128;", "if (bad()) { t = 1; exit(1); } t *= 4;",
        "switch (n) { case 1: t = 1; break; case 100: t = 64; default: t *= 2; }"}) {
    EXPECT_EQ(threadsAfter(code).config().block[0], 128U) << code;
    EXPECT_THAT(threadsAfter(code).guessed(), IsEmpty()) << code;
  }
  for (const char* code :
       {"for (int i = 0; i < 5000; ++i) if (i == 4999) t = 64;", "for (int i = 0; i < 3; ++i) if (rand() % 2) ++t;",
        "if (load(h) > 0) t = 64; else t = 128;", "switch (pick()) { case 1: t = 64; }", "getSize(&t);",
        "std::vector<int> v; for (int i = 0; i < 64; ++i) v.push_back(i); t = v.size();",
        "auto find = [&] { for (int i = 0; i < 5000; ++i) if (h[i] > 0) return i; return 7; }; t = find();"})
    EXPECT_THAT(threadsAfter(code).guessed(), ElementsAre(testing::StartsWith("params."))) << code;
}

TEST(Draft, ReadsSizesThroughTheUsualCpp) {
  for (const char* code :
       {"enum { A = 94, B, C }; int main() { float* d; cudaMalloc(&d, 4 * C); scale<<<1, C>>>(d, C); }",
        "using Row = std::array<float, 96>; int main() { Row* d; cudaMalloc(&d, sizeof(Row)); scale<<<1, "
        "96>>>((float*)d, 1); }",
        "typedef struct { int n; float* p; } V; V make(int n) { V v; v.n = n; cudaMalloc(&v.p, n * sizeof *v.p); "
        "return v; }"
        "int main() { V v = make(96); scale<<<1, v.n>>>(v.p, v.n); }",
        "struct Base { static constexpr int half = 48; int n = 2 * half; };"
        "template <class T> class Job : public Base { T* p; public: Job() : p{nullptr} { cudaMalloc(&p, n * "
        "sizeof(T)); }"
        "void go() { scale<<<1, this->n>>>(p, n); } }; int main() { auto* job = new Job<float>; job->go(); }",
        "namespace a { constexpr int n = 96; } int main() try { float* d;"
        "if (auto e = cudaMalloc(reinterpret_cast<void**>(&d), a::n * 4); e != cudaSuccess) return 1;"
        "int m = a::n; void* args[] = {&d, &m}; cudaLaunchKernel((void*)scale, 1, dim3(m), args); } catch (...) {}",
        "float* d;\ncudaMalloc(&d, 384)\nscale<<<1, 96>>>(d, 96);"}) {
    const Drafted drafted = draftOf(scale + std::string(code));
    EXPECT_EQ(drafted.config().block, (Dim3{96, 1, 1})) << code;
    EXPECT_EQ(drafted.plan.buffers.at(0).bytes(), 384U) << code;
    EXPECT_THAT(drafted.guessed(), IsEmpty()) << code;
  }
}

TEST(Draft, JudgesOnlyAnUploadThatStandsAlone) {
  const auto uploading = [](const std::string& copies) {
    return draftOf(fmt::format("{}int main() {{ float *h = new float[6400], *d; cudaMalloc(&d, 25600); {} scale<<<1, "
                               "32>>>(d, 9); }}",
                               scale, copies))
        .plan.buffers.at(0)
        .copyBytes;
  };
  EXPECT_EQ(uploading("cudaMemcpy(d, h, 6400, cudaMemcpyHostToDevice);"), 6400U);
  for (const int pieces : {2, 64})
    EXPECT_EQ(uploading(fmt::format("int each = 6400 / {0}; for (int i = 0; i < {0}; ++i)"
                                    "cudaMemcpy(d + i * each, h + i * each, 4 * each, cudaMemcpyHostToDevice);",
                                    pieces)),
              25'600U);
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
  const Drafted same = launching("int n = 64;", "for (int k = 0; k < 50; ++k) scale<<<1, 32>>>(d, n);");
  ASSERT_EQ(same.plan.launches.size(), 1U);
  EXPECT_EQ(same.plan.launches[0].count(), 50U);
  const Drafted counted = launching("int n = 64;", "for (int k = 0; k < 50; ++k) scale<<<1, 32>>>(d, 2 * k + 1);");
  EXPECT_EQ(counted.plan.launches.at(9).steps.at(0).arguments[1].value, Scalar(int64_t{19}));
  EXPECT_THAT(counted.guessed(), ElementsAre("launch.9.repeat"));
  const Drafted unseen =
      draftOf(std::string(scale) + "void f(float* p) { for (int m = 900; m > 0; m /= 2) scale<<<1, m>>>(p, m); }");
  EXPECT_EQ(unseen.plan.buffers.size(), 1U);
  const Drafted endless = launching("int n = 64;", "do { scale<<<1, 32>>>(d, n); } while (!converged());");
  EXPECT_THAT(endless.guessed(), testing::ElementsAre("launch.0.repeat"));
}

TEST(Draft, KeepsALargeSize) {
  const Drafted large = launching("int n = 100000007;", "scale<<<n / 256, 256>>>(d, n);");
  EXPECT_THAT(large.guessed(), IsEmpty());
  EXPECT_EQ(resolve(large.experiment, defaultCard(), ProblemSize::Simulator).buffers[0].shape[0], 100'000'007U);
}

TEST(Draft, KnowsASymbolOnlyWhenOneNumberFillsIt) {
  const auto copying = [](const std::string& arguments) {
    return draftOf(fmt::format(R"(__constant__ int width, table[4]; __global__ void k() {{}}
      int main() {{ int one = 5; cudaMemcpyToSymbol({}); k<<<1, 1>>>(); }})",
                               arguments));
  };
  EXPECT_THAT(copying("width, &one, 4").guessed(), IsEmpty());
  EXPECT_THAT(copying("table, &one, 4").guessed(), ElementsAre("symbols.table"));
  EXPECT_THAT(copying("table, &one, 4, 8").guessed(), ElementsAre("symbols.table"));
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

TEST(Draft, SurvivesDeepNesting) {
  for (const auto& [open, close] :
       {std::pair("(", ")"), {"{", "}"}, {"if (n) ", ""}, {"-", ""}, {"n = ", ""}, {"v<", ">"}, {"[&] {", "}();"}}) {
    std::string code = "1";
    for (int level = 0; level < 1000; ++level) code = fmt::format("{}{}{}", open, code, close);
    EXPECT_EQ(launching("int n = 64;", "scale<<<1, 96>>>(d, n);" + code + ";").config().block[0], 96U) << open;
  }
}

TEST(Draft, SpendsNoStepsOnEndlessLoopsThatLaunchNothing) {
  std::string code = "__global__ void k(int* p) { p[threadIdx.x] = 1; }\nint main() { int* p;\n";
  for (int loop = 0; loop < 40; ++loop) code += "do { cudaMalloc(&p, 96 * sizeof(int)); } while (1);\n";
  EXPECT_EQ(draftOf(code + "k<<<1, 96>>>(p); }").config().block[0], 96U);
}

TEST(Draft, GuessesWhatARecursionWorksOutOrChanges) {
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
        
        {}
        cudaMalloc(&d, sizeof host); cudaMemcpy(d, host, sizeof host, cudaMemcpyHostToDevice);
        scale<<<1, threads>>>(d, 100000); }})",
                               scale, work));
  };
  EXPECT_THAT(program("threads = fib(10);").guessed(), ElementsAre("params.threads"));
  EXPECT_THAT(program("count(35); threads = calls;").guessed(), ElementsAre("params.calls"));
  const Drafted reading = program("sum(host, 100000); fib(35);");
  EXPECT_THAT(reading.guessed(), IsEmpty());

  const Drafted writing = program("mix(0, 100000);");
  EXPECT_EQ(writing.config().block[0], 96U);
  EXPECT_THAT(writing.guessed(), ElementsAre("buffers.d.init"));
}

}  // namespace
}  // namespace launchlab::test
