#include "core/base/files.h"
#include "core/program/watch/trace.h"
#include "tests/core/program/trace_files.h"
#include "tests/support/matchers.h"

namespace launchlab::test {
using namespace program;

TEST(TraceFile, KeepsEverythingAndSkipsKeysItDoesNotKnow) {
  for (const std::filesystem::path& file : traceFiles()) {
    const Trace trace = loadTrace(file);
    EXPECT_EQ(parseTrace("again", traceAsText(trace).insert(1, R"("later": [{"a": null}],)")), trace) << file;
  }
}

TEST(TraceFile, ABadOneIsRefusedWithItsPlaceAndCause) {
  const std::string good = readFile(dataPath("traces/oversized-block.json"));
  const auto complaintAfter = [&](const std::string& before, const std::string& after) {
    return complaintOf(
        [&] { parseTrace("t.json", std::string(good).replace(good.find(before), before.size(), after)); });
  };
  EXPECT_THAT(complaintAfter(R"("format": 1)", R"("format": 2)"), HasSubstr("newer launchlab"));
  EXPECT_THAT(complaintAfter("launchlab-trace", "other"), HasSubstr("t.json: is not a trace"));
  EXPECT_THAT(complaintAfter(R"("launch": 0)", R"("launch": 5)"), HasSubstr("incidents[0].launch is 5"));
  EXPECT_THAT(complaintAfter(R"("sms": 132)", R"("sms": 0)"), testing::ContainsRegex("t.json:[0-9]+:.*card's limits"));
  EXPECT_THAT(complaintAfter(R"("incidents": [)", R"("incidents": null, "other": [)"), HasSubstr("expected a list"));
  EXPECT_THAT(complaintOf([&] { parseTrace("t.json", good.substr(0, 300)); }),
              testing::ContainsRegex("t.json:[0-9]+:"));
}

}  // namespace launchlab::test
