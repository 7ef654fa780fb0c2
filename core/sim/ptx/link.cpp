#include "core/sim/ptx/link.h"

#include <fmt/core.h>

#include <map>

#include "core/base/text.h"
#include "core/sim/ptx/module.h"

namespace launchlab::sim::ptx {
namespace {

/// Every name that a file declares at its top level, and whether other files can see it.
std::map<std::string_view, bool> namesIn(Tokens tokens) {
  std::map<std::string_view, bool> names;
  bool isShared = false;
  for (Cursor cursor(tokens); !cursor.done();) {
    const std::string_view word = cursor.peek();
    if (isOneOf(word, {".global", ".const", ".shared"})) {
      names[parseVariable(cursor).name] |= std::exchange(isShared, false);
      continue;
    }
    cursor.next();
    if (word == "{") cursor.until("}");
    if (word == "(") cursor.until(")");
    if (isOneOf(word, {".visible", ".extern", ".weak", ".common"})) isShared = true;
    if (word != ".func" && word != ".entry") continue;
    if (cursor.accept(".attribute")) cursor.until(")");
    if (cursor.accept("(")) cursor.until(")");
    names[cursor.next()] |= std::exchange(isShared, false);
  }
  return names;
}

class Linker {
 public:
  explicit Linker(std::span<const std::string> files) : m_files(files) {
    for (const std::string& file : files) {
      m_names.push_back(namesIn(m_tokens.emplace_back(tokenize(file))));
      for (const auto& [name, isShared] : m_names.back()) ++m_declarers[name];
    }
  }

  std::string link() {
    for (size_t index = 0; index < m_files.size(); ++index) add(index);
    return std::move(m_text);
  }

 private:
  void add(size_t index) {
    const std::string_view file = m_files[index];
    const char* copiedTo = file.data();
    const auto replace = [&](std::string_view first, std::string_view last, std::string_view with) {
      m_text.append(copiedTo, first.begin()) += with;
      copiedTo = last.data() + last.size();
    };
    const uint64_t sourcesBefore = m_sources;
    for (Cursor cursor(m_tokens[index]); !cursor.done();) {
      const std::string_view word = cursor.next();
      if (word == ".file" || word == ".loc" || word == "inlined_at") {
        const std::string_view number = cursor.peek();
        const uint64_t source = sourcesBefore + cursor.integer();
        m_sources = std::max(m_sources, source);
        replace(number, number, std::to_string(source));
      } else if (word == ".section") {
        cursor.until("{");
        const Tokens contents = cursor.until("}");
        replace(word, contents.data()[contents.size()].text, "");
      } else if (index != 0 && isOneOf(word, {".version", ".target", ".address_size"})) {
        const Tokens rest = cursor.restOfLine();
        replace(word, rest.empty() ? word : rest.back().text, "");
      } else if (const auto name = m_names[index].find(word);
                 name != m_names[index].end() && !name->second && m_declarers[word] > 1) {
        replace(word, word, fmt::format("{}${}", word, index));
      }
    }
    m_text.append(copiedTo, file.data() + file.size()) += '\n';
  }

  std::span<const std::string> m_files;
  std::vector<std::vector<Token>> m_tokens;
  std::vector<std::map<std::string_view, bool>> m_names;
  std::map<std::string_view, int> m_declarers;
  /// The highest number of a source file so far.
  uint64_t m_sources = 0;
  std::string m_text;
};

}  // namespace

std::string link(std::span<const std::string> files) { return Linker(files).link(); }

}  // namespace launchlab::sim::ptx
