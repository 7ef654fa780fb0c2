#include "core/cuda/compile/nvrtc.h"

#include <fmt/core.h>
#include <nvrtc.h>

#include <algorithm>
#include <memory>

#include "core/base/error.h"

// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define NVRTC(function) m_library.find<decltype(function)>(#function)

namespace launchlab::cuda {
namespace {

std::string fetch(nvrtcProgram program, nvrtcResult (*getSize)(nvrtcProgram, size_t*),
                  nvrtcResult (*get)(nvrtcProgram, char*)) {
  size_t size = 0;
  if (getSize(program, &size) != NVRTC_SUCCESS) return {};
  std::string bytes(size, '\0');
  if (size != 0) get(program, bytes.data());
  return bytes;
}

/// The log has one after ptxas's notes, and its errors follow that.
std::string withoutNulls(std::string text) {
  std::erase(text, '\0');
  return text;
}

}  // namespace

Nvrtc::Nvrtc(const CudaInstall& install) : m_library(install.library) {
  if (NVRTC(nvrtcGetSupportedArchs) == nullptr)
    throw UnsupportedError(fmt::format("{} could not be loaded ({}). Reinstall it, or run 'launchlab fetch-cuda'.",
                                       install.library.string(), m_library.error()));
  auto& [major, minor] = m_version;
  NVRTC(nvrtcVersion)(&major, &minor);
  m_name = fmt::format("NVRTC {}.{}", major, minor);
  // NVRTC asks for this by name, which fails where its folder is not on the loader's path.
  const SharedLibrary builtins(install.library.parent_path() / fmt::format("libnvrtc-builtins.so.{}.{}", major, minor));

  int count = 0;
  NVRTC(nvrtcGetNumSupportedArchs)(&count);
  m_targets.resize(count);
  NVRTC(nvrtcGetSupportedArchs)(m_targets.data());

  m_standardOptions = {"--generate-line-info", "--ptxas-options=-v", "--device-int128"};
  if (m_version >= std::pair(12, 9)) m_standardOptions.emplace_back("--no-cache");  // it hides the log
  for (const auto& folder : install.includeFolders) m_standardOptions.push_back("--include-path=" + folder.string());
}

int Nvrtc::nearestTarget(int architecture) const {
  const auto newer = std::upper_bound(m_targets.begin(), m_targets.end(), architecture);
  return newer == m_targets.begin() ? m_targets.at(0) : *(newer - 1);
}

NvrtcOutput Nvrtc::compile(const Sources& sources, std::vector<std::string> options,
                           const std::vector<std::string>& nameExpressions) const {
  std::vector<const char*> headerNames;
  std::vector<const char*> headerTexts;
  for (const auto& [name, text] : sources.headers) {
    headerNames.push_back(name.c_str());
    headerTexts.push_back(text.c_str());
  }
  nvrtcProgram program = nullptr;
  NVRTC(nvrtcCreateProgram)(&program, sources.text.c_str(), sources.path.c_str(), static_cast<int>(headerNames.size()),
                            headerTexts.data(), headerNames.data());
  const std::unique_ptr<nvrtcProgram, decltype(&nvrtcDestroyProgram)> owner(&program, NVRTC(nvrtcDestroyProgram));
  for (const std::string& expression : nameExpressions) NVRTC(nvrtcAddNameExpression)(program, expression.c_str());

  options.insert(options.end(), m_standardOptions.begin(), m_standardOptions.end());
  std::vector<const char*> optionPointers;
  optionPointers.reserve(options.size());
  for (const std::string& option : options) optionPointers.push_back(option.c_str());
  const nvrtcResult status =
      NVRTC(nvrtcCompileProgram)(program, static_cast<int>(options.size()), optionPointers.data());

  NvrtcOutput output{status == NVRTC_SUCCESS,
                     withoutNulls(fetch(program, NVRTC(nvrtcGetProgramLogSize), NVRTC(nvrtcGetProgramLog)))};
  if (!output.compiled) {
    if (output.log.empty()) output.log = fmt::format("error: {}", NVRTC(nvrtcGetErrorString)(status));
    return output;
  }
  output.ptx = withoutNulls(fetch(program, NVRTC(nvrtcGetPTXSize), NVRTC(nvrtcGetPTX)));
  output.cubin = fetch(program, NVRTC(nvrtcGetCUBINSize), NVRTC(nvrtcGetCUBIN));
  for (const std::string& expression : nameExpressions) {
    const char* name = nullptr;
    if (NVRTC(nvrtcGetLoweredName)(program, expression.c_str(), &name) == NVRTC_SUCCESS)
      output.lowered[expression] = name;
  }
  return output;
}

}  // namespace launchlab::cuda
