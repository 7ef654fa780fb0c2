#include "core/experiment/fragment/python_launch.h"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "core/base/text.h"
#include "core/cuda/source/lexer.h"

namespace launchlab::experiment {
namespace {

using cuda::source::Token;
using Span = std::span<const Token>;
/// C++ expressions: one for a number, and more for a tuple. Empty when it cannot be translated.
using Value = std::vector<std::string>;

constexpr size_t longestExpression = 2000;
constexpr size_t longestStatement = 400;

/// Statements without comments and long strings, with `//` spelt `@` and `**` spelt `?` for the C++ lexer.
std::vector<std::string> statementsOf(std::string_view text) {
  std::vector<std::string> statements(1);
  int depth = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    const std::string_view rest = text.substr(at);
    if (rest.starts_with("'''") || rest.starts_with(R"(""")")) {
      at = std::min(text.find(rest.substr(0, 3), at + 3), text.size()) + 2;
      statements.back() += "\"\"";
    } else if (rest[0] == '#') {
      at = std::min(text.find('\n', at), text.size()) - 1;
    } else if (rest.starts_with("//") || rest.starts_with("**") || rest.starts_with("\\\n")) {
      if (rest[0] != '\\') statements.back() += rest[0] == '/' ? '@' : '?';
      ++at;
    } else if (rest[0] == ';' || (rest[0] == '\n' && (depth <= 0 || rest.starts_with("\n\n")))) {
      statements.emplace_back();
      depth = 0;
    } else if (rest[0] != '_' || at == 0 || !isDigit(text[at - 1]) || rest.size() < 4 ||
               !std::all_of(rest.begin() + 1, rest.begin() + 4, isDigit)) {
      if (contains("([", rest.substr(0, 1))) ++depth;
      if (contains(")]", rest.substr(0, 1))) --depth;
      statements.back() += rest[0] == '\n' ? ' ' : rest[0];
    }
  }
  return statements;
}

int nestingOf(const Token& token) {
  if (token == "(" || token == "[") return 1;
  return token == ")" || token == "]" ? -1 : 0;
}

/// The bracket that closes the one at `open`, or the size.
size_t closing(Span tokens, size_t open) {
  int depth = 0;
  for (size_t at = open; at < tokens.size(); ++at) {
    depth += nestingOf(tokens[at]);
    if (depth == 0) return at;
  }
  return tokens.size();
}

Span inside(Span tokens, size_t open) { return tokens.subspan(open + 1, closing(tokens, open) - open - 1); }

std::vector<Span> splitAt(Span tokens, std::string_view separator) {
  std::vector<Span> parts;
  size_t start = 0;
  for (size_t at = 0; at < tokens.size(); ++at) {
    if (nestingOf(tokens[at]) > 0) {
      at = closing(tokens, at);
    } else if (tokens[at] == separator) {
      parts.push_back(tokens.subspan(start, at - start));
      start = at + 1;
    }
  }
  if (start < tokens.size()) parts.push_back(tokens.subspan(start));
  return parts;
}

bool isName(const Token& token) { return token.kind == Token::Kind::Name; }
bool endsOperand(const Token& token) { return token.kind != Token::Kind::Punctuation || nestingOf(token) < 0; }

/// "a.shape[0]" as a_shape_0.
std::string asName(Span tokens) {
  std::vector<std::string> words;
  for (const Token& token : tokens)
    if (std::ranges::all_of(token.text, isNameLetter)) words.emplace_back(token.text);
  return joined(words, "_");
}

class Translator {
 public:
  explicit Translator(const GivenValues& given) : m_given(given) {
    for (const auto& [name, numbers] : given)
      for (const int64_t number : numbers) m_variables[name].push_back(fmt::format("({}LL)", number));
  }

  std::string statement(Span tokens) {
    const std::vector<Span> sides = splitAt(tokens, "=");
    std::string launch = launchIn(tokens);
    if (tokens.size() > 2 && tokens[1].text.size() == 2 && tokens[1].text.ends_with('=') && tokens[1] != "==")
      assign(tokens[0], {});
    if (sides.size() < 2) return launch;
    const Value value = valueOf(sides.back());
    for (const Span side : std::span(sides).first(sides.size() - 1)) {
      if (side.size() == 3 && side[2] == "max_dynamic_shared_size_bytes" && value.size() == 1)
        launch += fmt::format("cudaFuncSetAttribute({}, cudaFuncAttributeMaxDynamicSharedMemorySize, {});\n",
                              side[0].text, value[0]);
      const std::vector<Span> targets = splitAt(side, ",");
      for (size_t i = 0; i < targets.size(); ++i) {
        if (targets[i].size() != 1 && (targets[i].size() != 3 || targets[i][1] != ":")) continue;
        if (targets.size() == 1)
          assign(targets[i][0], value);
        else
          assign(targets[i][0], targets.size() == value.size() ? Value{value[i]} : Value{});
      }
    }
    return launch;
  }

