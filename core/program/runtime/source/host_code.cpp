#include "core/program/runtime/source/host_code.h"

#include <fmt/core.h>
#include <unwind.h>

#include <algorithm>

#include "core/base/files.h"
#include "core/base/text.h"

namespace launchlab::runtime {
namespace {

constexpr int deepestSearch = 128;

/// nvcc makes a host function of each kernel, on the kernel's own line, which calls a stub that is named after it.
bool isKernelOfStub(std::string_view function, std::string_view stub) {
  if (!contains(stub, "__device_stub_")) return false;
  function = function.substr(0, function.find('<'));
  return contains(stub, fmt::format("{}{}", function.size(), function)) ||
         stub.substr(0, stub.find('<')).ends_with(fmt::format("__device_stub_{}", function));
}

}  // namespace

bool isToolsFile(std::string_view file) {
  return file.starts_with("/usr/") || contains(file, ".cudafe1.") || contains(file, "tmpxft_") ||
         contains(file, "-packages/") ||
         (contains(file, "/include/") && (contains(file, "/cuda") || contains(file, "/c++/") ||
                                          contains(file, "/cccl/") || contains(file, "/crt/"))) ||
         contains(file, "/thrust/") || contains(file, "/cub/");
}

const std::string& HostCode::ownFile(const std::string& file) {
  const auto [entry, isNew] = m_ownFiles.try_emplace(file);
  if (!isNew) return entry->second;
  auto own = std::ranges::find(m_userFiles, canonicalName(file), [](const auto& it) { return canonicalName(it); });
  // The compiler may have been given a copy.
  if (own == m_userFiles.end() && !isToolsFile(file))
    own = std::ranges::find(m_userFiles, std::filesystem::path(file).filename(),
                            [](const std::filesystem::path& path) { return path.filename(); });
  if (own != m_userFiles.end()) return entry->second = *own;
  return entry->second = m_userFiles.empty() && !isToolsFile(file) ? file : "";
}

const std::vector<HostCode::Frame>& HostCode::framesAt(uintptr_t address) {
  const auto [entry, isNew] = m_frames.try_emplace(address);
  if (!isNew) return entry->second;
  for (SourceFrame& source : m_debugInfo.framesAt(address)) {
    Frame& frame = entry->second.emplace_back(Frame{source.function});
    if (source.place.line == 0 || contains(source.function, "__device_stub_")) continue;
    const std::string& file = ownFile(source.place.file);
    if (file.empty()) continue;
    frame.site = &m_sites.emplace_back(Site{{file, source.place.line}, address, source.function});
    m_scopes[frame.site] = std::move(source.scopes);
  }
  return entry->second;
}

const Site* HostCode::firstOwn(uintptr_t address, std::string_view& callee, int& callersUp) {
  for (const Frame& frame : framesAt(address))
    if (const std::string_view stub = std::exchange(callee, frame.function);
        frame.site != nullptr && !isKernelOfStub(frame.function, stub) && callersUp-- == 0)
      return frame.site;
  return nullptr;
}

const Site& HostCode::callerOf(const void* returnAddress) {
  std::string_view callee;
  int callersUp = 0;
  const Site* direct = firstOwn(reinterpret_cast<uintptr_t>(returnAddress) - 1, callee, callersUp);
  return direct != nullptr ? *direct : current();
}

const Site& HostCode::current(int callersUp) {
  struct Search {
    HostCode* code;
    int callersUp;
    const Site* found = nullptr;
    std::string_view callee;
    int depth = 0;
  } search{this, callersUp};
  _Unwind_Backtrace(
      [](_Unwind_Context* frame, void* closure) {
        auto& state = *static_cast<Search*>(closure);
        int isInterrupted = 0;
        const uintptr_t next = _Unwind_GetIPInfo(frame, &isInterrupted);
        state.found = state.code->firstOwn(isInterrupted != 0 ? next : next - 1, state.callee, state.callersUp);
        return state.found != nullptr || ++state.depth == deepestSearch ? _URC_END_OF_STACK : _URC_NO_REASON;
      },
      &search);
  return search.found != nullptr ? *search.found : m_unknown;
}

}  // namespace launchlab::runtime
