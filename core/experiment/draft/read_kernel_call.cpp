#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <utility>

#include "core/base/text.h"
#include "core/experiment/draft/reader.h"

namespace launchlab::experiment::draft {
namespace {

constexpr const char* noLaunch = "No launch of this kernel was found, so this comes from its text alone.";

/// As the program calls it, made fit for an experiment and unique.
std::string bufferName(std::string name, const std::vector<Buffer>& buffers) {
  std::erase_if(name, std::not_fn(isNameLetter));
  if (name.empty() || name == "null") name = "buffer";
  std::set<std::string_view> taken;
  for (const Buffer& buffer : buffers) taken.insert(buffer.name);
  std::string unused = name;
  for (int copy = 2; taken.contains(unused); ++copy) unused = fmt::format("{}_{}", name, copy);
  return unused;
}

}  // namespace

/// Fills in one launch, guessing from the kernel's text whatever the program did not tell.
class Reader::LaunchBuilder {
 public:
  LaunchBuilder(Reader& reader, FoundLaunch& launch)
      : m_reader(reader), m_launch(launch), m_habits(reader.habitsFor(*launch.kernel)) {}

  void name(const std::vector<TemplateArgument>& arguments, bool isOverloaded) {
    const Function& kernel = *m_launch.kernel;
    std::string text = kernel.scope + kernel.name;
    for (size_t i = 0; i < arguments.size(); ++i) {
      const TemplateArgument& argument = arguments[i];
      text += i == 0 ? "<" : ", ";
      if (argument.type) {
        text += argument.type->name;
      } else if (!argument.enumerator.empty() || argument.value.type->name == "bool") {
        text +=
            !argument.enumerator.empty() ? argument.enumerator : (argument.value.term.value() != 0 ? "true" : "false");
      } else {
        m_launch.name.emplace_back(std::exchange(text, {}), argument.value.term);
        if (i < kernel.templateParameters.size()) m_numbers[kernel.templateParameters[i].text] = argument.value.term;
      }
    }
    if (!arguments.empty()) text += ">";
    if (isOverloaded) {
      std::vector<std::string> types;
      types.reserve(kernel.parameters.size());
      for (const Node& parameter : kernel.parameters)
        types.push_back((parameter.type->isConst ? "const " : "") + typeOf(parameter)->name);
      text += "(" + joined(types, ", ") + ")";
    }
    m_launch.name.emplace_back(text, std::nullopt);
  }

  void arguments(const std::vector<Value>& given, const Operands& written) {
    const std::vector<Node>& parameters = m_launch.kernel->parameters;
    m_launch.arguments.resize(parameters.size());
    // Numbers come first, as the size of a buffer that was not found is made from them.
    for (const bool numbers : {true, false}) {
      for (size_t i = 0; i < parameters.size(); ++i) {
        const Node& parameter = parameters[i];
        const TypePointer type = typeOf(parameter);
        if (type->isNumber() != numbers) continue;
        Value value = i < given.size() ? given[i] : unknown();
        if (i >= given.size() && !parameter.parts.empty()) value = m_reader.valueOf(parameter.parts[0]);
        const std::string name = parameterName(*m_launch.kernel, i);
        const Node* node = i < written.size() ? written[i].node : nullptr;
        m_spelt = node != nullptr ? m_reader.m_unit.text.spelling(node->first, node->last) : "";
        m_launch.arguments[i] = argument(name, type, value);
      }
    }
    m_launch.stridesOverGrid = m_habits.stridesOverGrid;
    for (const std::string& bound : m_habits.loopBounds)
      if (const std::optional<Term> term = numberNamed(bound)) m_launch.loopBounds.push_back(*term);
  }

