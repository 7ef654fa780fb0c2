#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/base/shared_library.h"
#include "core/cuda/compile/cuda_install.h"
#include "core/cuda/compile/request.h"

namespace launchlab::cuda {

struct NvrtcOutput {
  bool compiled = false;
  std::string log;
  std::string ptx;
  std::string cubin;
  /// Name expression to mangled name.
  std::map<std::string, std::string> lowered;
};

/// The loaded library. It may be used from several threads.
class Nvrtc {
 public:
  /// Throws an UnsupportedError when it cannot be loaded.
  explicit Nvrtc(const CudaInstall& install);

  /// "NVRTC 13.0"
  [[nodiscard]] const std::string& name() const { return m_name; }

  /// Major and minor.
  [[nodiscard]] std::pair<int, int> version() const { return m_version; }

  /// The newest target that is not newer than `architecture`, or else the oldest.
  [[nodiscard]] int nearestTarget(int architecture) const;

  [[nodiscard]] NvrtcOutput compile(const Sources& sources, std::vector<std::string> options,
                                    const std::vector<std::string>& nameExpressions) const;

 private:
  SharedLibrary m_library;
  std::string m_name;
  std::pair<int, int> m_version;
  std::vector<int> m_targets;
  std::vector<std::string> m_standardOptions;
};

}  // namespace launchlab::cuda
