#include "core/program/runtime/streams/host_time.h"

#include <sys/resource.h>

#include <ctime>

namespace launchlab::runtime {

HostTime::HostTime() {
  rusage usage{};
  getrusage(RUSAGE_THREAD, &usage);
  m_sleeps = usage.ru_nvcsw;
  timespec used{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
  m_processor = std::chrono::seconds(used.tv_sec) + std::chrono::nanoseconds(used.tv_nsec);
}

HostTime::Clock::duration HostTime::spent() const {
  const HostTime now;
  return now.m_sleeps != m_sleeps ? now.m_wall - m_wall : now.m_processor - m_processor;
}

}  // namespace launchlab::runtime
