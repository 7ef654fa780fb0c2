#include "core/cuda/compile/compiler_log.h"

#include "tests/support/matchers.h"

namespace launchlab::test {
using namespace cuda;

TEST(CompileError, HasItsKindAndNameHoweverThisNvrtcWordsIt) {
  using Kind = CompileError::Kind;
  const Nvrtc nvrtc(findCudaInstall().value());
  const std::vector<std::tuple<std::string, Kind, std::string>> mistakes{
      {"void f() { typo(); }", Kind::UnknownName, "typo"},
      {"namespace lib {} int x = lib::gcd(2, 4);", Kind::UnknownMember, "gcd"},
      {"struct S {}; int f(S s) { return s.size; }", Kind::UnknownMember, "size"},
      {"int x = ::rand_r();", Kind::UnknownMember, "rand_r"},
      {"cv::Mat picture;", Kind::UnknownScope, ""},
      {"struct S { list<int> all; };", Kind::UnknownTemplate, "list"},
      {"static_assert(1 > 2, \"n is undefined here\");", Kind::Assertion, ""},
      {"__host__ void show() {}", Kind::HostCode, ""},
      {"void f(int* p) { *p = 1 }", Kind::Syntax, ""},
      {"void f(int* p) { *p = *; }", Kind::Syntax, ""},
      {"void f(float* p) { int n = p; }", Kind::Other, ""},
      {"void g(int); void f() { g(1, 2); }", Kind::Other, ""}};
  for (const auto& [source, kind, name] : mistakes) {
    const std::vector<CompileError> errors = errorsIn(nvrtc.compile({"k.cu", source}, {"-default-device"}, {}), nvrtc);
    ASSERT_THAT(errors, Not(IsEmpty())) << source;
    EXPECT_EQ(errors[0].kind, kind) << errors[0].message;
    EXPECT_EQ(errors[0].unknownName, name) << errors[0].message;
  }
}

}  // namespace launchlab::test
