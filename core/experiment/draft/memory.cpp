#include <algorithm>
#include <utility>

#include "core/base/text.h"
#include "core/experiment/draft/reading.h"

namespace launchlab::experiment::draft {

Block& Memory::allocate(const std::string& name, MemorySpace space, const Term& bytes, TypePointer element) {
  m_reading.spend(5);
  return m_reading.recording.blocks->emplace_back(Block{name, space, bytes, std::move(element)});
}

Value Memory::variable(const TypePointer& type, const std::string& name) {
  return pointee(pointer(&allocate(name, MemorySpace::Stack, type->bytes, innermost(type)), 0, type, name));
}

Value Memory::leftOut(const std::string& name) {
  const Unit& unit = m_reading.unit;
  Values sides;
  if (const auto given = m_reading.options.given.find(name); given != m_reading.options.given.end())
    for (const int64_t side : given->second) sides.push_back(literal(std::to_string(side)));
  bool hasAxes = sides.size() > 1;
  m_reading.spend(static_cast<int64_t>(unit.size() / 64));
  for (size_t at = 0; at < unit.size() && !hasAxes; at += isListed(unit[at], ". ->") ? 2 : 1)
    hasAxes = unit[at] == name && unit[at + 1] == "." && isListed(unit[at + 2], "x y z");
  const Value place = variable(hasAxes ? builtInType("dim3") : unknownType(), name);
  place.block->space = MemorySpace::Unknown;
  if (!sides.empty()) store(place, hasAxes ? listOf(sides) : sides[0]);
  return m_reading.globals->names[name] = place;
}

Value Memory::load(const Value& place) {
  const Type& type = *place.type;
  const bool isHeld = place.isPlace() && !type.isRecord();
  Value value = isHeld ? converted(place.block->contents.at(place.term), place.type) : place;
  if (isHeld && type.isArray()) value = pointer(place.block, place.term, type.inner);
  value.written = place.written;
  if (!value.isUnknown() || !m_reading.isFollowing()) return value;
  if (value.text.empty() && !place.written.empty()) value.text = m_reading.unit.quote(place.written);
  const bool isInteger = type.isInteger() && type.name != "bool";
  if (!isHeld || place.text.empty() || (!isInteger && !isLeftOut(place))) return value;
  const Term guess = m_parameters.integerOf(value, place.text);
  return place.block->contents.cells[place.term.value()] = isInteger ? integer(guess, place.type) : integer(guess);
}

void Memory::store(const Value& place, const Value& given) {
  const Value value = load(given);
  const Type& type = *place.type;
  m_reading.spend();
  if (!place.isPlace() || m_reading.isPassing()) return;
  if (type.kind == Type::Kind::Container) return storeContainer(place, value);
  const bool isCell = !type.isRecord() && !type.isArray();
  if (value.isList() && (type.isNumber() || type.kind == Type::Kind::Pointer))
    return store(place, value.items.empty() ? integer(0) : value.items[0]);
  // Of a class that is not known, a list holds only the arguments of a constructor.
  if (isCell) return storeCell(place, value.isList() && !isLeftOut(place) ? Value{} : converted(value, place.type));
  if (type.name == "dim3" && value.type->isNumber()) return storeList(place, {value});
  if (value.isList()) return storeList(place, value.items);
  if (!value.isPlace()) return forget(place, value.text);
  for (const Field& leaf : leavesOf(place.type))
    storeCell(memberOf(place, leaf), value.block->contents.at(value.term + leaf.offset));
}

void Memory::storeCell(const Value& place, const Value& value) {
  m_reading.spend();
  if (value.isAddress()) {
    // An allocation takes the name and the type of the first pointer to it.
    if (value.block->name.empty()) value.block->name = place.text;
    if (!value.block->element && !value.type->inner->isUnknown()) value.block->element = innermost(value.type->inner);
  }
  Contents& contents = place.block->contents;
  const Value old = contents.at(place.term);
  const bool wasSet = contents.cells.contains(place.term.value());
  const bool isSkimmed = m_reading.isSkimming();
  // Which of two buffers comes last does not change their sizes, and a later launch has to be given one.
  if (isSkimmed && old.block != nullptr && !old.block->isOnHost()) return;
  // What a new pointer leads to is still worth knowing, as it is about to be forgotten.
  const bool isNewPointer = !wasSet && !place.text.empty() && (value.isAddress() || value.isFunction());
  if (place.term < 0 || (isSkimmed && !isNewPointer)) {
    for (const Value& lost : {pointee(old), pointee(value), place}) forget(lost, m_reading.skimmed);
    return;
  }

  contents.cells[place.term.value()] = wasSet || contents.rest ? select(m_reading.condition, value, old) : value;
  place.block->changed = true;
}

void Memory::storeList(const Value& place, const Values& items) {
  const Type& type = *place.type;
  const bool isArray = type.isArray();
  // A copy, or the spare pair of braces of a std::array.
  if (items.size() == 1 && (isArray ? type.inner->isNumber() && items[0].isList() : items[0].type->name == type.name))
    return store(place, items[0]);
  const std::vector<Field> leaves = leavesOf(place.type);
  if (!innermost(place.type)->isAggregate || items.size() > leaves.size()) return forget(place, {});
  if (isArray && type.bytes == place.block->bytes && !m_reading.isSkimming())
    fill(*place.block, integer(0));
  else
    for (const Field& leaf : leaves) storeCell(memberOf(place, leaf), integer(type.name == "dim3" ? 1 : 0));
  storeItems(place, items);
}

void Memory::storeItems(const Value& place, const Values& items) {
  const Type& type = *place.type;
  // Inner braces may be left out.
  const bool isFlat = std::ranges::all_of(items, [](const Value& item) { return item.type->isNumber(); });
  const std::vector<Field> parts = isFlat ? leavesOf(place.type) : type.fields;
  for (size_t i = 0; i < items.size(); ++i) {
    if (const Field* designated = items[i].isList() ? type.findField(items[i].text) : nullptr)
      store(memberOf(place, *designated), items[i].items[0]);
    else if (i < parts.size())
      store(memberOf(place, parts[i]), items[i]);
    else if (type.isArray())
      store(itemOf(load(place), integer(static_cast<int64_t>(i))), items[i]);
  }
}

void Memory::storeContainer(const Value& place, const Value& value) {
  const TypePointer& element = place.type->inner;
  const Values items = value.isList() ? value.items : Values{value};
  const Value first = items.empty() ? integer(0) : load(items[0]);
  const Value second = items.size() == 2 ? load(items[1]) : integer(0);
  const MemorySpace space = place.type->name == "device_vector" ? MemorySpace::Device : MemorySpace::Heap;
  Term bytes = element->bytes * std::ssize(items);
  if (first.isAddress() && value.text != "{") bytes = items.size() == 2 ? second.term - first.term : first.block->bytes;
  const bool hasCount = !first.isAddress() && (value.text != "{" || items.empty());
  if (hasCount) bytes = m_parameters.integerOf(first, place.text + "_size") * element->bytes;
  Value start = pointer(&allocate(place.text, space, bytes, element), 0, element);
  fill(*start.block, hasCount && second.isNumber() ? second : Value{});
  start.type = place.type;
  storeCell(place, start);
}

void Memory::fill(Block& block, const Value& value) {
  block.contents = {.rest = m_reading.isSkimming() ? unknown(m_reading.skimmed) : value};
  block.changed = true;
}

void Memory::forget(const Value& place, const std::string& cause) {
  if (!place.isPlace()) return;
  Contents& contents = place.block->contents;
  place.block->changed = true;
  m_reading.spend(std::ssize(contents.cells));
  if (place.text.empty() || (place.type->isArray() && place.type->bytes == place.block->bytes)) {
    // An array of objects may also hold the program's buffers.
    std::erase_if(contents.cells, [](const auto& cell) { return cell.second.kind != Value::Kind::Pointer; });
    contents.rest = unknown(cause);
    return;
  }
  for (const Field& leaf : leavesOf(place.type)) {
    m_reading.spend();
    Value& cell = contents.cells[(place.term + leaf.offset).value()];
    cell = {.term = cell.block == nullptr && !cell.isReal() ? cell.term.value() : 0, .text = cause};
  }
}

void Memory::copy(const Value& to, const Value& from, const Term& bytes) {
  if (!to.isAddress()) return;
  Block& target = *to.block;
  Block* source = from.isAddress() ? from.block : nullptr;
  if (source != nullptr && target.isOnHost() && bytes >= source->bytes) source->isDownloaded = true;
  const bool isPlain = source != nullptr && to.term == 0 && from.term >= 0 && !m_reading.isSkimming();
  // Only an upload that stands alone can be judged. Pieces may well add up.
  const bool isUpload = isPlain && source->isOnHost() && !target.isOnHost() && !target.buffer;
  const bool isFirst = isUpload && (!target.contents.isSet() || bytes >= target.bytes);
  if (!target.isOnHost() && (!isPlain || bytes < target.bytes || !target.buffer)) target.upload.reset();
  if (isFirst) target.upload = {source->space, source->bytes - from.term, bytes};
  if (!isPlain || from.term != 0 || !source->contents.isSet() || (bytes < target.bytes && !isFirst))
    return forget(pointee(to), source != nullptr ? source->contents.at(anywhere).text : from.text);
  m_reading.spend(std::ssize(source->contents.cells));
  target.contents = source->contents;
  target.changed = true;
}

}  // namespace launchlab::experiment::draft
