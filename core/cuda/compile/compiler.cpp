#include "core/cuda/compile/compiler.h"

#include "core/base/disk_cache.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/cuda/compile/compilation.h"
#include "core/cuda/compile/compile_clock.h"
#include "core/cuda/compile/describe.h"
#include "core/cuda/compile/nvcc.h"
#include "core/cuda/compile/probes.h"
#include "core/cuda/compile/program_json.h"

namespace launchlab::cuda {
namespace {

/// Raise it when a Program's members, or how they are worked out, change.
constexpr int cacheVersion = 12;

std::optional<Program> cachedProgram(const std::string& key) {
  const std::optional<std::string> entry = readCacheEntry("programs", key);
  try {
    return entry ? std::optional(fromBinary(*entry).get<Program>()) : std::nullopt;
  } catch (const Wire::exception&) {
    return std::nullopt;  // another build wrote it
  }
}

}  // namespace

Program compileProgram(const CompileRequest& request) {
  if (isCubin(request.sources.path)) return describeCubin(request);
  if (lowerCase(request.sources.path).ends_with(".ptx")) return describePtx(request);
  static const std::optional<CudaInstall> install = findCudaInstall();
  if (!install) throw UnsupportedError(missingNvrtcAdvice());

  const std::optional<std::filesystem::path> nvcc = findNvcc(*install);
  const std::string key = toBinary({cacheVersion, install->stamp, request, probeSource(request)});
  const std::string nvccKey = key + "nvcc " + nvcc.value_or("").string();
  if (auto program = cachedProgram(key)) return std::move(*program);
  if (auto program = nvcc ? cachedProgram(nvccKey) : std::nullopt) return std::move(*program);

  static const Nvrtc nvrtc(*install);
  const CompileClock clock(request.sources.path);
  Compiled compiled = compileSources(request, *install, nvrtc, nvcc);
  const Program& program = compiled.program;
  if (compiled.selfContained && program.failure.empty())
    writeCacheEntry("programs", program.compiler == "nvcc" ? nvccKey : key, toBinary(program));
  return std::move(compiled.program);
}

}  // namespace launchlab::cuda
