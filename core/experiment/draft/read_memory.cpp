#include "core/experiment/draft/reader.h"

namespace launchlab::experiment::draft {

Block& Reader::allocate(const std::string& name, Block::Space space, const Term& bytes, TypePointer element) {
  spend(5);
  return m_recording.memory->emplace_back(Block{name, space, bytes, std::move(element)});
}

Place Reader::temporary(const TypePointer& type, const std::string& name) {
  Block& block = allocate(name, Block::Space::Stack, type->bytes, innermost(type));
  return {&block, 0, type, type->kind == Type::Kind::Array ? "" : (name.empty() ? "value" : name)};
}

Contents& Reader::contentsToChange(Block& block) {
  if (m_pace != Pace::Outside && !m_before.contains(&block)) {
    spend(static_cast<int64_t>(block.contents.cells.size() / 8));
    m_before[&block] = block;
  }
  block.changed = true;
  block.changedAt = m_steps;
  return block.contents;
}

Value Reader::load(const Place& place) {
  const Type& type = *place.type;
  if (type.kind == Type::Kind::Array) return pointer(place.block, place.offset, type.inner);
  if (type.kind == Type::Kind::Record)
    return {.kind = Value::Kind::Record, .type = place.type, .term = place.offset, .block = place.block};
  if (place.offset.varies()) spend(static_cast<int64_t>(place.block->contents.cells.size() / 4));
  Value value = converted(place.block->contents.load(place.offset, type.bytes.value()), place.type);
  spend(value.term.size() / 8);
  const bool isNamedInteger = type.kind == Type::Kind::Integer && !place.name.empty() && type.name != "bool";
  if (!value.isNumber() && isNamedInteger && m_pace == Pace::Outside) {
    value = integer(integerOf(value, place.name), place.type);
    place.block->contents.cells[place.offset.value()] = value;
  }
  return value;
}

void Reader::storeNumber(const Place& place, const Value& value) {
  const int64_t size = place.type->bytes.value();
  Contents& contents = contentsToChange(*place.block);
  Value written = value;
  const Value old = m_inDoubt || m_condition.varies() ? contents.load(place.offset, size) : Value{};
  if (m_inDoubt && (old.kind != Value::Kind::Unknown || place.name.empty())) {
    written = either(value, old.kind == Value::Kind::Unknown ? value : old);
    m_sketchIsRough = true;
  }
  if (!place.offset.varies()) {
    if (m_condition.varies() && old.kind != Value::Kind::Unknown) written = select(m_condition, written, old);
    // An element that a loop sets again and again ends with a value that was not followed.
    if (place.name.empty() && written.varies()) written = either(written, written);
    m_sketchIsRough = m_sketchIsRough || place.name.empty();
    contents.cells[place.offset.value()] = written;
    return;
  }
  spend(20 + static_cast<int64_t>(contents.cells.size()) + (4 * (place.offset.size() + written.term.size())));
  if (const TypePointer& element = place.block->element; element && element->kind == Type::Kind::Record) {
    const auto [member, isNew] = contents.members.emplace(place.offset.value() % element->bytes.value(), written);
    if (!isNew) member->second = either(member->second, written);
  }
  if (!contents.storeAcross(m_loops, m_condition, place.offset, size, written, place.block->bytes.value()))
    m_sketchIsRough = true;
}

void Reader::store(const Place& place, const Value& value) {
  const Type& type = *place.type;
  if (type.kind == Type::Kind::Container && value.block != nullptr)
    return constructContainer(place, {{.value = value}}, false);
  if (type.kind != Type::Kind::Record && type.kind != Type::Kind::Array) {
    // An allocation takes the name of the first pointer to it.
    if (value.block != nullptr && value.block->name.empty()) value.block->name = place.name;
    if (value.block != nullptr && !value.block->element && type.inner && type.inner->kind != Type::Kind::Unknown)
      value.block->element = innermost(type.inner);
    return storeNumber(place, converted(value, place.type));
  }
  if (type.name == "dim3" && value.isNumeric()) return construct(place, {{.value = value}}, false);
  for (const Field& leaf : leavesOf(place.type)) {
    spend();
    const bool copies = value.kind == Value::Kind::Record;
    storeNumber(
        {place.block, place.offset + leaf.offset, leaf.type, place.name.empty() ? "" : leaf.name},
        copies ? value.block->contents.load(value.term + leaf.offset, leaf.type->bytes.value()) : unknown(value.text));
  }
}

void Reader::forget(const Operand& operand, const Node& cause) {
  const Value value = operand.place ? operand.place->block->contents.load(operand.place->offset, 8) : operand.value;
  const bool isArray = operand.place && operand.place->type->kind == Type::Kind::Array;
  if (Block* block = isArray ? operand.place->block : value.block; block != nullptr) {
    const bool isVariable = !isArray && block->space == Block::Space::Stack && value.kind == Value::Kind::Pointer &&
                            value.type->inner->kind != Type::Kind::Unknown && block->element &&
                            block->element->bytes.value() == block->bytes.value();
    if (isVariable)
      store({block, value.term, value.type->inner, block->name}, unknown(quote(cause)));
    else
      contentsToChange(*block) = Contents::filledWith(unknown(quote(cause)));
  } else if (operand.place) {
    store(*operand.place, unknown(quote(cause)));
  }
}

Reader::Operand Reader::pointee(const Value& address) {
  if (address.kind != Value::Kind::Pointer || address.block == nullptr) return {.value = unknown(address.text)};
  const Block& block = *address.block;
  const bool isVariable =
      block.space == Block::Space::Stack && block.bytes.value() == address.type->inner->bytes.value();
  return {Place{address.block, address.term, address.type->inner, isVariable ? block.name : ""}};
}

void Reader::fill(const Value& first, const Term& count, const std::function<Value(const Term&)>& element) {
  if (first.kind != Value::Kind::Pointer || first.block == nullptr || count.value() <= 0) return;
  const Term index = Term::index("#" + std::to_string(m_loops.size()), 0, count.value() - 1);
  std::vector<Loop> loops = m_loops;
  loops.push_back({index, count});
  const Setting inside(m_loops, std::move(loops));
  Place place = *pointee(combine("+", first, integer(index, builtInType("long")))).place;
  place.name.clear();
  store(place, element(index));
}

void Reader::copy(const Value& to, const Value& from, const Term& bytes) {
  if (to.kind != Value::Kind::Pointer || to.block == nullptr) return;
  Block& target = *to.block;
  Block* source = from.kind == Value::Kind::Pointer ? from.block : nullptr;
  if (source == nullptr) {
    contentsToChange(target) = Contents::filledWith(unknown(from.text));
    return;
  }
  spend(static_cast<int64_t>(source->contents.cells.size() / 4));
  if (source->buffer && target.isOnHost() && bytes.value() >= source->bytes.value())
    m_recording.buffers[*source->buffer].isDownloaded = true;
  const bool inStep = to.term.value() == from.term.value();
  // Uploading in pieces, between launches, still fills one buffer from one array.
  const bool continues = target.host == source && inStep && to.term.value() >= target.copied.value();
  if (source->isOnHost() && !target.isOnHost()) {
    if (target.host == nullptr) target.zeroedFirst = target.contents.isZero(target.bytes.value());
    const Term reach = to.term + bytes;
    if (reach.value() > target.copied.value()) target.copied = reach;
    target.read = from.term + bytes;
    target.host = source;
    if (continues && target.buffer) {
      m_recording.buffers[*target.buffer].memory.copied = reach;
      m_recording.buffers[*target.buffer].memory.read = target.read;
    }
  }
  if (continues) return;
  Contents incoming = source->contents.shifted(from.term.value());
  if (!incoming.isSet()) incoming.pattern = unknown();
  const Contents& old = contentsToChange(target);
  if (to.term.value() != 0 || to.term.varies()) {
    const Value all = old.isSet() ? either(old.summary(), incoming.summary()) : incoming.summary();
    incoming = Contents::filledWith(all.varies() ? either(all, all) : all);
  }
  target.contents = std::move(incoming);
}

}  // namespace launchlab::experiment::draft
