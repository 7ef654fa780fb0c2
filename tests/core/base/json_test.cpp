#include "core/base/json.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "core/base/json_input.h"
#include "core/base/json_output.h"
#include "tests/support/matchers.h"

namespace launchlab::test {
namespace {

std::string complaintAboutJson(const std::string& text) {
  return complaintOf([&] { JsonValue::parse("a.json", text); });
}

}  // namespace

TEST(JsonInput, BlamesTheValueAtFault) {
  const JsonValue json = JsonValue::parse("a.json", "{\"a\": [{}, [1,2 , -3]],\n  \"b\" : 1.5, \"c\":{\"d\":300}}");
  const auto complaint = []<class T>(const JsonValue& value, T into) { return complaintOf([&] { value.read(into); }); };
  EXPECT_EQ(complaint(json.at("a").items()[1], std::vector<int>()), "a.json:1:19: expected a whole number, 0 or more.");
  EXPECT_EQ(complaint(json.at("b"), std::string()), "a.json:2:9: expected text in quotes.");
  EXPECT_EQ(complaint(json.at("c").at("d"), uint8_t{}), "a.json:2:23: this number is too large.");
  EXPECT_EQ(complaintOf([&] { std::ignore = json.at("c").at("e"); }), "a.json:2:18: \"e\" is missing.");
}

TEST(JsonInput, SaysWhereAndWhyItIsNotJson) {
  EXPECT_THAT(complaintAboutJson("{\"a\": 1,\n}"), HasSubstr("a.json:2:1: this is not valid JSON: unexpected '}'"));
  EXPECT_THAT(complaintAboutJson("{} x"), HasSubstr("a.json:1:4: this is not valid JSON"));
  EXPECT_THAT(complaintAboutJson("[1e999]"), HasSubstr("overflow"));
  EXPECT_EQ(complaintAboutJson("[\n\"a"), "a.json:2:3: the file ends too soon.");
  EXPECT_EQ(complaintAboutJson(""), "a.json:1:1: the file ends too soon.");
}

TEST(JsonInput, TakesAHundredNestedValuesAndNoMore) {
  const auto nested = [](size_t depth) { return std::string(depth, '[') + "1" + std::string(depth, ']'); };
  EXPECT_NO_THROW(JsonValue::parse("a.json", nested(100)));
  EXPECT_EQ(complaintAboutJson(nested(101)), "a.json:1:101: values are nested too deeply: the limit is 100.");
}

TEST(JsonOutput, GivesEachMemberAndItemALine) {
  const Json record{{"a", {{"b", ",\n"}, {"c", {1, 2}}}}, {"none", Json::array()}, {"long", Json::array()}};
  EXPECT_EQ(dumpByLines(record, {"long", 2, [](size_t i) { return Json{i, 0.5}; }}), R"({
  "a": {"b": ",\n", "c": [1, 2]},
  "none": [],
  "long": [
    [0, 0.5],
    [1, 0.5]
  ]
}
)");
}

TEST(Wire, RefusesEndlessNestingAndFalseLengths) {
  // Lists, open lists, maps, tags, and open strings of both kinds.
  for (const std::string unit : {"\x81", "\x9F", "\xA1\x61k", "\xC1", "\x7F", "\x5F"}) {
    std::string bytes;
    while (bytes.size() < 4 << 20) bytes += unit;
    EXPECT_THROW(fromBinary(bytes), Wire::exception);
  }
  for (const char kind : {'\x5B', '\x7B', '\x9B', '\xBB'})
    for (const char length : {'\x01', '\x7F'}) EXPECT_THROW(fromBinary(kind + std::string(8, length)), Wire::exception);
  EXPECT_THROW(fromBinary(toBinary(1) + "x"), Wire::exception);
}

TEST(Wire, AFloatIsNeverTakenForAnInteger) {
  enum class Colour : uint8_t { Red };
  EXPECT_THROW(Wire(1e300).get<int>(), Wire::exception);
  EXPECT_THROW(Wire(1.0).get<Colour>(), Wire::exception);
  EXPECT_THROW((Wire::array({Wire::array({0.5, 1})}).get<std::map<int, double>>()), Wire::exception);
  EXPECT_EQ(Wire(2).get<double>(), 2.0);
}

RC_GTEST_PROP(Wire, CarriesAnyBytesAndNumbers, (const std::map<int64_t, std::string>& sent, uint64_t number)) {
  RC_ASSERT((fromBinary(toBinary(sent)).get<std::map<int64_t, std::string>>() == sent));
  RC_ASSERT(fromBinary(toBinary(number)).get<uint64_t>() == number);
}

}  // namespace launchlab::test
