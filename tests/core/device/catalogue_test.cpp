#include "core/device/catalogue.h"

#include "core/run/placement.h"
#include "tests/support/matchers.h"

namespace launchlab::test {

TEST(Catalogue, JoinsEveryCardToItsArchitecture) {
  EXPECT_EQ(catalogueCards().size(), 27U);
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
