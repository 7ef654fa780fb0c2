#include "core/base/decoding.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "core/base/text.h"
#include "tests/support/encoded.h"

namespace launchlab::test {

TEST(Decoding, AStrayByteIsItsWesternLetterWhateverSurroundsIt) {
  EXPECT_EQ(decodeText(encodedAs("// élève à côté, 5 €", "CP1252")), "// élève à côté, 5 €");
  EXPECT_EQ(decodeText("µs 中 \xB5s \xE2\x82"), "µs 中 µs â‚");
  EXPECT_EQ(decodeText("+/v8 = 1"), "+/v8 = 1");
  EXPECT_EQ(decodeText(""), "");
}

TEST(Decoding, AMarkSaysTheEncodingAndIsKeptOnlyForSaving) {
  for (const char* encoding : {"UTF-8", "UTF-16LE", "UTF-16BE", "UTF-32LE"}) {
    const std::string bytes = encodedAs("\uFEFFx = 😀\n", encoding);
    EXPECT_EQ(decodeText(bytes), "x = 😀\n") << encoding;
    EXPECT_EQ(EditableText(bytes).encode("\uFEFFy = 😀\n"), encodedAs("\uFEFFy = 😀\n", encoding)) << encoding;
  }
}

TEST(Decoding, NumbersAreReadWholeHoweverLong) {
  std::string table = "Größe;durée\n";
  while (table.size() < 3 << 20) table += "1\u00A0234,5;–1’000\n";
  for (const char* encoding : {"UTF-8", "CP1252"})
    EXPECT_TRUE(decodeText(encodedAs(table, encoding)) == table) << encoding;
  EXPECT_TRUE(decodeText(encodedAs("\uFEFF" + table, "UTF-16BE")) == table);
}

RC_GTEST_PROP(Decoding, AnEditKeepsEveryOtherByte, ()) {
  const auto start = *rc::gen::element<std::string>("", "\xEF\xBB\xBF", encodedAs("// 度数表の計算\n", "CP932"),
                                                    encodedAs("// 计算坐标\n", "GBK"));
  const auto noise = rc::gen::container<std::string>(rc::gen::arbitrary<char>());
  const std::string bytes = start + "\n" + *noise + "\n\n\n\nlimit = 1\n" + *noise;
  const EditableText file(bytes);
  RC_ASSERT(file.encode(replacedAll(file.text, "limit = 1", "n = 20")) == replacedAll(bytes, "limit = 1", "n = 20"));
}

RC_GTEST_PROP(Decoding, ADamagedWideFileIsSavedAsItWas, (const std::string& noise)) {
  const EditableText file("\xFF\xFE" + noise);
  RC_ASSERT(file.encode(file.text) == "\xFF\xFE" + noise);
}

}  // namespace launchlab::test
