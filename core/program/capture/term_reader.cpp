#include <algorithm>
#include <cmath>

#include "core/base/text.h"
#include "core/cuda/source/operators.h"
#include "core/program/capture/source_variables.h"
#include "core/program/capture/term.h"

namespace launchlab::program::capture {
namespace {

constexpr std::string_view numberTypeWords =
    "int unsigned signed long short size_t uint uint32_t int32_t uint64_t int64_t float double const std ::";

std::optional<Term> literalTerm(std::string_view written) {
  std::string digits = replacedAll(lowerCase(written), "'", "");
  const bool isHex = digits.starts_with("0x");
  digits.erase(digits.find_last_not_of(isHex ? "ul" : "ulf") + 1);
  Term term{Term::Kind::Number, std::string(written), 0, !isHex && digits.find_first_of(".e") != notFound};
  if (term.isReal) {
    const double real = parseNumber<double>(digits).value_or(0.5);
    if (real != std::trunc(real) || real > 0x1p53) return std::nullopt;
    term.number = static_cast<int64_t>(real);
    return term;
  }
  const char* end = digits.data() + digits.size();
  const int base = isHex ? 16 : digits.starts_with('0') ? 8 : 10;
  const auto [stop, error] = std::from_chars(digits.data() + (isHex ? 2 : 0), end, term.number, base);
  return stop == end && error == std::errc{} ? std::optional(term) : std::nullopt;
}

std::optional<int64_t> sizeOfType(std::string_view type) {
  if (isListed(type, "char unsignedchar uint8_t int8_t bool")) return 1;
  if (isListed(type, "short unsignedshort uint16_t int16_t half __half")) return 2;
  if (isListed(type, "int unsigned unsignedint float uint32_t int32_t")) return 4;
  if (isListed(type, "double long longlong unsignedlonglong size_t uint64_t int64_t")) return 8;
  return std::nullopt;
}

/// Splits words at their weakest operator, and follows names to their definitions.
class TermReader {
 public:
  explicit TermReader(const SourceUnit& unit) : m_unit(unit) {}

  Term read(Range words) {
    std::optional<Term> term = words.empty() || --m_stepsLeft < 0 ? std::nullopt : readKnown(words);
    if (!term) term = {.text = m_unit.spelling(words), .word = words.first};
    if (term->span.exists() || !m_arguments.empty()) return std::move(*term);
    term->span = m_unit.spanOf(words);
    if (!term->isReference()) term->word = words.first;
    return std::move(*term);
  }

  Term axisOf(Range words, size_t axis) {
    const size_t open = isOneOf(m_unit.text(words.first), {"dim3", "make_uint3"}) ? words.first + 1 : words.first;
    const bool isBracketed = !words.empty() && m_unit.partnerOf(open) == words.end - 1;
    if (isBracketed && (open != words.first || m_unit.text(open) == "{")) return axisOfList(m_unit.inside(open), axis);
    if (const auto variable = words.end == words.first + 1 ? dim3At(words.first) : std::nullopt)
      return axisOfVariable(words, *variable, axis);
    if (axis == 0) return read(words);
    // What cannot be read may be a dim3 too.
    const Term first = read(words);
    const bool isNumber = first.kind != Term::Kind::Unknown || isNumberVariable(words);
    return isNumber ? numberTerm(1) : Term{.text = first.text + "." + axisNames[axis], .word = words.first};
  }

 private:
  [[nodiscard]] bool isNumberVariable(Range words) const {
    const auto variable = words.end == words.first + 1 ? variableAt(m_unit, words.first) : std::nullopt;
    return variable && variable->type == Variable::Type::Integer;
  }

  [[nodiscard]] std::optional<Variable> dim3At(size_t word) const {
    const std::optional<Variable> variable = m_unit.isName(word) ? variableAt(m_unit, word) : std::nullopt;
    const bool isDim3 =
        variable && (variable->type == Variable::Type::Dim3 ||
                     (variable->type == Variable::Type::Auto && m_unit.text(variable->initializer.first) == "dim3"));
    return isDim3 ? variable : std::nullopt;
  }

  Term axisOfList(Range list, size_t axis) {
    const std::vector<Range> items = m_unit.itemsIn(list);
    if (items.size() == 1) return axisOf(items[0], axis);
    return axis < items.size() ? read(items[axis]) : numberTerm(1);
  }

