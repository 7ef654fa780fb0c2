#pragma once

#include <string>

#include "core/base/descriptor.h"

namespace launchlab::engine {

/// The driver prints kernels' printf and assertions on this process's standard output and error. This keeps them.
class OutputCapture {
 public:
  OutputCapture();
  OutputCapture(const OutputCapture&) = delete;
  OutputCapture& operator=(const OutputCapture&) = delete;
  ~OutputCapture();

  /// What was printed since the last call, cut off after 1 MiB.
  std::string take();

 private:
  Descriptor m_file;
  Descriptor m_oldOutput;
  Descriptor m_oldError;
};

}  // namespace launchlab::engine