  /// Replaces the parts that are nothing but a guess with better guesses.
  void configuration(const std::string& gridDoubt) {
    const bool isInvented = m_launch.written.empty();
    const size_t dimensions = m_habits.dimensions;
    if (isInvented) {
      const int64_t most = numberNamed(m_habits.mostThreads).value_or(256).value();
      for (size_t axis = 0; axis < dimensions; ++axis) {
        const bool tiled = m_habits.tile.size() == dimensions;
        const std::optional<Term> tile = tiled ? numberNamed(m_habits.tile[dimensions - 1 - axis]) : std::nullopt;
        const int64_t usual =
            dimensions == 1 ? std::min<int64_t>(most, 256) : (dimensions == 2 && most >= 256 ? 16 : 4);
        const bool fits = tile && tile->value() > 1 && tile->value() <= (dimensions == 1 ? 1024 : 32);
        m_launch.block[axis] = fits ? *tile : usual;
      }
      for (size_t axis = 0; axis < std::min<size_t>(m_habits.requiredBlock.size(), 3); ++axis)
        m_launch.block[axis] = numberNamed(m_habits.requiredBlock[axis]).value_or(m_launch.block[axis]);
      m_launch.doubts["block"] = noLaunch;
    }
    if (isInvented || !gridDoubt.empty()) {
      for (size_t axis = 0; axis < dimensions; ++axis)
        m_launch.grid[axis] = Term::apply("ceil_div", {extent(m_habits.bounds[axis]), m_launch.block[axis]});
      m_launch.doubts["grid"] = isInvented ? noLaunch : gridDoubt;
    }
    if (isInvented && !m_habits.dynamicShared.empty()) {
      const TypePointer element = m_reader.findType(m_habits.dynamicShared);
      m_launch.shared = m_launch.block[0] * m_launch.block[1] * (element ? element->bytes : 8);
      m_launch.doubts["shared"] = noLaunch;
    }
  }

 private:
  TypePointer typeOf(const Node& parameter) {
    const TypePointer type = m_reader.resolve(*parameter.type);
    return type->kind == Type::Kind::Array ? pointerTo(type->inner) : type;
  }

  std::optional<Term> numberNamed(const std::string& name) {
    if (const auto found = m_numbers.find(name); found != m_numbers.end()) return found->second;
    const std::vector<Word>& words = m_reader.m_unit.text.words;
    Value value = name.empty() || !isDigit(name[0]) ? Value{} : literal(name);
    if (const Place* variable = m_reader.findVariable(name)) value = m_reader.load(*variable);
    for (size_t at = m_launch.kernel->first; at + 2 < m_launch.kernel->body.last && !name.empty(); ++at) {
      if (words[at].macro != name) continue;
      Preprocessed text{.files = {""}};
      text.words = {{cuda::source::Token::Kind::Name, "int"},
                    {cuda::source::Token::Kind::Name, "value"},
                    {.text = "="},
                    words[at]};
      for (++at; at < words.size() && text.words.emplace_back(words[at]).macro.empty();) ++at;
      text.words.push_back({.text = ";"});
      const std::unique_ptr<Unit> alone = parseUnit(std::move(text));
      if (!alone->globals.empty() && !alone->globals[0].parts.empty())
        value = m_reader.valueOf(alone->globals[0].parts[0]);
      break;
    }
    return value.isFixed() && !value.isReal() ? std::optional(value.term) : std::nullopt;
  }

  /// The size along an axis whose bound has this name, or else the likeliest one.
  Term extent(const std::string& name) {
    for (const std::string& candidate : {name, m_habits.bounds[0], m_habits.bounds[1]})
      if (const std::optional<Term> term = numberNamed(candidate)) return *term;
    for (const Node& parameter : m_launch.kernel->parameters)
      if (const auto found = m_numbers.find(parameter.text); found != m_numbers.end() && found->second.value() > 16)
        return found->second;
    const Term threads = m_launch.grid[0] * m_launch.block[0];
    return threads.value() > 1 ? threads : m_reader.guess("n", noLaunch);
  }

  size_t guessedBuffer(const std::string& name, const TypePointer& element, const std::string& origin) {
    std::vector<std::string> extents = m_habits.arrayNamed(name).extents;
    if (extents.size() == 1 && extents[0].empty()) extents.resize(m_habits.dimensions);
    std::vector<Buffer>& buffers = m_reader.m_recording.buffers;
    Buffer buffer{bufferName(name, buffers), innermost(element)};
    for (size_t axis = 0; axis < extents.size(); ++axis)
      buffer.guessedShape.push_back(extent(extents[axis].empty() && extents.size() == m_habits.dimensions
                                               ? m_habits.bounds[extents.size() - 1 - axis]
                                               : extents[axis]));
    if (element->kind == Type::Kind::Array) buffer.guessedShape.push_back(element->bytes / buffer.element->bytes);
    buffer.doubt = m_launch.written.empty()
                       ? noLaunch
                       : "Its allocation was not found" + (origin.empty() ? "" : ": it comes from " + origin) + ".";
    buffers.push_back(std::move(buffer));
    return buffers.size() - 1;
  }

