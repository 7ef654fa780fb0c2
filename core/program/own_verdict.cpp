#include "core/program/own_verdict.h"

#include <fmt/core.h>

#include <regex>

#include "core/base/decoding.h"
#include "core/base/phrases.h"
#include "core/base/text.h"

namespace launchlab::program {
namespace {

constexpr size_t longestQuote = 160;

std::vector<std::string_view> linesThatCount(std::string_view text) {
  std::vector<std::string_view> lines = split(text, '\n');
  for (std::string_view& line : lines) line = line.substr(0, line.find_last_not_of(" \t\r") + 1);
  while (!lines.empty() && lines.back().empty()) lines.pop_back();
  return lines;
}

std::vector<std::string_view> wordsOfLine(std::string_view line) {
  std::vector<std::string_view> words;
  for (size_t start = 0, end = 0; start < line.size(); start = end + 1) {
    for (end = start; end < line.size() && isNameLetter(line[end]);) ++end;
    if (end > start) words.push_back(line.substr(start, end - start));
  }
  return words;
}

/// A verdict is shouted, stands alone or follows what it is about. A tally, such as "FAILED: 0", is none.
bool states(const std::vector<std::string_view>& words, std::string_view verdicts) {
  for (size_t at = 0; at < words.size(); ++at) {
    const std::string word = lowerCase(words[at]);
    if (!isListed(word, verdicts)) continue;
    const std::string before = at == 0 ? "" : lowerCase(words[at - 1]);
    const std::string after = at + 1 == words.size() ? "" : lowerCase(words[at + 1]);
    const auto denies = [](const std::string& other) { return isListed(other, "0 no none not never if as expected"); };
    const bool startsNextTally = after == "0" && parseNumber<int>(before);
    if (denies(before) || (denies(after) && !startsNextTally) || (at > 1 && words[at - 2] == "0")) continue;
    if (word == "pass" && parseNumber<int>(after)) continue;  // a round of an algorithm
    const bool isShouted = std::ranges::none_of(words[at], [](char letter) { return letter >= 'a'; });
    if (isShouted || words.size() == 1 || isListed(before, "test check verification validation result")) return true;
  }
  return false;
}

}  // namespace

std::optional<StatedVerdict> statedVerdict(std::string_view output) {
  const std::vector<std::string_view> lines = linesThatCount(output);
  std::optional<StatedVerdict> pass;
  for (size_t at = lines.size(); at-- > 0;) {
    if (lines[at].size() > longestQuote) continue;
    const std::vector<std::string_view> words = wordsOfLine(lines[at]);
    const bool fails = states(words, "fail failed");
    const bool passes = states(words, "pass passed");
    StatedVerdict verdict{passes, std::string(trimmed(lines[at])), at + 1 == lines.size()};
    if (fails && !passes) return verdict;
    if (passes && !fails && !pass) pass = verdict;
  }
  return pass;
}

std::optional<Finding> failedAssertion(std::string_view errorOutput) {
  const std::vector<std::string_view> lines = linesThatCount(errorOutput);
  static const std::regex form(R"([^:]*: (.+?):(\d{1,9}): .*: Assertion `(.*)' failed\.)");
  std::match_results<std::string_view::const_iterator> parts;
  if (lines.empty() || lines.back().size() > 2000 ||
      !std::regex_match(lines.back().begin(), lines.back().end(), parts, form))
    return std::nullopt;
  return Finding{.kind = FindingKind::ProgramFailed,
                 .message = fmt::format("The program's own assertion failed: {}.", clipped(parts.str(3), longestQuote)),
                 .file = parts.str(1),
                 .line = parseNumber<int>(parts.str(2))};
}

std::optional<Finding> differenceFrom(std::string_view expected, std::string_view output) {
  const std::string wantedText = decodeText(expected);
  const std::string printedText = decodeText(output);
  const std::vector<std::string_view> wanted = linesThatCount(wantedText);
  const std::vector<std::string_view> printed = linesThatCount(printedText);
  const auto [want, got] = std::ranges::mismatch(wanted, printed);
  if (want == wanted.end() && got == printed.end()) return std::nullopt;
  const auto quote = [](std::string_view line) { return '"' + clipped(line, longestQuote) + '"'; };
  return Finding{.kind = FindingKind::Mismatch,
                 .message = fmt::format("Line {} of the output is {}, where {} was expected.",
                                        want - wanted.begin() + 1, got == printed.end() ? "missing" : quote(*got),
                                        want == wanted.end() ? "no more" : quote(*want))};
}

std::string lastLineOf(std::string_view output) {
  const std::string_view text = trimmed(output);
  return clipped(trimmed(text.substr(text.rfind('\n') + 1)), longestQuote);
}

}  // namespace launchlab::program
