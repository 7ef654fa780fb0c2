#include <fmt/core.h>

#include "core/base/text.h"
#include "core/base/units.h"
#include "core/experiment/draft/reader.h"

namespace launchlab::experiment::draft {
namespace {

using Space = Block::Space;

/// What every element holds after memset, which is known for all types only when it is zero.
Value afterMemset(const Value& byte, const TypePointer& element) {
  if (!byte.isFixed() || byte.term.value() == 0) return byte;
  if (!element || element->kind != Type::Kind::Integer) return {};
  const uint64_t bytes = (byte.term.value() & 0xFF) * uint64_t{0x0101010101010101};
  return converted(integer(static_cast<int64_t>(bytes), builtInType("long")), element);
}

}  // namespace

std::optional<Value> Reader::callAllocator(const std::string& name, const Operands& arguments) {
  const auto size = [&](size_t position) { return integerOf(valueOf(arguments[position]), "bytes"); };
  const TypePointer raw = builtInType("void");
  const size_t count = arguments.size();
  if (count >= 1 && isListed(name, "malloc calloc aligned_alloc memalign _aligned_malloc _mm_malloc")) {
    const bool isZeroed = name == "calloc" && count == 2;
    Block& block = allocate({}, Space::Heap, isZeroed ? size(0) * size(1) : size(name[0] == '_' ? 0 : count - 1));
    if (isZeroed) block.contents = Contents::filledWith(integer(0));
    return pointer(&block, 0, raw);
  }
  static const std::map<std::string, Space> spaces{
      {"cudaMalloc", Space::Device},         {"cudaMallocAsync", Space::Device},
      {"cudaMallocManaged", Space::Managed}, {"cudaMallocPitch", Space::Device},
      {"cudaMallocHost", Space::Pinned},     {"cudaHostAlloc", Space::Pinned},
      {"posix_memalign", Space::Heap},       {"cudaHostGetDevicePointer", Space::Pinned}};
  const auto space = spaces.find(name);
  if (space == spaces.end() || count < 2) return std::nullopt;
  const Value address = valueOf(arguments[0]);
  std::optional<Place> target = pointee(address).place;
  if (!target) return integer(0);
  Block& holder = *target->block;
  if (holder.element && holder.element->kind == Type::Kind::Pointer) target->type = holder.element;  // under the cast
  if (name == "cudaHostGetDevicePointer") {
    store(*target, valueOf(arguments[1]));
    return integer(0);
  }
  Term bytes;
  if (name == "cudaMallocPitch" && count == 4) {
    const Term pitch = Term::apply("ceil_div", {size(2), 512}) * 512;
    if (const Operand out = pointee(valueOf(arguments[1])); out.place)
      store(*out.place, integer(pitch, out.place->type));
    bytes = size(3) * pitch;
  } else {
    bytes = size(name == "posix_memalign" ? count - 1 : 1);
  }
  Block& block = allocate({}, space->second, bytes);
  if (target->type->kind == Type::Kind::Array) {
    holder.host = &block;  // the array's own address is what copies and launches will be given
    return integer(0);
  }
  if (holder.element && holder.element->kind == Type::Kind::Pointer) block.name = holder.name;
  for (const Field& leaf : holder.element ? leavesOf(holder.element) : std::vector<Field>())
    if (leaf.offset == target->offset.value() && block.name.empty()) block.name = leaf.name;
  if (holder.element && holder.element->isNumber() && holder.bytes.value() > 8) {
    holder.host = &block;
    return integer(0);
  }
  store(*target, pointer(&block, 0, raw));
  return integer(0);
}

void Reader::setBytes(const Node& call, const Value& to, const Value& byte, const std::optional<Term>& count) {
  Block& block = *to.block;
  Contents& contents = contentsToChange(block);
  Value value = afterMemset(byte, block.element);
  if (!count || (to.term.value() == 0 && count->value() >= block.bytes.value())) {
    contents = Contents::filledWith(value);
    return;
  }
  if (!block.element) return;
  // An experiment cannot leave part of a buffer unset, so the rest would pass for set.
  if (!block.isOnHost() && !contents.isSet() && !to.term.varies())
    contents.doubt = fmt::format("{} sets only {} of its {} bytes. The draft fills the rest too.", quote(call),
                                 withCommas(count->value()), withCommas(block.bytes.value()));
  else if (!block.isOnHost() && (to.term + *count).value() >= block.bytes.value())
    contents.doubt.clear();
  fill(pointer(&block, to.term, block.element), count->dividedBy(block.element->bytes.value()),
       [&](auto&) { return value; });
}

bool Reader::callCopier(const Node& call, const std::string& fullName, const Operands& arguments) {
  const std::string name = fullName.ends_with("Async") ? fullName.substr(0, fullName.size() - 5) : fullName;
  if (arguments.size() < 3 || !(name.starts_with("cudaMem") || isListed(name, "memcpy memmove memset"))) return false;
  const auto size = [&](size_t position) { return integerOf(valueOf(arguments[position]), "bytes"); };
  const std::optional<Place>& symbol = arguments[0].place;
  const bool isToSymbol = name == "cudaMemcpyToSymbol" && symbol;
  Value to = isToSymbol ? Value{} : valueOf(arguments[0]);
  if (isToSymbol) {
    const Value offset = arguments.size() > 3 ? valueOf(arguments[3]) : integer(0);
    to = pointer(symbol->block, offset.isFixed() ? offset.term : 0, symbol->type);
  }
  if (name == "cudaMemcpyFromSymbol") {
    forget(arguments[0], *arguments[1].node);
  } else if (contains(name, "emset") && to.block != nullptr) {
    setBytes(call, to, valueOf(arguments[name == "cudaMemset2D" ? 2 : 1]),
             name == "cudaMemset2D" ? std::nullopt : std::optional(size(2)));
  } else if (name == "cudaMemcpy2D" && arguments.size() >= 6 && to.block != nullptr) {
    const Value from = valueOf(arguments[2]);
    const bool isUpload = !to.block->isOnHost();
    copy(to, from, size(5) * size(4));
    if (isUpload) to.block->copied = to.block->bytes;
    Contents& contents = to.block->contents;
    const Value all = contents.summary();
    if (size(1).value() == size(3).value() || all.isFixed()) return true;
    if (!contents.cells.empty() || !contents.pattern || contents.step == 0) {
      contents = Contents::filledWith(all.isRandom ? all : either(all, all));
      return true;
    }
    const Term at = Term::index(positionName, 0, to.block->bytes.value() / contents.step);
    const Term row = size(1).dividedBy(contents.step);
    contents.pattern->term =
        contents.pattern->term.with(positionName, (at / row * size(3).dividedBy(contents.step)) + (at % row));
  } else if (isListed(name, "cudaMemcpy cudaMemcpyToSymbol memcpy memmove")) {
    copy(to, valueOf(arguments[1]), size(2));
  }
  return true;
}

std::optional<Value> Reader::callRuntime(const Node& node, const std::string& name, const Operands& arguments) {
  if (arguments.empty()) return std::nullopt;
  const Value first = valueOf(arguments[0]);
  if (first.block == nullptr) return std::nullopt;
  std::optional<int64_t> answer;
  if (name == "cudaOccupancyMaxActiveBlocksPerMultiprocessor" || name == "cudaGetDeviceCount") answer = 1;
  if (name == "cudaDeviceGetAttribute" && arguments.size() > 1) answer = usualProperty(arguments[1].node->text);
  if (const std::optional<Place> place = answer ? pointee(first).place : std::nullopt) {
    store(*place, integer(guess(first.block->name, "The program asks the card: " + quote(node) + ".", answer)));
  } else if (name == "cudaFree") {
    if (m_pace == Pace::Outside) first.block->freedBy = quote(node);
  } else if (isListed(name, "sort stable_sort reverse shuffle random_shuffle rotate qsort")) {
    contentsToChange(*first.block).doubt = "It is put in another order by " + quote(node) + ".";
  } else if (name == "strcpy" && arguments.size() == 2) {
    copy(first, valueOf(arguments[1]), first.block->bytes);
  } else if (name == "strlen") {
    for (int64_t length = 0; length < first.block->bytes.value(); ++length) {
      spend();
      const Value letter = first.block->contents.load(first.term + length, 1);
      if (!letter.isFixed()) break;
      if (letter.number() == 0) return integer(length, builtInType("size_t"));
    }
    return integer(guess("length", "It comes from " + quote(node) + ".", first.block->bytes.value() - 1));
  } else {
    return std::nullopt;
  }
  return integer(0);
}

Value Reader::callLibrary(const Node& node, const std::string& name, const Operands& arguments) {
  if (std::optional<Value> allocated = callAllocator(name, arguments)) return *allocated;
  if (std::optional<Value> answer = callRuntime(node, name, arguments)) return *answer;
  if (callCopier(node, name, arguments) || callAlgorithm(name, arguments) || callLauncher(node, name, arguments))
    return integer(0);
  if (contains(name, "print") || contains(lowerCase(name), "free") || contains(lowerCase(name), "assert") ||
      isListed(name, "fwrite puts srand exit accumulate equal reduce max_element min_element"))
    return {};
  if (isListed(name, "rand random lrand48 rand_r")) return randomBetween(0, INT32_MAX, builtInType("int"));
  if (name == "drand48") return randomBetween(0, 1, builtInType("double"));
  const std::vector<Node>& templated = node.parts[0].parts;
  if (name.starts_with("make_")) {
    const bool isOwner = !templated.empty() && templated[0].type && !arguments.empty();
    const TypePointer type = isOwner ? resolve(*templated[0].type) : builtInType(name.substr(5));
    if (!type) return {};
    const Place made = temporary(isOwner ? arrayOf(type, integerOf(valueOf(arguments[0]), "n")) : type);
    if (isOwner) *made.block = {"", Space::Heap, made.type->bytes, type, Contents::filledWith(integer(0))};
    const Setting outside(m_condition, 1);
    if (!isOwner) construct(made, arguments, false);
    return load(made);
  }
  if (arguments.size() == 1 && isListed(name, "begin end data size"))
    return valueOf(callContainer(name, arguments[0], {}));
  if (arguments.size() == 1 && (name.ends_with("pointer_cast") || name.starts_with("__float2") ||
                                name.ends_with("2float") || isListed(name, "move forward")))
    return valueOf(arguments[0]);
  std::vector<Value> values;
  values.reserve(arguments.size());
  for (const Operand& argument : arguments) values.push_back(valueOf(argument));
  if (std::optional<Value> result = callMathematics(name, values)) return *result;

  const bool isRuntime = name.starts_with("cuda");
  for (size_t i = 0; i < arguments.size(); ++i) {
    const Node* written = arguments[i].node;
    const bool isResult = written != nullptr && written->kind == Node::Kind::Unary && written->text == "&";
    const bool isOutput = isResult || (!isRuntime && values[i].kind == Value::Kind::Pointer);
    if (contains(name, "inserter") || name == "getline")
      loseTrackOf(values[i], node);
    else if (isOutput && values[i].block != nullptr)
      forget({.value = values[i]}, node);
    // A dispatcher or a timer from a library calls what it is given.
    const Callable* given = values[i].kind == Value::Kind::Function ? &m_callables[values[i].term.value()] : nullptr;
    if (given != nullptr && given->lambda != nullptr && reaches(given->lambda->body, true))
      invoke(*given->lambda, *given, {}, nullptr);
  }
  return isRuntime ? integer(0) : Value{};
}

}  // namespace launchlab::experiment::draft
