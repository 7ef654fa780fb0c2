

#include <algorithm>
#include <utility>

#include "core/base/text.h"
#include "core/experiment/draft/calls.h"
#include "core/experiment/draft/kernel_habits.h"

namespace launchlab::experiment::draft {
namespace {

constexpr const char* noLaunch = "No launch of this kernel was found, so this comes from its text alone.";

std::vector<Term> shapeOf(const Term& count) {
  std::vector<Term> shape;
  Term rest = count;
  for (; rest.symbol() == "*"; rest = Term(rest.operand(0))) shape.insert(shape.begin(), rest.operand(1));
  shape.insert(shape.begin(), rest);
  if (shape.size() > 3 || std::ranges::any_of(shape, [](auto& term) { return term.name().empty(); })) return {count};
  // Programs write width * height, but rows come first.
  const std::string first = lowerCase(shape[0].name());
  if (contains(first, "wid") || contains(first, "col") || first == "w" || first.ends_with('x'))
    std::ranges::reverse(shape);
  return shape;
}

/// The kernel's template parameters and whole-number parameters go into the current scope, where its text needs them.
class LaunchBuilder {
 public:
  LaunchBuilder(FoundLaunch& launch, Reading& reading, Parameters& parameters, Types& types)
      : m_launch(launch), m_reading(reading), m_parameters(parameters), m_types(types) {}

  void name(const Values& given, const Values& arguments) {
    const Function& kernel = *m_launch.kernel;
    const std::vector<Formal>& formals = kernel.templateParameters;
    std::string text = kernel.scope + kernel.name;
    const Values bound = m_types.bindTemplate(kernel, given, arguments);
    for (size_t i = 0; i < bound.size(); ++i) {
      const Value argument = known(bound[i], i < formals.size() ? formals[i].name : "");
      text += i == 0 ? "<" : ", ";
      if (argument.isType())
        text += argument.type->name;
      else if (argument.type->name == "bool")
        text += argument.isZero() ? "false" : "true";
      else if (!argument.text.empty())  // an enumerator or a function
        text += argument.text;
      else
        m_launch.name.emplace_back(std::exchange(text, {}), argument.term);
    }
    m_launch.name.emplace_back(text + (bound.empty() ? overloadsSignature() : ">"), std::nullopt);
  }

  void arguments(const Values& given) {
    const std::vector<Formal>& parameters = m_launch.kernel->parameters;
    m_launch.arguments.resize(parameters.size());
    // Numbers come first, as the size of a buffer that was not found is made from them.
    for (const bool numbers : {true, false}) {
      for (size_t i = 0; i < parameters.size(); ++i) {
        const TypePointer type = decayed(m_types.of(parameters[i].declaration));
        if (type->isNumber() != numbers) continue;
        const Value value = i < given.size() ? given[i] : m_reading.valueOf(parameters[i].defaultValue);
        m_launch.arguments[i] = argument(parameters[i].name, {}, type, value);
      }
    }
  }

  void inventBlock() {
    const size_t dimensions = m_habits.dimensions;
    const Term most = std::clamp<Term>(numberIn(m_habits.mostThreads).value_or(256), 1, 256);
    const int64_t usual = dimensions == 1 ? most.value() : (dimensions == 2 && most == 256 ? 16 : 4);
    for (size_t axis = 0; axis < dimensions; ++axis) {
      const auto tile = numberIn(m_habits.tile.size() == dimensions ? m_habits.tile[dimensions - 1 - axis] : Span{});
      m_launch.block[axis] = tile > Term(1) && *tile <= (dimensions == 1 ? 1024 : 32) ? *tile : usual;
    }
    for (size_t axis = 0; axis < std::min<size_t>(m_habits.requiredBlock.size(), 3); ++axis)
      m_launch.block[axis] = numberIn(m_habits.requiredBlock[axis]).value_or(1);
    m_launch.doubts["block"] = noLaunch;
    if (m_habits.dynamicShared.empty()) return;
    m_launch.shared = m_launch.block[0] * m_launch.block[1] * m_types.of(m_habits.dynamicShared)->bytes;
    m_launch.doubts["shared"] = noLaunch;
  }

  void inventGrid(const std::string& doubt) {
    Axes grid{1, 1, 1};
    for (size_t i = 0; i < m_habits.dimensions; ++i)
      grid[i] = Term::apply("ceil_div", {extent(m_habits.bounds[i]), std::max<Term>(m_launch.block[i], 1)});
    m_launch.grid = grid;
    m_launch.doubts["grid"] = doubt;
  }

