#include "app/inject/sites.h"

#include <dlfcn.h>
#include <link.h>
#include <unistd.h>
#include <unwind.h>

#include <algorithm>
#include <charconv>
#include <climits>
#include <map>
#include <vector>

#include "app/inject/recorder.h"

namespace launchlab::inject {
namespace {
using program::recording::none;

constexpr size_t mostSites = std::tuple_size_v<decltype(program::recording::Recording::sites.rows)>;

struct KnownSite {
  std::vector<Frame> frames;
  int32_t index;

  /// Unwinding takes longer than a launch. A stack of the same depth that holds the same addresses has these callers.
  [[nodiscard]] bool isCurrent() const {
    return std::ranges::all_of(frames, [](const Frame& frame) { return *frame.slot == frame.address + 1; });
  }
};

/// By the depth of the stack. Never destroyed, since CUDA calls go on during exit.
std::multimap<const void*, KnownSite>& knownSites() {
  static auto* const instance = new std::multimap<const void*, KnownSite>;
  return *instance;
}

}  // namespace

std::span<Frame> walkStack(std::span<Frame> room) {
  std::span<Frame> left = room;
  _Unwind_Backtrace(
      [](_Unwind_Context* context, void* data) {
        auto& rest = *static_cast<std::span<Frame>*>(data);
        int isExact = 0;
        const uintptr_t next = _Unwind_GetIPInfo(context, &isExact);
        if (next == 0 || rest.empty()) return _URC_END_OF_STACK;
        // NOLINTNEXTLINE(performance-no-int-to-ptr)
        const auto* frame = reinterpret_cast<const uintptr_t*>(_Unwind_GetCFA(context));
        rest.front() = {isExact != 0 ? next : next - 1, frame - 1};
        rest = rest.subspan(1);
        return _URC_NO_REASON;
      },
      &left);
  return room.first(room.size() - left.size());
}

std::string_view describeCallers(std::span<const Frame> frames, std::span<char> room) {
  std::array<char, PATH_MAX> program{};
  if (readlink("/proc/self/exe", program.data(), program.size() - 1) < 0) return {};
  size_t used = 0;
  std::string_view previous;
  for (const Frame& frame : frames) {
    Dl_info info;
    link_map* module = nullptr;
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    if (dladdr1(reinterpret_cast<void*>(frame.address), &info, reinterpret_cast<void**>(&module), RTLD_DL_LINKMAP) == 0)
      continue;
    const std::string_view file = module->l_name[0] != '\0' ? module->l_name : program.data();
    const std::string_view name = file.substr(file.rfind('/') + 1);
    if (name.starts_with("libcupti.") || name.starts_with("libcuda.") || name.starts_with("liblaunchlab")) continue;
    constexpr size_t mostBesideFile = 18;
    if (used + mostBesideFile + file.size() > room.size()) break;
    used = std::to_chars(&room[used], &room.back(), frame.address - module->l_addr, 16).ptr - room.data();
    room[used++] = ' ';
    if (file != previous) used += file.copy(&room[used], file.size());
    room[used++] = '\n';
    previous = file;
  }
  return {room.data(), used};
}

[[gnu::noinline]] int32_t currentSite() {
  if (isPython()) return none;
  const void* depth = __builtin_frame_address(0);
  {
    const Lock lock;
    for (auto [known, end] = knownSites().equal_range(depth); known != end; ++known)
      if (known->second.isCurrent()) return known->second.index;
    if (knownSites().size() >= mostSites) return none;
  }
  std::vector<Frame> frames(program::recording::mostFrames);
  frames.resize(walkStack(frames).size());
  std::erase_if(frames, [&](const Frame& frame) { return frame.slot <= depth; });
  std::vector<char> room(program::recording::mostCallerBytes);
  const std::string_view callers = describeCallers(frames, room);
  const Lock lock;
  return knownSites().emplace(depth, KnownSite{std::move(frames), addSite(callers)})->second.index;
}

bool isPython() {
  static const bool answer = dlsym(RTLD_DEFAULT, "Py_IsInitialized") != nullptr;
  return answer;
}

}  // namespace launchlab::inject
