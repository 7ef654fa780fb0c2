#include "core/cuda/source/preprocessor.h"

#include <algorithm>

#include "core/cuda/source/macro_expander.h"

namespace launchlab::cuda::source {
namespace {

constexpr int deepestInclude = 200;
/// Against passing over a byte in a branch that is not taken.
constexpr int64_t costOfAWord = 500;

class Preprocessor {
 public:
  Preprocessor(Unit& unit, const std::map<std::string, std::string>& headers, const Macros& macros)
      : m_unit(unit),
        m_headers(headers),
        m_firstHeaders(macros.firstHeaders),
        m_winners(macros.winners),
        m_expander(unit.spellings, macros.bracketsNumbers) {
    for (const std::string& definition : macros.definitions)
      if (const Tokens line = tokenize(unit.spellings.emplace_back("define " + definition)); line.size() > 1)
        m_expander.define(line);
  }

  void read(const std::string& path, std::string_view text, int depth) {
    const size_t file = std::ranges::find(m_unit.files, path, &File::path) - m_unit.files.begin();
    const bool isNew = file == m_unit.files.size();
    if (isNew) m_unit.files.push_back({path, text, tokenize(text)});
    if (m_readOnce.contains(file) || depth > deepestInclude || --m_readsLeft < 0) return;
    if (!isNew) m_repeatsLeft -= std::ssize(text);
    if (!isNew && m_repeatsLeft < 0) return;
    if (depth == 0) readFirstHeaders();
    std::vector<Branch> branches;
    const Tokens& tokens = m_unit.files[file].tokens;
    for (size_t at = 0; at < tokens.size(); ++at) {
      const bool active = branches.empty() || branches.back().active;
      if (tokens[at].kind != Token::Kind::Directive) {
        if (active) m_waiting.push_back({tokens[at].text, tokens[at].kind, file, at, at});
        if (active && !isNew) m_repeatsLeft -= costOfAWord;
        continue;
      }
      const Tokens line = tokensOfDirective(tokens[at]);
      if (line.empty() || choose(line, branches)) continue;
      if (line[0] == "include") include(line, {file, at}, active, depth);
      if (!active) continue;
      if (line[0] == "error" && !branches.empty() && branches.back().asksAboutHost)
        m_unit.hostComplaints.push_back({file, at});
      if (line.size() > 1) obey(line, {file, at});
    }
    flush();
  }

 private:
  struct Branch {
    bool active = false;
    bool settled = false;
    bool asksAboutHost = false;
  };

  void readFirstHeaders() {
    for (const std::string& name : m_firstHeaders)
      if (const auto header = m_headers.find(name); header != m_headers.end()) read(header->first, header->second, 1);
  }

  void flush() {
    const Words words = m_expander.expand(m_waiting);
    m_unit.words.insert(m_unit.words.end(), words.begin(), words.end());
    m_waiting.clear();
  }

  [[nodiscard]] bool isDefined(const Token& name) const {
    return name == "__has_include" || m_expander.knows(name.text);
  }

  /// Whether the tokens from `first` up to `end` name one of the user's headers.
  bool hasHeader(const Tokens& line, size_t first, size_t end) {
    const std::string name = spellJoined(m_expander.expand(wordsOf({line.begin() + first, line.begin() + end}, 0)));
    return name.size() > 2 && m_headers.contains(name.substr(1, name.size() - 2));
  }

  bool holds(const Tokens& line) {
    if (line[0].text.ends_with("def")) return line.size() > 1 && isDefined(line[1]) != line[0].text.ends_with("ndef");
    Words words;
    for (size_t at = 1; at < line.size(); ++at) {
      if (line[at] != "defined" && line[at] != "__has_include") {
        words.push_back({line[at].text, line[at].kind});
        continue;
      }
      const bool asksForHeader = line[at] == "__has_include";
      const bool bracketed = at + 1 < line.size() && line[at + 1] == "(";
      at += bracketed ? 2 : 1;
      const size_t first = at;
      while (bracketed && at < line.size() && line[at] != ")") ++at;
      const bool isThere = first < line.size() && (asksForHeader ? hasHeader(line, first, at) : isDefined(line[first]));
      words.push_back({isThere ? "1" : "0", Token::Kind::Number});
    }
    words = m_expander.expand(words);
    for (const Word& word : words)
      if (!word.numberMacro.empty()) m_unit.rigidMacros.emplace(word.numberMacro);
    return isTrue(words);
  }

