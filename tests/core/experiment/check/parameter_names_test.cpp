#include "core/experiment/check/parameter_names.h"

#include "tests/support/matchers.h"

namespace launchlab::test {
using namespace experiment;

TEST(ParameterNames, AreTheLastWordUnlessThatIsPartOfTheType) {
  for (const char* named : {"int x", "const float *__restrict__ x", "T&x", "float x[][4]", "int x = 3", "a::B<2> x"})
    EXPECT_EQ(declaredName(named), "x") << named;
  for (const char* unnamed :
       {"", "int", "unsigned int", "float*", "const Point", "a::B", "float* const", "int (*)(int)"})
    EXPECT_EQ(declaredName(unnamed), "") << unnamed;
}

TEST(ParameterNames, AreNotTakenFromAnotherOverload) {
  const std::vector<ListedKernel> kernels{{"a::k", {"T* p", "int"}}, {"a::k", {"int n"}}, {"a::k", {"float x"}}};
  EXPECT_THAT(parameterNames(kernels, "a::k<float>", 2), ElementsAre("p", ""));
  EXPECT_THAT(parameterNames(kernels, "a::k(float)", 1), IsEmpty());
}

}  // namespace launchlab::test
