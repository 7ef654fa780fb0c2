#include "core/program/watch/call_sites.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "core/base/error.h"
#include "core/base/files.h"
#include "core/base/text.h"
#include "core/cuda/compile/signature.h"
#include "core/program/confine/confined_run.h"

namespace launchlab::program {
namespace {

/// Frameworks' libraries are huge, and hold none of the user's lines.
bool isInstalled(std::string_view module) {
  return std::ranges::any_of(std::array{"/site-packages/", "/dist-packages/", "/libcudart.", "/libc.so", "/python3"},
                             [&](const char* part) { return contains(module, part); }) ||
         module.starts_with("/usr/lib") || module.starts_with("/lib") || !libraryAmong(module).empty();
}

std::vector<std::pair<std::string, uint64_t>> callersIn(std::string_view text) {
  std::vector<std::pair<std::string, uint64_t>> callers;
  std::string module;
  for (const std::string_view line : split(text, '\n')) {
    const size_t space = line.find(' ');
    if (space == notFound) continue;
    if (space + 1 < line.size()) module = line.substr(space + 1);
    callers.emplace_back(module, std::strtoull(std::string(line.substr(0, space)).c_str(), nullptr, 16));
  }
  return callers;
}

engine::SourceLine placeInAnswer(std::string_view line) {
  const std::string_view place = line.substr(0, line.find(" (discriminator"));
  return {std::string(place.substr(0, place.rfind(':'))),
          parseNumber<int>(place.substr(place.rfind(':') + 1)).value_or(0)};
}

}  // namespace

CallSites::CallSites(const std::string& executable, std::vector<std::string> userFiles, bool trusted)
    : m_executable(canonicalName(executable)), m_userFiles(std::move(userFiles)), m_trusted(trusted) {}

void CallSites::lookUp(const std::vector<std::string>& callerLists) {
  std::map<std::string, std::vector<uint64_t>> wanted;
  for (const std::string& callers : callerLists)
    for (const auto& caller : callersIn(callers))
      if (m_known.try_emplace(caller).second) wanted[caller.first].push_back(caller.second);
  for (const auto& [module, addresses] : wanted) {
    std::error_code ignored;
    if (m_executable.empty() ? !isInstalled(module) && std::filesystem::is_regular_file(module, ignored)
                             : module == m_executable)
      ask(module, addresses);
  }
}

void CallSites::ask(const std::string& module, const std::vector<uint64_t>& addresses) {
  ConfinedCommand command{
      .words = {"addr2line", "--addresses", "--functions", "--demangle", "--inlines", "--exe=" + module},
      .readable = {module},
      .trusted = m_trusted,
      .limits = {.seconds = 10}};
  for (const uint64_t address : addresses) command.input.text += fmt::format("{:#x}\n", address);
  std::string answer;
  try {
    answer = runConfined(command, {}).output;
  } catch (const UnsupportedError&) {
    return;
  }
  const std::vector<std::string_view> lines = split(answer, '\n');
  std::vector<Frame>* frames = nullptr;
  for (size_t at = 0; at + 1 < lines.size(); ++at) {
    if (lines[at].starts_with("0x")) {
      frames = &m_known[{module, std::strtoull(std::string(lines[at]).c_str(), nullptr, 16)}];
    } else if (frames != nullptr) {
      frames->push_back({cuda::kernelNameOf(lines[at]), placeInAnswer(lines[at + 1])});
      ++at;
    }
  }
}

bool CallSites::isUsers(const Frame& frame) const {
  const std::string& file = frame.place.file;
  if (frame.place.line <= 0 || contains(frame.function, "__device_stub")) return false;
  if (!m_userFiles.empty()) return std::ranges::find(m_userFiles, file) != m_userFiles.end();
  return !contains(file, ".stub.c") &&
         !(contains(file, "/include/") && (contains(file, "cuda") || file.starts_with("/usr/")));
}

engine::SourceLine CallSites::find(const std::string& callers, const std::string& kernel) {
  lookUp({callers});
  // nvcc makes a host function of each kernel's name, which leads through stubs to CUDA's headers.
  const std::string_view plainKernel = std::string_view(kernel).substr(0, kernel.find('<'));
  std::string_view callee;
  for (const auto& caller : callersIn(callers)) {
    for (const Frame& frame : m_known[caller]) {
      const std::string function = frame.function.substr(0, frame.function.find('<'));
      const bool isKernel = !kernel.empty() && (function == plainKernel || plainKernel.ends_with("::" + function));
      // A kernel that could not be loaded has no name but in its stub.
      const bool isStubs =
          contains(callee, "__device_stub") && contains(callee, std::to_string(function.size()) + function);
      if (!isKernel && !isStubs && isUsers(frame)) return frame.place;
      callee = frame.function;
    }
  }
  return {};
}

std::string_view libraryAmong(std::string_view callers) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 8> libraries{{{"/libcublas", "cuBLAS"},
                                                                                    {"/libcufft", "cuFFT"},
                                                                                    {"/libcurand", "cuRAND"},
                                                                                    {"/libcusolver", "cuSOLVER"},
                                                                                    {"/libcusparse", "cuSPARSE"},
                                                                                    {"/libcudnn", "cuDNN"},
                                                                                    {"/libnpp", "NPP"},
                                                                                    {"/libnccl", "NCCL"}}};
  const auto* found =
      std::ranges::find_if(libraries, [&](const auto& library) { return contains(callers, library.first); });
  return found != libraries.end() ? found->second : "";
}

}  // namespace launchlab::program
