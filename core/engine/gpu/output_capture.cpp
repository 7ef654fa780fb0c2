#include "core/engine/gpu/output_capture.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdio>

namespace launchlab::engine {
namespace {

constexpr off_t mostCaptured = 1 << 20;

}  // namespace

OutputCapture::OutputCapture()
    : m_file(memfd_create("kernel output", MFD_CLOEXEC | MFD_ALLOW_SEALING)),
      m_oldOutput(dup(STDOUT_FILENO)),
      m_oldError(dup(STDERR_FILENO)) {
  // Many launches may print before any of it is taken, so the file cannot grow: writes past its end fail.
  std::signal(SIGXFSZ, SIG_IGN);
  if (ftruncate(m_file.get(), 16 * mostCaptured) == 0) fcntl(m_file.get(), F_ADD_SEALS, F_SEAL_GROW);
  dup2(m_file.get(), STDOUT_FILENO);
  dup2(m_file.get(), STDERR_FILENO);
}

OutputCapture::~OutputCapture() {
  dup2(m_oldOutput.get(), STDOUT_FILENO);
  dup2(m_oldError.get(), STDERR_FILENO);
}

std::string OutputCapture::take() {
  std::fflush(nullptr);
  const off_t size = lseek(m_file.get(), 0, SEEK_CUR);
  std::string text(std::clamp<off_t>(size, 0, mostCaptured), '\0');
  text.resize(std::max<ssize_t>(0, pread(m_file.get(), text.data(), text.size(), 0)));
  std::clearerr(stdout);
  std::clearerr(stderr);
  if (lseek(m_file.get(), 0, SEEK_SET) != 0 || size > mostCaptured) text += "\n[output cut off here]\n";
  return text;
}

}  // namespace launchlab::engine
