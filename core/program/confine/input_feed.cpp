#include "core/program/confine/input_feed.h"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

namespace launchlab::program {
namespace {

constexpr size_t inputPageBytes = 4096;
constexpr size_t mostKeptInput = size_t{256} << 20;

}  // namespace

InputFeed::InputFeed(const Input& input)
    : m_text(input.text), m_source(input.descriptor), m_isTerminal(isatty(input.descriptor) != 0) {
  // A pipe of one page is writable only when it is empty, which tells that the command has read.
  fcntl(m_pipe.writer.get(), F_SETPIPE_SZ, inputPageBytes);
  fcntl(m_pipe.writer.get(), F_SETFL, O_NONBLOCK);
}

pollfd InputFeed::awaited() const {
  if (!m_isStarved) return {.fd = m_pipe.writer.get(), .events = POLLOUT};
  // Reading its terminal would suspend a job in the background.
  const int foreground = m_isTerminal ? tcgetpgrp(m_source) : -1;
  return {.fd = foreground > 0 && foreground != getpgrp() ? -1 : m_source, .events = POLLIN};
}

void InputFeed::advance() {
  if (m_isStarved) {
    const std::optional<std::string> page = peek();
    m_isStarved = !page;
    if (page) hand(*page);
  } else if (!m_text.empty() || m_source < 0) {
    const std::string_view page = m_text.substr(0, inputPageBytes);
    m_text.remove_prefix(page.size());
    hand(page);
  } else {
    take(std::exchange(m_untaken, 0));
    m_isStarved = true;
  }
}

std::optional<std::string> InputFeed::peek() {
  std::string page(inputPageBytes, '\0');
  ssize_t count = 0;
  bool isTaken = false;
  if (const off_t at = m_isTerminal ? -1 : lseek(m_source, 0, SEEK_CUR); at >= 0) {
    count = pread(m_source, page.data(), page.size(), at);
  } else if (count = tee(m_source, m_peeked.writer.get(), page.size(), SPLICE_F_NONBLOCK); count > 0) {
    count = read(m_peeked.reader.get(), page.data(), count);
  } else if (count < 0 && errno == EINVAL) {
    count = read(m_source, page.data(), page.size());
    isTaken = true;
  }
  if (count < 0 && (errno == EAGAIN || errno == EINTR)) return std::nullopt;
  page.resize(std::max<ssize_t>(count, 0));
  m_untaken = isTaken ? 0 : page.size();
  return page;
}

void InputFeed::take(size_t bytes) {
  std::array<char, inputPageBytes> page{};
  pollfd ready{.fd = m_source, .events = POLLIN};
  if (bytes > 0 && poll(&ready, 1, 0) > 0) std::ignore = read(m_source, page.data(), bytes);
}

void InputFeed::hand(std::string_view page) {
  if (page.empty() || !m_pipe.writer.writeAll(page)) m_pipe.writer = Descriptor();
  m_isWhole = m_isWhole && m_handed.size() + page.size() <= mostKeptInput;
  if (m_isWhole) m_handed += page;
}

void InputFeed::finish(Ending& ending) {
  int unread = 0;
  ioctl(m_pipe.reader.get(), FIONREAD, &unread);
  const size_t left = std::min<size_t>(m_untaken, unread);
  take(m_untaken - left);
  if (m_isWhole) m_handed.resize(m_handed.size() - std::min(left, m_handed.size()));
  ending.input = std::move(m_handed.append(m_text));
  ending.inputIsWhole = m_isWhole;
}

}  // namespace launchlab::program
