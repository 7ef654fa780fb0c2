#include "core/base/files.h"
#include "tests/support/command.h"
#include "tests/support/environment.h"
#include "tests/support/matchers.h"

namespace launchlab::test {

class ReportFlag : public testing::Test {
 protected:
  std::string reportOf(std::vector<std::string> words, const std::string& name, int exitCode) const {
    words.insert(words.end(), {"--report", folder.path() / name});
    EXPECT_EQ(askLaunchlab(words)["exit"], exitCode);
    return readFile(folder.path() / name);
  }

  FakeDriver driver;
  TemporaryFolder folder;
  std::string scale = dataPath("toy/scale.toml");
};

TEST_F(ReportFlag, AMeasuredRunHasItsSettingAndTheCommandLinesChanges) {
  const std::string html = reportOf({"run", scale, "--block", "64"}, "r.html", 0);
  for (const char* part :
       {"<h1>Scale a vector</h1>", "a real GPU", "(detected)", "for CUDA 1", "NVRTC 1", "launchlab 0.",
        "scale&lt;&lt;&lt;16, 64&gt;&gt;&gt;(y, x, 1.0, 1000);", "Registers", "Measured time",
        "1,000 of 1,000 elements match", "block = 64  # threads", "<summary>toy.cu</summary>"})
    EXPECT_THAT(html, HasSubstr(part));
  for (const char* part : {"<script", "href=", "src=", "url(", "Estimated time"})
    EXPECT_THAT(html, Not(HasSubstr(part)));
}

TEST_F(ReportFlag, EstimatesAndPredictionsSaySo) {
  EXPECT_THAT(reportOf({"run", scale, "--on", "sim"}, "r.txt", 0),
              AllOf(HasSubstr("No GPU ran it"), HasSubstr("Estimated time"), Not(HasSubstr("Measured"))));
  EXPECT_THAT(reportOf({"check", scale, "--block", "2048", "--cuda", "12"}, "r.HTML", 1),
              AllOf(HasSubstr("Nothing was run"), HasSubstr("error: block-"), HasSubstr("<b>Fix:</b>")));
  EXPECT_THAT(reportOf({"check", "--block", "2048", "--cuda", "12"}, "r.txt", 1),
              AllOf(HasSubstr("cudaErrorInvalidConfiguration"), HasSubstr("(predicted)"), HasSubstr("<<<1, 2048>>>")));
}

TEST_F(ReportFlag, AnEstimateAloneDescribesTheSizeThatItIsFor) {
  EXPECT_THAT(reportOf({"run", "viterbi/fixed", "--estimate"}, "r.txt", 3),
              AllOf(HasSubstr("scores: int32 [4096]"), HasSubstr("viterbi<<<4096, "), Not(HasSubstr("no buffer has"))));
}

TEST_F(ReportFlag, ARaceComesWithItsLines) {
  const std::string race = dataPath("cases/faults/missing-barrier-after-tile-load/broken.toml");
  EXPECT_THAT(reportOf({"run", race, "--on", "sim"}, "r.txt", 1),
              AllOf(HasSubstr(">   8 |   tile[ty][tx] ="), HasSubstr(">   9 |   out[(x0"),
                    HasSubstr("compute capability 9.0"), HasSubstr("```cpp\nconstexpr int TILE")));
  EXPECT_THAT(reportOf({"run", race, "--on", "sim"}, "r.html", 1), HasSubstr("<mark>  tile[ty][tx] ="));
}

TEST_F(ReportFlag, HostileTextStaysTextAndFoldersStayPrivate) {
  folder.write("h.h", "// \xFF</pre>\n");
  folder.write("k.cu",
               "#include \"h.h\"\n__global__ void k(int* a) { printf(\"```\\n<script>\\xff %s\\n\", __FILE__); }\n");
  const std::string experiment = folder.write("e.toml", R"(format = 1
title = "</title><script>alert(1)</script>"
source = "k.cu"
[buffers."<img src=x>"]
type = "int32"
shape = 1
[[launch]]
kernel = "k"
block = 1
grid = 1
args = ["<img src=x>"]
)");
  const std::string html = reportOf({"run", experiment, "--on", "sim"}, "r.html", 0);
  EXPECT_THAT(html, AllOf(HasSubstr("&lt;script&gt;\uFFFD k.cu"), HasSubstr("<td>&lt;img src=x&gt;</td>")));
  for (const char* part : {"<script", "<img", "\xFF", folder.path().c_str()}) EXPECT_THAT(html, Not(HasSubstr(part)));
  EXPECT_THAT(reportOf({"run", experiment, "--on", "sim"}, "r.txt", 0),
              AllOf(HasSubstr("````text\n```\n<script>\uFFFD k.cu\n````\n"), Not(HasSubstr(folder.path()))));
}

TEST_F(ReportFlag, ACompilersErrorIsReportedWithoutItsFolder) {
  folder.write("k.cu", "__global__ void k() { oops; }\n");
  const std::string experiment =
      folder.write("e.toml", "format = 1\nsource = 'k.cu'\n[[launch]]\nkernel = 'k'\nblock = 1\ngrid = 1\nargs = []\n");
  EXPECT_THAT(reportOf({"check", experiment}, "r.txt", 2),
              AllOf(HasSubstr("\"oops\" is undefined"), Not(HasSubstr(folder.path()))));
}

TEST_F(ReportFlag, ABadNameIsRefused) {
  for (const std::string name : {"r.pdf", ""}) {
    const Output output = runLaunchlab({"run", scale, "--report", name}, folder.path());
    EXPECT_EQ(output.exitCode, 2);
    EXPECT_THAT(output.err, HasSubstr("ends in .html"));
  }
  const Output output = runLaunchlab({"check", scale, "--report", folder.write("file", "") + "/r.html"});
  EXPECT_EQ(output.exitCode, 2);
  EXPECT_THAT(output.err, HasSubstr("r.html: cannot be written"));
}

}  // namespace launchlab::test
