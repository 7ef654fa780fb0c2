#include "core/experiment/fragment/device_query.h"

#include "core/base/files.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "core/cuda/device/catalogue.h"
#include "core/experiment/fragment/pasted_text.h"
#include "tests/support/environment.h"
#include "tests/support/matchers.h"
// After GoogleTest, which it builds on.
#include <rapidcheck/gtest.h>

namespace launchlab::test {
using namespace cuda;
using namespace experiment;
namespace {

std::string modern() { return readFile(dataPath("pasted/rtx3070.txt")); }
DeviceQuery read(const std::string& text) { return readDeviceQuery(tidied(text)); }

std::string with(std::string text, const std::string& from, const std::string& to) {
  for (size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size()))
    text.replace(at, from.size(), to);
  return text;
}

class OwnCardStore : public testing::Test {
 protected:
  TemporaryFolder m_folder;
  ScopedVariable m_config{"XDG_CONFIG_HOME", m_folder.path()};
};

}  // namespace

TEST(DeviceQueryText, GivesWhatWasPrintedAndTakesTheRestFromTheArchitecture) {
  const DeviceQuery query = read(modern());
  ASSERT_EQ(query.cards.size(), 1U);
  const Device card = query.cards[0].device();
  EXPECT_EQ(card.name, "My GeForce RTX 3070");
  EXPECT_EQ(card.sms, 46U);
  EXPECT_EQ(card.memoryBytes, 8'388'608'000U);
  EXPECT_EQ(card.l2Bytes, 4'194'304U);
  EXPECT_EQ(card.clockMhz, 1725);
  EXPECT_NEAR(card.bandwidthGbPerSecond, 448.1, 0.05);
  EXPECT_EQ(card.limits, nearestArchitecture(86).limits);
  EXPECT_EQ(query.cards[0].values.size(), 17U);
  EXPECT_EQ(query.runtime, 12);
  EXPECT_THAT(query.problems, IsEmpty());
  EXPECT_THAT(query.cards[0].notes(), ElementsAre(HasSubstr("the catalogue's for 8.6")));
}

TEST(DeviceQueryText, ReadsOldVersionsAndSeveralDevices) {
  const DeviceQuery query = read(readFile(dataPath("pasted/old_pair.txt")));
  ASSERT_EQ(query.cards.size(), 2U);
  const Device tesla = query.cards[0].device();
  const Device fermi = query.cards[1].device();
  EXPECT_EQ(std::tuple(tesla.architecture, tesla.sms, tesla.clockMhz), std::tuple(13, 27, 1240));
  EXPECT_EQ(query.cards[0].values.at("max_grid_z"), 1U);
  EXPECT_EQ(query.cards[0].values.at("max_block_y"), 512U);
  EXPECT_THAT(query.cards[0].notes(), Contains(HasSubstr("the L2 size, the bandwidth")));
  EXPECT_EQ(std::tuple(fermi.name, fermi.sms, fermi.clockMhz), std::tuple("My GeForce GTX 460", 7, 1350));
  EXPECT_NEAR(fermi.bandwidthGbPerSecond, 115.2, 0.01);
  EXPECT_EQ(read(modern() + with(modern(), "Device 0", "Device 1")).cards.size(), 1U);
  EXPECT_EQ(read(modern() + with(modern(), "(046)", "(040)")).cards.at(1).name, "My GeForce RTX 3070 (2)");
}

TEST(DeviceQueryText, SaysWhatItCannotUse) {
  const OwnCard future = read(with(modern(), " 8.6", " 14.0")).cards.at(0);
  EXPECT_EQ(future.device().capability(), "14.0");
  EXPECT_THAT(future.notes().at(0), HasSubstr("12.1 stands in"));
  EXPECT_THAT(read(with(modern(), " 8.6", " 9999.9999")).problems, ElementsAre(HasSubstr("no GPU has")));
  EXPECT_THAT(read(with(modern(), "Major/Minor", "")).problems, ElementsAre(HasSubstr("without its line")));
  EXPECT_THAT(read(with(modern(), "(046)", "(0)")).problems, ElementsAre(HasSubstr("0 for sms")));
  EXPECT_EQ(read(modern().substr(modern().find("  CUDA Cap"))).cards.at(0).name, "My sm_86 card");
  EXPECT_THAT(read("Using device 0: fine").problems, IsEmpty());
}

RC_GTEST_PROP(DeviceQueryText, SurvivesWhatForumsDoToIt, ()) {
  std::string text = modern();
  const std::string separator = *rc::gen::element<std::string>("", ",", ".", "'");
  for (const uint64_t number : {8'388'608'000UL, 4'194'304UL, 102'400UL, 65'536UL, 2'147'483'647UL, 65'535UL, 1024UL})
    text = with(text, std::to_string(number), with(withCommas(number), ",", separator));
  text = with(text, "  ", *rc::gen::element<std::string>("  ", " ", "\t", "&nbsp;", "\u00A0"));
  text = with(text, "\"", *rc::gen::element<std::string>("\"", "&quot;", "\u201D", ""));
  text = with(text, "\n", *rc::gen::element<std::string>("\n", "\r\n", "\n> ", "\n>> ", " ", "\n\n", "<br>"));
  RC_ASSERT(read(text).cards == read(modern()).cards);
}

TEST(DeviceQueryText, ReadsWhatPowerShellRedirects) {
  std::string wide = "\xFF\xFE";
  for (const char letter : modern()) wide += {letter, '\0'};
  EXPECT_EQ(read(wide).cards, read(modern()).cards);
}

TEST(DeviceQueryText, NeverTakesANumberThatWasCutShort) {
  for (const std::string& text : {modern(), readFile(dataPath("pasted/old_pair.txt"))}) {
    const std::vector<OwnCard> whole = read(text).cards;
    for (size_t length = 0; length < text.size(); ++length) {
      const std::vector<OwnCard> cut = read(text.substr(0, length)).cards;
      for (size_t i = 0; i < cut.size(); ++i) {
        ASSERT_EQ(cut[i].architecture, whole.at(i).architecture) << length;
        for (const auto& [key, value] : cut[i].values)
          ASSERT_NEAR(value, whole[i].values.at(key), key == "memory_bytes" ? 1 << 20 : 0) << key << " " << length;
      }
    }
  }
}

TEST_F(OwnCardStore, ChangesTheMeaningOfNoOtherName) {
  for (const Device& card : catalogueCards()) saveOwnCard({"My " + card.name, card.architecture, {{"sms", 3}}});
  for (const Device& card : catalogueCards()) {
    EXPECT_EQ(findDevice(card.name, {}), card);
    EXPECT_EQ(findDevice("my " + card.name, {}).sms, 3U);
  }
  EXPECT_EQ(findDevice("3090", {}).name, "GeForce RTX 3090");
  EXPECT_EQ(findDevice("my 3090", {}).name, "My GeForce RTX 3090");
  EXPECT_THAT(complaintOf([] { removeOwnCard("h100"); }), HasSubstr("My H100 PCIe, My H100 SXM 80GB"));
}

TEST_F(OwnCardStore, LeavesOutAFilePastTheLimit) {
  std::string text = R"({"format": 1, "name": "My A", "compute_capability": "7.5"})";
  text.resize(16 << 20, ' ');
  m_folder.write("launchlab/cards/a.json", text);
  m_folder.write("launchlab/cards/b.json", text + ' ');
  const OwnCards own = loadOwnCards();
  EXPECT_THAT(own.cards, ElementsAre(OwnCard{"My A", 75}));
  EXPECT_THAT(own.problems, ElementsAre(AllOf(HasSubstr("b.json: it has 16,777,217 bytes"), HasSubstr("is 16.0 MiB"))));
}

TEST_F(OwnCardStore, OpensFormatOneAndLeavesOutOnlyWhatIsDamaged) {
  m_folder.write("launchlab/cards/a.json",
                 R"({"format": 1, "name": "My A", "compute_capability": "7.5", "sms": 30, "later_key": [1]})");
  m_folder.write("launchlab/cards/b.json", R"({"format": 1, "name": "My B", "compute_c)");
  m_folder.write("launchlab/cards/c.json", R"({"format": 2})");
  m_folder.write("launchlab/cards/d.json", R"({"format": 1, "name": "D", "compute_capability": "7.5", "sms": 0})");
  const OwnCards own = loadOwnCards();
  EXPECT_THAT(own.cards, ElementsAre(OwnCard{"My A", 75, {{"sms", 30}}}));
  EXPECT_THAT(own.problems, ElementsAre(HasSubstr("b.json:1"), HasSubstr("newer launchlab"), HasSubstr("'sms'")));
  const OwnCard pasted = read(modern()).cards.at(0);
  saveOwnCard(pasted);
  saveOwnCard(pasted);
  EXPECT_EQ(removeOwnCard("a"), "My A");
  EXPECT_THAT(loadOwnCards().cards, ElementsAre(pasted));
}

}  // namespace launchlab::test