  Argument pointerArgument(const std::string& name, const TypePointer& pointee, const Value& value) {
    if ((value.kind == Value::Kind::Pointer && value.block == nullptr) || (value.isFixed() && value.term.value() == 0))
      return {Argument::Kind::Null};
    Argument result{Argument::Kind::Buffer, name};
    if (value.kind == Value::Kind::Pointer) {
      if (!m_owner.empty() && !value.block->buffer && name.ends_with(value.block->name))
        value.block->name = m_owner + "_" + name;
      result.buffer = m_reader.bufferFor(*value.block, pointee, m_launch);
      result.value = integer(m_reader.integerOf(integer(value.term), "offset"));
    } else {
      // What is written the same way in every launch is one buffer.
      const std::string own = m_owner.empty() ? name : m_owner + "_" + name;
      const auto [known, isNew] =
          m_reader.m_guessedBuffers.emplace(m_owner.empty() && !m_spelt.empty() ? m_spelt : own, 0);
      if (isNew) known->second = guessedBuffer(own, pointee, value.text);
      result.buffer = known->second;
    }
    Buffer& buffer = m_reader.m_recording.buffers[result.buffer];
    if (value.block != nullptr && !value.block->freedBy.empty())
      buffer.doubt = "The program has already freed it, with " + value.block->freedBy + ", and this keeps it.";
    const KernelHabits::Array& habits = m_habits.arrayNamed(name);
    buffer.isRead = buffer.isRead || (!buffer.isWritten && habits.isRead);
    buffer.isWritten = buffer.isWritten || habits.isWritten;
    if (habits.isWritten && value.block != nullptr)
      value.block->contents = Contents::filledWith(unknown("what " + m_launch.kernel->name + " writes"));
    return result;
  }

  Argument argument(const std::string& name, const TypePointer& type, const Value& value) {
    if (type->kind == Type::Kind::Pointer) return pointerArgument(name, type->inner, value);
    if (type->kind == Type::Kind::Record) {
      const Setting owner(m_owner, name);
      Argument record{Argument::Kind::Fields, name};
      const std::vector<Field> leaves = leavesOf(type);
      record.fields.resize(leaves.size());
      for (const bool numbers : {true, false})
        for (size_t i = 0; i < leaves.size(); ++i)
          if (const Field& leaf = leaves[i]; leaf.type->isNumber() == numbers)
            record.fields[i] =
                argument(leaf.name, leaf.type,
                         value.kind == Value::Kind::Record
                             ? value.block->contents.load(value.term + leaf.offset, leaf.type->bytes.value())
                             : unknown(value.text));
      return record;
    }
    const bool isReal = type->kind == Type::Kind::Real || (type->kind == Type::Kind::Unknown && value.isReal());
    if (!isReal && type->name != "bool") {
      const Value whole = converted(integer(m_reader.integerOf(value, name), builtInType("long")), type);
      m_numbers[name] = whole.term;
      return {Argument::Kind::Number, name, whole};
    }
    if (value.isFixed()) return {Argument::Kind::Number, name, converted(value, type)};
    m_launch.doubts["args"] += fmt::format("{}{} is taken as 1{}.", m_launch.doubts["args"].empty() ? "" : " ", name,
                                           value.text.empty() ? "" : ", for " + value.text);
    return {Argument::Kind::Number, name, converted(integer(1), type)};
  }