 private:
  /// A template argument, or a stand-in for one that was not found.
  Value known(Value argument, const std::string& name) {
    // A name such as scalar_t comes from a dispatching macro, and means nothing outside it.
    const Type& type = *argument.type;
    const bool isSpelt = !type.isUnknown() || contains(type.name, "::") || type.name.starts_with("cu");
    if (argument.isType() ? isSpelt : argument.isNumber() || argument.isFunction()) return argument;
    if (type.isInteger() && type.name != "bool") {
      argument = integer(m_parameters.integerOf(argument, name), argument.type);
    } else {
      m_launch.doubts["kernel"] = "Its template argument " + name + " was not found in the program.";
      argument = argument.isType() ? typeValue(builtInType("float")) : integer(1, argument.type);
    }
    return m_reading.scope->names[name] = argument;
  }

  /// Empty unless another kernel has the same name.
  std::string overloadsSignature() {
    const Function& kernel = *m_launch.kernel;
    const auto isRival = [&](auto& f) { return f.isKernel && f.name == kernel.name && f.scope == kernel.scope; };
    if (std::ranges::count_if(m_reading.unit.functions, isRival) < 2) return {};
    std::vector<std::string> types;
    types.reserve(kernel.parameters.size());
    for (const auto& [own, words, start] : kernel.parameters)
      types.push_back((m_reading.unit[words.first] == "const" ? "const " : "") + decayed(m_types.of(words))->name);
    return "(" + joined(types, ", ") + ")";
  }

  std::optional<Term> numberIn(Span size) const {
    const Value value = m_reading.valueOf(size);
    return value.isWhole() ? std::optional(value.term) : std::nullopt;
  }

  /// The size along an axis with this bound, or else the likeliest one.
  Term extent(Span bound) {
    for (const Span candidate : {bound, m_habits.bounds[0], m_habits.bounds[1]})
      if (const std::optional<Term> term = numberIn(candidate)) return *term;
    for (const Argument& argument : m_launch.arguments)
      if (argument.isWhole() && argument.value.term > 16) return argument.value.term;
    const Term threads = m_launch.grid[0] * m_launch.block[0];
    return threads > 1 ? threads : m_parameters.guess("n", noLaunch);
  }

  size_t add(Buffer buffer) {
    std::vector<Buffer>& buffers = m_reading.recording.buffers;
    buffer.name = unusedName(buffer.name.empty() ? "buffer" : buffer.name, [&](const std::string& name) {
      m_reading.spend(std::ssize(buffers) / 8);
      return name == "null" || std::ranges::count(buffers, name, &Buffer::name) != 0;
    });
    buffers.push_back(std::move(buffer));
    return buffers.size() - 1;
  }

  size_t guessedBuffer(const std::string& name, const TypePointer& element, const Value& value) {
    // What is written the same way in every launch is one buffer.
    Buffer buffer{.name = name, .element = innermost(element), .written = m_reading.unit.spelling(value.written)};
    const std::vector<Buffer>& all = m_reading.recording.buffers;
    if (buffer.written.empty()) buffer.written = name;
    const auto same = std::ranges::find(all, buffer.written, &Buffer::written);
    if (same != all.end()) return same - all.begin();
    const std::string origin = value.text.empty() ? "" : ": it comes from " + value.text;
    buffer.doubt = m_launch.written.empty() ? noLaunch : "Its allocation was not found" + origin + ".";
    std::vector<Span> extents = m_habits.arrays[name].extents;
    if (extents.size() == 1 && extents[0].empty()) extents.resize(m_habits.dimensions);
    for (size_t axis = 0; axis < extents.size(); ++axis) {
      const bool followsThreads = extents[axis].empty() && extents.size() == m_habits.dimensions;
      buffer.shape.push_back(extent(followsThreads ? m_habits.bounds[extents.size() - 1 - axis] : extents[axis]));
    }
    if (element->isArray()) buffer.shape.push_back(buffer.element->countIn(element->bytes));
    return add(std::move(buffer));
  }

  size_t bufferOf(Block& block, const std::string& name, const TypePointer& pointee) {
    const bool changed = std::exchange(block.changed, false) && block.buffer;
    TypePointer element = innermost(pointee);
    if ((element->isUnknown() || element->bytes == 1) && block.element) element = block.element;
    if (!block.buffer)
      block.buffer = add({name, element, shapeOf(element->countIn(block.bytes)), &block, block.contents});
    std::string& doubt = m_reading.recording.buffers[*block.buffer].doubt;
    if (block.isFreed) doubt = "The program has already freed it, and this keeps it.";
    if (changed && doubt.empty())
      doubt = "The program changes it again before " + m_launch.written + ", and this does not.";
    return *block.buffer;
  }

