#include "core/engine/sweep/sweep_file.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "core/base/files.h"
#include "core/base/text.h"
#include "core/report/json_report.h"
#include "tests/core/report/sweep/example_sweep.h"
#include "tests/support/environment.h"
#include "tests/support/matchers.h"

namespace launchlab::test {
using namespace experiment;
using namespace engine;
using namespace report;
namespace {

using Json = nlohmann::ordered_json;
using testing::StartsWith;

SweepResult loaded(const std::string& text) { return parseSweep("a.json", text); }

std::string complaintAbout(const std::string& text) {
  return complaintOf([&] { loaded(text); });
}

/// Of the example with the value at one JSON pointer replaced.
std::string complaintAbout(const char* pointer, const Json& value) {
  Json json = Json::parse(sweepAsJson(exampleSweep()));
  json[Json::json_pointer(pointer)] = value;
  return complaintAbout(json.dump(1));
}

template <class T>
T any() {
  return *rc::gen::arbitrary<T>();
}

template <class Enum>
Enum anyUpTo(Enum last) {
  return static_cast<Enum>(*rc::gen::resize(100, rc::gen::inRange(0, static_cast<int>(last) + 1)));
}

std::string anyText() {
  const auto piece =
      rc::gen::element<std::string>("a", " ", "\"", "\\", "\n", "µ", "😀", "}", "\x7f", std::string(1, '\0'));
  return joined(*rc::gen::resize(5, rc::gen::container<std::vector<std::string>>(piece)), "");
}

double anyAmount() { return *rc::gen::element(0.0, 3.0, 0.1, 1e22, 5e-324, 1.7e308, std::abs(any<double>())); }

Scalar anyScalar() {
  return *rc::gen::element<Scalar>(int64_t{1}, 1.0, INT64_MIN, INT64_MAX, -HUGE_VAL, any<int64_t>(), -anyAmount());
}

SweepPoint anyPoint(const std::vector<SweepAxis>& axes) {
  SweepPoint point{.status = any<bool>() ? Status::Ok : anyUpTo(Status::Ok),
                   .kind = anyText(),
                   .reason = anyText(),
                   .lowerQuartile = anyAmount(),
                   .upperQuartile = anyAmount(),
                   .samples = any<uint64_t>(),
                   .bottleneck = anyText(),
                   .verified = anyUpTo(Verified::Full),
                   .retimed = any<bool>(),
                   .tiesWithBest = any<bool>(),
                   .kernel = anyText(),
                   .grid = any<Dim3>(),
                   .block = any<Dim3>(),
                   .shared = any<uint64_t>(),
                   .registers = any<uint64_t>(),
                   .occupancy = anyAmount()};
  for (const SweepAxis& axis : axes) point.values.push_back(*rc::gen::elementOf(axis.values));
  if (point.status == Status::Ok) point.microseconds = anyAmount();
  return point;
}

SweepResult anySweep() {
  SweepResult sweep{
      .title = anyText(),
      .experiment = anyText(),
      .experimentText = anyText(),
      .launch = any<bool>() ? std::optional<int>(any<uint8_t>()) : std::nullopt,
      .origin = {anyText(), anyText(), anyText(), anyText(), any<bool>(), anyUpTo(CacheState::Cold), any<bool>()},
      .date = anyText(),
      .parameters = {{anyText(), anyScalar()}, {anyText(), anyScalar()}},
      .pointsInSpace = any<uint64_t>(),
      .state = anyUpTo(SweepState::Finished),
      .seconds = anyAmount(),
      .warnings = std::vector(*rc::gen::inRange<size_t>(0, 3), anyText())};
  for (int axes = *rc::gen::inRange(0, 4); axes > 0; --axes) {
    SweepAxis& axis = sweep.axes.emplace_back(SweepAxis{anyText() + std::to_string(axes)});
    for (const Scalar& value : {anyScalar(), anyScalar(), anyScalar()})
      if (std::ranges::find(axis.values, value) == axis.values.end()) axis.values.push_back(value);
  }
  for (int points = *rc::gen::inRange(0, 5); points > 0; --points) {
    sweep.points.push_back(anyPoint(sweep.axes));
    if (!sweep.points.back().microseconds || any<bool>()) continue;
    sweep.best = sweep.points.size() - 1;
    sweep.bestCode = anyText();
  }
  return sweep;
}

RC_GTEST_PROP(SweepFile, RoundTripsExactly, ()) {
  const SweepResult sweep = anySweep();
  const std::string text = sweepAsJson(sweep);
  RC_LOG() << text;
  RC_ASSERT(loaded(text) == sweep);
  // As another tool might leave it: keys sorted, no blanks, and only ASCII.
  RC_ASSERT(loaded(nlohmann::json::parse(text).dump(-1, ' ', true)) == sweep);
  RC_ASSERT(Json::parse(sweepAsT4(sweep)).at("results").size() == sweep.points.size());
}

TEST(SweepFile, OpensTheFirstFormat) { EXPECT_TRUE(loadSweep(dataPath("sweeps/format-1.json")) == exampleSweep()); }

TEST(SweepFile, KeepsEveryKeyOfTheFirstFormat) {
  const Json now = Json::parse(sweepAsJson(exampleSweep())).flatten();
  Json first = Json::parse(readFile(dataPath("sweeps/format-1.json"))).flatten();
  first.erase("/message");
  for (const auto& [pointer, value] : first.items()) EXPECT_EQ(now.value(pointer, Json("missing")), value) << pointer;
}

TEST(SweepFile, TheBestIsACopyOfItsPoint) {
  const std::string text = sweepAsJson(exampleEstimate());
  const Json json = Json::parse(text);
  Json expected = json["points"][2];
  expected.update({{"index", 2}, {"code", exampleSweep().bestCode}});
  EXPECT_EQ(json["best"], expected);
  EXPECT_EQ(json["timing"], "estimated");
  EXPECT_EQ(json["size"], "simulator");
  EXPECT_THAT(
      text,
      HasSubstr("\n    "
                R"({"values": {"block.x": 128, "scale": 1}, "status": "ok", "time_us": 10.0, "timing": "estimated")"));
}

TEST(SweepFile, ReplacesBytesThatAreNotUtf8) {
  SweepResult sweep = exampleSweep();
  sweep.points[1].reason = "caf\xE9!";
  EXPECT_EQ(loaded(sweepAsJson(sweep)).points[1].reason, "caf\uFFFD!");
  EXPECT_TRUE(Json::accept(sweepAsT4(sweep)));
}

TEST(SweepFile, IgnoresUnknownKeys) {
  Json json = Json::parse(sweepAsJson(exampleSweep()));
  for (Json* object : {&json["points"][0], &json["axes"][1], &json["best"], &json})
    (*object)["later"] = Json::parse(R"({"status": [1, -2.5e3, null, true, "]}\""], "empty": {}})");
  EXPECT_TRUE(loaded(json.dump()) == exampleSweep());
}

