#include "core/program/build/name_use.h"

#include <algorithm>
#include <functional>

#include "core/base/text.h"

namespace launchlab::program {
namespace {

void readArguments(NameUse& use) {
  constexpr size_t longestCall = 4096;
  const std::string_view rest = use.file->text.substr(use.name.data() - use.file->text.data(), longestCall);
  const cuda::source::Tokens tokens = cuda::source::tokenize(rest);
  if (tokens.size() < 3 || tokens[1] != "(") return;
  std::vector<std::string_view> arguments;
  size_t first = 2;
  int depth = 0;
  for (size_t at = first; at < tokens.size(); ++at) {
    if (depth == 0 && (tokens[at] == "," || tokens[at] == ")")) {
      if (at != first) arguments.emplace_back(tokens[first].text.begin(), tokens[at - 1].text.end());
      first = at + 1;
    }
    depth += static_cast<int>(isOneOf(tokens[at].text, {"(", "[", "{"})) -
             static_cast<int>(isOneOf(tokens[at].text, {")", "]", "}"}));
    if (depth >= 0) continue;
    use.arguments = std::move(arguments);
    use.call = {rest.begin(), tokens[at].text.end()};
    return;
  }
}

}  // namespace

std::optional<NameUse> useOf(const cuda::source::Unit& unit, const cuda::source::Word& word) {
  const auto file = std::ranges::find_if(unit.files, [&](const cuda::source::File& each) {
    return !std::less()(word.text.data(), each.text.data()) &&
           std::less()(word.text.data(), each.text.data() + each.text.size());
  });
  if (file == unit.files.end()) return std::nullopt;
  const auto line = static_cast<int>(std::count(file->text.begin(),
                                                file->text.begin() + (word.text.begin() - file->text.data()), '\n')) +
                    1;
  NameUse use{word.text, &*file, line, &unit.files[word.file], unit.firstLineOf(word), unit.lastLineOf(word)};
  readArguments(use);
  if (!word.fromMacro) use.lastCitedLine += static_cast<int>(std::ranges::count(use.call, '\n'));
  return use;
}

SourceEdit editOf(const cuda::source::File& file, int line, const std::vector<Replacement>& replacements) {
  const auto offsetOf = [&](std::string_view part) { return static_cast<size_t>(part.data() - file.text.data()); };
  size_t begin = offsetOf(replacements.front().part);
  const size_t end = offsetOf(replacements.back().part) + replacements.back().part.size();
  const size_t lineStart = file.text.substr(0, begin).rfind('\n') + 1;
  if (file.text.find(file.text.substr(begin, end - begin), lineStart) != begin) begin = lineStart;
  SourceEdit edit{.line = line, .before = std::string(file.text.substr(begin, end - begin))};
  for (const auto& [part, text] : replacements) {
    edit.after.append(file.text.substr(begin, offsetOf(part) - begin)).append(text);
    begin = offsetOf(part) + part.size();
  }
  return edit;
}

}  // namespace launchlab::program
