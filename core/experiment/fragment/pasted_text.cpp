#include "core/experiment/fragment/pasted_text.h"

#include <algorithm>
#include <array>

#include "core/base/decoding.h"
#include "core/base/text.h"
#include "core/cuda/source/lexer.h"

namespace launchlab::experiment {
namespace {

std::string withoutColours(std::string_view text) {
  std::string plain;
  for (size_t at = 0; at < text.size(); ++at) {
    if (text.substr(at).starts_with("\x1B["))
      at = std::min(text.find_first_not_of("0123456789;", at + 2), text.size());
    else
      plain += static_cast<unsigned char>(text[at]) >= ' ' || text[at] == '\n' || text[at] == '\t' ? text[at] : ' ';
  }
  return plain;
}

std::string_view unquoted(std::string_view line) {
  for (std::string_view rest = trimmed(line); rest.starts_with('>'); rest = trimmed(line)) {
    // A launch may close at the start of a line.
    const auto closes = [&](std::string_view marks) {
      return rest.starts_with(marks) && trimmed(rest.substr(marks.size())).starts_with('(');
    };
    if (closes(">>>") || closes(">> >")) break;
    line = rest.substr(rest.starts_with("> ") ? 2 : 1);
  }
  return trimmed(line).starts_with("```") && trimmed(line).size() < 12 ? "" : line;
}

std::string_view firstWord(std::string_view line) {
  return line.substr(0, std::find_if_not(line.begin(), line.end(), isNameLetter) - line.begin());
}

/// "n = 5", "const int n = 5", "block.x = 16" or "dim3 block(16, 16)", as people write them in a question.
bool isLooseStatement(const cuda::source::Tokens& tokens) {
  if (tokens.size() > 2 && tokens[0] == "dim3") return true;
  const auto equals = std::find(tokens.begin(), tokens.end(), "=");
  const auto isName = [](const cuda::source::Token& token) { return token.kind == cuda::source::Token::Kind::Name; };
  const auto isWords = [&](const cuda::source::Token& a, const cuda::source::Token& b) {
    return (isName(a) || a.kind == cuda::source::Token::Kind::Number) && isName(b);
  };
  return equals != tokens.end() && equals != tokens.begin() && equals - tokens.begin() <= 4 &&
         std::all_of(tokens.begin(), equals, [&](const auto& token) { return isName(token) || token == "."; }) &&
         std::adjacent_find(equals, tokens.end(), isWords) == tokens.end();
}

bool startsCode(std::string_view line) {
  return isListed(firstWord(line),
                  "template __global__ __device__ __host__ __launch_bounds__ extern static inline void "
                  "struct typedef namespace cudaFuncSetAttribute") ||
         line.starts_with("/*") || line.starts_with('#');
}

/// Where the kernel's name starts, before the "<<<" at `at`.
size_t startOfName(std::string_view line, size_t at) {
  while (at > 0 && line[at - 1] == ' ') --at;
  for (int depth = 0; at > 0 && (depth > 0 || line[at - 1] == '>'); --at) {
    if (line[at - 1] == '>') ++depth;
    if (line[at - 1] == '<') --depth;
  }
  while (at > 0 && isNameLetter(line[at - 1])) at -= at > 3 && line.substr(at - 3, 2) == "::" ? 3 : 1;
  return at;
}

/// A launch in a sentence, or without its name, arguments or semicolon, as a statement.
std::string mendedLaunch(std::string_view line) {
  const size_t open = line.find("<<<");
  const size_t name = startOfName(line, open);
  const std::string_view before = line.substr(0, name);
  const size_t code = before.find_last_of(";{}");
  std::string mended(before.substr(0, code == notFound ? 0 : code + 1));
  if (code == notFound && (trimmed(before).ends_with(')') || trimmed(before).empty())) mended = before;
  if (trimmed(line.substr(name, open - name)).empty()) mended += "kernel";
  const size_t close = line.find(">>>", open);
  if (close == notFound) return mended.append(line.substr(name));
  mended += line.substr(name, close + 3 - name);
  const std::string_view after = trimmed(line.substr(close + 3));
  const bool continues = after.ends_with(',') || after.ends_with('(');
  if (after.starts_with('(') && (contains(after, ";") || continues)) return mended.append(after);
  return mended + "();";
}

/// Follows brackets and comments from line to line, since whatever is inside them is code.
class CodeFinder {
 public:
  std::string take(std::string_view line, std::string_view next) {
    std::string code = asCode(line, trimmed(next));
    const bool isDirective = m_continued || trimmed(code).starts_with('#');
    m_continued = isDirective && code.ends_with('\\');
    std::string_view counted = code;
    if (m_inComment) counted.remove_prefix(contains(code, "*/") ? code.find("*/") + 2 : code.size());
    if (const size_t open = counted.substr(0, counted.find("//")).rfind("/*"); open != notFound || contains(code, "*/"))
      m_inComment = open != notFound && counted.find("*/", open) == notFound;
    if (isDirective) return code;
    for (const cuda::source::Token& token : cuda::source::tokenize(counted)) {
      if (token == "{" || token == "}") m_braces = std::max(0, m_braces + (token == "{" ? 1 : -1));
      if (token == "(" || token == ")") m_parentheses = std::max(0, m_parentheses + (token == "(" ? 1 : -1));
    }
    if (contains(counted, "<<<")) m_inLaunch = true;
    if (contains(counted, ";")) m_inLaunch = false;
    if (trimmed(code).empty()) m_parentheses = 0;
    return code;
  }

