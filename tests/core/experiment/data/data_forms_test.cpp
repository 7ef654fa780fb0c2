#include <fmt/format.h>

#include <cmath>

#include "core/experiment/data/compare.h"
#include "core/experiment/data/data_file.h"
#include "core/experiment/data/fill.h"
#include "core/experiment/data/npy.h"
#include "tests/support/encoded.h"
#include "tests/support/matchers.h"
// After GoogleTest, which it builds on.
#include <rapidcheck/gtest.h>

namespace launchlab::test {
using namespace experiment;
namespace {

using Values = std::vector<double>;
constexpr ElementType int8 = ElementType::Int8;
constexpr ElementType int16 = ElementType::Int16;
constexpr ElementType float32 = ElementType::Float32;
constexpr ElementType float64 = ElementType::Float64;

Values numbersOf(const Array& array) {
  Values values(array.numbers());
  for (size_t i = 0; i < values.size(); ++i) values[i] = static_cast<double>(array.at(i));
  return values;
}

Values read(const std::string& contents, const Shape& shape, const FileOptions& options = {},
            const BufferType& type = float64, const std::string& name = "a.csv") {
  return numbersOf(parseDataFile(name, contents, type, shape, options));
}

std::string refusal(const std::string& contents, const Shape& shape, const std::string& name = "a.csv") {
  return complaintOf([&] { read(contents, shape, {}, float32, name); });
}

std::string npy(const std::string& type, const std::string& shape, const std::string& data) {
  const std::string header = "{'descr': " + type + ", 'fortran_order': False, 'shape': " + shape + ", }";
  return std::string("\x93NUMPY\3\0", 8) + static_cast<char>(header.size()) + std::string(3, '\0') + header + data;
}

BufferType particle() { return structOf({{"tag", int8}, {"pos", float32, {2}}, {"mass", float64}, {"id", int16}}); }

}  // namespace

TEST(TextFile, EveryUsualDialectGivesTheSameTable) {
  for (const char* text :
       {"1.5,-2,3000\n4,5.25,6\n", "1,5;-2;3000\r4;5,25;6\r", "sep=|\r\n1.5|-2|3000|\r\n4|5.25|6|\r\n",
        "Run 7 of 2024\n\na\tb\tc\n1,5\t−2\t3.000\n\n4\t5,25\t6\n",
        "\"1.5\",\"-2\",\"3,000\"\n,,\n\"4\",\"5.25\",\"6\"", ",0,1,2\n0,1.5,-2,3000\n1,4,5.25,6\n",
        "n,a,b,c\n1,1.5,-2,3000\n2,4,5.25,6\nsaved by hand\n", "2 3\n1.5D0 -2 3.0D+03\n4 5.25 6\n",
        "name;a;b;c\nfirst;1,5;-2;3 000\nsecond;4;5,25;6\n", "[[ 1.5 -2. 3000.]\n [ 4. 5.25 6.]]",
        "tensor([[1.5, -2, 3e3],\n [4, 5.25, 6]], device='cuda:0')",
        "```\n% made by hand\n1.5f, -2, 0xBB8, // first\n4, 5.25, 6\n```"})
    EXPECT_EQ(read(text, {2, 3}), Values({1.5, -2, 3000, 4, 5.25, 6})) << text;
  EXPECT_EQ(read(std::string("\xFF\xFEx\0\n\0"
                             "7\0\n\0"
                             "8\0",
                             12),
                 {2}),
            Values({7, 8}));
  for (const char* unmarked : {"UTF-16LE", "UTF-16BE"})
    EXPECT_EQ(read(encodedAs("7\n\u22128", unmarked), {2}), Values({7, -8})) << unmarked;
  EXPECT_EQ(read("1.#INF -Infinity", {2}), Values({HUGE_VAL, -HUGE_VAL}));
  EXPECT_TRUE(std::isnan(read("1,#N/A", {2})[1]));
}

RC_GTEST_PROP(TextFile, ATableReadsBackHoweverItIsWritten, (bool hasHeader, bool hasIndex, bool hasDecimalComma)) {
  const Shape shape{*rc::gen::inRange<uint64_t>(2, 6), *rc::gen::inRange<uint64_t>(2, 6)};
  const char separator = *rc::gen::elementOf(std::string(hasDecimalComma ? ";\t| " : ",;\t| "));
  const std::string lineEnd = *rc::gen::element<std::string>("\n", "\r\n", "\r", "\n\n");
  std::string text;
  Values values;
  for (size_t column = hasIndex ? 0 : 1; hasHeader && column <= shape[1]; ++column)
    text += fmt::format("c{}{}", column, separator);
  for (size_t row = 0; row < shape[0]; ++row) {
    text += lineEnd + (hasIndex ? std::to_string(row) + separator : "");
    for (size_t column = 0; column < shape[1]; ++column) {
      std::string number = fmt::format("{:.2f}", values.emplace_back(*rc::gen::inRange(-9999, 9999) / 4.0));
      if (hasDecimalComma) number[number.find('.')] = ',';
      text += number + separator;
    }
  }
  RC_ASSERT(read(text, shape) == values);
}

RC_GTEST_PROP(TextFile, AnyTextGivesValuesOrAComplaint, ()) {
  const std::vector<std::string> pieces{"1", "0", "234", ",", ";", ".", " ", "\n", "\"", "x", "[", "]", "#", "\t", "-"};
  std::string text;
  for (const std::string& piece : *rc::gen::container<std::vector<std::string>>(rc::gen::elementOf(pieces)))
    text += piece;
  const uint64_t count = *rc::gen::inRange(0, 9);
  const std::string complaint = refusal(text, {count});
  if (!complaint.starts_with("a.csv: ")) RC_ASSERT(read(text, {count}).size() == count);
}

TEST(TextFile, WhatIsAmbiguousIsRefusedUntilAnOptionSettlesIt) {
  EXPECT_THAT(refusal("1,234;2,500", {2}),
              AllOf(HasSubstr("line 1: '1,234' may be 1234 or 1.234"), HasSubstr("decimal")));
  EXPECT_EQ(read("1,234;2,500", {2}, {.decimal = ","}), Values({1.234, 2.5}));
  EXPECT_EQ(read("1,234;2,500", {2}, {.decimal = "."}), Values({1234, 2500}));
  EXPECT_THAT(refusal("7,5\n3,25\n", {2}), HasSubstr("'7,5' may be one number or several"));
  EXPECT_EQ(read("7,5\n3,25\n", {2}, {.decimal = ","}), Values({7.5, 3.25}));
  EXPECT_EQ(read("7,5\n3,25\n", {2}, {.columns = {"2"}}), Values({5, 25}));
  EXPECT_EQ(read("t,x\n7,5\n3,25\n", {2}, {.columns = {"x"}}), Values({5, 25}));
  EXPECT_THAT(refusal("1 2 3\n4 5 6\n", {3, 2}), HasSubstr("transpose = true"));
  EXPECT_EQ(read("1 2 3\n4 5 6\n", {3, 2}, {.transpose = true}), Values({1, 4, 2, 5, 3, 6}));
  EXPECT_EQ(read("1 2 3\n4 5 6\n", {3, 2}, {.transpose = false}), Values({1, 2, 3, 4, 5, 6}));
  EXPECT_THAT(refusal("1,2,3\n4,6\n", {2, 3}), HasSubstr("Line 2 has 2 values"));
  EXPECT_THAT(refusal("#DIV/0!\n2\n3\n", {3}), HasSubstr("Line 1 was taken as a header, because '#DIV/0!'"));
  EXPECT_THAT(refusal("[1 2 ... 9]", {9}), HasSubstr("were not printed"));
}

RC_GTEST_PROP(TextFile, MissingValuesKeepTheirPlacesOrTheFileIsRefused, (bool hasIndex)) {
  const Shape shape{*rc::gen::inRange<uint64_t>(3, 6), *rc::gen::inRange<uint64_t>(3, 6)};
  const char separator = *rc::gen::elementOf(std::string(",;\t|"));
  const auto header = *rc::gen::element<std::optional<std::string>>(std::nullopt, "", "c");
  const auto emptyRow = *rc::gen::inRange<size_t>(0, 2 * shape[0]);
  const auto emptyColumn = *rc::gen::inRange<size_t>(0, 2 * shape[1]);
  std::string text;
  for (size_t column = 0; header && column < shape[1]; ++column)
    text += fmt::format("{}{}{}", std::string(hasIndex || column != 0 ? 1 : 0, separator), *header, column);
  Values values;
  for (size_t row = 0; row < shape[0]; ++row) {
    text += "\n" + (hasIndex ? std::to_string(row) : "");
    for (size_t column = 0; column < shape[1]; ++column) {
      const bool isMissing = row == emptyRow || column == emptyColumn || (row == 1 && *rc::gen::inRange(0, 4) == 0);
      values.push_back(isMissing ? NAN : *rc::gen::inRange(0, 999) + 0.5);
      text +=
          std::string(hasIndex || column != 0 ? 1 : 0, separator) + (isMissing ? "" : fmt::format("{}", values.back()));
    }
  }
  if (header == "c" || !refusal(text, shape).starts_with("a.csv: "))
    RC_ASSERT(testing::Value(read(text, shape), testing::Pointwise(testing::NanSensitiveDoubleEq(), values)));
}

TEST(TextFile, AnEmptyCellIsAMissingValue) {
  const auto printed = [](const std::string& text, const Shape& shape) {
    return fmt::format("{}", fmt::join(read(text, shape), " "));
  };
  EXPECT_EQ(printed(",x,y\n0,0.5,\n1,,3\n", {2, 2}), "0.5 nan nan 3");
  EXPECT_EQ(printed("0,1,2\n0.5,1.5,2.5\n,,\n", {2, 3}), "0.5 1.5 2.5 nan nan nan");
  EXPECT_EQ(printed("x\n1.5\n\"\"\n2.5\n", {3}), "1.5 nan 2.5");
  EXPECT_EQ(printed("1,2,3\n4,,\n", {4}), "1 2 3 4");
  EXPECT_EQ(printed("1\t\t2\n1000\t3\n", {2, 2}), "1 2 1000 3");
  EXPECT_THAT(complaintOf([] { read("1,,3\n4,5,6\n", {2, 3}, {}, int16); }),
              HasSubstr("line 1, column 3: a value is missing"));
  EXPECT_THAT(refusal("a,b,c\n1,2,3\n4,5", {2, 3}), HasSubstr("line 3: a value is missing"));
  EXPECT_THAT(refusal("1,,3\n4,5,6\n", {5}), HasSubstr("it holds 6 values"));
  EXPECT_THAT(refusal("2020,2021\n0.5,1.5\n,\n", {2, 2}), HasSubstr("both with and without line"));
}

TEST(TextFile, ALongRowDoesNotShiftTheNames) {
  const auto complaint = [](const std::string& text, const std::string& column) {
    return complaintOf([&] { read(text, {3}, {.columns = {column}}); });
  };
  for (const char* column : {"price", "qty", "2"})
    for (const char* text : {"price,qty,city\n10,1,Rome\n20,2,Paris, TX\n30,3,Oslo\n",
                             "price,qty,city\n10,1,Rome,\n20,2,Paris, TX,\n30,3,Oslo,\n"})
      EXPECT_THAT(complaint(text, column), HasSubstr("line 3 has 4 cells, but line 1 has 3")) << text << column;
  EXPECT_THAT(complaint("price,city\n10,Rome\n20,Paris, TX, US\n30,Oslo\n", "price"), HasSubstr("line 3 has 4 cells"));
  EXPECT_THAT(complaint("price,city\n20,Paris, TX\n10,Rome\n30,Oslo\n", "price"), HasSubstr("line 2 has 3 cells"));
  for (const char* text :
       {"price,qty,city\n10,1,Rome\n20,2,\"Paris, TX\"\n30,3,Oslo\n", "price,qty\na,10,1\nb,20,\nc,30,3\n",
        "price qty\n1 10 1\n2 20 2\n3 30 3\n", "price,qty,\n10,1,7\n20,2,8\n30,3,9\n"})
    EXPECT_EQ(read(text, {3}, {.columns = {"price"}}), Values({10, 20, 30})) << text;
}

TEST(TextFile, ColumnsBetweenSpacesNeedRowsOfOneWidth) {
  for (const char* column : {"x", "y", "z", "2"}) {
    const auto complaint = [&](const std::string& text) {
      return complaintOf([&] { read(text, {3}, {.columns = {column}}); });
    };
    EXPECT_THAT(complaint("x y z\n1 2 3\n4   6\n7 8 9\n"), HasSubstr("line 3 has 2 cells")) << column;
    EXPECT_THAT(complaint("x y z\n1 2 3\n4 5 5 6\n7 8 9\n"), HasSubstr("line 3 has 4 cells")) << column;
  }
  EXPECT_THAT(complaintOf([] { read("4   6\n1 2 3\n7 8 9\n", {3}, {.columns = {"2"}}); }), HasSubstr("line 1 has 2"));
  for (const char* text : {"x y z\n1 2 3\n4   5 6\n\n7 8 9\n", "1 2 3\n4 5 6\n7 8 9\n", "3\n1 2 3\n4 5 6\n7 8 9\n",
                           "x\ty\tz\n1\t2\t3\n\t5\t6\n7\t8\t9\n"})
    EXPECT_EQ(read(text, {3}, {.columns = {"2"}}), Values({2, 5, 8})) << text;
}

TEST(TextFile, AnEmptyLineInOneColumnIsAMissingValue) {
  const auto printed = [](const std::string& text, const FileOptions& options = {}) {
    return fmt::format("{}", fmt::join(read(text, {3}, options), " "));
  };
  for (const char* text : {"x\n1.5\n\n3.5\n", "x\r\n1.5\r\n\r\n3.5\r\n\r\n", "1.5\n\n3.5\n", "x\n1,5\n\n3,5\n"})
    EXPECT_EQ(printed(text), "1.5 nan 3.5") << text;
  EXPECT_EQ(printed("x\n1.5\n\n3.5\n", {.columns = {"x"}}), "1.5 nan 3.5");
  EXPECT_EQ(printed("x\n\n1.5\n3.5\n"), "nan 1.5 3.5");
  EXPECT_THAT(refusal("x\n1.5\n\n3.5\n", {2}), HasSubstr("Line 3 is empty"));
  EXPECT_THAT(complaintOf([] { read("x\n1\n\n3\n", {3}, {}, int16); }), HasSubstr("line 3: a value is missing"));
  for (const char* text : {"x\n1.5\n3.5\n\n\n", "x\n\n1.5\n3.5\n", "x\r\r\n1.5\r\r\n3.5\r\r\n", "1.5\n\n3.5\n",
                           "x\n1.5\n\nx\n3.5\n", "x\n1.5\n# note\n3.5\n", "[[1.5],\n\n [3.5]]"})
    EXPECT_EQ(read(text, {2}), Values({1.5, 3.5})) << text;
  for (const char* text : {"x,y\n1,5\n\n2,5\n", "1,5\n\n\n2,5\n", "x y\n1 5\n\n\n2 5\n\n"})
    EXPECT_EQ(read(text, {2, 2}), Values({1, 5, 2, 5})) << text;
}

TEST(TextFile, AHeaderOfNumbersIsNotData) {
  const std::string table = ",0,1\n0,1.5,2\n1,3,4\n";
  EXPECT_THAT(complaintOf([&] { read(table, {2}, {.columns = {"1"}}); }), HasSubstr("skip = 1, column = 3"));
  EXPECT_EQ(read(table, {2}, {.skip = 1, .columns = {"3"}}), Values({2, 4}));
  EXPECT_EQ(read("name,2020,2021\na,1,2\nb,3,4\n", {2}, {.columns = {"2021"}}), Values({2, 4}));
  EXPECT_THAT(refusal("0,1,2\n0.5,1.0,2.5\n", {2, 3}), HasSubstr("If it is data, write { file = …, skip = 0 }"));
  EXPECT_EQ(read("0,1,2\n0.5,1.0,2.5\n", {2, 3}, {.skip = 0}), Values({0, 1, 2, 0.5, 1, 2.5}));
  EXPECT_EQ(read("0,1,2\n3,4,5\n", {2, 3}), Values({0, 1, 2, 3, 4, 5}));
}

TEST(TextFile, LabelsMayLookLikeNumbers) {
  for (const char* text : {"n,x\n\"10 mg\",1\nb,2\nc,3\n", "n,x\n10 mg,1\n20 mg,2\n5 mg,3\n", "n,x\na,1\n42,2\nc,3\n"})
    EXPECT_EQ(read(text, {3}), Values({1, 2, 3})) << text;
  EXPECT_THAT(refusal("1,5 kg\n2,5 kg\n", {2}), HasSubstr("a.csv: "));
}

TEST(TextFile, MarksThatMaySeparateThousandsAreNotGuessedAt) {
  EXPECT_THAT(refusal("1.000;12.500\n", {2}), HasSubstr("'1.000' may be 1 or 1000"));
  EXPECT_EQ(read("1.000;12.500\n", {2}, {.decimal = ","}), Values({1000, 12500}));
  EXPECT_THAT(refusal("250\n12.500\n", {2}), HasSubstr("'12.500' may be 12.5 or 12500"));
  EXPECT_THAT(complaintOf([] { read("1.000\n2.000\n", {2}, {}, int16); }), HasSubstr("may be 1 or 1000"));
  EXPECT_EQ(read("1.000 2.500\n", {2}), Values({1, 2.5}));
  EXPECT_EQ(read("1.000;0.250\n", {2}), Values({1, 0.25}));
  EXPECT_THAT(refusal("1,5;2,5\n3,5;4,5\n", {8}), HasSubstr("it holds 4 values"));
}

TEST(TextFile, AHeaderPutsColumnsInTheOrderOfTheFields) {
  EXPECT_EQ(read("id,mass,tag,pos_0,pos_1\n5,4,1,2,3\n", {1}, {}, particle()), Values({1, 2, 3, 4, 5}));
  EXPECT_THAT(complaintOf([] { read("id,m,tag,a,b\n5,4,1,2,3\n", {1}, {}, particle()); }),
              HasSubstr("not in the order"));
}

TEST(BinaryFile, RecordsComplexNumbersAndBfloat16AreRead) {
  const std::string records = npy("[('y', '>i2'), ('', '|V1'), ('x', '|b1')]", "(1,)", std::string("\1\2?\1", 4));
  EXPECT_EQ(read(records, {1}, {}, bufferTypeNamed("int2").value()), Values({1, 258}));
  EXPECT_EQ(read(records, {1}, {.columns = {"y"}}), Values({258}));
  EXPECT_EQ(
      read(npy("'>c8'", "()", std::string("\x3F\x80\0\0\xC0\0\0\0", 8)), {1}, {}, bufferTypeNamed("float2").value()),
      Values({1, -2}));
  for (const char* type : {"'|V2'", "'<u2'", "'<i2'"})
    EXPECT_EQ(read(npy(type, "(1,)", "\xC0\x3F"), {1}, {}, ElementType::BFloat16), Values({1.5})) << type;
}

TEST(BinaryFile, AWrongSizeIsExplainedAndAnOptionMendsIt) {
  const std::string one("\0\0\0\0\0\0\xF0\x3F", 8);
  EXPECT_THAT(refusal(one, {1}, "A.BIN"), AllOf(HasSubstr("twice the size"), HasSubstr("stored = \"float64\"")));
  EXPECT_EQ(read(one, {1}, {.stored = float64}, float32, "a.bin"), Values({1}));
  EXPECT_EQ(read("..\1\2", {1}, {.skip = 2, .bigEndian = true}, int16, "a.raw"), Values({258}));
  EXPECT_THAT(refusal("\x1F\x8B\x08", {1}, "a.csv.gz"), HasSubstr("gzip"));
}

TEST(Struct, IsLaidOutAsInCAndSurvivesSaving) {
  struct Particle {
    int8_t tag;
    std::array<float, 2> pos;
    double mass;
    int16_t id;
  };
  EXPECT_EQ(particle().bytes, sizeof(Particle));
  EXPECT_EQ(particle().fields[3].offset, offsetof(Particle, mass));
  EXPECT_EQ(structOf({{"a", int8}, {"v", bufferTypeNamed("float4").value()}}).bytes, 32U);
  EXPECT_EQ(structOf({{"a", int8}, {"v", bufferTypeNamed("float3").value()}}).bytes, 16U);
  Array array(particle(), {3});
  fillIota(array);
  EXPECT_EQ(parseNpy(toNpy(array)).type().fields, particle().fields);
  EXPECT_EQ(read(toNpy(array), {3}, {}, particle()), numbersOf(array));
}

TEST(Struct, ComparisonIgnoresPaddingAndNamesTheField) {
  Expected expected{Array(particle(), {3})};
  fillIota(expected.values);
  Array got(particle(), {3});
  const uint32_t word = poisonWord(particle());
  for (size_t i = 0; i < got.bytes().size(); ++i) got.bytes()[i] = static_cast<char>(word >> (8 * (i % 4)));
  for (size_t i = 0; i < 14; ++i) got.set(i, i);
  got.set(3, 3.5);
  got.set(9, 10);
  const Comparison found = compare(got, expected, {0, 2}, {true});
  EXPECT_EQ(std::tuple(found.right, found.wrong, found.unwritten), std::tuple(1U, 1U, 1U));
  const ComparedElement wrong = found.firstWrong.value_or(ComparedElement{});
  EXPECT_EQ(fmt::format("{}{} {} {}", wrong.index, wrong.field, wrong.gotText, wrong.wantText), "1.id 10 9");
  EXPECT_EQ(found.unwrittenField, ".id");
}

}  // namespace launchlab::test
