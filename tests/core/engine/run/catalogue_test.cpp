#include "core/cuda/device/catalogue.h"

#include <map>

#include "core/engine/run/placement.h"
#include "tests/support/matchers.h"

namespace launchlab::test {
using namespace cuda;
using namespace engine;

TEST(Catalogue, JoinsEveryCardToItsArchitecture) {
  EXPECT_EQ(catalogueCards().size(), 160U);
  EXPECT_EQ(catalogueArchitectures().size(), 28U);
  for (const Device& card : catalogueCards())
    EXPECT_EQ(nearestArchitecture(card.architecture).limits, card.limits) << card.name;
  EXPECT_EQ(findDevice("B300", {}).capability(), "10.3");
  EXPECT_EQ(findDevice("540m", {}).limits.grid[0], 65535U);
}

TEST(Catalogue, FindsCardsByAnyUnambiguousPart) {
  EXPECT_EQ(findDevice("rtx-4090", {}).name, "GeForce RTX 4090");
  EXPECT_EQ(findDevice("a10", {}).name, "A10");
  EXPECT_EQ(findDevice("SM_86", {}).architecture, 86);
  EXPECT_THAT(complaintOf([] { findDevice("h100", {}); }), HasSubstr("H100 PCIe, H100 SXM 80GB"));
  EXPECT_THAT(complaintOf([] { findDevice("Tesla T5", {}); }), HasSubstr("Did you mean 'Tesla T4'?"));
  EXPECT_THAT(complaintOf([] { findDevice("gpu0", {}); }), HasSubstr("no GPU was detected"));
}

TEST(Catalogue, FindsCardsByTheNamesThatTheDriverPrints) {
  const std::map<std::string, std::string> names{
      {"NVIDIA GeForce RTX 4090", "GeForce RTX 4090"},
      {"NVIDIA GeForce RTX 3060", "GeForce RTX 3060 12GB"},
      {"NVIDIA GeForce RTX 3050Ti Laptop GPU", "GeForce RTX 3050 Ti Laptop GPU"},
      {"GeForce RTX 2070 with Max-Q Design", "GeForce RTX 2070 Max-Q"},
      {"NVIDIA A100-SXM4-80GB", "A100 SXM4 80GB"},
      {"NVIDIA A100 80GB PCIe", "A100 PCIe 80GB"},
      {"NVIDIA A100-PCIE-40GB", "A100 PCIe 40GB"},
      {"Tesla V100-SXM2-32GB", "Tesla V100 SXM2 32GB"},
      {"NVIDIA H100 80GB HBM3", "H100 SXM 80GB"},
      {"NVIDIA H200", "H200 SXM"},
      {"NVIDIA GH200 480GB", "GH200 96GB"},
      {"NVIDIA GB10", "GB10 (DGX Spark)"},
      {"NVIDIA Thor", "Jetson AGX Thor"}};
  for (const auto& [printed, name] : names) EXPECT_EQ(findDevice(printed, {}).name, name);
  for (const Device& card : catalogueCards()) EXPECT_EQ(findDevice("NVIDIA " + card.name, {}).name, card.name);
}

TEST(Catalogue, NeverAnswersWithAnotherCard) {
  const std::map<std::string, std::string> names{{"H20", "H20"},
                                                 {"A10G", "A10G"},
                                                 {"L40", "L40"},
                                                 {"2080", "GeForce RTX 2080"},
                                                 {"4060", "GeForce RTX 4060"},
                                                 {"4060 mobile", "GeForce RTX 4060 Laptop GPU"},
                                                 {"4070ti", "GeForce RTX 4070 Ti"}};
  for (const auto& [asked, name] : names) EXPECT_EQ(findDevice(asked, {}).name, name);
  for (const char* absent : {"B20", "K8", "A1", "GH20", "GTX 4090", "RTX 409", "RTX 4090 Ti", "RTX A400", "GB200",
                             "RTX A4000 Laptop GPU", "NVIDIA", ""})
    EXPECT_THAT(complaintOf([&] { findDevice(absent, {}); }), HasSubstr("No card is named")) << absent;
  for (const char* shared : {"TITAN", "RTX 6000", "Orin (nvgpu)", "H100 80GB"})
    EXPECT_THAT(complaintOf([&] { findDevice(shared, {}); }), HasSubstr("could be any of")) << shared;
}

TEST(Catalogue, ShortNamesAndArchitecturesKeepTheirCards) {
  const std::map<std::string, std::string> names{{"a100", "A100 PCIe 40GB"},
                                                 {"V100", "Tesla V100 SXM2 16GB"},
                                                 {"nano", "Jetson Nano"},
                                                 {"orin", "Jetson AGX Orin Developer Kit 32GB"}};
  for (const auto& [asked, name] : names) EXPECT_EQ(findDevice(asked, {}).name, name);
  EXPECT_EQ(findDevice("sm_86", {}).sms, 82U);
  EXPECT_EQ(findDevice("sm_89", {}).sms, 128U);
}

TEST(Catalogue, ProMustBeSaid) {
  EXPECT_THAT(complaintOf([] { findDevice("RTX 4500", {}); }), HasSubstr("No card is named"));
  EXPECT_EQ(findDevice("RTX PRO 4500", {}).name, "RTX PRO 4500 Blackwell");
}

TEST(Catalogue, AWholeNameComesBeforeAPartOfADetectedOne) {
  Device gpu = findDevice("H200 NVL", {});
  gpu.name = "NVIDIA H200 NVL";
  gpu.ordinal = 0;
  const std::vector<Device> detected{gpu};
  EXPECT_EQ(findDevice("NVIDIA H200", detected).name, "H200 SXM");
  EXPECT_FALSE(chooseDevice({detected}, RunOn::Auto, "NVIDIA H200", "").detected());
  EXPECT_TRUE(findDevice("NVIDIA H200 NVL", detected).detected());
  EXPECT_TRUE(chooseDevice({detected}, RunOn::Auto, "H200 NVL", "").detected());
  EXPECT_TRUE(findDevice("NVL", detected).detected());
}

TEST(Placement, AGpuDoesNotStandInForACardOfAnotherName) {
  Device gpu = findDevice("4060 Laptop", {});
  gpu.name = "NVIDIA " + gpu.name;
  gpu.ordinal = 0;
  EXPECT_TRUE(chooseDevice({{gpu}}, RunOn::Auto, "GeForce RTX 4060 Laptop GPU", "").detected());
  EXPECT_TRUE(chooseDevice({{gpu}}, RunOn::Auto, gpu.name, "").detected());
  EXPECT_EQ(chooseDevice({{gpu}}, RunOn::Auto, "4060", "").name, "GeForce RTX 4060");
}

TEST(Placement, TakesTheGpuUnlessAnotherCardIsNamed) {
  Device gpu = defaultCard();
  gpu.ordinal = 0;
  const GpuReport driver{{gpu}};
  EXPECT_TRUE(chooseDevice(driver, RunOn::Auto, "", "").detected());
  EXPECT_TRUE(chooseDevice(driver, RunOn::Auto, "H100 SXM", "").detected());
  EXPECT_FALSE(chooseDevice(driver, RunOn::Auto, "H200", "").detected());
  EXPECT_EQ(chooseDevice(driver, RunOn::Auto, "", "8800 GT").architecture, 11);
  EXPECT_EQ(chooseDevice(driver, RunOn::Auto, "T4", "8800 GT").architecture, 75);
  EXPECT_TRUE(chooseDevice(driver, RunOn::Gpu, "", "8800 GT").detected());
  EXPECT_THROW(chooseDevice(driver, RunOn::Gpu, "T4", ""), InputError);
  EXPECT_THROW(chooseDevice({}, RunOn::Gpu, "", ""), UnsupportedError);
}

}  // namespace launchlab::test
