#include "core/compile/compiler.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/disk_cache.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/compile/describe.h"
#include "core/compile/probes.h"
#include "core/compile/program_json.h"

namespace launchlab {
namespace {

/// Raise it when a Program's members, or how they are worked out, change.
constexpr int cacheVersion = 3;

bool hasOption(const CompileRequest& request, std::string_view shortForm, std::string_view longForm) {
  return std::any_of(request.options.begin(), request.options.end(), [&](const std::string& option) {
    return option.starts_with(shortForm) || option.starts_with(longForm);
  });
}

Program compileWith(const Nvrtc& nvrtc, const CompileRequest& request) {
  const int target = nvrtc.nearestTarget(request.architecture);
  std::vector<std::string> options = request.options;
  if (!hasOption(request, "-arch", "--gpu-architecture")) options.push_back(fmt::format("-arch=sm_{}", target));
  if (!hasOption(request, "-std", "--std")) options.emplace_back("-std=c++17");

  std::vector<std::string> names;
  for (const std::string& kernel : request.kernels) names.insert(names.end(), {kernel, typeProbe(kernel)});
  for (const std::string& variable : request.variables)
    names.insert(names.end(), {"&" + variable, typeProbe(variable)});
  Sources sources = request.sources;
  sources.text += probeSource(request);
  NvrtcOutput output = nvrtc.compile(sources, options, names);
  // An unclosed brace would be blamed on the probes, so let the user's own text speak first.
  if (!output.compiled && contains(output.log, probeFile))
    if (NvrtcOutput alone = nvrtc.compile(request.sources, options, {}); !alone.compiled) output = std::move(alone);
  Program program = describeCompiled(request, std::move(output), target);
  program.compiler = nvrtc.name();
  return program;
}

}  // namespace

Program compileProgram(const CompileRequest& request) {
  if (lowerCase(request.sources.path).ends_with(".ptx")) return describePtx(request);
  static const std::optional<CudaInstall> install = findCudaInstall();
  if (!install) throw UnsupportedError(missingNvrtcAdvice());

  const std::string key = toBinary({cacheVersion, install->stamp, request, probeSource(request)});
  // Headers found through -I are not part of the request, so a cached program could be out of date.
  const bool cacheable =
      !hasOption(request, "-I", "--include-path") && !hasOption(request, "-include", "--pre-include");
  if (const auto entry = cacheable ? readCacheEntry("programs", key) : std::nullopt) return fromBinary(*entry);

  static const Nvrtc nvrtc(*install);
  Program program = compileWith(nvrtc, request);
  if (cacheable && program.failure.empty()) writeCacheEntry("programs", key, toBinary(program));
  return program;
}

}  // namespace launchlab