 private:
  void assign(const Token& target, const Value& value) {
    const std::string name(target.text);
    if (m_given.contains(name)) return;
    if (value.empty())
      m_variables.erase(name);
    else
      m_variables[name] = value;
  }

  [[nodiscard]] Value valueOf(Span tokens) const {
    if (tokens.empty()) return {};
    if (const std::vector<Span> items = splitAt(tokens, ","); items[0].size() < tokens.size()) {
      Value tuple;
      for (const Span item : items) tuple.push_back(numberOf(item));
      return std::count(tuple.begin(), tuple.end(), "") == 0 ? tuple : Value{};
    }
    for (const std::string_view operators : {"<>", "+-", "*/@%"})
      if (const std::optional<size_t> at = lastOperator(tokens, operators)) return binary(tokens, *at);
    if (tokens[0] == "-") return combined("(-{})", tokens.subspan(1));
    if (const std::optional<size_t> at = lastOperator(tokens, "?")) return binary(tokens, *at);
    if (nestingOf(tokens[0]) > 0) return closing(tokens, 0) == tokens.size() - 1 ? valueOf(inside(tokens, 0)) : Value{};
    if (tokens.size() == 1 && tokens[0].kind == Token::Kind::Number) {
      const std::string number(tokens[0].text);
      return {parseNumber<int64_t>(number) ? number + "LL" : number};
    }
    return isName(tokens[0]) ? named(tokens) : Value{};
  }

  [[nodiscard]] std::string numberOf(Span tokens) const {
    const Value value = valueOf(tokens);
    return value.size() == 1 && value[0].size() < longestExpression ? value[0] : "";
  }

  static std::optional<size_t> lastOperator(Span tokens, std::string_view operators) {
    std::optional<size_t> last;
    for (size_t at = 0; at < tokens.size(); ++at) {
      if (nestingOf(tokens[at]) > 0)
        at = closing(tokens, at);
      else if (at > 0 && tokens[at].text.size() == 1 && contains(operators, tokens[at].text) &&
               endsOperand(tokens[at - 1]))
        last = at;
    }
    return last;
  }

  [[nodiscard]] Value combined(std::string_view form, Span first, std::optional<Span> second = {}) const {
    const std::string left = numberOf(first);
    const std::string right = second ? numberOf(*second) : "0";
    if (left.empty() || right.empty()) return {};
    return {fmt::format(fmt::runtime(form), left, right)};
  }

  [[nodiscard]] Value binary(Span tokens, size_t at) const {
    static const std::map<std::string_view, std::string_view> forms{{"+", "({} + {})"},
                                                                    {"-", "({} - {})"},
                                                                    {"*", "({} * {})"},
                                                                    {"%", "({} % {})"},
                                                                    {"<", "({} << {})"},
                                                                    {">", "({} >> {})"},
                                                                    {"/", "({} * 1.0 / {})"},
                                                                    {"@", "((long long)floor({} * 1.0 / {}))"},
                                                                    {"?", "((long long)pow({}, {}))"}};
    const bool shifts = contains("<>", tokens[at].text);
    if (shifts && (at + 1 == tokens.size() || tokens[at + 1] != tokens[at].text)) return {};
    return combined(forms.at(tokens[at].text), tokens.first(at), tokens.subspan(at + (shifts ? 2 : 1)));
  }

  /// A variable, an element of one, a call, or something that only the user knows.
  [[nodiscard]] Value named(Span tokens) const {
    static const std::map<std::string_view, std::string_view> functions{{"ceil", "((long long)ceil({}))"},
                                                                        {"floor", "((long long)floor({}))"},
                                                                        {"int", "((long long){})"},
                                                                        {"int32", "((long long){})"},
                                                                        {"int64", "((long long){})"},
                                                                        {"float", "(1.0 * {})"},
                                                                        {"sqrt", "sqrt({})"},
                                                                        {"min", "min({}, {})"},
                                                                        {"max", "max({}, {})"}};
    if (const auto known = m_variables.find(asName(tokens)); known != m_variables.end()) return known->second;
    size_t end = 1;
    while (end + 1 < tokens.size() && tokens[end] == "." && isName(tokens[end + 1])) end += 2;
    if (end == tokens.size()) return {asName(tokens)};
    if (nestingOf(tokens[end]) <= 0 || closing(tokens, end) != tokens.size() - 1) return {};
    const std::vector<Span> items = splitAt(inside(tokens, end), ",");
    if (tokens[end] == "[") {
      const auto tuple = m_variables.find(asName(tokens.first(end)));
      const auto index =
          items.size() == 1 && items[0].size() == 1 ? parseNumber<size_t>(items[0][0].text) : std::nullopt;
      if (!index) return {};
      const bool isKnown = tuple != m_variables.end() && *index < tuple->second.size() && tuple->second.size() > 1;
      return {isKnown ? tuple->second[*index] : asName(tokens)};
    }
    if (tokens[0] == "len") return {asName(tokens)};
    const auto function = functions.find(tokens[end - 1].text);
    if (function == functions.end() || items.size() != (function->first.starts_with('m') ? 2 : 1)) return {};
    return combined(function->second, items[0], items.size() > 1 ? std::optional(items[1]) : std::nullopt);
  }

