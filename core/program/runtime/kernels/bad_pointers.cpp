#include "core/program/runtime/kernels/bad_pointers.h"

#include <dlfcn.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <bit>

#include "core/base/units.h"
#include "core/program/runtime/kernels/pointer_words.h"
#include "core/program/runtime/kernels/registry.h"
#include "core/sim/address.h"

namespace launchlab::runtime {
namespace {

/// How far past a pointer an access still counts as made through it.
constexpr uint64_t farthestIndexed = uint64_t{1} << 32;
constexpr uint64_t mostBytesSearched = 64 << 20;

/// A pointer that the kernel was given or has read.
struct Provenance {
  uint64_t pointer = 0;
  /// Either of these says where it was, and the offset where in that.
  std::optional<size_t> argument;
  const sim::Region* buffer = nullptr;
  uint64_t offset = 0;
};

/// It lies in the program's own image, after a zero and its class's description, and starts with a function.
bool isVirtualTable(uint64_t pointer) {
  const auto isInImage = [](uint64_t address) {
    Dl_info place{};
    return dladdr(std::bit_cast<void*>(address), &place) != 0;
  };
  const auto* words = std::bit_cast<const uint64_t*>(pointer);
  return pointer % sizeof pointer == 0 && isInImage(pointer) && isInImage(pointer - (2 * sizeof pointer)) &&
         words[-2] == 0 && isInImage(words[-1]) && isInImage(words[0]);
}

class PointerDiagnosis {
 public:
  PointerDiagnosis(Context& context, const Invocation& launch, const sim::BadAccess& access, Finding& finding)
      : m_context(context),
        m_launch(launch),
        m_function(*launch.listed->function),
        m_site(*launch.listed->site),
        m_access(access),
        m_finding(finding) {}

  void explain() {
    const bool isStray = m_access.region == nullptr;
    if (const Allocation* freed = isStray ? m_context.memory.findFreed(m_access.address) : nullptr)
      return explainFreed(*freed);
    if (m_access.address >= sim::address::functionTag) return;
    if (const std::optional<Provenance> source = nearestPointer(); source && isOfHost(source->pointer))
      return explainHostPointer(*source);
    if (!isStray) return;
    if (isOfHost(m_access.address)) return explainHostPointer({m_access.address});
    explainUnsetArgument();
  }

 private:
  [[nodiscard]] bool isKnown(uint64_t pointer) const {
    return m_context.memory.find(pointer) != nullptr || m_context.memory.find(pointer - 1) != nullptr;
  }

  [[nodiscard]] bool isOfHost(uint64_t pointer) const {
    unsigned char isResident = 0;
    return !Allocations::isDeviceAddress(pointer) && !isKnown(pointer) &&
           mincore(std::bit_cast<void*>(roundDown(pointer, getpagesize())), 1, &isResident) == 0;
  }

  /// The last at or before the access, among the arguments and what the launch has read so far.
  [[nodiscard]] std::optional<Provenance> nearestPointer() const {
    std::optional<Provenance> nearest;
    const auto search = [&](std::string_view bytes, const Provenance& where) {
      forEachWord(bytes, [&](uint64_t word, size_t offset) {
        if (m_access.address - word < farthestIndexed && word <= m_access.address &&
            (!nearest || word > nearest->pointer))
          nearest = {word, where.argument, where.buffer, where.offset + offset};
      });
    };
    for (size_t i = 0; i < m_launch.arguments.size(); ++i)
      if (parameter(i).kind != cuda::KernelParameter::Kind::Arithmetic || parameter(i).typeName.empty() ||
          !m_function.kernel.symbol.starts_with("_Z"))
        search(m_launch.arguments[i], {.argument = i});
    // Among a buffer's numbers, some are sure to look like the low addresses of a program's own variables.
    if (m_access.region != nullptr || !isOfHost(m_access.address)) return nearest;
    for (const sim::Region& region : m_context.gpu.memory().regions()) {
      const sim::ByteRange read = region.use.input();
      const uint64_t first = roundDown(read.begin, sizeof(uint64_t));
      if (!read.isEmpty() && !region.holdsParameters)
        search({&region.data[first], std::min(read.end - first, mostBytesSearched)},
               {.buffer = &region, .offset = first});
    }
    return nearest;
  }

  [[nodiscard]] const cuda::KernelParameter& parameter(size_t position) const {
    return m_function.kernel.parameters[position];
  }

  [[nodiscard]] std::string argumentName(size_t position) const {
    return fmt::format("Argument {} of {}", position + 1, m_function.shortName);
  }

  /// "thread 0 of block 0 reads through it on line 6"
  [[nodiscard]] std::string use() const {
    return fmt::format("{} {} through it{}", m_access.thread, m_access.writes ? "writes" : "reads",
                       onKernelLine(m_finding, m_site));
  }

  void become(FindingKind kind, std::string message, std::vector<Fix> fixes) {
    m_finding.kind = kind;
    m_finding.message = std::move(message);
    m_finding.fixes = std::move(fixes);
    m_finding.index.reset();
    m_finding.limit.reset();
    m_finding.buffer.clear();
    moveToHost(m_finding, m_site);
  }

