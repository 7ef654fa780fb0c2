#include "core/base/descriptor.h"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cerrno>

namespace launchlab::inline base {

Descriptor::~Descriptor() {
  if (m_number >= 0) close(m_number);
}

bool Descriptor::writeAll(std::string_view bytes) const {
  while (!bytes.empty()) {
    // On a socket, send() reports a dead reader as an error rather than by SIGPIPE.
    ssize_t written = send(m_number, bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (written < 0 && errno == ENOTSOCK) written = write(m_number, bytes.data(), bytes.size());
    if (written < 0 && errno == EINTR) continue;
    if (written < 0) return false;
    bytes.remove_prefix(written);
  }
  return true;
}

bool Descriptor::readExactly(std::span<char> bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = read(m_number, bytes.data(), bytes.size());
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0) return false;
    bytes = bytes.subspan(count);
  }
  return true;
}

std::string Descriptor::readToEnd() const {
  std::string contents;
  std::array<char, 65536> chunk{};
  while (true) {
    const ssize_t count = read(m_number, chunk.data(), chunk.size());
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0) return contents;
    contents.append(chunk.data(), count);
  }
}

bool Descriptor::waitReadable(int milliseconds) const {
  pollfd request{.fd = m_number, .events = POLLIN};
  return poll(&request, 1, milliseconds) > 0;
}

}  // namespace launchlab::inline base