  [[nodiscard]] std::string launch(std::string_view kernel, Span grid, Span block, Span shared) const {
    const auto written = [&](Span tokens, const char* unknown) {
      const Value value = valueOf(tokens);
      if (value.empty() || value.size() > 3)
        return m_variables.contains(unknown) ? asArgument(m_variables.at(unknown)) : unknown;
      return asArgument(value);
    };
    return fmt::format("{}<<<{}, {}, {}>>>();\n", kernel, grid.empty() ? "1" : written(grid, "launch_grid"),
                       written(block, "launch_block"), shared.empty() ? "0" : written(shared, "launch_shared"));
  }

  static std::string asArgument(const Value& value) {
    return value.size() == 1 ? value[0] : "dim3(" + joined(value, ", ") + ")";
  }

  [[nodiscard]] std::string launchIn(Span tokens) const {
    for (size_t at = 0; at + 2 < tokens.size(); ++at) {
      if (!isName(tokens[at]) || nestingOf(tokens[at + 1]) <= 0 || (at > 0 && tokens[at - 1] == "def")) continue;
      const size_t end = closing(tokens, at + 1);
      const std::vector<Span> items = splitAt(inside(tokens, at + 1), ",");
      const auto item = [&](size_t index) { return index < items.size() ? items[index] : Span{}; };
      const auto keyword = [&](std::string_view name) {
        for (const Span one : items)
          if (one.size() > 2 && one[0] == name && one[1] == "=") return one.subspan(2);
        return Span{};
      };
      const std::string_view kernel = tokens[at].text;
      if (tokens[at + 1] == "[") {
        const bool isCalled = end + 1 < tokens.size() ? tokens[end + 1] == "(" : at == 0 && end < tokens.size();
        if (isCalled && items.size() >= 2 && items.size() <= 4 && !item(0).empty() && !item(1).empty())
          return launch(kernel, item(0), item(1), item(3));
      } else if (const Span block = keyword("block"); !block.empty() && block[0] != "True" && block[0] != "False") {
        return launch(kernel, keyword("grid"), block,
                      keyword("shared").empty() ? keyword("shared_mem") : keyword("shared"));
      } else if (items.size() >= 3 && isRawKernelCall(items)) {
        return launch(kernel, item(0), item(1), keyword("shared_mem"));
      }
    }
    return {};
  }

  /// CuPy's takes a grid, a block and arguments, which are all tuples, and then only keywords.
  [[nodiscard]] bool isRawKernelCall(const std::vector<Span>& items) const {
    const auto isTuple = [&](Span item) {
      if (item.size() == 1) return contains(item[0].text, "args") || valueOf(item).size() > 1;
      return item.size() > 1 && ((item[0] == "(" && closing(item, 0) == item.size() - 1 &&
                                  std::count(item.begin(), item.end(), ",") != 0) ||
                                 item[0] == "args");
    };
    const auto isSize = [&](Span item) {
      const std::string name = item.size() == 1 ? lowerCase(item[0].text) : "";
      return isTuple(item) || contains(name, "grid") || contains(name, "block") || contains(name, "thread");
    };
    return isSize(items[0]) && isSize(items[1]) && isTuple(items[2]) &&
           std::all_of(items.begin() + 3, items.end(), [](Span item) { return item.size() > 2 && item[1] == "="; });
  }

  const GivenValues& m_given;
  std::map<std::string, Value> m_variables;
};

}  // namespace

std::string pythonLaunchesAsCpp(std::string_view text, const GivenValues& given) {
  Translator translator(given);
  std::string code;
  for (const std::string& statement : statementsOf(text))
    if (const cuda::source::Tokens tokens = cuda::source::tokenize(statement); tokens.size() <= longestStatement)
      code += translator.statement(tokens);
  return contains(code, "<<<") ? code : "";
}

}  // namespace launchlab::experiment