  /// False when the line is not a conditional.
  bool choose(const Tokens& line, std::vector<Branch>& branches) {
    static const std::set<std::string_view> aboutHost{"_WIN32",  "WIN32",     "_WIN64",    "_MSC_VER",   "__GNUC__",
                                                      "_OPENMP", "__clang__", "__APPLE__", "__x86_64__", "__NVCC__"};
    const std::string_view name = line[0].text;
    if (name.starts_with("if"))
      branches.push_back({.settled = !branches.empty() && !branches.back().active});
    else if (branches.empty() || (!name.starts_with("el") && name != "endif"))
      return false;
    if (name == "endif") {
      branches.pop_back();
      return true;
    }
    Branch& branch = branches.back();
    branch.active = !branch.settled && (name == "else" || holds(line));
    branch.settled = branch.settled || branch.active;
    for (const Token& token : line) branch.asksAboutHost = branch.asksAboutHost || aboutHost.contains(token.text);
    return true;
  }

  void include(const Tokens& line, Place place, bool active, int depth) {
    if (line.size() < 2) return;
    const std::string written = line[1].kind == Token::Kind::Name
                                    ? spellJoined(m_expander.expand(wordsOf(line, 1)))
                                    : std::string(line[1].text.begin(), line.back().text.end());
    if (written.find_first_of("\"<") != 0) return;
    const std::string name = written.substr(1, written.find_first_of("\">", 1) - 1);
    const auto header = m_headers.find(name);
    if (header == m_headers.end()) return m_unit.includes.push_back({place, name, active});
    if (!active) return;
    flush();
    read(header->first, header->second, depth + 1);
  }

  void obey(const Tokens& line, Place place) {
    if ((line[0] == "define" || line[0] == "undef") && m_expander.knows(line[1].text))
      m_unit.rigidMacros.emplace(line[1].text);
    if (line[0] == "pragma") {
      if (line[1] == "once") m_readOnce.insert(place.file);
      m_unit.pragmas.push_back(place);
    } else if (line[0] == "undef") {
      flush();
      m_expander.undefine(line[1].text);
      m_winners.erase(std::string(line[1].text));
    } else if (line[0] == "define" && m_winners.contains(line[1].text) && !definesParameters(line)) {
      m_unit.overridden.push_back(place);
    } else if (line[0] == "define") {
      flush();
      m_expander.define(line);
    }
  }

  Unit& m_unit;
  const std::map<std::string, std::string>& m_headers;
  const std::vector<std::string>& m_firstHeaders;
  std::set<std::string, std::less<>> m_winners;
  MacroExpander m_expander;
  Words m_waiting;
  std::set<size_t> m_readOnce;
  int m_readsLeft = 20'000;
  /// Headers without guards can double the text at each step.
  int64_t m_repeatsLeft = 250'000'000;
};

}  // namespace

bool Unit::hasFile(std::string_view path) const { return std::ranges::find(files, path, &File::path) != files.end(); }

Unit preprocess(const std::string& path, std::string_view text, const std::map<std::string, std::string>& headers,
                const Macros& macros) {
  Unit unit;
  Preprocessor(unit, headers, macros).read(path, text, 0);
  return unit;
}

std::string spell(const Words& words) {
  std::string text;
  for (size_t i = 0; i < words.size(); ++i) {
    if (i != 0 && words[i - 1].text.end() != words[i].text.begin()) text += ' ';
    text += words[i].text;
  }
  return text;
}

}  // namespace launchlab::cuda::source
