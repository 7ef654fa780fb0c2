#include <algorithm>

#include "core/base/text.h"
#include "core/cuda/source/operators.h"
#include "core/experiment/draft/calls.h"

namespace launchlab::experiment::draft {
namespace {

/// The lexer never doubles '<' or '>'.
std::string operatorAt(const Cursor& words) {
  const std::string_view first = words.peek();
  const bool isDoubled = (first == "<" || first == ">") && words.peek(1).starts_with(first);
  return std::string(first).append(isDoubled ? words.peek(1) : "");
}

void passOperator(Cursor& words) { words.rest.first += operatorAt(words) == words.peek() ? 1 : 2; }

/// Works out expressions and declarations as it parses them, and hands each call to the part that knows it.
/// A variable comes as a Place.
class Evaluator {
 public:
  Evaluator(const Unit& unit, const ReadingOptions& options)
      : m_unit(unit),
        m_reading{unit, options, [this](Span span) { return valueOf(span); }, [this](Span span) { perform(span); }} {}

  Recording read() {
    const ReadingOptions& options = m_reading.options;
    std::vector<FoundLaunch>& launches = m_reading.recording.launches;
    try {
      for (const Span global : m_unit.globals) m_control.execute(global);
      if (options.entry != nullptr) m_calls.invoke(*options.entry, {}, {});
      if (options.inventsLaunch && launches.empty()) m_launches.record(functionNamed(""), {}, {});
    } catch (const Reading::OutOfSteps&) {
      if (!launches.empty()) launches.back().doubts["repeat"] = "The program is too long to be read to its end.";
    }
    return std::move(m_reading.recording);
  }

 private:
  Value valueOf(Span span) try {
    return span.empty() ? Value{} : m_memory.load(whole({m_unit, span}));
  } catch (const Cursor::Mismatch&) {
    return unknown(m_unit.quote(span));
  }

  /// A line that is not understood, or that lacks its semicolon, does not cost the next one too.
  void perform(Span span) {
    while (!span.empty()) {
      Cursor words{m_unit, span};
      try {
        if (words.peek(2) == "=" && words.accept("using"))
          m_reading.scope->names[std::string(words.peek())] = typeValue(m_types.of({span.first + 3, span.last}));
        else if (m_types.sees(words, true))
          declare(words);
        else
          expression(words);
      } catch (const Cursor::Mismatch&) {
        words.rest = span;
      }
      const size_t reached = std::max(words.at(), span.first + 1);
      while (!span.empty() && (span.first < reached || m_unit.lineOf(span.first) == m_unit.lineOf(span.first - 1)))
        span.first = m_unit.after(span.first);
    }
  }

  void declare(Cursor& words) {
    const size_t first = words.at();
    const TypePointer base = m_types.base(words);
    const Span specifiers = words.since(first);
    for (bool more = !words.rest.empty(); more; more = words.accept(",")) {
      const bool isReference = isListed(words.peek(), "& &&");
      const Field declared = m_types.declarator(words, base);
      const bool mayBePrototype = words.peek(1) == ")" || m_unit.functionsByName.contains(declared.name);
      if (words.peek() == "(" && mayBePrototype) return;
      m_calls.declare(declared, specifiers, isReference, words.accept("=") ? assignment(words) : listIfAny(words));
    }
  }

  Value whole(Cursor words) {
    Value value = expression(words);
    if (!words.rest.empty()) throw Cursor::Mismatch{};
    return value;
  }

  Value expression(Cursor& words) {
    Value value = assignment(words);
    while (words.accept(",")) value = assignment(words);
    return value;
  }

