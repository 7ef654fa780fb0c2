#include "app/inject/capture.h"

#include <cxxabi.h>
#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <fstream>
#include <map>
#include <memory>
#include <stdexcept>
#include <unordered_set>
#include <vector>

#include "app/inject/copies.h"
#include "app/inject/loaded_code.h"
#include "app/inject/recorder.h"
#include "core/program/watch/capture_files.h"

namespace launchlab::inject {
namespace {
namespace files = program::capture_files;

std::string_view setting(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

/// As the process began, whatever it does to its environment later.
struct Wanted {
  std::string folder{setting(files::folderVariable)};
  std::string kernel{setting(files::kernelVariable)};
  uint64_t visit = std::strtoull(std::string(setting(files::visitVariable)).c_str(), nullptr, 10);
  std::atomic<uint64_t> visits = 0;
};

Wanted& wanted() {
  static auto* const request = new Wanted;  // kernels may be launched as the program exits
  return *request;
}

std::string withoutSpaces(std::string text) {
  std::erase(text, ' ');
  return text;
}

/// By its symbol, or by its name with or without namespaces and template arguments.
bool isWanted(const char* symbol) {
  if (wanted().kernel == symbol) return true;
  if (std::string_view(symbol).find(wordOfWantedKernel()) == std::string_view::npos) return false;
  const std::unique_ptr<char, void (*)(void*)> demangled(abi::__cxa_demangle(symbol, nullptr, nullptr, nullptr),
                                                         std::free);
  if (!demangled) return false;
  const std::string_view whole = demangled.get();
  const std::string name = withoutSpaces(wanted().kernel);
  int depth = 0;
  for (size_t at = 0; at < whole.size(); ++at) {
    if (depth == 0 && (at == 0 || whole[at - 1] == ' ' || whole[at - 1] == ':')) {
      const std::string rest = withoutSpaces(std::string(whole.substr(at)));
      if (rest == name || rest.starts_with(name + '(') || rest.starts_with(name + '<')) return true;
    }
    depth +=
        static_cast<int>(whole[at] == '<' || whole[at] == '(') - static_cast<int>(whole[at] == '>' || whole[at] == ')');
  }
  return false;
}

void save(std::string_view name, std::string_view contents) {
  std::ofstream file(wanted().folder + "/" + std::string(name), std::ios::binary);
  if (!(file << contents).flush())
    throw std::runtime_error("Its data could not be written to " + wanted().folder + ": " + std::strerror(errno) + ".");
}

void save(std::string_view kind, uint64_t number, std::string_view contents) {
  save(std::string(kind) + std::to_string(number), contents);
}

/// No other thread or process has taken a launch yet.
bool claim() {
  const int file =
      open((wanted().folder + "/" + files::symbol).c_str(), O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
  return file >= 0 && close(file) == 0;
}

const char* packedArguments(void** extra) {
  for (; extra != nullptr && *extra != CU_LAUNCH_PARAM_END; extra += 2)
    if (*extra == CU_LAUNCH_PARAM_BUFFER_POINTER) return static_cast<const char*>(extra[1]);
  return nullptr;
}

template <class Visit>
void forEachPossiblePointer(std::string_view bytes, const Visit& visit) {
  for (size_t at = 0; at + sizeof(uint64_t) <= bytes.size(); at += sizeof(uint64_t)) {
    uint64_t word = 0;
    std::memcpy(&word, &bytes[at], sizeof word);
    if (word >> 32 != 0 && word >> 48 == 0) visit(word);
  }
}

/// The memory that a launch can reach: all that its arguments and its code's variables lead to.
class Snapshot {
 public:
  void addArguments(CUfunction function, const LaunchRequest& launch) {
    if (driverFunction("cuFuncGetParamInfo") == nullptr)
      throw std::runtime_error(
          "The driver does not tell a kernel's parameters. That needs one for CUDA 12.4 or later.");
    const char* packed = packedArguments(launch.extra);
    size_t offset = 0;
    size_t bytes = 0;
    for (size_t index = 0; LAUNCHLAB_ASK(cuFuncGetParamInfo, function, index, &offset, &bytes); ++index) {
      if (launch.arguments == nullptr && packed == nullptr) throw std::runtime_error("It was given no arguments.");
      const std::string_view value(packed != nullptr ? packed + offset : static_cast<char*>(launch.arguments[index]),
                                   bytes);
      save(files::argument, index, value);
      forEachPossiblePointer(value, [&](uint64_t word) { follow(word); });
    }
  }

  void addVariables(CUfunction function) {
    CUmodule module = nullptr;
    if (!LAUNCHLAB_ASK(cuFuncGetModule, &module, function)) return;
    for (const std::string& symbol : variablesNoted()) {
      CUdeviceptr address = 0;
      size_t bytes = 0;
      if (!LAUNCHLAB_ASK(cuModuleGetGlobal_v2, &address, &bytes, module, symbol.c_str())) continue;
      save(files::variable, address, symbol);
      add(address, bytes);
    }
  }

  void saveBefore() {
    while (!m_unsaved.empty()) {
      const uint64_t address = m_unsaved.back();
      m_unsaved.pop_back();
      const std::string contents = contentsAt(address);
      save(files::before, address, contents);
      // Pairs of small integers look like pointers too, and are too many to ask the driver about.
      forEachPossiblePointer(contents, [&](uint64_t word) {
        if (isNearTheRest(word) || allocationHolding(word).bytes != 0) follow(word);
      });
    }
  }

  void saveAfter() const {
    for (const auto& [address, bytes] : m_sizes) save(files::after, address, contentsAt(address));
  }

 private:
  [[nodiscard]] std::string contentsAt(uint64_t address) const {
    std::string contents(m_sizes.at(address), '\0');
    if (!LAUNCHLAB_ASK(cuMemcpyDtoH_v2, contents.data(), address, contents.size()))
      throw std::runtime_error("The GPU refused to copy its memory.");
    return contents;
  }

  void add(uint64_t address, uint64_t bytes) {
    if (!m_sizes.emplace(address, bytes).second) return;
    m_unsaved.push_back(address);
    m_bytes += bytes;
    if (m_bytes > files::mostBytes)
      throw std::runtime_error("The allocations that it can reach pass the limit of " +
                               std::to_string(files::mostBytes >> 30) + " GiB. Try a smaller size.");
  }

  [[nodiscard]] bool isNearTheRest(uint64_t word) const {
    constexpr uint64_t near = uint64_t{64} << 30;
    const auto below = m_sizes.lower_bound(word + near);
    return below != m_sizes.end() && below->first + near > word;
  }

  void follow(uint64_t pointer) {
    const auto below = m_sizes.lower_bound(pointer);
    if (below != m_sizes.end() && pointer - below->first < below->second) return;
    CUdeviceptr start = 0;
    size_t bytes = 0;
    if (m_refused.contains(pointer)) return;
    if (LAUNCHLAB_ASK(cuMemGetAddressRange_v2, &start, &bytes, pointer))
      add(start, bytes);
    else if (m_refused.size() < mostRemembered)
      m_refused.insert(pointer);
  }

  static constexpr size_t mostRemembered = 1 << 20;

  /// By address, highest first.
  std::map<uint64_t, uint64_t, std::greater<>> m_sizes;
  std::vector<uint64_t> m_unsaved;
  /// Numbers that only look like pointers.
  std::unordered_set<uint64_t> m_refused;
  uint64_t m_bytes = 0;
};

thread_local std::unique_ptr<Snapshot> snapshot;

/// Whatever goes wrong, the program goes on.
template <class Steps>
void orTellWhyNot(const Steps& steps) {
  try {
    steps();
  } catch (const std::exception& error) {
    snapshot.reset();
    std::ofstream(wanted().folder + "/" + files::problem) << error.what();
  }
}

}  // namespace

bool isCaptureWanted() { return !wanted().folder.empty(); }

bool isCaptureAhead() { return wanted().visits < wanted().visit; }

std::string_view wordOfWantedKernel() {
  std::string_view name = wanted().kernel;
  name = name.substr(0, name.find('<'));
  name = name.substr(name.rfind(':') + 1);
  return name.substr(0, name.find('('));
}

void beginCapture(const LaunchRequest& launch, const char* symbol) {
  if (symbol == nullptr || !isWanted(symbol)) return;
  // A launch that goes into a graph does not run now.
  CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
  if (!LAUNCHLAB_ASK(cuStreamIsCapturing, launch.stream, &status) || status != CU_STREAM_CAPTURE_STATUS_NONE) return;
  if (++wanted().visits != wanted().visit || !claim()) return;
  orTellWhyNot([&] {
    save(files::symbol, symbol);
    if (!LAUNCHLAB_ASK(cuCtxSynchronize)) throw std::runtime_error("An earlier kernel had faulted.");
    CUfunction function = functionOf(launch.function);
    const std::optional<LoadedCode> code = codeOf(function, launch.function, symbol);
    if (!code) throw std::runtime_error("Its code was loaded in a way that cannot be seen.");
    save(files::code, code->image);
    save(files::owner, code->owner);
    save(files::tritonCache, setting("TRITON_CACHE_DIR"));
    snapshot = std::make_unique<Snapshot>();
    snapshot->addVariables(function);
    snapshot->addArguments(function, launch);
    snapshot->saveBefore();
  });
}

void endCapture(int32_t row, bool wasAccepted) {
  if (!snapshot) return;
  orTellWhyNot([&] {
    if (wasAccepted && LAUNCHLAB_ASK(cuCtxSynchronize)) {
      snapshot->saveAfter();
      save(files::finished, "");
    }
    save(files::row, std::to_string(row));
    snapshot.reset();
  });
}

}  // namespace launchlab::inject
