#include "core/cuda/source/device_code.h"

#include <gmock/gmock.h>

#include <algorithm>

#include "core/base/decoding.h"
#include "core/base/files.h"
#include "core/base/text.h"
#include "core/cuda/source/clean_source.h"
#include "core/cuda/source/options.h"
#include "tests/support/encoded.h"
#include "tests/support/environment.h"
#include "tests/support/matchers.h"
// After GoogleTest, which it builds on.
#include <rapidcheck/gtest.h>

namespace launchlab::test {
using namespace cuda;
namespace {
using namespace source;
using testing::ElementsAre;

std::string blanked(const std::string& text) {
  const Unit unit = preprocess("k.cu", text, {}, {});
  return DeviceCode(unit).texts({})[0];
}

/// The words that the compiler would see, with a space after each.
std::string wordsOf(const std::string& text) {
  std::string words;
  const Unit unit = preprocess("k.cu", text, {}, {});
  for (const Word& word : unit.words) words.append(word.text) += ' ';
  return words;
}

/// What stands between « and » must go, and the rest must stay.
void expectBlanked(const std::string& marked) {
  std::string whole;
  std::string kept;
  bool goes = false;
  for (std::string_view rest = marked; !rest.empty(); rest.remove_prefix(1)) {
    if (rest.starts_with("«") || rest.starts_with("»")) {
      goes = rest.starts_with("«");
      rest.remove_prefix(1);
      continue;
    }
    whole += rest[0];
    kept += goes && rest[0] != '\n' ? ' ' : rest[0];
  }
  EXPECT_EQ(blanked(whole), kept);
}

rc::Gen<std::string> fragments(std::vector<std::string> pieces) {
  return rc::gen::map(rc::gen::container<std::vector<std::string>>(rc::gen::elementOf(std::move(pieces))),
                      [](const std::vector<std::string>& chosen) {
                        std::string text;
                        for (const std::string& piece : chosen) text += piece + ' ';
                        return text;
                      });
}

const std::vector<std::string> cppPieces{"{",
                                         "}",
                                         "(",
                                         ")",
                                         "<",
                                         ">",
                                         "[",
                                         "]",
                                         ";",
                                         ",",
                                         ":",
                                         "::",
                                         "=",
                                         "*",
                                         "~",
                                         "\n",
                                         "a",
                                         "b",
                                         "1",
                                         "\"s\"",
                                         "struct",
                                         "enum",
                                         "const",
                                         "using",
                                         "namespace",
                                         "template",
                                         "operator",
                                         "typedef",
                                         "extern",
                                         "virtual",
                                         "public",
                                         "if",
                                         "__global__",
                                         "__device__",
                                         "static_assert",
                                         "\n#if 0\n",
                                         "\n#else\n",
                                         "\n#endif\n",
                                         "\n#pragma unroll\n"};

}  // namespace

TEST(Preprocessor, ExpandsMacrosAsTheCompilerDoes) {
  EXPECT_EQ(wordsOf("#define J(a, b) a##b\n#define N 4\n#define K(a) J(k, a)\nK(N) J(k, N) J(, x)"), "k4 kN x ");
  EXPECT_EQ(wordsOf("#define S(x) #x\n#define f f + g\n#define g f\nS(a \"b\") f S"), "\"a \\\"b\\\"\" f + f S ");
  EXPECT_EQ(wordsOf("#define P(f, ...) p(f, ##__VA_ARGS__)\n#define Q P\nP(a) Q(a, (b, c), d)"),
            "p ( a ) p ( a , ( b , c ) , d ) ");
}

TEST(Preprocessor, ChoosesBranches) {
  EXPECT_EQ(wordsOf("#define N 3\n#if (1 << N) > 7 && !defined(M) && N % 2\na\n#else\nb\n#endif"), "a ");
  EXPECT_EQ(wordsOf("#ifdef X\n#if 1\na\n#else\nb\n#endif\n#elif 1 / 0 ? 0 : -1 < 0\nc\n#else\nd\n#endif"), "c ");
}

TEST(Preprocessor, SurvivesMacrosThatDoubleAndHeadersThatIncludeThemselves) {
  std::string text = "#define M0 x\n";
  for (int i = 1; i < 50; ++i)
    text += "#define M" + std::to_string(i) + " M" + std::to_string(i - 1) + " M" + std::to_string(i - 1) + '\n';
  EXPECT_LT(preprocess("k.cu", text + "M49", {}, {}).words.size(), 10'000'000U);
  const std::string loop = "#include \"a\"\n#include \"a\"\nx";
  EXPECT_LT(preprocess("k.cu", loop, {{"a", loop}}, {}).words.size(), 100'000U);
}

TEST(DeviceCode, KeepsOnlyWhatTheDeviceReaches) {
  expectBlanked(R"(using namespace std; «using namespace cv; using std::cout;»
const int M = 4, N = M << 2; «const int unused = atoi("1"); float h[N]; dim3 grid(1, 2);»
typedef float real; «typedef std::vector<real> list;» enum { A, B }; «enum Other { C };»
namespace n { constexpr int twice(int x) { return 2 * x; } «void host() { k<< <1, 1>> >(0); }» }
extern "C" { __global__ void k(real* p) { p[n::twice(N)] = B; } «int f(void);» }
«template void g<int>(int); int main() try { } catch (...) { }»)");
}

TEST(DeviceCode, TakesHostMembersOutOfAClass) {
  expectBlanked(R"(struct S : Base<int, 2> { public: int x = 1, (*f)(int); static const int k = 2; «static int count;»
S() {} «S(std::string s) : x{1}, f(0) { } ~S() { free(0); } void print() const;»
__device__ int operator()(int) const; «friend std::ostream& operator<<(std::ostream& o, S) { return o; }» } «all[9]»;
«void S::print() const {}» int S::operator()(int y) const { return y; }
__global__ void k(S s) {})");
}

TEST(DeviceCode, FindsKernelsAfterMistakesInHostCode) {
  expectBlanked("«void f() { if (a) { g(; }»\n__global__ void k() {}\n«int main() { h()) }»");
  expectBlanked("«int n = 4»\n__global__ void k() {}\n«UNKNOWN(macro)»\n__device__ int d;");
}

TEST(DeviceCode, NeverCutsAKernelShortAtAStrayBrace) {
  expectBlanked("__global__ void k(int* p) { p[0] = 1; } p[1] = 2; if (p) { p[2] = 3; } }\n«int main() {}»");
}

TEST(DeviceCode, SplitsAMacroThatMakesBothAKernelAndItsLauncher) {
  const std::string macro = "#define OP(n, e) __global__ void n(int* p) { *p e; } void run_##n() { n<<<1, 1>>>(0); }\n";
  EXPECT_EQ(wordsOf(blanked(macro + "OP(shift,\n <<= 1)")), "__global__ void shift ( int * p ) { * p < <= 1 ; } ");
}

RC_GTEST_PROP(DeviceCode, KeepsEveryLineAndColumn, ()) {
  const std::string text = *rc::gen::scale(3, fragments(cppPieces));
  const std::string result = blanked(text);
  RC_ASSERT(result.size() == text.size());
  for (size_t at = 0; at < text.size(); ++at) RC_ASSERT((result[at] == '\n') == (text[at] == '\n'));
}

RC_GTEST_PROP(DeviceCode, AcceptsAnyBytesAndMacros, (const std::string& bytes)) {
  std::vector<std::string> pieces = cppPieces;
  pieces.insert(pieces.end(), {bytes, "\n#define a", "\n#define b(", "\n#if", "\n#include", "#", "##", "...", "\\\n"});
  const std::string text = cleanSource(*rc::gen::scale(3, fragments(pieces)));
  RC_ASSERT(std::ranges::count(blanked(text), '\n') == std::ranges::count(text, '\n'));
}

RC_GTEST_PROP(DeviceCode, LeavesDeviceCodeAsItIs, ()) {
  const std::string text = *fragments(
      {"__global__ void k(int* p) { *p = '}'; }", "template <int N = (1 > 0)> __device__ int f() { return N; }",
       "__constant__ float c[2] = {1, 2};", "namespace n { __device__ int d; }", "/* { */", "\n#pragma unroll\n",
       "struct S { __device__ S() : x{1} {} int x; }; __device__ S* s;", "extern __shared__ int raw[];"});
  RC_ASSERT(blanked(text) == text);
}

TEST(Encoding, ReadsEachStudentsFileAndCanWriteItBack) {
  for (const auto& [file, sample] :
       std::map<std::string, std::string>{{"constant_filter.cu", "Größe"},
                                          {"gbk_transpose.cu", decodeText(encodedAs("矩阵转置", "GBK"))},
                                          {"sjis_histogram.cu", "\u2022 \r\n"},
                                          {"utf16_sine.cu", "// Таблица"},
                                          {"old_forum_post.cu", "\n   int idx"}}) {
    const std::string bytes = readFile(dataPath("students/" + file));
    const EditableText editable(bytes);
    EXPECT_THAT(cleanSource(bytes), HasSubstr(sample)) << file;
    EXPECT_EQ(editable.encode(editable.text), bytes) << file;
  }
  EXPECT_EQ(cleanSource("\xEF\xBB\xBF"
                        "a\rb\r\n\"\u00A0\""),
            "a\nb\r\n\"\u00A0\"");
  EXPECT_EQ(cleanSource("puts(\"caf\xE9\\\"\"); // \xE0 b"), "puts(\"café\\\"\"); // à b");
}

TEST(Encoding, ABackslashThatIsHalfOfACharacterContinuesNoLine) {
  EXPECT_THAT(cleanSource("// \xFC\\\r\nint x;"), testing::Not(HasSubstr("\\")));
  EXPECT_EQ(cleanSource("#define A 1\xA0\\\n  + 2"), "#define A 1  \\\n  + 2");
  EXPECT_EQ(cleanSource(encodedAs("puts(\"能\"); puts(\"表示\");", "CP932")), "puts(\"” \"); puts(\"• Ž¦\");");
  EXPECT_EQ(cleanSource(encodedAs("\"表x 表9 能\\n\"", "CP932")), "\"• x • 9 ” \\n\"");
  for (const char* latin : {R"("é\0abc é\033 é\x41 é\\" "…\n")", R"(#include "café\x.h")", "\"é\\\nmore\"",
                            R"("”\0abc –\033 …\x41 ’\' —\\path" "…\\")"})
    EXPECT_EQ(cleanSource(encodedAs(latin, "CP1252")), latin);
  EXPECT_EQ(cleanSource("\"é\\0\" // \xE9"), "\"é\\0\" // é");
  EXPECT_THAT(cleanSource(encodedAs(R"("加法\\")", "GBK")), testing::EndsWith(R"(\\")"));
  EXPECT_THAT(cleanSource(encodedAs("// 能\n\u3000int x;", "CP932")), testing::EndsWith(" \n   int x;"));
  for (const char* encoding : {"CP932", "GBK"})
    EXPECT_EQ(trimmed(cleanSource(encodedAs("\u3000int x;", encoding))), "int x;") << encoding;
  EXPECT_EQ(cleanSource("// 表\\\nstill a comment"), "// 表\\\nstill a comment");
}

TEST(CompilerOptions, AcceptsAnNvccCommandLine) {
  const CompilerOptions options = translateOptions(separateOptions(
      {"nvcc -O3 -use_fast_math -lineinfo -arch sm_90a -gencode arch=compute_70,code=sm_70 -o app main.cu -lcublas",
       "-I", "my headers", "-Xcompiler \"-Wall -fopenmp\" -D N=4 -Xptxas -v,-dlcm=cg -std=c++20 -maxrregcount 32"}));
  EXPECT_THAT(options.forNvrtc,
              ElementsAre("--use_fast_math", "-DN=4", "--ptxas-options=-dlcm=cg", "--maxrregcount=32"));
  EXPECT_THAT(options.forNvcc, ElementsAre("--use_fast_math", "--maxrregcount=32"));
  EXPECT_THAT(options.includeFolders, ElementsAre("my headers"));
  EXPECT_EQ(targetFor(options.targets, 90).value().name(), "sm_90a");
  EXPECT_EQ(options.standard, "c++20");
}

TEST(CompilerOptions, RefusesThoseThatTouchFiles) {
  for (const std::string option : {"-pch", "--create-pch=x", "--fdevice-time-trace=x", "-Xptxas -o=x", "@x",
                                   "-Xptxas=--options-file,x", "-Xnvvm=-x", "--options-file=x", "--fmad=$(x)"})
    EXPECT_THAT(complaintOf([&] { translateOptions(separateOptions({option})); }), HasSubstr("is not allowed"))
        << option;
  EXPECT_THAT(translateOptions(separateOptions({"-ccbin x -Xcompiler -y --run -DA=$(x) -I`x`"})).forNvcc,
              ElementsAre());
}

}  // namespace launchlab::test