  Value assignment(Cursor& words) {
    const Setting depth(m_reading.depth, m_reading.depth + 1);
    const size_t first = words.at();
    Value result = binary(words, 1);
    std::string symbol = operatorAt(words);
    if (words.accept("?")) {
      result = choose(m_memory.load(result), readsOptions(m_unit, words.since(first)), words);
    } else if (isListed(symbol, "= += -= *= /= %= &= |= ^= <<= >>=")) {
      const bool isAxis = isListed(m_unit[words.at() - 1], "x y z") && m_unit[words.at() - 2] == ".";
      passOperator(words);
      symbol.pop_back();
      Value value = m_memory.load(assignment(words));
      if (!symbol.empty()) value = combine(symbol, m_memory.load(result), value);
      const bool isSetting = symbol.empty() && result.type->isInteger() && !isAxis;
      m_memory.store(result, isSetting ? m_parameters.named(result.text, value) : value);
    }
    result.written = words.since(first);
    return result;
  }

  /// Words that have to be passed, but take no effect unless `isTaken`.
  [[nodiscard]] Setting<Term> onlyIf(bool isTaken) { return {m_reading.condition, isTaken ? m_reading.condition : 0}; }

  Value choose(const Value& given, bool isOfOptions, Cursor& words) {
    const Value condition = truthOf(given);
    const bool holds = condition.isNumber() && !condition.isZero();
    const bool isDecided = condition.isCertain() ? condition.term.isPlain() : isOfOptions;
    const auto side = [&](bool isFirst) {
      const auto effect = onlyIf(!isDecided || holds == isFirst);
      if (!isFirst && !words.accept(":")) throw Cursor::Mismatch{};
      return m_memory.load(assignment(words));
    };
    const Value chosen = side(true);
    const Value otherwise = side(false);
    if (isDecided) return holds ? chosen : otherwise;
    if (condition.isCertain() || (condition.isNumber() && chosen.isWhole() && otherwise.isWhole()))
      return select(condition.term, chosen, otherwise);
    // It is not known which array is then written.
    for (const Value& lost : {chosen, otherwise}) m_memory.forget(pointee(lost), {});
    return {};
  }

  Value binary(Cursor& words, int weakest) {
    const size_t first = words.at();
    Value left = unary(words);
    left.written = words.since(first);
    for (std::string symbol; cuda::source::precedenceOf(symbol = operatorAt(words)) >= weakest;) {
      passOperator(words);
      left = m_memory.load(left);
      const bool isDecided = left.isNumber() && left.term.isPlain() && symbol == (left.isZero() ? "&&" : "||");
      const auto effect = onlyIf(!isDecided);
      const Value right = binary(words, cuda::source::precedenceOf(symbol) + 1);
      const bool isStream = left.isUnknown() && !left.type->isNumber() && isListed(symbol, "<< >>");
      if (isStream && symbol == ">>") m_memory.forget(right, m_unit.quote(words.since(first)));
      left = isStream ? Value{} : combine(symbol, left, isDecided ? left : m_memory.load(right));
    }
    return left;
  }

  Value unary(Cursor& words) {
    m_reading.spend();
    const Setting depth(m_reading.depth, m_reading.depth + 3);
    if (m_reading.depth > Reading::deepest) throw Cursor::Mismatch{};
    if (words.accept("sizeof")) return sizeOf(words);
    if (seesCast(words)) {
      const TypePointer type = m_types.of(words.group().rest);
      return cast(unary(words), type);
    }
    if (!isListed(words.peek(), "- + ! ~ * & ++ --")) return postfix(words);
    const std::string symbol = words.next();
    Value operand = unary(words);
    if (symbol == "&") return operand.isPlace() ? addressOf(operand) : operand;
    Value value = m_memory.load(operand);
    if (symbol == "*") return value.isFunction() ? value : pointee(value);
    if (symbol == "!") return combine("==", value, integer(0));
    if (symbol == "~") return combine("-", integer(-1), value);
    if (symbol == "-") return combine("*", value, integer(-1));
    if (symbol != "+") m_memory.store(operand, combine(symbol.substr(1), value, integer(1)));
    return operand;
  }

  [[nodiscard]] bool seesCast(Cursor words) const { return words.peek() == "(" && m_types.sees(words.group(), false); }

