#include "core/engine/explain.h"

#include <fmt/core.h>

#include "core/base/files.h"
#include "core/base/text.h"
#include "core/cuda/device/catalogue.h"
#include "core/cuda/launch/cuda_error.h"
#include "tests/support/environment.h"
#include "tests/support/matchers.h"
// After GoogleTest, which it builds on.
#include <rapidcheck/gtest.h>

namespace launchlab::test {
using namespace cuda;
using namespace experiment;
using namespace engine;
namespace {

Explanation explained(const std::string& text, const GivenValues& given = {}) {
  return explain(text, {.device = defaultCard(), .given = given});
}

/// "k 4,1,1 256,1,1 0", or what is missing.
std::string launchesIn(const std::string& text, const GivenValues& given = {}) {
  std::vector<std::string> all;
  for (const PastedLaunch& launch : explained(text, given).launches) {
    const std::optional<LaunchConfig>& c = launch.config;
    std::vector<std::string> names = launch.unknownNames;
    std::sort(names.begin(), names.end());
    all.push_back(c ? fmt::format("{} {},{},{} {},{},{} {}{}", launch.kernel, c->grid[0], c->grid[1], c->grid[2],
                                  c->block[0], c->block[1], c->block[2], c->shared, c->optIn ? " opt-in" : "")
                    : "needs " + joined(names, " "));
  }
  return joined(all, "; ");
}

std::string errorsOf(const std::string& text) {
  std::vector<std::string> names;
  for (const KnownError& error : explained(text).errors)
    names.push_back(error.name.empty() ? error.heading() : error.name);
  return joined(names, " ");
}

using Examples = std::vector<std::pair<std::string, std::string>>;

}  // namespace

TEST(PastedLaunches, AreReadAsPeopleWriteThem) {
  for (const auto& [text, want] : Examples{
           {"k<<<256, 200, 110082>>>(...)", "k 256,1,1 200,1,1 110082"},
           {"k << <2, dim3(32,32) >> > (a, b);", "k 2,1,1 32,32,1 0"},
           {"k&lt;&lt;&lt;2, 64&gt;&gt;&gt;(a);", "k 2,1,1 64,1,1 0"},
           {"<<<1, 2048>>>", "kernel 1,1,1 2048,1,1 0"},
           {"Why doesn't my call k<<<1, 2048>>>(a) work? It's odd.", "k 1,1,1 2048,1,1 0"},
           {"With `n = 1000` I call `k<<<n / 256, 256>>>(a)`.", "k 3,1,1 256,1,1 0"},
           {"> int n = 1 << 20;\r\n> k<<<(n + 255) / 256, 256>>>(a);\r\n", "k 4096,1,1 256,1,1 0"},
           {"#define N 1000\nk<<<ceil(N / 256.0), 256u, 256 * sizeof(float)>>>(a);", "k 4,1,1 256,1,1 1024"},
           {"My code is\ndim3 b{8, 4};\nb.x = 16;\nand then\nk<<<(int)2.5, b>>>(a,\n  c);", "k 2,1,1 16,4,1 0"},
           {"dim3 b(8, 4)\nk\n  <<<3,\n  b\n  >>>(a);", "k 3,1,1 8,4,1 0"},
           {"cudaFuncSetAttribute(k, cudaFuncAttributeMaxDynamicSharedMemorySize, 65536);\nk<<<1, 32, 65536, s>>>();",
            "k 1,1,1 32,1,1 65536 opt-in"},
           {"a<<<1, 32>>>(); b<<<2, 64>>>();\na<<<1, 32>>>();", "a 1,1,1 32,1,1 0; b 2,1,1 64,1,1 0"},
           {"k<<<n / b.x, b>>>(a);", "needs b_x b_y b_z n"},
           {"k<<<1, 2, 8 * sizeof(T)>>>(a);", "needs sizeof_T"},
           {"typedef double real;\nk<<<1, 2, sizeof(real) + sizeof(uint16_t)>>>(a);", "k 1,1,1 2,1,1 10"},
           {"scan<float, 256><<<1, 2>>>(a);", "scan 1,1,1 2,1,1 0"},
           {"// old<<<1, 1>>>();\nk<<<1, 2>>>();", "k 1,1,1 2,1,1 0"},
           {"k<<<(n + 255) / 256, threads>>>(a, other);", "needs n threads"}})
    EXPECT_EQ(launchesIn(text), want) << text;
  EXPECT_EQ(launchesIn("k<<<n / b.x, b>>>(a);", {{"n", {640}}, {"b", {32, 8}}}), "k 20,1,1 32,8,1 0");
}

TEST(PastedLaunches, FollowWhatIsDeclaredOutOfSight) {
  for (const auto& [text, want] :
       Examples{{"n = 1000;\nn += 24;\nk<<<n / 256, 256>>>(a);", "k 4,1,1 256,1,1 0"},
                {"f = 2.5;\nk<<<f * 2, 1>>>(a);", "k 5,1,1 1,1,1 0"},
                {"b = dim3(8, 4);\ng = {3, 2};\nk<<<g, b>>>(a);", "k 3,2,1 8,4,1 0"},
                {"b = 64;\nk<<<640 / b.x, b>>>(a);", "k 10,1,1 64,1,1 0"},
                {"b.x = 8;\nb.y = 4;\nk<<<1, b>>>(a);", "needs b_z"},
                {"a<<<1, t>>>();\nt = 64;\nb<<<1, t>>>();", "needs t; b 1,1,1 64,1,1 0"},
                {"float x[10];\nk<<<1, 2, sizeof(x)>>>(a);", "k 1,1,1 2,1,1 40"},
                {"struct P { double a; char b; };\nk<<<1, 2, sizeof(P)>>>(a);", "k 1,1,1 2,1,1 16"}})
    EXPECT_EQ(launchesIn(text), want) << text;
  EXPECT_EQ(launchesIn("n += 5;\nk<<<n, 1>>>(a);", {{"n", {2}}}), "k 7,1,1 1,1,1 0");
  EXPECT_EQ(launchesIn("k<<<(n + 255) / 256, 256>>>(a);", {{"n", {3'000'000'000}}}), "k 11718750,1,1 256,1,1 0");
  EXPECT_EQ(launchesIn("k<<<n / b.x, b>>>(a);", {{"n", {640}}, {"b", {32}}}), "k 20,1,1 32,1,1 0");
}

TEST(PastedLaunches, AskForWhatIsMissingAndTakeTheAnswer) {
  for (const auto& [text, name] :
       Examples{{"k<<<1, 1, sizeof(T)>>>(a);", "sizeof_T"},
                {"k<<<1, 1, sizeof x>>>(a);", "sizeof_x"},
                {"k<<<1, 1, sizeof(a[0])>>>(a);", "sizeof_a_0"},
                {"k<<<1, 1, sizeof(*a)>>>(a);", "sizeof_pointee_a"},
                {"k<<<1, 1, sizeof(lib::Item)>>>(a);", "sizeof_lib_Item"},
                {"template <class T> void f() { k<<<1, 1, sizeof(T)>>>(); }", "sizeof_T"},
                {"k<<<1, 1, config::bytes>>>(a);", "bytes"},
                {"k<<<1, 1, i>>>(a);", "i"},
                {"k<<<1, 1, (n < 512 ? n : 512)>>>(a);", "n"},
                {"int s = 8;\nswitch (mode) { case 0: s = 64; break; default: s = 32; }\nk<<<1, 1, s>>>(a);", "s"},
                {"k<<<1, 1, image->rows>>>(a);", "image_rows"},
                {"if (n > 5) s = 128; else s = 256;\nk<<<1, 1, s>>>(a);", "s"},
                {"int s = 64;\nif (n > 5) { s = 128; puts(\"big\"); }\nk<<<1, 1, s>>>(a);", "s"},
                {"int s = 1;\nwhile (s < n) s *= 2;\nk<<<1, 1, s>>>(a);", "s"}}) {
    EXPECT_EQ(launchesIn(text), "needs " + name) << text;
    EXPECT_EQ(launchesIn(text, {{name, {24}}}), "k 1,1,1 1,1,1 24") << text;
  }
  EXPECT_EQ(launchesIn("int n = argc > 1 ? atoi(argv[1]) : 64;\nk<<<1, n>>>();"), "k 1,1,1 64,1,1 0");
  EXPECT_EQ(launchesIn("k<<<a.n, b.n>>>();"), "needs a_n b_n");
  EXPECT_EQ(launchesIn("int s = 1;\nwhile (s < n) s *= 2;\nk<<<1, s>>>(a);", {{"n", {100}}}), "k 1,1,1 128,1,1 0");
}

TEST(PastedLaunches, ComeFromPythonToo) {
  for (const auto& [text, want] :
       Examples{{"k[32, 2048](a)", "k 32,1,1 2048,1,1 0"},
                {"k[32, 64]", "k 32,1,1 64,1,1 0"},
                {"n = 1_000_000  # it's big\nt = 256\nk[(n + t - 1) // t, t, 0, 4 * t](a)", "k 3907,1,1 256,1,1 1024"},
                {"t = (16, 8)\nw, h = 100, 2**6\ng = (math.ceil(w / t[0]),\n  -(-h // t[1]))\nk[g, t](a)",
                 "k 7,8,1 16,8,1 0"},
                {">>> k((5,), (1 << 5,), (x, y), shared_mem=128)", "k 5,1,1 32,1,1 128"},
                {"k.max_dynamic_shared_size_bytes = 65536\nk((1,), (32, 2), (x,), shared_mem=65536)",
                 "k 1,1,1 32,2,1 65536 opt-in"},
                {"f(drv.Out(c), np.int32(4), block=(400,1,1), grid=(3,1), shared=16)", "f 3,1,1 400,1,1 16"},
                {"k[(a.shape[0] + 31) // 32, len(b)](a)", "needs a_shape_0 len_b"},
                {"n = 4\nn += 1\nk[n, 32](a)", "needs n"},
                {"n = 4\nn = load(path)\nk[n, 32](a)", "needs n"},
                {"x = (1,\n\nplt.show(block=False)\nrun(a, b, args)", ""},
                {"k[pick(a), 32](a)", "needs launch_grid"},
                {"x = a[i, j]\nprint(a, b, c)\nnp.zeros((3, 4), (1,))", ""}})
    EXPECT_EQ(launchesIn(text), want) << text;
  EXPECT_EQ(launchesIn("k[a.size // t[1], t](a)", {{"a_size", {64}}, {"t", {4, 8}}}), "k 8,1,1 4,8,1 0");
}

RC_GTEST_PROP(PastedLaunches, MeanTheSameInEitherLanguage, ()) {
  const int n = *rc::gen::inRange(1, 2'000'000'000 / 2);
  const int t = *rc::gen::inRange(1, 3000);
  const std::string want = fmt::format("k {},1,1 {},1,1 0", (n + t - 1) / t, t);
  const std::string python = *rc::gen::element<std::string>("(n + t - 1) // t", "math.ceil(n / t)", "-(-n // t)");
  RC_ASSERT(launchesIn(fmt::format("n = {}\nt = {}\nk[{}, t](a)", n, t, python)) == want);
  RC_ASSERT(launchesIn(fmt::format("int n = {}, t = {};\nk<<<(n + t - 1) / t, t>>>(a);", n, t)) == want);
}

RC_GTEST_PROP(PastedText, OfAnyShapeIsExplainedOrLeftAlone, ()) {
  static const std::vector<std::string> pieces{"k",
                                               "<<<",
                                               ">>>",
                                               "(",
                                               ")",
                                               "[",
                                               "]",
                                               ",",
                                               "\n",
                                               ";",
                                               "=",
                                               "1",
                                               "0",
                                               "//",
                                               "/*",
                                               "*/",
                                               "{",
                                               "}",
                                               "'''",
                                               "#",
                                               "\\",
                                               " ",
                                               "**",
                                               "\"",
                                               "dim3",
                                               "-",
                                               "::",
                                               "block=",
                                               "\xFF",
                                               "Device 0: ",
                                               "error",
                                               ".",
                                               "<",
                                               ">",
                                               "99999999999999999999",
                                               "Major/Minor version number: 8.",
                                               "__global__",
                                               "CUDA_ERROR_",
                                               ") Multiprocessors"};
  const Explanation found =
      explained(joined(*rc::gen::container<std::vector<std::string>>(rc::gen::elementOf(pieces)), ""));
  for (const PastedLaunch& launch : found.launches) RC_ASSERT(launch.config.has_value() == launch.problem.empty());
}

TEST(PastedErrors, AreKnownInEveryUsualSpelling) {
  for (const auto& [text, want] : Examples{
           {"cudaErrorInvalidValue", "cudaErrorInvalidValue"},
           {"CUDA error 9", "cudaErrorInvalidConfiguration"},
           {"701", "cudaErrorLaunchOutOfResources"},
           {"CUDA error at a.cu:12 code=700(cudaErrorIllegalAddress) \"cudaFree(p)\"", "cudaErrorIllegalAddress"},
           {"cuda runtime error (77) : an illegal memory\naccess was encountered at x.cu:26",
            "cudaErrorIllegalAddress"},
           {"cuda runtime error (11) : invalid argument", "cudaErrorInvalidValue"},
           {"cudaMemcpy returned error code 77!", "cudaErrorIllegalAddress"},
           {"RuntimeError: CUDA error: device-side assert triggered\nCompile with `TORCH_USE_CUDA_DSA` to enable "
            "device-side assertions.",
            "cudaErrorAssert"},
           {"RuntimeError: CUDA error: misaligned address\nCompile with `TORCH_USE_CUDA_DSA` to enable device-side "
            "assertions.",
            "cudaErrorMisalignedAddress"},
           {"torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB", "cudaErrorMemoryAllocation"},
           {"cupy_backends.cuda.api.driver.CUDADriverError: CUDA_ERROR_INVALID_VALUE", "cudaErrorInvalidValue"},
           {"CudaAPIError: [701] Call to cuLaunchKernel results in CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES",
            "cudaErrorLaunchOutOfResources"},
           {"failed to synchronize: CUDA_ERROR_LAUNCH_FAILED", "cudaErrorLaunchFailure"},
           {"ResourceExhaustedError: OOM when allocating tensor", "cudaErrorMemoryAllocation"},
           {"what():  parallel_for failed: cudaErrorNoKernelImageForDevice", "cudaErrorNoKernelImageForDevice"},
           {"===== Invalid __global__ write of size 4 bytes\n===== Address 0x7f00 is out of bounds",
            "cudaErrorIllegalAddress"},
           {"===== Invalid __global__ read of size 16 bytes\n===== Address 0x7f08 is misaligned",
            "cudaErrorMisalignedAddress"},
           {"\x1B[31mSegmentation fault\x1B[0m (core dumped)", "Segmentation fault"},
           {"ptxas error   : Entry function '_Z1kv' uses too much shared data (0x10000 bytes)",
            "uses too much shared data"},
           {"invalid device ordinal, and later invalid argument", "cudaErrorInvalidDevice cudaErrorInvalidValue"},
           {"CUDA_ERROR_NOT_READY", "cudaErrorNotReady"},
           {"cudaError_t e = f(); CUDA_ERROR_CHECK(e); cudaErrorCheck(e);", ""},
           {"make: *** [cuda.o] Error 1", ""},
           {"CUDA error 0: no error", ""}})
    EXPECT_EQ(errorsOf(text), want) << text;
}

TEST(PastedErrors, EachEntryIsFoundByItsNameWordsAndNumbers) {
  for (const KnownError& error : knownErrors()) {
    std::vector<std::string> spellings = error.wordings;
    if (!error.name.empty()) spellings.push_back(error.name);
    if (errorWording(error.name) != error.name) spellings.push_back(errorWording(error.name));
    for (const int code : error.codes) spellings.push_back(fmt::format("CUDA error: {}", code));
    for (const std::string& spelling : spellings)
      EXPECT_EQ(errorsOf(spelling), error.name.empty() ? error.heading() : error.name) << spelling;
  }
}

TEST(PastedErrors, FollowTheRuntimeAndTheRestOfTheText) {
  const auto firstCause = [](const std::string& text) { return explained(text).errors.at(0).causes.at(0).finding; };
  EXPECT_EQ(firstCause("invalid argument"), "block-threads");
  EXPECT_EQ(firstCause("cudaMemcpy failed: invalid argument"), "copy-size");
  EXPECT_EQ(firstCause("k<<<1, 32, 60000>>>();\ninvalid argument"), "shared-opt-in");
  EXPECT_EQ(errorsIn("invalid argument", 12).at(0).causes.size(), 6U);
  EXPECT_EQ(errorsIn("invalid argument", 13).at(0).causes.size(), 10U);
  EXPECT_EQ(errorsIn("invalid configuration argument", 13).at(0).causes.size(), 4U);
}

TEST(PastedText, AWholePostIsUsedInFull) {
  const Explanation found =
      explained(readFile(dataPath("pasted/question.txt")) + readFile(dataPath("pasted/rtx3070.txt")));
  ASSERT_EQ(found.launches.size(), 1U);
  EXPECT_EQ(found.launches[0].config, (LaunchConfig{.grid = {30, 17, 1}, .block = {64, 64, 1}}));
  EXPECT_EQ(found.launches[0].prediction.device->name, "My GeForce RTX 3070");
  EXPECT_EQ(found.launches[0].prediction.cudaError, cuda_error::invalidConfiguration);
  ASSERT_EQ(found.errors.size(), 1U);
  EXPECT_THAT(found.errors[0].causes[0].evidence, HasSubstr("blur has this mistake"));
  EXPECT_THAT(found.source, IsEmpty());
}

TEST(PastedText, AKernelIsKeptWithItsProseAsComments) {
  const std::string kernel =
      "/* It sets\n   one */\ntemplate <class T>\n__global__ void k(T* a,\n  int n)\n{\n  if (n)\n    *a = 1;\n}\n";
  EXPECT_EQ(explained("Why isn't this working?\n" + kernel + "Thanks").source,
            "// Why isn't this working?\n" + kernel + "// Thanks\n");
  EXPECT_THAT(explained("__global__ void k(int* a);\nint main() { }").source, IsEmpty());
}

TEST(PastedText, GivenValuesAreNeverMisread) {
  EXPECT_THAT(parseGivenValue("n", "1 << 20"), ElementsAre(1 << 20));
  EXPECT_THAT(parseGivenValue("b", "32, 8"), ElementsAre(32, 8));
  for (const char* bad : {"", "many", "1,000", "1,2,3,4"})
    EXPECT_THAT(complaintOf([&] { parseGivenValue("n", bad); }), HasSubstr("n: '")) << bad;
}

}  // namespace launchlab::test
