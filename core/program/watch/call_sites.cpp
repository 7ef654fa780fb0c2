#include "core/program/watch/call_sites.h"

#include <unistd.h>

#include <algorithm>
#include <array>

#include "core/base/error.h"
#include "core/base/process.h"
#include "core/base/text.h"
#include "core/cuda/compile/signature.h"

namespace launchlab::program {
namespace {

/// Frameworks' libraries are huge, and hold none of the user's lines.
bool isInstalled(std::string_view module) {
  return std::ranges::any_of(std::array{"/site-packages/", "/dist-packages/", "/libcudart.", "/libc.so", "/python3"},
                             [&](const char* part) { return contains(module, part); }) ||
         module.starts_with("/usr/lib") || module.starts_with("/lib");
}

/// A function's name and then its place, for each caller and each that was inlined into it.
std::string askAddr2line(const std::string& module, const std::vector<std::string>& addresses) {
  constexpr int patienceMilliseconds = 5000;
  std::vector<std::string> command{"addr2line", "--functions", "--demangle", "--inlines", "--exe=" + module};
  command.insert(command.end(), addresses.begin(), addresses.end());
  try {
    const ChildProcess tool(command);
    return tool.channel().waitReadable(patienceMilliseconds) ? tool.channel().readToEnd() : "";
  } catch (const UnsupportedError&) {
    return {};
  }
}

engine::SourceLine firstOwnLine(std::string_view answer, const std::string& kernel) {
  const std::vector<std::string_view> lines = split(answer, '\n');
  for (size_t i = 0; i + 1 < lines.size(); i += 2) {
    const std::string_view place = lines[i + 1].substr(0, lines[i + 1].find(" (discriminator"));
    const std::string_view file = place.substr(0, place.rfind(':'));
    const int line = parseNumber<int>(place.substr(place.rfind(':') + 1)).value_or(0);
    // nvcc makes a host function of each kernel's name, which leads through stubs to CUDA's headers.
    const std::string function = cuda::kernelNameOf(lines[i]);
    const bool isKernel = !kernel.empty() && (function == kernel || kernel.ends_with("::" + function));
    const bool isCudas = contains(function, "__device_stub") || contains(file, ".stub.c") ||
                         (contains(file, "/include/") && (contains(file, "cuda") || file.starts_with("/usr/")));
    if (line > 0 && !isKernel && !isCudas) return {std::string(file), line};
  }
  return {};
}

}  // namespace

const engine::SourceLine& CallSites::find(const std::string& callers, const std::string& kernel) {
  const auto [entry, isNew] = m_known.try_emplace(callers);
  if (!isNew) return entry->second;
  std::vector<std::pair<std::string, std::vector<std::string>>> runs;
  for (const std::string_view caller : split(callers, '\n')) {
    const size_t space = caller.find(' ');
    const std::string module(caller.substr(space + 1));
    if (space == std::string_view::npos || isInstalled(module) || access(module.c_str(), R_OK) != 0) continue;
    if (runs.empty() || runs.back().first != module) runs.push_back({module, {}});
    runs.back().second.push_back("0x" + std::string(caller.substr(0, space)));
  }
  for (const auto& [module, addresses] : runs)
    if (entry->second.file.empty()) entry->second = firstOwnLine(askAddr2line(module, addresses), kernel);
  return entry->second;
}

}  // namespace launchlab::program