  Reader& m_reader;
  FoundLaunch& m_launch;
  const KernelHabits& m_habits;
  std::map<std::string, Term> m_numbers;
  /// The struct argument whose fields are being read.
  std::string m_owner;
  /// The argument at hand, as the program writes it.
  std::string m_spelt;
};

size_t Reader::bufferFor(Block& block, const TypePointer& pointee, FoundLaunch& launch) {
  std::vector<Buffer>& buffers = m_recording.buffers;
  constexpr ptrdiff_t mostVersions = 4;
  const bool changed = std::exchange(block.changed, false);
  if (block.buffer && changed) {
    Buffer& old = buffers[*block.buffer];
    const auto isVersion = [&](const Buffer& buffer) { return buffer.memory.name == block.name; };
    if (block.contents.isZero(block.bytes.value()))
      launch.clears.insert(*block.buffer);
    else if (block.contents.summary().isNumeric() && std::ranges::count_if(buffers, isVersion) < mostVersions)
      block.buffer.reset();
    else if (old.doubt.empty())
      old.doubt = "The program changes it again before " + launch.written + ", and this does not.";
  }
  if (block.buffer) return *block.buffer;
  const TypePointer element = innermost(pointee);
  const bool isVague = element->kind == Type::Kind::Unknown || element->bytes.value() == 1;
  buffers.push_back({bufferName(block.name, buffers), isVague && block.element ? block.element : element, block});
  return *(block.buffer = buffers.size() - 1);
}

const KernelHabits& Reader::habitsFor(const Function& kernel) {
  auto known = m_habits.find(&kernel);
  if (known == m_habits.end()) known = m_habits.emplace(&kernel, habitsOf(m_unit, kernel)).first;
  return known->second;
}

void Reader::completeLaunch(FoundLaunch launch, const Callable& target, const Operands& arguments,
                            const std::string& gridDoubt) {
  std::vector<Value> values;
  values.reserve(arguments.size());
  for (const Operand& argument : arguments) values.push_back(valueOf(argument));
  spend(static_cast<int64_t>(launch.kernel->body.last - launch.kernel->first) + (8 * std::ssize(m_recording.buffers)));
  if (m_options.kernel != nullptr && launch.kernel != m_options.kernel) {
    const KernelHabits& habits = habitsFor(*launch.kernel);
    for (size_t i = 0; i < std::min(values.size(), launch.kernel->parameters.size()); ++i)
      if (values[i].kind == Value::Kind::Pointer && values[i].block != nullptr &&
          habits.arrayNamed(parameterName(*launch.kernel, i)).isWritten)
        values[i].block->contents = Contents::filledWith(unknown("what " + launch.kernel->name + " writes"));
    return;
  }
  Frame frame;
  const Setting inside(m_frame, &frame);
  std::vector<TemplateArgument> bound = bindTemplate(*launch.kernel, target.arguments, arguments);
  for (size_t i = 0; i < std::min(bound.size(), launch.kernel->templateParameters.size()); ++i) {
    const Node& parameter = launch.kernel->templateParameters[i];
    // A name such as scalar_t comes from a dispatching macro, and means nothing outside it.
    const Type& type = bound[i].type ? *bound[i].type : *unknownType();
    const bool isSpelt = type.kind != Type::Kind::Unknown || contains(type.name, "::") || type.name.starts_with("cu");
    if (parameter.type ? bound[i].value.isFixed() : isSpelt) continue;
    if (parameter.type)
      bound[i].value = converted(integer(1), resolve(*parameter.type));
    else
      frame.scopes[0].types[parameter.text] = bound[i].type = builtInType("float");
    launch.doubts["kernel"] = "Its template argument " + parameter.text + " was not found in the program.";
  }
  const auto [first, last] = m_unit.functionsByName.equal_range(launch.kernel->name);
  const auto isRival = [&](const auto& entry) {
    return entry.second->isKernel && entry.second->scope == launch.kernel->scope;
  };
  LaunchBuilder builder(*this, launch);
  builder.name(bound, bound.empty() && std::count_if(first, last, isRival) > 1);
  builder.arguments(values, arguments);
  builder.configuration(gridDoubt);
  for (auto& [name, variable] : m_globals.variables) {
    if (variable.block->space != Block::Space::Symbol || !std::exchange(variable.block->changed, false)) continue;
    if (std::ranges::none_of(m_recording.symbols, [&](auto& s) { return s.name == name; }))
      m_recording.symbols.push_back({name, innermost(variable.type), *variable.block});
    else
      launch.doubts["kernel"] = "The program changes " + name + " again before this launch, and this does not.";
  }
  m_recording.launches.push_back(std::move(launch));
}

}  // namespace launchlab::experiment::draft
