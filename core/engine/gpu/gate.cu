// Holds the stream until the host has queued the work to be timed, so that launch latency is not part of the time.
// Laid out as GateState is on the host.
struct GateState {
  volatile int open;
  int gaveUp;
  float clockMhz;
};

__device__ unsigned long long nanoseconds() {
  unsigned long long now;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  return now;
}

// The timer may tick only once a microsecond, so intervals start and end on a tick.
__device__ unsigned long long nextTick() {
  const unsigned long long before = nanoseconds();
  unsigned long long now = before;
  while (now == before) now = nanoseconds();
  return now;
}

extern "C" __global__ void launchlab_gate(GateState* state) {
  constexpr unsigned long long shortest = 10'000, longest = 100'000'000;
  const unsigned long long start = nextTick();
  const long long firstCycle = clock64();
  while (nanoseconds() - start < shortest) {
  }
  const unsigned long long waited = nextTick() - start;
  state->clockMhz = 1e3f * float(clock64() - firstCycle) / float(waited);
  while (!state->open && nanoseconds() - start < longest) {
  }
  state->gaveUp = !state->open;
}
