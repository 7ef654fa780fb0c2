// Pillow wrote the files; tests/data/images/README.md says how.
#include "core/base/files.h"
#include "core/experiment/data/data_file.h"
#include "tests/support/environment.h"
#include "tests/support/matchers.h"

namespace launchlab::test {
using namespace experiment;
namespace {

using Pixels = std::vector<double>;

std::string picture(const std::string& name) { return readFile(dataPath("images/" + name)); }

Pixels pixelsOf(std::string_view contents, const Shape& shape, const FileOptions& options = {},
                const BufferType& type = ElementType::Float32) {
  const Array array = parseDataFile("a.png", contents, type, shape, options);
  Pixels values(array.numbers());
  for (size_t i = 0; i < values.size(); ++i) values[i] = static_cast<double>(array.at(i));
  return values;
}

Pixels colours(bool hasAlpha) {
  Pixels values;
  for (double grey = 0; values.size() < (hasAlpha ? 24U : 18U); grey += 20) {
    values.insert(values.end(), {grey, grey + 1, grey + 2});
    if (hasAlpha) values.push_back(255);
  }
  return values;
}

}  // namespace

TEST(ImageFile, EachFormatGivesItsPixelsFromTheTopLeft) {
  for (const char* name : {"grey.png", "grey.bmp", "grey.pgm"})
    EXPECT_THAT(pixelsOf(picture(name), {2, 3}), ElementsAre(0, 20, 40, 60, 80, 100)) << name;
  for (const char* name : {"deep.png", "deep.pgm"})
    EXPECT_THAT(pixelsOf(picture(name), {6}), ElementsAre(0, 10000, 20000, 30000, 40000, 50000)) << name;
  for (const char* name : {"colour.png", "colour.bmp", "colour.ppm"})
    EXPECT_EQ(pixelsOf(picture(name), {2, 3, 3}), colours(false)) << name;
  EXPECT_THAT(pixelsOf(picture("colour.jpg"), {2, 3, 3}), testing::Pointwise(testing::DoubleNear(3), colours(false)));
  EXPECT_THAT(pixelsOf("P2\n# by hand\n2 1\n999\n7 900\n", {1, 2}), ElementsAre(7, 900));
  EXPECT_THAT(pixelsOf("P5 2 1 255\n\n ", {1, 2}), ElementsAre(10, 32));
}

TEST(ImageFile, ChannelsFollowTheBufferOnlyWhereNothingIsLost) {
  EXPECT_EQ(pixelsOf(picture("colour.png"), {2, 3}, {}, bufferTypeNamed("uchar4").value()), colours(true));
  EXPECT_THAT(complaintOf([] { pixelsOf(picture("colour.png"), {2, 3}); }), HasSubstr("would lose its colour"));
  EXPECT_THAT(pixelsOf(picture("colour.png"), {2, 3}, {.columns = {"g"}}), ElementsAre(1, 21, 41, 61, 81, 101));
  EXPECT_THAT(complaintOf([] { pixelsOf(picture("clear.png"), {2, 3, 3}); }), HasSubstr("would lose its transparency"));
  EXPECT_EQ(pixelsOf(picture("clear.png"), {2, 3, 3}, {.columns = {"1", "2", "3"}}), colours(false));
  EXPECT_THAT(complaintOf([] { pixelsOf(picture("grey.png"), {2, 9}); }), HasSubstr("3 wide and 2 high"));
  EXPECT_THAT(complaintOf([] { pixelsOf(picture("grey.png"), {3, 2}); }), HasSubstr("another order"));
  EXPECT_THAT(complaintOf([] { pixelsOf(picture("deep.png"), {6}, {}, ElementType::UInt8); }),
              HasSubstr("uint8 cannot hold"));
}

TEST(ImageFile, ATruncatedOneIsRefused) {
  for (const char* name : {"colour.png", "colour.bmp", "colour.ppm", "colour.jpg"}) {
    const std::string whole = picture(name);
    constexpr size_t padding = 3;  // of a BMP's last row
    for (size_t size = 0; size < whole.size() - padding; ++size)
      EXPECT_THROW(pixelsOf(whole.substr(0, size), {2, 3, 3}), InputError) << name << size;
  }
}

TEST(ImageFile, AHugeOneIsRefusedByItsHeader) {
  std::string huge = picture("colour.bmp");
  huge[19] = huge[23] = 0x20;
  EXPECT_THAT(complaintOf([&] { pixelsOf(huge, {2, 3, 3}); }), HasSubstr("8,195 wide and 8,194 high"));
  EXPECT_THAT(complaintOf([] { pixelsOf("P5 100000 100000 255\n", {100'000, 100'000}); }),
              HasSubstr("to 268,435,456 pixels"));
}

}  // namespace launchlab::test