  void explainFreed(const Allocation& freed) {
    become(FindingKind::UseAfterFree,
           fmt::format("{} is given a pointer to '{}', which was freed{}, and {}.", m_function.shortName, freed.name,
                       freed.freedAt != nullptr ? " on " + freed.freedAt->lineAsSeenFrom(m_site) : "", use()),
           {{fmt::format("Free '{}' only after the last launch that uses it", freed.name)}});
    m_finding.buffer = freed.name;
  }

  void explainStandIn(std::string_view subject) {
    become(FindingKind::HostPointer,
           fmt::format("{} points to the host's stand-in for a __device__ or __constant__ variable, which the GPU "
                       "cannot reach, and {}.",
                       subject, use()),
           {{"Ask for the variable's address on the device, and pass that",
             "cudaGetSymbolAddress((void**)&d_data, variable);"},
            {"Or use the variable by its name in the kernel"}});
  }

  void explainVirtualTable() {
    become(FindingKind::HostPointer,
           fmt::format("{} calls a virtual function of an object that was made on the host. Its table of functions is "
                       "in host memory, and {}.",
                       m_function.shortName, use()),
           {{"Construct the object in a kernel, or call the function without 'virtual'"}});
  }

  void explainReference(size_t position) {
    become(FindingKind::HostPointer,
           fmt::format("{} is a reference to a variable of the host's, which the GPU cannot reach, and {}.",
                       argumentName(position), use()),
           {{"Take the parameter by value. For a result, pass a pointer to device or managed memory"}});
  }

  void explainHostPointer(const Provenance& source) {
    if (isVirtualTable(source.pointer)) return explainVirtualTable();
    if (source.argument && !m_function.isLibrary && parameter(*source.argument).typeName.ends_with('&'))
      return explainReference(*source.argument);
    const Fix managed{"Or allocate it as managed memory, which both can reach", "cudaMallocManaged(&data, bytes);"};
    const Fix copied{"Copy it to the device, and pass that pointer",
                     "cudaMalloc(&d_data, bytes);\ncudaMemcpy(d_data, data, bytes, cudaMemcpyHostToDevice);"};
    const Fix deep{"Copy what it points to as well, and store the device's pointer in its place", copied.code};
    std::string subject = fmt::format("A pointer that {} uses", m_function.shortName);
    bool isInner = true;
    if (source.buffer != nullptr) {
      subject = fmt::format("The pointer at byte {} of '{}'", withCommas(source.offset), source.buffer->name);
    } else if (source.argument && m_function.isLibrary) {
      subject = "A pointer that this call is given";
      isInner = false;
    } else if (source.argument) {
      isInner = parameter(*source.argument).kind == cuda::KernelParameter::Kind::Record;
      subject = argumentName(*source.argument);
      if (isInner) subject += fmt::format(" is a struct, whose pointer at byte {}", source.offset);
    }
    if (registeredVariable(std::bit_cast<const void*>(source.pointer)) != nullptr) return explainStandIn(subject);
    become(FindingKind::HostPointer,
           fmt::format("{} points to host memory, which the GPU cannot reach, and {}.{}", subject, use(),
                       source.buffer != nullptr
                           ? " Copying a struct or a table copies its pointers, and not what they point to."
                           : ""),
           {isInner ? deep : copied, managed});
    if (source.buffer != nullptr) m_finding.buffer = source.buffer->name;
  }

  void explainUnsetArgument() {
    for (size_t i = 0; i < m_launch.arguments.size() && !m_function.isLibrary; ++i) {
      uint64_t pointer = 0;
      if (parameter(i).kind != cuda::KernelParameter::Kind::Pointer) continue;
      forEachWord(m_launch.arguments[i], [&](uint64_t word, size_t /*offset*/) { pointer = word; });
      if (m_access.address - pointer >= farthestIndexed || isKnown(pointer) || Allocations::isDeviceAddress(pointer))
        continue;
      m_finding.message += fmt::format(
          " {}{} is {}.", argumentName(i),
          m_site.place.line != 0 ? ", as launched on " + m_site.lineAsSeenFrom({{m_finding.file}}) + "," : "",
          pointer == 0 ? "null" : "no allocation's address");
      m_finding.fixes = {{"Allocate it first. A function that allocates it needs the pointer's address, and not a copy",
                          "cudaMalloc(&d_data, bytes);"}};
      return;
    }
  }

  Context& m_context;
  const Invocation& m_launch;
  const Function& m_function;
  const Site& m_site;
  const sim::BadAccess& m_access;
  Finding& m_finding;
};

}  // namespace

void explainPointer(Context& context, const Invocation& launch, const sim::BadAccess& access, Finding& finding) {
  PointerDiagnosis(context, launch, access, finding).explain();
}

void moveToHost(Finding& finding, const Site& site) {
  if (site.place.line == 0) return;
  finding.otherLine = finding.file == site.place.file ? finding.line : std::nullopt;
  finding.file = site.place.file;
  finding.line = site.place.line;
}

std::string onKernelLine(const Finding& finding, const Site& from) {
  return finding.line ? " on " + Site{{finding.file, *finding.line}}.lineAsSeenFrom(from) : "";
}

}  // namespace launchlab::runtime