RC_GTEST_PROP(SweepFile, SaysThatATruncatedFileEndsTooSoon, ()) {
  const std::string whole = sweepAsJson(exampleSweep());
  const size_t length = *rc::gen::resize(100, rc::gen::inRange<size_t>(1, whole.size() - 1));
  RC_ASSERT(contains(complaintAbout(whole.substr(0, length)), "the file ends too soon"));
}

RC_GTEST_PROP(SweepFile, ADamagedFileIsRefusedOrStillUsable, (char byte)) {
  std::string text = sweepAsJson(exampleSweep());
  text[*rc::gen::resize(100, rc::gen::inRange<size_t>(0, text.size()))] = byte;
  std::optional<SweepResult> sweep;
  const std::string complaint = complaintOf([&] { sweep = loaded(text); });
  RC_ASSERT((sweep ? Json::accept(sweepAsJson(*sweep)) : contains(complaint, "a.json:")));
}

TEST(SweepFile, SaysWhatAForeignFileIs) {
  EXPECT_THAT(complaintAbout(resultAsJson({})), HasSubstr("a.json: not a saved sweep: it is the result of a run"));
  EXPECT_THAT(complaintAbout(sweepAsT4(exampleSweep())), HasSubstr("it is a T4 file"));
  EXPECT_THAT(complaintAbout(sweepAsCsv(exampleSweep())), HasSubstr("it is not a JSON object"));
  EXPECT_THAT(complaintAbout(""), HasSubstr("it is empty"));
  EXPECT_THAT(complaintAbout("{}"), HasSubstr("not a saved sweep"));
  EXPECT_THAT(complaintAbout("{\"a\": " + std::string(100'000, '[')), HasSubstr("nested too deeply"));
}

TEST(SweepFile, NamesThePlaceAndTheCause) {
  EXPECT_THAT(complaintAbout("/format", 2), HasSubstr("a.json:2:12: format 2 needs a newer launchlab"));
  EXPECT_THAT(complaintAbout("/points/0/values/block.x", 65),
              HasSubstr("65 is not one of the values of the axis 'block.x'"));
  EXPECT_THAT(complaintAbout("/points/0/values/scale", 1.0), HasSubstr("1.0 is not one of the values"));
  EXPECT_THAT(complaintAbout("/points/0/values/tile", 1), HasSubstr("'tile' is not one of the axes"));
  EXPECT_THAT(complaintAbout("/points/3/values", {{"scale", 1}}), HasSubstr("no value for 'block.x'"));
  EXPECT_THAT(complaintAbout("/points/0/status", "fine"), HasSubstr("expected one of invalid,"));
  EXPECT_THAT(complaintAbout("/points/0/status", nullptr), HasSubstr("no \"status\""));
  EXPECT_THAT(complaintAbout("/points/0/time_us", -1), HasSubstr("expected a number, 0 or more"));
  EXPECT_THAT(complaintAbout("/points/0/grid", {1, 2, 3, 4}), HasSubstr("a list of 3 numbers"));
  EXPECT_THAT(complaintAbout("/points/2/status", "fault"), HasSubstr("number 2, is not an ok point"));
  EXPECT_THAT(complaintAbout("/best/index", 6), HasSubstr("number 6, but the sweep has 6 points"));
  EXPECT_THAT(complaintAbout("/axes/1/name", "block.x"), HasSubstr("two axes named 'block.x'"));
  EXPECT_THAT(complaintAbout("/axes/0/values/1", 64), HasSubstr("each only once"));
  EXPECT_THAT(complaintAbout("/timing", nullptr), HasSubstr("\"timing\" is missing"));
}

TEST(SweepFile, SavesByTheNamesEnding) {
  const SweepResult sweep = exampleSweep();
  const auto saved = [&](const char* name) { return sweepFileContents(sweep, name); };
  EXPECT_EQ(saved("a.json"), sweepAsJson(sweep));
  EXPECT_EQ(saved("a.CSV"), sweepAsCsv(sweep));
  EXPECT_EQ(saved("a.t4.json"), sweepAsT4(sweep));
}

TEST(SweepCsv, HasTheAxesThenStatusAndTime) {
  const std::string text = sweepAsCsv(exampleSweep());
  const std::vector<std::string_view> lines = split(trimmed(text), '\n');
  ASSERT_EQ(lines.size(), 7);
  EXPECT_THAT(lines[0],
              StartsWith("block.x,scale,status,time_us,timing,verified,bottleneck,occupancy,registers,reason,"));
  EXPECT_EQ(
      lines[3],
      R"(128,1,ok,10,measured,full,,0.75,16,,,1,1,1,9.75,10.5,9,"saxpy",32x1x1,128x1x1,256,"Example GPU",full,0)");
  EXPECT_THAT(lines[6], StartsWith(R"(2048,0.5,rejected,,measured,none,,0,16,"2,048 threads; the limit is 1,024.",)"));
  EXPECT_THAT(sweepAsCsv(exampleEstimate()), HasSubstr(R"(ok,10,estimated,full,"memory bandwidth")"));
}

TEST(SweepCsv, KeepsTextAsTextAndNamesDistinct) {
  SweepResult sweep = exampleSweep();
  sweep.axes = {{"=a", sweep.axes[0].values}, {"samples", sweep.axes[1].values}};
  sweep.points[1].reason = "=1+\"1\"\n2";
  EXPECT_THAT(sweepAsCsv(sweep), AllOf(StartsWith("\"'=a\",samples,status,"), HasSubstr(",point.samples,"),
                                       HasSubstr(",\"'=1+\"\"1\"\"\n2\",")));
}

TEST(SweepT4, GivesMillisecondsAndTheKindOfFailure) {
  const Json json = Json::parse(sweepAsT4(exampleSweep()));
  EXPECT_EQ(json["schema_version"], "1.0.0");
  const Json& best = json["results"][2];
  EXPECT_EQ(best["configuration"], Json({{"block.x", 128}, {"scale", 1}}));
  EXPECT_EQ(best["measurements"][0], Json({{"name", "time"}, {"value", 0.01}, {"unit", "ms"}}));
  std::vector<std::string> verdicts;
  for (const Json& result : json["results"]) {
    EXPECT_TRUE(result.at("times").is_object());
    verdicts.push_back(result.at("invalidity").get<std::string>() + " " + result.at("correctness").dump());
  }
  EXPECT_THAT(verdicts,
              ElementsAre("correct 1", "correctness 0", "correct 1", "correct 1", "constraints 0", "constraints 0"));
}

TEST(SweepT4, NeverCallsAnEstimateATime) {
  const std::string text = sweepAsT4(exampleEstimate());
  const Json json = Json::parse(text);
  EXPECT_EQ(json["metadata"]["timing"], "estimated");
  EXPECT_EQ(json["results"][0]["objectives"], Json::array({"estimated_time"}));
  EXPECT_EQ(json["results"][0]["measurements"][0]["name"], "estimated_time");
  EXPECT_THAT(text, Not(HasSubstr("\"time\"")));
}

}  // namespace
}  // namespace launchlab::test
