#include "core/base/text.h"
#include "core/experiment/draft/calls.h"

namespace launchlab::experiment::draft {
namespace {

/// What a recent card has for a member of cudaDeviceProp, or a cudaDevAttr name.
std::optional<int64_t> usualProperty(const std::string& name) {
  static const std::map<std::string, int64_t> values{
      {"maxthreadsperblock", 1024}, {"maxthreadspermultiprocessor", 2048}, {"multiprocessorcount", 132},
      {"sharedmemperblock", 49152}, {"maxsharedmemoryperblock", 49152},    {"warpsize", 32}};
  const auto found = values.find(lowerCase(name.starts_with("cudaDevAttr") ? name.substr(11) : name));
  return found == values.end() ? std::nullopt : std::optional(found->second);
}

bool onlyReads(const std::string& name) {
  return contains(name, "print") || contains(lowerCase(name), "free") || contains(lowerCase(name), "assert") ||
         isListed(name, "fwrite write puts strlen memcmp accumulate equal reduce max_element min_element");
}

}  // namespace

std::optional<Value> Library::allocate(const std::string& name, const Values& values) {
  const auto size = [&](size_t position) { return m_parameters.integerOf(values[position], "bytes"); };
  const size_t last = values.size() - 1;
  if (isListed(name, "malloc calloc aligned_alloc memalign _aligned_malloc _mm_malloc")) {
    const Term bytes = name == "calloc" ? size(0) * size(last) : size(name[0] == '_' ? 0 : last);
    Block& block = m_memory.allocate({}, MemorySpace::Heap, bytes);
    if (name == "calloc") m_memory.fill(block, integer(0));
    return pointer(&block, 0, builtInType("void"));
  }
  static const std::map<std::string, MemorySpace> spaces{
      {"cudaMalloc", MemorySpace::Device},         {"cudaMallocPitch", MemorySpace::Device},
      {"cudaMallocManaged", MemorySpace::Managed}, {"cudaMallocHost", MemorySpace::Pinned},
      {"cudaHostAlloc", MemorySpace::Pinned},      {"posix_memalign", MemorySpace::Heap}};
  if (!spaces.contains(name) || last == 0) return std::nullopt;
  const bool isPitched = name == "cudaMallocPitch" && last == 3;
  const Term pitch = isPitched ? Term::apply("ceil_div", {size(2), 512}) * 512 : 1;
  if (isPitched) m_memory.store(pointee(values[1]), integer(pitch, builtInType("size_t")));
  Block& block = m_memory.allocate({}, spaces.at(name), size(isPitched || name[0] == 'p' ? last : 1) * pitch);
  Value target = pointee(values[0]);
  const TypePointer held = target.block != nullptr && target.block->element ? target.block->element : unknownType();
  if (held->isNumber() && target.block->bytes > 8) {
    target.block->standsForPointer = true;  // its own address is what copies and launches will be given
    return integer(0);
  }
  if (held->kind == Type::Kind::Pointer) {  // under the cast to void**
    block.name = target.block->name;
    target.type = held;
  }
  m_memory.store(target, pointer(&block, 0, builtInType("void")));
  return integer(0);
}

bool Library::transfer(const Call& call, const Values& values) {
  const auto& [name, arguments, written] = call;
  if (values.size() < 3 || !(contains(name, "emcpy") || contains(name, "emset") || name == "memmove")) return false;
  const Term bytes = m_parameters.integerOf(values[2], "bytes");
  Value to = values[0];
  if (name == "cudaMemcpyToSymbol" && arguments[0].block != nullptr)
    to = pointer(arguments[0].block, values.size() > 3 ? values[3].term : 0, arguments[0].type);
  if (isListed(name, "cudaMemcpy cudaMemcpyToSymbol memcpy memmove"))
    m_memory.copy(to, values[1], bytes);
  else if (isListed(name, "cudaMemset memset") && to.block != nullptr && values[1].isZero() && bytes >= to.block->bytes)
    m_memory.fill(*to.block, integer(0));
  else
    m_memory.forget(pointee(to), m_reading.unit.quote(written));
  if (name == "cudaMemcpy2D" && values[2].isAddress()) values[2].block->isDownloaded = true;
  return true;
}

Value Library::call(const Call& call) {
  const auto& [name, arguments, written] = call;
  Value success = name.starts_with("cuda") ? integer(0) : Value{};
  Values values = arguments;
  for (Value& value : values) value = m_memory.load(value);
  if (values.empty()) return success;
  if (std::optional<Value> result = callMathematics(name, values)) return *result;
  if (std::optional<Value> result = allocate(name, values)) return *result;
  if (transfer(call, values)) return success;
  if (values.size() == 1 && isListed(name, "begin end data size")) return callMethod({name, {}, written}, arguments[0]);
  if (name.ends_with("pointer_cast") || name.starts_with("__float2") || (values.size() == 1 && name == "move"))
    return values[0];
  Block* block = values[0].block;
  std::optional<int64_t> answer;
  if (isListed(name, "cudaOccupancyMaxActiveBlocksPerMultiprocessor cudaGetDeviceCount")) answer = 1;
  if (name == "cudaDeviceGetAttribute" && values.size() > 1) answer = usualProperty(values[1].text);
  if (answer) {
    const std::string doubt = "The program asks the card: " + m_reading.unit.quote(written) + ".";
    m_memory.store(pointee(values[0]), integer(m_parameters.guess(values[0].text, doubt, answer)));
  } else if (name == "swap" && values.size() == 2) {
    const Value spare = m_memory.variable(arguments[0].type);
    m_memory.store(spare, values[0]);
    m_memory.store(arguments[0], values[1]);
    m_memory.store(arguments[1], spare);
  } else if (name == "cudaHostGetDevicePointer" && values.size() > 1) {
    m_memory.store(pointee(values[0]), values[1]);
  } else if (name == "cudaHostRegister" && block != nullptr) {
    block->space = MemorySpace::Pinned;
  } else if (name == "cudaFree" && block != nullptr) {
    block->isFreed |= m_reading.isFollowing();
  } else if (!onlyReads(name)) {
    for (const Value& value : values) {
      // The runtime's other functions write only to variables, which have names.
      if (!name.starts_with("cuda") || !value.text.empty())
        m_memory.forget(pointee(value), m_reading.unit.quote(written));
      if (value.type->kind == Type::Kind::Container) loseSize(value, written);
    }
  }
  return success;
}

void Library::loseSize(const Value& container, Span cause) {
  if (container.block == nullptr || container.block->bytes.isGuessed()) return;
  Term& bytes = container.block->bytes;
  const Term& step = container.type->inner->bytes;
  const int64_t count = bytes.dividedBy(step.value()).value();
  const std::string doubt = "It is changed by " + m_reading.unit.quote(cause) + ".";
  bytes = m_parameters.guess(container.block->name + "_size", doubt, count > 1 ? count : 1024) * step;
}

Value Library::callMethod(const Call& call, const Value& object) {
  const auto& [name, arguments, written] = call;
  const Value held = m_memory.load(object);
  const Value given = arguments.empty() ? Value{} : m_memory.load(arguments[0]);
  const std::string origin = m_reading.unit.quote(written);
  if (!held.isAddress()) {
    if (!onlyReads(name)) m_memory.forget(pointee(given), origin);
    if (!isListed(name, "size numel length total rows cols width height")) return {};
    const std::string axis = arguments.empty() ? "" : given.term.text();
    return integer(m_parameters.guess(object.text + "_" + name + axis, "It comes from " + origin + "."));
  }
  Value first = pointer(held.block, held.term, held.type->inner);
  const Term& bytes = object.type->isArray() ? object.type->bytes : held.block->bytes;
  const Value count = integer(first.type->inner->countIn(bytes), builtInType("size_t"));
  if (isListed(name, "data begin cbegin get")) return first;
  if (isListed(name, "end cend")) return combine("+", first, count);
  if (name == "size" || name == "empty") return name == "size" ? count : combine("==", count, integer(0));
  if (isListed(name, "at front back")) return itemOf(first, given);
  if (isListed(name, "resize assign")) m_memory.store(object, listOf(arguments, "("));
  if (isListed(name, "assign reserve capacity") || (name == "resize" && count.isZero())) return {};
  m_memory.forget(itemOf(m_memory.load(object), {}), origin);
  if (name != "resize" && held.type->kind == Type::Kind::Container) loseSize(held, written);
  return {};
}

Value Library::constant(const std::string& name) {
  if (isListed(name, "false NULL nullptr cudaSuccess EXIT_SUCCESS")) return integer(0);
  if (name == "INT_MAX" || name == "RAND_MAX") return integer(INT32_MAX);
  if (name == "true" || name == "warpSize") return integer(name == "true" ? 1 : 32);
  // One of CUDA's enumerators is known by its name.
  if (name.starts_with("cuda")) return unknown(name);
  return m_reading.options.isFragment ? m_memory.leftOut(name) : Value{};
}

Value Library::member(const std::string& name, Span written) {
  const std::optional<int64_t> usual = usualProperty(name);
  if (!usual && m_reading.options.isFragment) return m_parameters.askFor(written, builtInType("int"));
  if (!usual && !isListed(name, "rows cols width height")) return {};
  const std::string source = usual ? "The program asks the card: " : "It comes from ";
  return integer(m_parameters.guess(name, source + m_reading.unit.quote(written) + ".", usual));
}

}  // namespace launchlab::experiment::draft
