#include "core/gpu/output_capture.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

namespace launchlab {

OutputCapture::OutputCapture()
    : m_file(memfd_create("kernel output", MFD_CLOEXEC)),
      m_oldOutput(dup(STDOUT_FILENO)),
      m_oldError(dup(STDERR_FILENO)) {
  fcntl(m_file.get(), F_SETFL, O_APPEND);
  dup2(m_file.get(), STDOUT_FILENO);
  dup2(m_file.get(), STDERR_FILENO);
}

OutputCapture::~OutputCapture() {
  dup2(m_oldOutput.get(), STDOUT_FILENO);
  dup2(m_oldError.get(), STDERR_FILENO);
}

std::string OutputCapture::take() {
  constexpr off_t most = 1 << 20;
  std::fflush(nullptr);
  const off_t size = lseek(m_file.get(), 0, SEEK_END);
  std::string text(std::clamp<off_t>(size, 0, most), '\0');
  text.resize(std::max<ssize_t>(0, pread(m_file.get(), text.data(), text.size(), 0)));
  if (ftruncate(m_file.get(), 0) != 0 || size > most) text += "\n[output cut off here]\n";
  return text;
}

}  // namespace launchlab
