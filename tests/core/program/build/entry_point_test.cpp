#include <gtest/gtest.h>

#include "core/base/files.h"
#include "core/program/build/builder.h"
#include "tests/support/environment.h"

namespace launchlab::test {
using namespace program;
namespace {

TEST(WholeProgram, HasAMainWithABody) {
  const TemporaryFolder folder;
  for (const char* text :
       {"int main() {}", "main(int c, char** v)\n{}", "auto main() -> int { }", "int main() try {} catch (...) {}",
        "extern \"C\" { int main(void) {} }", "#define ENTRY main\nint ENTRY() {}", "int wmain(int, wchar_t**) {}",
        "#ifdef _WIN32\nint WinMain() {\n#else\nint main() {\n#endif\n}", "#ifdef __CUDACC__\nint main() {}\n#endif",
        "\xEF\xBB\xBF// \xE9\rint\xC2\xA0main() {}", "__device__ int f() { return 1; } int main() {}"})
    EXPECT_TRUE(isWholeProgram({{folder.write("a.cu", text)}})) << text;
  for (const char* text :
       {"", "int main();", "// int main() {}", "#if 0\nint main() {}\n#endif", "auto s = \"int main() {}\";",
        "namespace a { int main() {} }", "struct A { int main() {} };", "int A::main() {}", "int domain() {}",
        "__global__ void main(int* p) {}", "#define main other\nint main() {}", "void f() { main(); { } }",
        "#define UNUSED int main() {}"})
    EXPECT_FALSE(isWholeProgram({{folder.write("a.cu", text)}})) << text;
}

TEST(WholeProgram, FollowsOptionsHeadersOtherSourcesAndTheEditor) {
  const TemporaryFolder folder;
  const std::string kernel = folder.write("kernel.cu", "#ifdef TEST\n#include \"driver.h\"\n#endif\n");
  folder.write("driver.h", "int main() {}");
  EXPECT_FALSE(isWholeProgram({{kernel}}));
  EXPECT_TRUE(isWholeProgram({.files = {kernel}, .options = {"-O2 -DTEST"}}));
  EXPECT_TRUE(isWholeProgram({{kernel, folder.write("main.c", "int main(void) {}")}}));
  EXPECT_TRUE(isWholeProgram({.files = {kernel}, .options = {"nvcc kernel.cu main.c -o app"}}));
  EXPECT_TRUE(isWholeProgram({.files = {kernel}, .unsaved = {{canonicalName(kernel), "int main() {}"}}}));
  EXPECT_FALSE(isWholeProgram({{folder.path() / "missing.cu"}}));
}

}  // namespace
}  // namespace launchlab::test