 private:
  [[nodiscard]] std::string asCode(std::string_view line, std::string_view next) const {
    const std::string_view text = trimmed(line);
    if (text == "..." || text == "....") return "// ...";
    if (m_inComment || m_continued || m_inLaunch || m_braces > 0 || m_parentheses > 0) return std::string(line);
    const cuda::source::Tokens tokens = cuda::source::tokenize(text);
    if (tokens.empty() || startsCode(text)) return std::string(line);
    if (const size_t open = text.find("<<<"); open < text.find("//"))
      return next.starts_with('(') ? std::string(line) : mendedLaunch(text);
    const cuda::source::Token& last = tokens.back();
    if (last == ";" || last == "{" || last == "}" || next.starts_with('{')) return std::string(line);
    if (tokens.size() == 1 && next.starts_with("<<<")) return std::string(line);
    const bool continues = last.kind == cuda::source::Token::Kind::Punctuation && contains(",(=+-*/", last.text);
    if (continues && (isLooseStatement(tokens) || (tokens.size() > 1 && tokens[1] == "("))) return std::string(line);
    const bool isCall = text.starts_with("cudaM") && tokens.size() > 2 && tokens[1] == "(" && last == ")";
    if (!isLooseStatement(tokens) && !isCall) return "// " + std::string(text) + (text.ends_with('\\') ? "." : "");
    const size_t end = last.text.data() + last.text.size() - text.data();
    return std::string(text.substr(0, end)) + ";";
  }

  int m_braces = 0;
  int m_parentheses = 0;
  bool m_inComment = false;
  bool m_inLaunch = false;
  bool m_continued = false;
};

}  // namespace

std::string tidied(std::string_view pasted) {
  static constexpr auto spellings = std::to_array<std::pair<std::string_view, std::string_view>>(
      {{"<br>", "\n"},    {"<br/>", "\n"},  {"<br />", "\n"},  {"<pre>", "\n"},  {"</pre>", "\n"}, {"<code>", "\n"},
       {"</code>", "\n"}, {"[code]", "\n"}, {"[/code]", "\n"}, {"&amp;", "&"},   {"&lt;", "<"},    {"&gt;", ">"},
       {"&#60;", "<"},    {"&#62;", ">"},   {"&quot;", "\""},  {"&#39;", "'"},   {"&nbsp;", " "},  {"\u00A0", " "},
       {"\u202F", " "},   {"\u200B", ""},   {"\u201C", "\""},  {"\u201D", "\""}, {"\u2018", "'"},  {"\u2019", "'"},
       {"\u2026", "..."}, {"\u00D7", "x"},  {"\u2013", "-"},   {"\\_", "_"}});
  std::string text = replacedAll(decodeText(pasted), "\r\n", "\n");
  std::replace(text.begin(), text.end(), '\r', '\n');
  text = withoutColours(text);
  for (const auto& [from, to] : spellings) text = replacedAll(text, from, to);
  std::string lines;
  for (const std::string_view line : split(text, '\n')) lines.append(unquoted(line)) += '\n';
  // Code within a sentence gets a line of its own.
  std::replace(lines.begin(), lines.end(), '`', '\n');
  for (const char* open : {"< < <", "<< <", "< <<"}) lines = replacedAll(lines, open, "<<<");
  if (contains(lines, "<<<"))
    for (const char* close : {"> > >", ">> >"}) lines = replacedAll(lines, close, ">>>");
  return lines;
}

std::string onOneLine(std::string_view text) {
  std::string line;
  for (const char letter : text) {
    const bool blank = static_cast<unsigned char>(letter) <= ' ';
    if (!blank || !line.ends_with(' ')) line += blank ? ' ' : letter;
  }
  return line;
}

std::string codeIn(std::string_view text) {
  const std::vector<std::string_view> lines = split(trimmed(text), '\n');
  CodeFinder finder;
  std::string code;
  for (size_t i = 0; i < lines.size(); ++i) {
    const bool followsName = trimmed(lines[i]).starts_with("<<<") && !code.empty() && isNameLetter(code.end()[-2]) &&
                             !contains(trimmed(lines[i - 1]), " ") && !trimmed(lines[i - 1]).empty();
    const std::string line = finder.take(lines[i], i + 1 < lines.size() ? lines[i + 1] : "");
    code += (followsName ? std::string(lines[i]) : line) + '\n';
  }
  return code;
}

bool holdsWholeKernel(std::string_view code) {
  bool inKernel = false;
  int depth = 0;
  for (const cuda::source::Token& token : cuda::source::tokenize(code)) {
    if (token == "__global__") inKernel = true;
    if (!inKernel) continue;
    if (token == ";" && depth == 0) inKernel = false;
    if (token == "{") ++depth;
    if (token == "}" && depth == 1) return true;
    if (token == "}" && depth > 1) --depth;
  }
  return false;
}

}  // namespace launchlab::experiment
