#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <nlohmann/json.hpp>

#include "core/base/text.h"
#include "core/report/path_shortener.h"
#include "core/report/report_facts.h"
#include "core/report/safe_text.h"
#include "core/report/source_quotes.h"
#include "tests/support/environment.h"
#include "tests/support/matchers.h"

namespace launchlab::test {
using namespace cuda;
using namespace experiment;
using namespace engine;
using namespace report;
namespace {

std::string anyHostileText() {
  const auto pieces = rc::gen::container<std::vector<std::string>>(rc::gen::oneOf(
      rc::gen::arbitrary<std::string>(), rc::gen::element<std::string>("\n```\n", "\r````\r", "</pre>", "<script>",
                                                                       "\"", "&", "\xE2\x82", "\xED\xA0\x80")));
  return "x" + joined(*rc::gen::resize(8, pieces), "") + "x";
}

/// Has `text` wherever a user's words can go.
Report reportSaying(const std::string& text) {
  Report report{.title = text, .notes = {text}, .compiler = text, .file = {"/e.toml", text}};
  report.result = {
      .status = Status::WrongResult,
      .message = text + "\nmore",
      .origin = Origin::Simulator,
      .device = Device{.name = text},
      .findings =
          {{.kind = FindingKind::SharedRace, .message = text, .fixes = {{text, text}}, .file = "/k.cu", .line = 1}},
      .launches = {{.kernel = text}},
      .verified = Verified::Full};
  report.result.execution.printed = text;
  report.result.execution.outputs = {{.buffer = text, .against = text, .subset = text}};
  report.plan = Plan{.parameters = {{text, 1.0}}, .buffers = {{.name = text}}};
  report.sources = Sources{"/k.cu", text};
  report.pictures = {{text, text}};
  return report;
}

/// Its tags in order, without their attributes or those that number a listing's lines.
std::string tagsOf(std::string_view html) {
  std::string tags;
  for (const std::string_view piece : split(html, '<'))
    if (const std::string_view tag = piece.substr(0, piece.find_first_of(" >")); !tag.ends_with("span"))
      tags.append(tag).append(" ");
  return tags;
}

/// How many code blocks Markdown finds, or -1 when one is left open.
int closedBlocksIn(std::string_view post) {
  int blocks = 0;
  size_t fence = 0;
  for (const std::string_view whole : split(post, '\n')) {
    const std::string_view line = trimmed(whole);
    const size_t ticks = std::min(line.find_first_not_of('`'), line.size());
    if (fence == 0 && ticks >= 3) {
      fence = ticks;
    } else if (fence != 0 && ticks >= fence && ticks == line.size()) {
      fence = 0;
      ++blocks;
    }
  }
  return fence == 0 ? blocks : -1;
}

}  // namespace

RC_GTEST_PROP(Report, NoTextChangesItsStructureOrBreaksItsEncoding, ()) {
  const Report report = reportSaying(anyHostileText());
  const std::string html = reportAsHtml(report);
  const std::string post = reportForForum(report);
  RC_ASSERT(tagsOf(html) == tagsOf(reportAsHtml(reportSaying("x"))));
  RC_ASSERT(closedBlocksIn(post) == 5);
  RC_ASSERT(!nlohmann::json(html + post).dump().empty());  // it throws on bad UTF-8
}

TEST(Report, TextIsEscapedForWhereItGoes) {
  EXPECT_EQ(printable("µs ✓ 😀\t\r\n"), "µs ✓ 😀\t\n");
  EXPECT_EQ(printable("\xFF\x1B[0m\xC0\x80"), "\uFFFD\uFFFD[0m\uFFFD\uFFFD");
  EXPECT_EQ(htmlEscaped("<a b=\"&'\">"), "&lt;a b=&quot;&amp;&#39;&quot;&gt;");
  EXPECT_EQ(markdownEscaped("*a*\n[b](c) <i> @all"), R"(\*a\* \[b](c) \<i> \@all)");
  EXPECT_EQ(fenced("a\n````", "cpp"), "`````cpp\na\n````\n`````\n");
}

TEST(Report, PathsLoseTheirPrivateFolders) {
  const ScopedVariable home("HOME", "/srv/people/ann");
  const PathShortener shorten(Report{.file = {"/srv/people/ann/my work/e.toml", ""}});
  EXPECT_EQ(shorten("/srv/people/ann/my work/inc/a.h:3: no"), "inc/a.h:3: no");
  EXPECT_EQ(shorten("\"/srv/people/ann/b.h\" -I/srv/people/ann"), "\"~/b.h\" -I~");
  EXPECT_EQ(shorten("(/home/bo.b/c.h) /Users/cy"), "(~/c.h) ~");
  EXPECT_EQ(shorten("a/home/b /srv/people/anna /usr/include"), "a/home/b /srv/people/anna /usr/include");
}

TEST(Report, AFindingShowsBothItsLinesAndStaysInsideTheFile) {
  const Sources sources{"/k.cu", "a\nb\nc\nd\ne\nf\n", {{"/h.h", "header"}}};
  const auto shown = [&](const Finding& finding) {
    std::string text;
    for (const QuotedLine& line : linesAround(finding, sources, 1))
      text += line.isNamed ? "[" + line.text + "]" : line.text;
    return text;
  };
  EXPECT_EQ(shown({.file = "/k.cu", .line = 6, .otherLine = 1}), "[a]be[f]");
  EXPECT_EQ(shown({.file = "/h.h", .line = 1}), "[header]");
  EXPECT_EQ(shown({.file = "/k.cu", .line = 99}), "");
  EXPECT_EQ(shown({.file = "/cuda/other.h", .line = 1}), "");
}

TEST(Report, AKernelIsCutOutOfALongSource) {
  const std::string wanted =
      "template <int N>\n__global__ void add(int* a) { // }\n  if (a) { printf(\"}\\\"\"); } /* } */\n}";
  const std::string source =
      "__global__ void add(float*);\n__global__ void padd(int add) {}\n" + wanted + "\nint after;";
  EXPECT_EQ(definitionOfKernel("maths::add<4>", source), wanted);
  EXPECT_EQ(definitionOfKernel("missing", source), "");
  EXPECT_EQ(definitionOfKernel("open", "__global__ void open() { \""), "");
}

TEST(Report, AForumPostStaysShortAndSaysWhatItLeftOut) {
  Report report = reportSaying("x");
  report.result.findings.resize(40, report.result.findings[0]);
  for (int number = 0; Finding & finding : report.result.findings) finding.message += std::to_string(++number);
  report.result.execution.printed = std::string(100'000, 'y') + std::string(5000, '\n') + "end";
  report.sources->text = std::string(500, '\n').insert(0, "first").append("last");
  const std::string post = reportForForum(report);
  EXPECT_LT(post.size(), 2500);
  EXPECT_THAT(post, AllOf(HasSubstr("35 more findings"), HasSubstr("4,989 more lines"), Not(HasSubstr("Kernel:"))));
}

}  // namespace launchlab::test
