#include "core/engine/sweep/compile_hosts.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/engine/sweep/executor_pool.h"
#include "core/engine/sweep/sweep_gpus.h"

namespace launchlab::engine {
namespace {

constexpr size_t mostCompilers = 64;
constexpr size_t compilersOnARemoteHost = 8;

}  // namespace

class CompileHosts::Compiler final : public Executor {
 public:
  Compiler(CompileHosts& hosts, size_t number) : m_hosts(hosts), m_number(number), m_worker(hosts.m_makeExecutor()) {}

  cuda::Program compile(const cuda::CompileRequest& request, const Control& control) override {
    for (int killed = 0;;) {
      try {
        return compileAt(m_hosts.seat(m_number), request, control);
      } catch (const WorkerLost& loss) {
        if (!restarts(control))
          m_hosts.giveUp(*m_host, loss.what());
        else if (++killed == mostWorkersKilled)
          throw UnsupportedError(fmt::format("Compiling it ended {} workers. {}", killed, loss.what()));
      }
    }
  }

  cuda::GpuReport detect(const Control& control) override { return m_worker->detect(control); }
  void prepare(const Job& job, const Control& control) override { m_worker->prepare(job, control); }
  Execution execute(const Job& job, const Control& control) override { return m_worker->execute(job, control); }

 private:
  cuda::Program compileAt(const cuda::Device& gpu, const cuda::CompileRequest& request, const Control& control) {
    if (m_host == gpu.host) return m_worker->compile(request, control);
    m_host = gpu.host;
    m_worker->aimAt(gpu);
    cuda::Program program;
    m_hosts.m_gate.pass(gpu.host, control, [&] { program = m_worker->compile(request, control); });
    return program;
  }

  /// Whether a new worker answers on the host.
  bool restarts(const Control& control) {
    const cuda::CompileRequest nothing{.sources = {.path = "empty.ptx"}};
    for (int attempt = 0; attempt < mostRestarts && !m_hosts.isGivenUp(*m_host); ++attempt) {
      try {
        m_hosts.m_gate.pass(*m_host, control, [&] { m_worker->compile(nothing, control); });
        return true;
      } catch (const WorkerLost&) {
        continue;
      } catch (const std::runtime_error&) {
        return true;  // a refusal is an answer too
      }
    }
    return false;
  }

  CompileHosts& m_hosts;
  size_t m_number;
  std::unique_ptr<Executor> m_worker;
  std::optional<std::string> m_host;
};

CompileHosts::CompileHosts(const std::vector<cuda::Device>& gpus, const cuda::Environment& environment,
                           ExecutorFactory makeExecutor)
    : m_makeExecutor(std::move(makeExecutor)) {
  std::vector<Seat> hosts;
  for (const cuda::Device& gpu : gpus)
    if (std::ranges::none_of(hosts, [&](const Seat& host) { return host.gpu.host == gpu.host; }))
      hosts.push_back({gpu, hostOf(gpu, environment).nvrtcMajor});
  const size_t cores = coreCount();
  for (size_t round = 0; round < mostCompilers; ++round)
    for (const Seat& host : hosts)
      if (round < (host.gpu.host.empty() ? cores : compilersOnARemoteHost)) m_seats.push_back(host);
}

std::vector<cuda::Device> CompileHosts::openSeats() const {
  const auto oldest = std::ranges::min_element(m_seats, {}, &Seat::nvrtcMajor);
  std::vector<cuda::Device> open;
  for (const Seat& seat : m_seats)
    if (seat.nvrtcMajor == oldest->nvrtcMajor && open.size() < mostCompilers) open.push_back(seat.gpu);
  return open;
}

size_t CompileHosts::seats() const {
  const std::lock_guard lock(m_mutex);
  return openSeats().size();
}

cuda::Device CompileHosts::seat(size_t number) const {
  const std::lock_guard lock(m_mutex);
  const std::vector<cuda::Device> open = openSeats();
  if (open.empty()) throw NoWorkerLeft(m_lastLoss);
  return open[number % open.size()];
}

bool CompileHosts::isGivenUp(const std::string& host) const {
  const std::lock_guard lock(m_mutex);
  return std::ranges::none_of(m_seats, [&](const Seat& seat) { return seat.gpu.host == host; });
}

void CompileHosts::giveUp(const std::string& host, const std::string& cause) {
  const std::lock_guard lock(m_mutex);
  std::erase_if(m_seats, [&](const Seat& seat) { return seat.gpu.host == host; });
  m_lastLoss = cause;
}

std::unique_ptr<Executor> CompileHosts::makeCompiler() {
  const std::lock_guard lock(m_mutex);
  return std::make_unique<Compiler>(*this, m_compilers++);
}

}  // namespace launchlab::engine