  Term axisOfVariable(Range words, const Variable& variable, size_t axis) {
    Term term{.text = std::string(m_unit.text(words.first)) + "." + axisNames[axis], .word = words.first};
    // The variable alone cannot be replaced by one of its axes.
    if (words.end != words.first + 1) term.span = m_unit.spanOf(words);
    const auto definition = --m_stepsLeft < 0 ? std::nullopt : definitionOf(m_unit, variable, words.first, axis);
    if (!definition) return term;
    term.kind = Term::Kind::Reference;
    term.operands.push_back(definition->isOfAxis ? read(definition->value)
                            : definition->isList ? axisOfList(definition->value, axis)
                                                 : axisOf(definition->value, axis));
    return term;
  }

  std::optional<Term> readKnown(Range words) {
    std::optional<Term> term = readOperation(words);
    return term ? term : readOperand(words);
  }

  [[nodiscard]] bool isCast(size_t open) const {
    const Range type = m_unit.text(open) == "(" ? m_unit.inside(open) : Range{};
    for (size_t at = type.first; at < type.end; ++at)
      if (!isListed(m_unit.text(at), numberTypeWords)) return false;
    return !type.empty() && m_unit.text(open - 1) != "sizeof";
  }

  /// The binary operators that are in no brackets, each with its place.
  [[nodiscard]] std::vector<std::pair<size_t, std::string>> operatorsIn(Range words) const {
    std::vector<std::pair<size_t, std::string>> operators;
    bool followsOperand = false;
    for (size_t at = words.first; at < words.end; ++at) {
      std::string symbol(m_unit.text(at));
      if (isListed(symbol, "static_cast min max") && m_unit.text(at + 1) == "<")
        while (at + 1 < words.end && m_unit.text(at + 1) != "(") ++at;
      const bool isShift = (symbol == "<" || symbol == ">") && m_unit.text(at + 1) == symbol;
      if (isShift) symbol += symbol;
      const bool isOperator = cuda::source::precedenceOf(symbol) != 0 || symbol == "?" || symbol == ":";
      if (isOperator && followsOperand) operators.emplace_back(at, symbol);
      followsOperand = !isOperator && !(isCast(at) && !followsOperand);
      at = m_unit.partnerOf(at) != nowhere ? std::max(at, m_unit.partnerOf(at)) : at + (isShift ? 1 : 0);
    }
    return operators;
  }

  std::optional<Term> readOperation(Range words) {
    const auto operators = operatorsIn(words);
    if (operators.empty()) return std::nullopt;
    Term term{Term::Kind::Operation, "?"};
    using Placed = std::pair<size_t, std::string>;
    if (const auto question = std::ranges::find(operators, "?", &Placed::second); question != operators.end()) {
      const auto colon = std::ranges::find(question, operators.end(), ":", &Placed::second);
      if (colon == operators.end()) return std::nullopt;
      term.operands = {read({words.first, question->first}), read({question->first + 1, colon->first}),
                       read({colon->first + 1, words.end})};
      return term;
    }
    const auto strengthOf = [](const Placed& placed) { return cuda::source::precedenceOf(placed.second); };
    const auto& [at, symbol] = *std::ranges::min_element(operators.rbegin(), operators.rend(), {}, strengthOf);
    if (symbol == ":") return std::nullopt;
    term.text = symbol;
    term.operands = {read({words.first, at}), read({at + (symbol == "<<" || symbol == ">>" ? 2 : 1), words.end})};
    term.isReal = term.operands[0].isReal || term.operands[1].isReal;
    return term;
  }

  std::optional<Term> readOperand(Range words) {
    const size_t last = words.end - 1;
    const size_t open = m_unit.text(last) == ")" ? m_unit.partnerOf(last) : nowhere;
    if (open == words.first) return m_unit.macroAt(open).empty() ? read(m_unit.inside(open)) : readMacro(open);
    if (isCast(words.first)) return cast(m_unit.inside(words.first), {m_unit.partnerOf(words.first) + 1, words.end});
    if (open != nowhere && open > words.first) return readCall({words.first, open}, m_unit.inside(open));
    if (words.first == last) return m_unit.isName(last) ? readName(last) : literalTerm(m_unit.text(last));
    const size_t axis = std::string_view("xyz").find(m_unit.text(last));
    const bool isAxis = last == words.first + 2 && m_unit.text(last - 1) == "." && m_unit.text(last).size() == 1;
    const auto variable = isAxis && axis != notFound ? dim3At(words.first) : std::nullopt;
    return variable ? std::optional(axisOfVariable(words, *variable, axis)) : std::nullopt;
  }