  Value cast(const Value& operand, const TypePointer& type) {
    // What a fragment leaves out may be a kernel, which has only its name.
    return isLeftOut(operand) && !type->isNumber() ? operand : converted(m_memory.load(operand), type);
  }

  Value sizeOf(Cursor& words) {
    const size_t first = words.at() - 1;
    const auto effect = onlyIf(false);
    const Value operand = seesCast(words) ? typeValue(m_types.of(words.group().rest)) : unary(words);
    const TypePointer size = builtInType("size_t");
    // What a fragment leaves out may pass for an int, but can be anything.
    if (!operand.type->isUnknown() && (operand.isPlace() || !operand.term.isGuessed()))
      return integer(operand.type->bytes, size);
    return m_reading.options.isFragment ? m_parameters.askFor(words.since(first), size) : Value{};
  }

  Value postfix(Cursor& words) {
    const size_t first = words.at();
    for (Value left = primary(words);; m_reading.spend()) {
      left.written = words.since(first);
      if (words.seesThree("<")) {
        left = launch(left, words);
      } else if (words.peek() == "(" || (words.peek() == "{" && left.isFunction())) {
        const Value arguments = *listIfAny(words);
        left = call(left, arguments, words.since(first));
      } else if (words.peek() == "[") {
        const Value array = m_memory.load(left);
        left = pointee(combine("+", array, m_memory.load(whole(words.group()))));
      } else if (words.peek() == "." || words.peek() == "->") {
        left = member(words.next() == "." ? left : pointee(m_memory.load(left)), words, first);
      } else if (words.peek() == "++" || words.peek() == "--") {
        const Value place = std::exchange(left, m_memory.load(left));
        m_memory.store(place, combine(words.next().substr(1), left, integer(1)));
      } else {
        return left;
      }
    }
  }

  Value member(const Value& object, Cursor& words, size_t first) {
    words.accept("template");
    Value method = functionNamed(words.qualifiedName());
    const Field* field = object.type->findField(method.text);
    if (field != nullptr && object.isPlace()) return memberOf(object, *field);
    if (m_unit[m_unit.afterAngles(words.at())] != "(") return m_library.member(method.text, words.since(first));
    if (words.peek() == "<") method.items = m_types.templateArguments(words.group());
    const Values arguments = items(words.group());
    if (m_reading.isPassing()) return {};
    const bool isOwn = object.isPlace() && object.type->isRecord();
    const std::optional<Value> result = isOwn ? m_calls.call(method, arguments, object) : std::nullopt;
    return result ? *result : m_library.callMethod({method.text, arguments, words.since(first)}, object);
  }

  std::optional<Value> listIfAny(Cursor& words) {
    const std::string bracket(words.peek());
    return isListed(bracket, "( {") ? std::optional(listOf(items(words.group()), bracket)) : std::nullopt;
  }

  Values items(Cursor words) {
    Values all;
    while (!words.rest.empty()) {
      // An item for a named member, as in {.x = 1}, is a list of that name.
      const std::string designator = words.peek(2) == "=" && words.accept(".") ? words.next() : "";
      if (!designator.empty()) words.next();
      all.push_back(words.accept("...") ? Value{} : assignment(words));
      if (!designator.empty()) all.back() = listOf({all.back()}, designator);
      if (!words.accept(",") && !words.rest.empty()) throw Cursor::Mismatch{};
    }
    return all;
  }

  Value primary(Cursor& words) {
    using Token = cuda::source::Token::Kind;
    const cuda::source::Word& word = m_unit.word(words.at());
    if (word.kind == Token::Number || word.kind == Token::Character) return literal(words.next());
    int64_t length = 1;
    for (; words.peek().ends_with('"'); words.next())
      length += std::ssize(words.peek()) - 2 - std::ranges::count(words.peek(), '\\');
    if (word.kind == Token::String) return m_memory.variable(arrayOf(builtInType("char"), length), "text");
    if (!word.numberMacro.empty()) return m_parameters.named(std::string(word.numberMacro), whole(words.group()), true);
    if (word == "(") return whole(words.group());
    if (word == "{") return listOf(items(words.group()));
    if (word == "[") return lambda(words);
    if (!words.accept("new")) return lookUp(words);
    const TypePointer type = m_types.declarator(words, m_types.base(words)).type;
    return m_calls.make(type, listIfAny(words));
  }

