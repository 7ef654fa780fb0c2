#include "core/base/text.h"
#include "tests/core/program/build/building.h"

namespace launchlab::test {
using namespace program;
namespace {

class RemovedCalls : public Building {
 protected:
  /// Builds it, and gives the line of each finding.
  std::vector<int> linesFoundIn(const std::string& source) {
    text = source;
    built = build({{write("old.cu", text)}});
    std::vector<int> lines;
    for (const Finding& finding : built.findings) {
      EXPECT_EQ(finding.kind, FindingKind::RemovedCall);
      EXPECT_EQ(finding.file, built.userFiles[0]);
      EXPECT_NE(finding.fixes.at(0).label, "");
      lines.push_back(finding.line.value_or(0));
    }
    return lines;
  }

  /// From the last, so that the lines of the others still hold.
  std::string fixed() {
    std::ranges::sort(built.findings, std::greater(), &Finding::line);
    for (const Finding& finding : built.findings) {
      for (const SourceEdit& edit : finding.fixes.at(0).sourceEdits) {
        size_t start = 0;
        for (int line = 1; line < edit.line; ++line) start = text.find('\n', start) + 1;
        text.replace(text.find(edit.before, start), edit.before.size(), edit.after);
      }
    }
    return text;
  }

  std::string text;
  BuiltProgram built;
};

TEST_F(RemovedCalls, HaveEditsThatMakeAnOldProgramBuild) {
  EXPECT_THAT(linesFoundIn(R"(#include <cutil.h>
#define DOWN(v) __shfl_down(v, 1)
__constant__ int table[4];
__device__ int my__any(int v) { return v; }
__global__ void k(int* p) {
  p[0] = DOWN(p[0]) + DOWN(p[1]);
  p[1] = my__any(p[2]) + __any(p[2]) + __any(p[3]);  // __ballot(1)
#if __CUDA_ARCH__ < 300
  p[2] = __ballot(1);
#endif
}
int main() {
  int h[4] = {};
  CUDA_SAFE_CALL(cudaMemcpyToSymbol("table", h, sizeof h));
  CUDA_SAFE_CALL(cudaThreadSynchronize());
  CUT_CHECK_ERROR("failed");
})"),
              testing::UnorderedElementsAre(1, 2, 7, 14, 14, 15, 16));
  EXPECT_THAT(fixed(),
              AllOf(HasSubstr("my__any(p[2]) + __any_sync(0xffffffff, p[2]) + __any_sync(0xffffffff, p[3]);"),
                    HasSubstr("CUDA_SAFE_CALL(cudaMemcpyToSymbol(table, h"), HasSubstr("(cudaDeviceSynchronize())")));
  EXPECT_THAT(linesFoundIn(text), IsEmpty());
  EXPECT_EQ(built.failure, "");
}

TEST_F(RemovedCalls, IncludeFieldsTexturesAndChangedArguments) {
  EXPECT_THAT(linesFoundIn(R"(texture<float, 1> image;
struct Mine { int clockRate; int texture; };
void cudaThreadExit() {}
int main() {
  cudaDeviceProp card;
  Mine mine{1, 2};
  int a = card.clockRate;
  a += card.deviceOverlap;
  a += mine.clockRate + (mine.texture < 3);
  cudaThreadExit();
  cudaBindTexture(0, image, &a, 4);
  cudaConfigureCall(1, 1);
  cudaMemPrefetchAsync(&a, sizeof(a), cudaCpuDeviceId);
  cudaMemAdvise(&a, 4,
                cudaMemAdviseSetReadMostly, a);
  cudaMemPrefetchAsync(&a, 4, cudaMemLocation{}, 0);
})"),
              ElementsAre(1, 7, 8, 11, 12, 13, 14));
  EXPECT_THAT(built.findings.at(1).fixes[0].code, HasSubstr("cudaDevAttrClockRate"));
  EXPECT_THAT(fixed(), AllOf(HasSubstr("card.asyncEngineCount"),
                             HasSubstr("sizeof(a), cudaMemLocation{cudaMemLocationTypeHost, 0}, 0);"),
                             HasSubstr("ReadMostly, cudaMemLocation{cudaMemLocationTypeDevice, a});")));
}

TEST_F(RemovedCalls, AreBlamedOnlyWhenTheBuildFailedOnThem) {
  const std::string unused = "inline __device__ int old(int v) { return __shfl(v, 0); }\n";
  EXPECT_THAT(linesFoundIn(unused + "int main() { return typo; }"), IsEmpty());
  EXPECT_THAT(linesFoundIn(unused + "__global__ void k(int* p) { *p = old(*p); }\nint main() {}"), ElementsAre(1));
  EXPECT_TRUE(hasError(built.findings));
}

}  // namespace
}  // namespace launchlab::test
