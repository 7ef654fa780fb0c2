#include "core/experiment/draft/reader.h"

#include "core/base/text.h"

namespace launchlab::experiment::draft {
namespace {

using Space = Block::Space;

Term countOf(const Value& first, const Term& bytes) { return bytes.dividedBy(first.type->inner->bytes.value()); }

}  // namespace

bool Reader::callAlgorithm(const std::string& name, const Operands& arguments) {
  if (name == "swap" && arguments.size() == 2 && arguments[0].place && arguments[1].place) {
    const Place spare = temporary(arguments[0].place->type);
    store(spare, valueOf(arguments[0]));
    store(*arguments[0].place, valueOf(arguments[1]));
    store(*arguments[1].place, load(spare));
    return true;
  }
  if (arguments.size() < 2 || !isListed(name, "fill fill_n iota sequence generate generate_n copy copy_n"))
    return false;
  const Value first = valueOf(arguments[0]);
  const Value end = valueOf(arguments[1]);
  const Value count = name.ends_with("_n") ? end : combine("-", end, first);
  Value given = arguments.size() > 2 ? valueOf(arguments[2]) : integer(0);
  if (first.kind != Value::Kind::Pointer || !count.isFixed() || (name == "sequence" && arguments.size() > 3))
    return false;
  if (name.starts_with("copy")) {
    copy(given, first, count.term * first.type->inner->bytes);
    return true;
  }
  fill(first, count.term, [&](const Term& index) {
    if (name.starts_with("fill")) return given;
    if (!name.starts_with("generate")) return combine("+", given, integer(index));
    if (arguments.size() > 2 && lastName(arguments[2].node->text) == "rand")
      return randomBetween(0, INT32_MAX, builtInType("int"));
    const Callable* maker = given.kind == Value::Kind::Function ? &m_callables[given.term.value()] : nullptr;
    const Value made =
        maker != nullptr && maker->lambda != nullptr ? invoke(*maker->lambda, *maker, {}, nullptr) : Value{};
    return made.isRandom ? made : unknown();  // any other generator keeps a state
  });
  return true;
}

void Reader::loseTrackOf(const Value& container, const Node& cause) {
  if (container.block == nullptr || !container.type->inner) return;
  Block& block = *container.block;
  const std::string doubt = "It is changed by " + quote(cause) + ".";
  Contents& contents = contentsToChange(block);
  contents = Contents::filledWith(contents.isSet() ? either(contents.summary(), contents.summary()) : unknown());
  contents.doubt = doubt;
  const Term count = countOf(container, block.bytes);
  if (!count.isGuessed())
    block.bytes =
        guess(block.name + "_size", doubt, count.value() > 0 ? count.value() : 1024) * container.type->inner->bytes;
}

void Reader::constructContainer(const Place& place, const Operands& arguments, bool braced) {
  const TypePointer& element = place.type->inner;
  const Value first = arguments.empty() ? integer(0) : valueOf(arguments[0]);
  const Space space = place.type->name == "device_vector" ? Space::Device : Space::Heap;
  Block& block = allocate(place.name, space, 0, element);
  Value start = pointer(&block, 0, element);
  if (first.kind == Value::Kind::Pointer && first.block != nullptr) {
    const bool dropsNull = place.type->name == "string" && first.type->kind != Type::Kind::Container;
    block.bytes =
        arguments.size() == 2 ? valueOf(arguments[1]).term - first.term : first.block->bytes - (dropsNull ? 1 : 0);
    copy(start, first, block.bytes);
  } else if (braced) {
    block.bytes = element->bytes * static_cast<int64_t>(arguments.size());
    for (int64_t i = 0; const Operand& item : arguments) initialize({&block, element->bytes * i++, element}, item.node);
  } else {
    const Term count = integerOf(first, "n");
    block.bytes = count * element->bytes;
    block.contents = Contents::filledWith(integer(0));
    if (arguments.size() == 2) fill(start, count, [&](const Term&) { return valueOf(arguments[1]); });
  }
  start.type = place.type;
  storeNumber(place, start);
}

Reader::Operand Reader::callContainer(const std::string& method, const Operand& object, const Operands& arguments) {
  const Value held = valueOf(object);
  if (held.kind != Value::Kind::Pointer || held.block == nullptr) return {};
  const Value first = pointer(held.block, held.term, held.type->inner);
  const bool isArray = object.place && object.place->type->kind == Type::Kind::Array;
  const Term count = countOf(first, isArray ? object.place->type->bytes : held.block->bytes);
  const TypePointer size = builtInType("size_t");
  if (isListed(method, "data c_str begin cbegin get")) return {.value = first};
  if (isListed(method, "size length")) return {.value = integer(count, size)};
  if (isListed(method, "end cend")) return {.value = combine("+", first, integer(count, size))};
  if (method == "front" || method == "back")
    return pointee(combine("+", first, integer(method == "back" ? count - 1 : 0)));
  if (isListed(method, "insert erase append emplace pop_back replace swap")) loseTrackOf(held, *object.node);
  if (method == "clear") {
    contentsToChange(*held.block) = {};
    held.block->bytes = 0;
  }
  if (arguments.empty() || !object.place) return {};
  const Value given = valueOf(arguments[0]);
  if (method == "at") return pointee(combine("+", first, given));
  if (method == "fill") fill(first, count, [&](const Term&) { return converted(given, first.type->inner); });
  if (method == "assign" || (method == "resize" && count.value() == 0))
    constructContainer(*object.place, arguments, false);
  if (method != "push_back" && method != "emplace_back" && (method != "resize" || count.value() == 0)) return {};
  contentsToChange(*held.block);
  Term position = 0;
  Term added = 1;
  for (const Loop& loop : m_loops) {
    position = (position * loop.count) + loop.index;
    added = added * loop.count;
  }
  Term total = method == "resize" ? integerOf(given, "n") : count + added;
  // Only one unconditional push in each round has a place that can be worked out.
  const bool isRough = m_inDoubt || m_condition.varies() || (!m_loops.empty() && count.value() != 0);
  m_sketchIsRough = m_sketchIsRough || isRough;
  if (m_inDoubt || m_condition.varies())
    total = guess(held.block->name + "_size", "It grows with " + quote(*arguments[0].node) + ".");
  held.block->bytes = total * first.type->inner->bytes;
  if (method == "resize") return {};
  const Place last{held.block, (count + position) * first.type->inner->bytes, first.type->inner};
  const Setting doubt(m_inDoubt, isRough);
  if (arguments.size() == 1)
    initialize(last, arguments[0].node);
  else
    construct(last, arguments, false);
  return {};
}

}  // namespace launchlab::experiment::draft