  Value lambda(Cursor& words) {
    Function function;
    words.rest.first = m_unit.find(words.rest, "( {");
    if (words.peek() == "(") function.parameters = m_unit.formalsIn(words.group().rest);
    words.rest.first = m_unit.find(words.rest, "{");
    function.body = words.group().rest;
    return {.kind = Value::Kind::Function, .lambda = std::make_shared<Function>(function), .captured = m_reading.scope};
  }

  /// A name that is called counts as a function, even if it is a type or is not declared.
  Value lookUp(Cursor& words) {
    Value function = functionNamed(words.qualifiedName());
    const std::string name = lastName(function.text);
    if (const Value* found = m_reading.scope->find(name); found && !found->isType()) return *found;
    const bool isOwn = m_unit.functionsByName.contains(name);
    const Cursor after{m_unit, {m_unit.afterAngles(words.at()), words.rest.last}};
    const bool isCalled = isListed(after.peek(), "( { ::") || after.seesThree("<");
    if ((isOwn || isCalled) && after.at() != words.at()) function.items = m_types.templateArguments(words.group());
    if (words.peek() == "::") return lookUp(words);
    if (isOwn || isCalled) return function;
    return m_library.constant(name);
  }

  Value call(const Value& callee, const Value& list, Span written) {
    const Value target = m_memory.load(callee);
    Call found{target.isFunction() ? lastName(target.text) : "", list.items, written};
    if (isListed(found.name, "static_cast reinterpret_cast const_cast") && !target.items.empty() && !list.items.empty())
      return cast(list.items[0], target.items[0].type);
    if (m_reading.isPassing()) return {};
    if (std::optional<Value> made = m_calls.construct(target, list)) return *made;
    if (std::optional<Value> result = m_calls.call(target, list.items)) return *result;
    if (found.name.ends_with("Async")) found.name.resize(found.name.size() - 5);
    if (m_launches.call(found)) return integer(0);
    Value result = m_library.call(found);
    if (m_reading.options.isFragment) m_notes.noteCall(found);
    // A dispatcher or a timer from a library calls what it is given.
    for (const Value& argument : list.items)
      if (const Value given = m_memory.load(argument); given.lambda && m_control.reaches(given.lambda->body, true))
        m_calls.call(given, {});
    return result;
  }

  Value launch(const Value& kernel, Cursor& words) {
    const size_t first = words.at() + 3;
    while (!words.rest.empty() && !words.seesThree(">")) words.rest.first = m_unit.after(words.at());
    if (words.rest.empty()) throw Cursor::Mismatch{};
    const Values configuration = items({m_unit, words.since(first)});
    const Span written{kernel.written.first, words.rest.first += 3};
    // A pasted launch often has no arguments.
    const Call found{kernel.text, words.peek() == "(" ? items(words.group()) : Values(), written};
    if (m_reading.options.isFragment) m_notes.noteLaunch(found);
    if (!configuration.empty()) m_launches.record(kernel, configuration, found);
    return {};
  }

  const Unit& m_unit;
  Reading m_reading;
  Parameters m_parameters{m_reading};
  Memory m_memory{m_reading, m_parameters};
  Types m_types{m_reading, m_parameters};
  Control m_control{m_reading};
  Calls m_calls{m_reading, m_parameters, m_memory, m_types, m_control};
  Library m_library{m_reading, m_parameters, m_memory};
  Launches m_launches{m_reading, m_parameters, m_memory, m_types};
  MemoryNotes m_notes{m_reading, m_memory};
};

}  // namespace

Recording readProgram(const Unit& unit, const ReadingOptions& options) { return Evaluator(unit, options).read(); }

}  // namespace launchlab::experiment::draft
