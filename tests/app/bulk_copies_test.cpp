#include "core/base/files.h"
#include "core/base/text.h"
#include "core/cuda/device/catalogue.h"
#include "core/program/build/toolchain.h"
#include "tests/support/command.h"
#include "tests/support/environment.h"
#include "tests/support/matchers.h"

namespace launchlab::test {
using nlohmann::json;
namespace {

class BulkCopies : public testing::Test {
 protected:
  static constexpr const char* card = "H100 SXM 80GB";

  void SetUp() override {
    try {
      program::toolchainFor(cuda::findDevice(card, {}));
    } catch (const UnsupportedError& error) {
      GTEST_SKIP() << error.what();
    }
  }

  static json run(const std::string& file, std::vector<std::string> arguments, const std::string& input = "") {
    arguments.insert(arguments.begin(),
                     {"run", dataPath("programs/" + file), "--on", "sim", "--device", card, "--timeout", "200",
                      "--option=-std=c++20 -arch=sm_90a -lcuda", "--json", "--"});
    return json::parse(runLaunchlab(arguments, ".", {}, input).out);
  }

  static int lineWith(const std::string& part) {
    const std::string text = readFile(dataPath("programs/bulk_copies.cu"));
    return 1 + static_cast<int>(std::ranges::count(text.substr(0, text.find(part)), '\n'));
  }
};

TEST_F(BulkCopies, MapsCopiesAndFaultsAgreeWithARecordedH100) {
  const std::string recording = readFile(dataPath("arithmetic/bulk_h100.txt"));
  std::vector<std::string> runs(1);
  for (const std::string_view line : split(trimmed(recording), '\n'))
    (contains(line, "cudaError") ? runs.emplace_back() : runs[0]).append(line).append("\n");
  ASSERT_GT(runs.size(), 20);
  for (const std::string& lines : runs) {
    const json answer = run("bulk_forms.cu", {}, lines);
    EXPECT_EQ(answer["program"]["output"].get<std::string>(), lines) << answer["message"];
  }
}

TEST_F(BulkCopies, CorrectProgramsAreQuiet) {
  for (const char* scenario : {"plain", "pairs", "in-place", "parameter", "constant"}) {
    const json answer = run("bulk_copies.cu", {scenario});
    EXPECT_EQ(answer["status"], "ok") << scenario << answer["message"];
    EXPECT_EQ(answer["program"]["output"], "0 wrong\n") << scenario;
    EXPECT_THAT(kindsOf(answer, "warning"), IsEmpty()) << scenario;
  }
}

TEST_F(BulkCopies, EachMistakeIsNamedOnItsLine) {
  struct Mistake {
    std::vector<std::string> arguments;
    const char* kind;
    const char* line;
    const char* words;
  };
  for (const Mistake& mistake : std::vector<Mistake>{
           {{"plain", "early-read"}, "shared-race", "// doubling", "Wait on full first"},
           {{"plain", "early-refill"}, "shared-race", "// doubling", "wait_group.read"},
           {{"plain", "no-fence"}, "shared-race", "// doubling", "fence.proxy.async"},
           {{"plain", "own-store"}, "global-race", "out[0] = out", "wait"},
           {{"plain", "no-last-wait"}, "shared-race", "// the store", "The block may end"},
           {{"plain", "unwritten"}, "uninitialized-read", "// the store", "result[1023] is read"},
           {{"plain", "odd-size"}, "misaligned", "// the load", "4,092 bytes, which is no multiple of 16"},
           {{"plain", "odd-start"}, "misaligned", "// the load", "that is 4 bytes into 'in'"},
           {{"plain", "overrun"}, "out-of-bounds", "// the load", "in[4096] is read"},
           {{"parameter", "blank"}, "device-fault", "// the tensor's load", "never encoded"},
           {{"parameter", "not-copied"}, "device-fault", "// the reduction", "never encoded"},
           {{"parameter", "long-rows"},
            "out-of-bounds",
            "// the tensor's load",
            "describes 32,640 bytes, but 'in' has only 16,384"},
           {{"parameter", "wide-box"}, "refused", "= encode(&from", "the swizzle spans only 128"},
           {{"parameter", "host"}, "host-pointer", "byParameter<<<", "host memory"},
           {{"copy"}, "device-fault", "// the tensor's load", "in local memory"}}) {
    SCOPED_TRACE(mistake.arguments.back());
    const json answer = run("bulk_copies.cu", mistake.arguments);
    const json& finding = answer["findings"][0];
    EXPECT_EQ(finding["kind"], mistake.kind);
    EXPECT_EQ(finding["line"], lineWith(mistake.line));
    EXPECT_THAT(finding["message"], HasSubstr(mistake.words));
    EXPECT_THAT(kindsOf(answer), Not(testing::Contains("timeout")));
  }
}

TEST_F(BulkCopies, ErrorsAreThoseOfAnH100) {
  EXPECT_EQ(run("bulk_copies.cu", {"parameter", "wide-box"})["program"]["output"],
            "CUDA_ERROR_INVALID_VALUE: invalid argument\n");
  EXPECT_EQ(run("bulk_copies.cu", {"copy"})["program"]["output"], "cudaErrorIllegalAddress\n");
}

}  // namespace
}  // namespace launchlab::test
