#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "core/engine/run/access_log.h"

namespace launchlab::program {

/// Finds where the user's own code made a call, with addr2line. Callers are as in a recording.
class CallSites {
 public:
  /// Looks in any file that the recording names, and takes what is not the system's or CUDA's for the user's.
  CallSites() = default;
  /// For a program that launchlab built. Unless it is trusted, addr2line reads it confined.
  CallSites(const std::string& executable, std::vector<std::string> userFiles, bool trusted);

  /// Looking up many at once takes no longer than one.
  void lookUp(const std::vector<std::string>& callerLists);

  /// The file is empty without debug information or addr2line. `kernel` is the one that the call launched, if any.
  engine::SourceLine find(const std::string& callers, const std::string& kernel);

 private:
  struct Frame {
    std::string function;
    engine::SourceLine place;
  };

  void ask(const std::string& module, const std::vector<uint64_t>& addresses);
  [[nodiscard]] bool isUsers(const Frame& frame) const;

  std::string m_executable;
  std::vector<std::string> m_userFiles;
  bool m_trusted = true;
  /// By module and address: the function, and then each that it was inlined into.
  std::map<std::pair<std::string, uint64_t>, std::vector<Frame>> m_known;
};

/// "cuBLAS", when the call was made inside one of NVIDIA's libraries; or else empty.
std::string_view libraryAmong(std::string_view callers);

}  // namespace launchlab::program