  /// `owner` names the struct that it is a member of, with an underscore.
  Argument toBuffer(const std::string& name, const std::string& owner, const TypePointer& to, const Value& value) {
    if ((value.kind == Value::Kind::Pointer && value.block == nullptr) || value.isZero()) return {Argument::Kind::Null};
    Argument result{Argument::Kind::Buffer, name, integer(0)};
    if (value.kind == Value::Kind::Pointer) {
      const bool isNamedAsMember = !owner.empty() && name.ends_with(value.block->name);
      result.buffer = bufferOf(*value.block, isNamedAsMember ? owner + name : value.block->name, to);
      result.value.term = value.term > anywhere / 2 ? value.term : m_parameters.integerOf({}, "offset");
    } else {
      result.buffer = guessedBuffer(owner + name, to, value);
    }
    Buffer& buffer = m_reading.recording.buffers[result.buffer];
    const KernelHabits::Array& habits = m_habits.arrays[name];
    buffer.isRead = buffer.isRead || (!buffer.isWritten && habits.isRead);
    buffer.isWritten = buffer.isWritten || habits.isWritten;
    if (habits.isWritten && value.block != nullptr)
      value.block->contents = {.rest = unknown("what " + m_launch.kernel->name + " writes")};
    return result;
  }

  Argument argument(const std::string& name, const std::string& owner, const TypePointer& type, const Value& value) {
    m_reading.spend();
    if (type->kind == Type::Kind::Pointer) return toBuffer(name, owner, type->inner, value);
    if (type->isRecord()) {
      Argument record{Argument::Kind::Fields, name};
      for (const Field& leaf : leavesOf(type)) {
        const Value held = value.isPlace() ? value.block->contents.at(value.term + leaf.offset) : unknown(value.text);
        record.fields.push_back(argument(leaf.name, name + "_", leaf.type, held));
      }
      return record;
    }
    const bool isReal = type->kind == Type::Kind::Real || (type->isUnknown() && value.isReal());
    if (!isReal && type->name != "bool") {
      const Value whole = converted(integer(m_parameters.integerOf(value, name), builtInType("long")), type);
      return {Argument::Kind::Number, name, m_reading.scope->names[owner + name] = whole};
    }
    if (value.isNumber()) return {Argument::Kind::Number, name, converted(value, type)};
    std::string& doubt = m_launch.doubts["args"];
    doubt +=
        (doubt.empty() ? "" : " ") + name + " is taken as 1" + (value.text.empty() ? "." : ", for " + value.text + ".");
    return {Argument::Kind::Number, name, converted(integer(1), type)};
  }

  FoundLaunch& m_launch;
  Reading& m_reading;
  Parameters& m_parameters;
  Types& m_types;
  KernelHabits m_habits = habitsOf(m_reading, *m_launch.kernel);
};

/// The variables on the device that the host has set since the last launch.
void recordSymbols(FoundLaunch& launch, Reading& reading) {
  for (auto& [name, variable] : reading.globals->names) {
    Block* block = variable.block;
    if (block == nullptr || block->space != MemorySpace::Symbol || !std::exchange(block->changed, false)) continue;
    const Term count = block->element->countIn(block->bytes);
    if (std::ranges::count(reading.recording.symbols, name, &Buffer::name) == 0)
      reading.recording.symbols.push_back({name, block->element, {count}, block, block->contents});
    else
      launch.doubts["kernel"] = "The program changes " + name + " again before this launch, and this does not.";
  }
}

}  // namespace

void completeLaunch(FoundLaunch& launch, const Value& kernel, const Values& arguments, Reading& reading,
                    Parameters& parameters, Types& types) {
  reading.spend(static_cast<int64_t>(launch.kernel->body.last - launch.kernel->head.first));
  const auto inside = reading.enter(reading.globals);
  LaunchBuilder builder(launch, reading, parameters, types);
  builder.name(kernel.items, arguments);
  builder.arguments(arguments);
  // A grid that is nothing but a guess gives way to a better one.
  const auto bare = std::ranges::find_if(launch.grid, [](auto& side) { return side.guesses().contains(side.name()); });
  if (launch.written.empty()) builder.inventBlock();
  if (launch.written.empty() || bare != launch.grid.end())
    builder.inventGrid(launch.written.empty() ? noLaunch : reading.recording.parameters.at(bare->name()).doubt);
  recordSymbols(launch, reading);
  reading.recording.launches.push_back(std::move(launch));
}

}  // namespace launchlab::experiment::draft
