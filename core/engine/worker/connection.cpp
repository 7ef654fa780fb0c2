#include "core/engine/worker/connection.h"

#include <fmt/core.h>
#include <poll.h>
#include <sys/socket.h>

#include <array>

#include "core/base/stopwatch.h"
#include "core/engine/run/job_json.h"
#include "core/engine/worker/message_contents.h"
#include "core/engine/worker/route.h"

namespace launchlab::engine {
namespace {

constexpr int stopPollMilliseconds = 10;
constexpr double helloSeconds = 60;
/// Longer than ssh's keep-alives take to notice a dead link.
constexpr double farewellSeconds = 30;
constexpr std::chrono::seconds farewellPatience{5};

/// Wakes a thread that is in the middle of a long message.
auto hangUpOnStop(const Descriptor& channel, const Control& control) {
  return std::stop_callback(control.stop, [&channel] { shutdown(channel.get(), SHUT_RDWR); });
}

}  // namespace

Connection::Connection(std::string host, const std::vector<std::string>& command, const Control& control)
    : m_host(std::move(host)) {
  const Progress starting{m_host.empty() ? "Starting" : "Connecting to " + m_host};
  if (control.report && !m_host.empty()) control.report(starting);
  startProcess(command);
  const auto hangUp = hangUpOnStop(m_process->channel(), control);
  if (!m_host.empty()) skipToHello(control);
  const std::optional<Message> hello = receive(m_process->channel());
  if (control.stop.stop_requested()) throw Interrupted(false, starting);
  if (!hello) throwNotStarted();
  requireSameProtocol(hello->body);
}

void Connection::startProcess(const std::vector<std::string>& command) {
  try {
    m_process =
        std::make_unique<ChildProcess>(command, m_host.empty() ? ChildProcess::Kind::Plain : ChildProcess::Kind::Relay);
  } catch (const UnsupportedError& error) {
    if (m_host.empty() || m_host.starts_with(slurmPrefix)) throw WorkerLost(error.what());
    throw WorkerLost(
        fmt::format("{} Reaching {} needs OpenSSH: install openssh-client, or set LAUNCHLAB_SSH to its path.",
                    error.what(), m_host));
  }
}

/// Login scripts may print anything before the worker starts. Returns at the hello or the end of the input.
void Connection::skipToHello(const Control& control) {
  const Descriptor& channel = m_process->channel();
  const Stopwatch waited;
  std::array<char, 4096> buffer{};
  while (!control.stop.stop_requested()) {
    if (waited.seconds() > helloSeconds)
      throw WorkerLost(fmt::format("launchlab did not start on {} within {} s. Does a login script wait for input?{}",
                                   m_host, helloSeconds, quoteErrors(m_host, m_process->errors())));
    if (!channel.waitReadable(stopPollMilliseconds)) continue;
    const ssize_t count = recv(channel.get(), buffer.data(), buffer.size(), MSG_PEEK);
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0) return;
    const std::string_view seen(buffer.data(), count);
    if (seen.starts_with(helloOpening)) return;
    size_t noise = 0;
    while (!helloOpening.starts_with(seen.substr(noise, helloOpening.size()))) ++noise;
    if (noise != 0 && !channel.readExactly({buffer.data(), noise})) return;
    // What is left may yet become the hello, unless nothing more can come.
    pollfd hangUp{.fd = channel.get(), .events = POLLRDHUP};
    if (noise == 0 && poll(&hangUp, 1, stopPollMilliseconds) > 0) return;
  }
}

void Connection::requireSameProtocol(const Wire& hello) const {
  const auto part = [&](const char* key) { return hello.contains(key) ? hello[key] : Wire(); };
  // The oldest workers say the protocol's number alone.
  const Wire protocol = hello.is_object() ? part("protocol") : hello;
  if (protocol == protocolVersion) return;
  const Wire release = part("release");
  throw WorkerLost(fmt::format(
      "{} is {} and speaks protocol {}, but this is launchlab {} and speaks protocol {}. Install one version of "
      "launchlab in both places.",
      m_host.empty() ? "The worker" : "The worker on " + m_host,
      release.is_string() ? "launchlab " + release.get<std::string>() : "an older launchlab",
      protocol.is_number() ? protocol.dump() : "unknown", LAUNCHLAB_VERSION, protocolVersion));
}

void Connection::throwNotStarted() {
  if (m_host.empty()) throwLost({"Starting"}, m_process->end());
  const std::string ending = m_process->end();
  throw WorkerLost(explainFailedStart(m_host, ending, m_process->errors()));
}

void Connection::throwLost(const Progress& during, const std::string& ending) {
  if (m_host.empty())
    throw WorkerLost(fmt::format("The worker process ended unexpectedly ({}) at: {}. The next run starts a new one.",
                                 ending, during.activity));
  throw WorkerLost(
      fmt::format("The connection to {} was lost ({}) at: {}. Results so far are kept, and the next run reconnects.{}",
                  m_host, ending, during.activity, quoteErrors(m_host, m_process->errors())));
}

/// A dead link is as silent as an endless kernel. A worker that can still be reached ends, without a word, when its
/// input closes.
void Connection::requireLiveLink(const Progress& during, const Control& control) {
  const Descriptor& channel = m_process->channel();
  shutdown(channel.get(), SHUT_WR);
  const Stopwatch waited;
  while (!channel.waitReadable(stopPollMilliseconds))
    if (waited.seconds() > farewellSeconds) throwLost(during, m_process->end());
  if (control.stop.stop_requested()) throw Interrupted(false, during);
  if (receive(channel)) throwLost(during, "it stalled for longer than the timeout");
  if (const std::string ending = m_process->end(farewellPatience); ending != "exit status 0") throwLost(during, ending);
}

Message Connection::ask(Message request, const Control& control, double timeoutSeconds) {
  const Descriptor& channel = m_process->channel();
  const auto hangUp = hangUpOnStop(channel, control);
  send(channel, request);
  request = {};  // a job of many buffers is as large as its answer
  Progress last{"Starting"};
  Stopwatch sinceLast;
  while (true) {
    if (control.stop.stop_requested()) throw Interrupted(false, last);
    if (!channel.waitReadable(stopPollMilliseconds)) {
      if (last.kernelsRunning && timeoutSeconds > 0 && sinceLast.seconds() > timeoutSeconds) {
        if (!m_host.empty() && !m_host.starts_with(slurmPrefix)) requireLiveLink(last, control);
        throw Interrupted(true, last);
      }
      continue;
    }
    std::optional<Message> message = receive(channel);
    if (!message && control.stop.stop_requested()) throw Interrupted(false, last);
    if (!message) throwLost(last, m_process->end());
    if (message->type != MessageType::Progress) return std::move(*message);
    const std::string before = last.activity;
    last = progressIn(*message);
    sinceLast = {};
    if (control.report && last.activity != before) control.report(last);
  }
}

}  // namespace launchlab::engine