  Term readMacro(size_t open) {
    Term value = TermReader(m_unit).read(m_unit.inside(open));
    value.span = m_unit.definitionOfMacro(open);
    return {
        .kind = Term::Kind::Reference, .text = std::string(m_unit.macroAt(open)), .operands = {value}, .word = open};
  }

  std::optional<Term> readName(size_t word) {
    const std::string name(m_unit.text(word));
    if (const auto argument = m_arguments.find(name); argument != m_arguments.end()) return argument->second;
    const std::optional<Variable> variable = variableAt(m_unit, word);
    if (!variable || variable->type == Variable::Type::Dim3) return std::nullopt;
    Term term{.text = name, .isReal = variable->type == Variable::Type::Real, .word = word};
    if (const std::optional<Definition> definition = definitionOf(m_unit, *variable, word, 0)) {
      term.kind = Term::Kind::Reference;
      term.operands.push_back(read(definition->value));
    }
    return term;
  }

  Term cast(Range type, Range value) {
    Term term = read(value);
    term.isReal = isOneOf(m_unit.text(type.end - 1), {"float", "double"});
    return term;
  }

  std::optional<Term> readCall(Range callee, Range list) {
    if (m_unit.text(callee.first) == "std") callee.first += 2;
    const std::string_view name = m_unit.text(callee.first);
    const std::vector<Range> items = m_unit.itemsIn(list);
    if (name == "static_cast") return cast({callee.first + 2, callee.end - 1}, list);
    if (isOneOf(name, {"min", "max"}) && items.size() == 2)
      return Term{
          .kind = Term::Kind::Operation, .text = std::string(name), .operands = {read(items[0]), read(items[1])}};
    if (callee.end != callee.first + 1) return std::nullopt;
    if (isListed(name, numberTypeWords)) return cast(callee, list);
    if (name == "sizeof") {
      const std::optional<int64_t> bytes = sizeOfType(m_unit.spelling(list));
      return bytes ? std::optional(numberTerm(*bytes)) : std::nullopt;
    }
    return isListed(name, "ceil ceilf floor floorf") ? rounded(read(list), name[0] == 'c') : inlined(name, items);
  }

  static std::optional<Term> rounded(Term term, bool upwards) {
    if (term.isReal && !term.is("/")) return std::nullopt;
    if (term.isReal && upwards) term.text = "ceil_div";
    term.span = {};
    term.isReal = false;
    return term;
  }

  /// A function that only returns a formula of its parameters, such as divUp.
  std::optional<Term> inlined(std::string_view name, const std::vector<Range>& arguments) {
    const auto functions = m_unit.functionsNamed(name);
    if (functions.size() != 1 || arguments.empty()) return std::nullopt;
    const Range body = m_unit.inside(functions[0]->body);
    const std::vector<Range> parameters = m_unit.itemsIn(m_unit.inside(functions[0]->parameters));
    if (body.empty() || m_unit.text(body.first) != "return" || parameters.size() != arguments.size() ||
        m_unit.startOfStatement(body.end - 1) != body.first)
      return std::nullopt;
    std::map<std::string, Term> given;
    for (size_t i = 0; i < arguments.size(); ++i)
      given[std::string(m_unit.text(parameters[i].end - 1))] = read(arguments[i]);
    m_stepsLeft -= 50;  // each use of a parameter copies its argument
    std::swap(given, m_arguments);
    Term term = read({body.first + 1, body.end - 1});
    std::swap(given, m_arguments);
    return partsOf(term).size() < mostSteps ? std::optional(term) : std::nullopt;
  }

  static constexpr int mostSteps = 400;

  const SourceUnit& m_unit;
  /// Definitions can double a term at each step.
  int m_stepsLeft = mostSteps;
  /// Inside a function that is being read in place of its call, whose own words are nobody's to change.
  std::map<std::string, Term> m_arguments;
};

}  // namespace

Term readTerm(const SourceUnit& unit, Range words) { return TermReader(unit).read(words); }

Term readAxis(const SourceUnit& unit, Range words, size_t axis) { return TermReader(unit).axisOf(words, axis); }

}  // namespace launchlab::program::capture
