#include "core/experiment/data/data_file.h"

#include "core/experiment/data/fill.h"
#include "core/experiment/data/npy.h"
#include "tests/support/matchers.h"
// After GoogleTest, which it builds on.
#include <rapidcheck/gtest.h>

namespace launchlab::test {
using namespace experiment;
namespace {

std::vector<double> valuesOf(const Array& array) {
  std::vector<double> values(array.size());
  for (size_t i = 0; i < values.size(); ++i) values[i] = static_cast<double>(array.at(i));
  return values;
}

std::string npy(const std::string& header, const std::string& data) {
  return std::string("\x93NUMPY\1\0", 8) + static_cast<char>(header.size()) + '\0' + header + data;
}

}  // namespace

RC_GTEST_PROP(Npy, RoundTripsEveryType, ()) {
  const auto type = static_cast<ElementType>(*rc::gen::inRange(0, 11));
  Array array(type, *rc::gen::container<Shape>(*rc::gen::inRange<size_t>(0, 4), rc::gen::inRange<uint64_t>(0, 5)));
  fillRandom(array, 0, 100, *rc::gen::arbitrary<uint64_t>(), "a");
  const Array read = parseNpy(toNpy(array));
  RC_ASSERT(read.type() == type);
  RC_ASSERT(read.shape() == array.shape());
  RC_ASSERT(valuesOf(read) == valuesOf(array));
}

RC_GTEST_PROP(Npy, ATruncatedFileIsRefused, ()) {
  const std::string whole = toNpy(Array(ElementType::Int32, {3, 4}));
  RC_ASSERT_THROWS_AS(parseNpy(whole.substr(0, *rc::gen::inRange<size_t>(0, whole.size()))), InputError);
}

TEST(Npy, ReadsFortranOrderAndBigEndian) {
  const std::string data("\0\1\0\4\0\2\0\5\0\3\0\6", 12);
  EXPECT_THAT(valuesOf(parseNpy(npy("{'descr': '>i2', 'fortran_order': True, 'shape': (2, 3), }", data))),
              ElementsAre(1, 2, 3, 4, 5, 6));
}

TEST(DataFile, ReadsTextAndRawBinary) {
  EXPECT_THAT(valuesOf(parseDataFile("a.csv",
                                     "\xEF\xBB\xBF"
                                     "1.5,+2\r\n\r\n-3e1;4 # note\n",
                                     ElementType::Float32, Shape{2, 2})),
              ElementsAre(1.5, 2, -30, 4));
  EXPECT_THAT(valuesOf(parseDataFile("a.bin", std::string("\1\0\2\0", 4), ElementType::UInt16, Shape{2})),
              ElementsAre(1, 2));
  EXPECT_EQ(parseDataFile("a.txt", "18446744073709551615", ElementType::UInt64, Shape{1}).as<uint64_t>(1)[0],
            UINT64_MAX);
}

TEST(DataFile, RefusesWhatItWouldMisread) {
  const auto complaint = [](const std::string& name, const std::string& contents, const Shape& shape) {
    return complaintOf([&] { parseDataFile(name, contents, ElementType::UInt8, shape); });
  };
  EXPECT_EQ(complaint("a.csv", "1,2\n3,x", {4}), "a.csv: line 2, column 3: 'x' is not a number that uint8 can hold.");
  EXPECT_THAT(complaint("a.csv", "1,256", {2}), HasSubstr("'256'"));
  EXPECT_THAT(complaint("a.csv", "1,2,3", {4}), HasSubstr("needs 4"));
  EXPECT_THAT(complaint("a.npy", toNpy(Array(ElementType::UInt8, {2, 3})), {3, 2}), HasSubstr("another order"));
  Array halves(ElementType::Float32, {1});
  halves.set(0, 0.5);
  EXPECT_THAT(complaint("a.npy", toNpy(halves), {1}), HasSubstr("0.5, which uint8 cannot hold"));
}

TEST(Half, RoundTripsEveryValueAndRoundsTiesToEven) {
  for (unsigned bits = 0; bits < 0x10000; ++bits) {
    Half value;
    value.bits = bits;
    if ((bits & 0x7FFF) > 0x7C00) continue;
    ASSERT_EQ(Half(static_cast<double>(value)).bits, bits);
  }
  EXPECT_EQ(static_cast<double>(Half(2049)), 2048);
  EXPECT_EQ(static_cast<double>(Half(2051)), 2052);
  EXPECT_EQ(Half(65520).bits, 0x7C00);
  EXPECT_EQ(toBfloat16(1.0), 0x3F80);
}

TEST(Fill, RandomDataStaysInRangeAndDependsOnSeedAndName) {
  const auto filled = [](ElementType type, uint64_t seed, const char* name) {
    Array array(type, {5000});
    fillRandom(array, -2, 3, seed, name);
    return valuesOf(array);
  };
  for (const ElementType type : {ElementType::Int8, ElementType::Float16})
    EXPECT_THAT(filled(type, 1, "a"), testing::Each(AllOf(testing::Ge(-2), testing::Lt(3))));
  EXPECT_THAT(filled(ElementType::Int8, 1, "a"), AllOf(Contains(-2), Contains(2)));
  EXPECT_EQ(filled(ElementType::Int8, 1, "a"), filled(ElementType::Int8, 1, "a"));
  EXPECT_NE(filled(ElementType::Int8, 1, "a"), filled(ElementType::Int8, 2, "a"));
  EXPECT_NE(filled(ElementType::Int8, 1, "a"), filled(ElementType::Int8, 1, "b"));
}

}  // namespace launchlab::test
