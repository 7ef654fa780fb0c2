// A program to watch where there is no GPU. Each argument is a step, such as "launch=2048".
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <functional>
#include <map>
#include <string>
#include <thread>
#include <vector>

#include "tests/support/fake_cupti/library.h"

namespace launchlab::test {
namespace {

constexpr uint64_t deviceAddress = 0x7100'0000'0000;
thread_local int lastError = 0;
uint64_t argument = deviceAddress;

template <class Parameters, class Body>
int call(const char* name, const Parameters& parameters, const Body& body) {
  const char* symbol = "_ZN4demo5scaleIfEEvPT_";
  errno = EDOM;
  announceCall(name, &parameters, nullptr, symbol);
  if (errno != EDOM) std::puts("errno was changed");
  const int result = body();
  announceCall(name, &parameters, &result, symbol);
  return result;
}

void launch(uint32_t threads, uint32_t blocks = 264) {
  static int function = 0;
  const std::array block = threads > 1024 ? std::array{threads / 32, 32U, 1U} : std::array{threads, 1U, 1U};
  void* arguments = &argument;
  lastError = call("cudaLaunchKernel", cupti::RuntimeLaunch{}, [&] {
    return call(
        "cuLaunchKernel_ptsz",
        cupti::DriverLaunch{reinterpret_cast<CUfunction>(&function), {blocks, 1, 1}, block, 0, nullptr, &arguments},
        [&] { return threads > 1024 ? 1 : 0; });
  });
}

void allocate(size_t bytes, int answer = 0) {
  call("cuMemAlloc_v2", cupti::Allocate{&deviceAddress, bytes}, [&] { return answer; });
}

void upload(const void* from, size_t bytes, size_t offset = 0) {
  call("cuMemcpyHtoD_v2", cupti::Copy{deviceAddress + offset, reinterpret_cast<uintptr_t>(from), bytes}, [&] {
    for (size_t i = 0; i < bytes; i += 512) static_cast<const volatile char*>(from)[i];
    return 0;
  });
}

void allocateWithRuntime(uint32_t bytes) {
  call("cudaMalloc", 0,
       [&] { return call("cuMemAlloc_v2", cupti::Allocate{&deviceAddress, bytes}, [] { return 0; }); });
}

void copyRows(uint32_t pitch) {
  constexpr size_t width = 200;
  constexpr size_t padded = 512;
  call("cuMemAllocPitch_v2", cupti::AllocatePitch{&deviceAddress, &padded, width, 8}, [] { return 0; });
  call("cudaMemcpy2D", cupti::Copy2D{deviceAddress, pitch, 0, width, width, 8}, [&] { return pitch < width ? 12 : 0; });
}

char* pointerAt(uint64_t address) { return reinterpret_cast<char*>(address); }  // NOLINT(performance-no-int-to-ptr)

/// Two readable pages, then one that is not, then another that is.
char* guardedPages() {
  const size_t page = sysconf(_SC_PAGESIZE);
  auto* pages = static_cast<char*>(mmap(nullptr, 4 * page, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  mprotect(pages + (2 * page), page, PROT_NONE);
  return pages;
}

void launchFromThreads(uint32_t each) {
  std::vector<std::jthread> threads;
  threads.reserve(4);
  for (int thread = 0; thread < 4; ++thread)
    threads.emplace_back([each] {
      for (uint32_t i = 0; i < each; ++i) launch(256);
    });
}

void printPeakKibibytes(uint32_t /*unused*/) {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  std::printf("%ld\n", usage.ru_maxrss);
}

void perform(const std::string& step, uint32_t number) {
  // Even numbers, each of which looks like one of malloc's headers.
  static const std::vector<uint64_t> array(1000, 48);
  const std::map<std::string, std::function<void(uint32_t)>> steps{
      {"launch", [](uint32_t threads) { launch(threads); }},
      {"threads", launchFromThreads},
      {"vary",
       [](uint32_t count) {
         for (uint32_t i = 0; i < count; ++i) launch(256, i + 1);
       }},
      {"stopped-early",
       [](uint32_t threads) {
         call("cudaLaunchKernel", cupti::RuntimeLaunch{nullptr, {1, 1, 1}, {threads, 1, 1}}, [] { return 9; });
       }},
      {"check", [](uint32_t) { call("cudaGetLastError", 0, [] { return lastError; }); }},
      {"sync", [](uint32_t answer) { call("cuCtxSynchronize_v2", 0, [&] { return static_cast<int>(answer); }); }},
      {"allocate", [](uint32_t bytes) { allocate(bytes); }},
      {"exhaust", [](uint32_t bytes) { allocate(bytes, 2); }},
      {"upload", [](uint32_t bytes) { upload(array.data(), bytes); }},
      {"upload-rest", [](uint32_t done) { upload(&array[done / 8], 8000 - done, done); }},
      {"upload-pages", [](uint32_t pages) { upload(guardedPages(), pages * sysconf(_SC_PAGESIZE)); }},
      {"malloc", allocateWithRuntime},
      {"free", [](uint32_t) { call("cuMemFree_v2", deviceAddress, [] { return 0; }); }},
      {"free-on-host", [](uint32_t) { std::free(pointerAt(argument)); }},
      {"pass-host", [](uint32_t) { argument = reinterpret_cast<uintptr_t>(array.data()); }},
      {"pass-null", [](uint32_t) { argument = 0; }},
      {"touch", [](uint32_t offset) { pointerAt(argument)[offset] = 1; }},
      {"abort", [](uint32_t) { std::abort(); }},
      {"memset",
       [](uint32_t value) {
         call("cudaMemset", cupti::Memset{deviceAddress, static_cast<int>(value), 64}, [] { return 0; });
       }},
      {"rows", copyRows},
      {"resident", printPeakKibibytes},
      {"fork",
       [](uint32_t) {
         if (fork() == 0) {
           launch(2048);
           _exit(0);
         }
         wait(nullptr);
       }},
      {"wait", [](uint32_t seconds) { sleep(seconds); }},
      {"exit", [](uint32_t status) { std::exit(static_cast<int>(status)); }}};
  steps.at(step)(number);
  std::fflush(stdout);
}

}  // namespace
}  // namespace launchlab::test

int main(int argc, char** argv) {
  launchlab::test::startFakeCuda();
  for (const std::string& word : std::vector<std::string>(argv + 1, argv + argc)) {
    const size_t equals = word.find('=');
    launchlab::test::perform(word.substr(0, equals),
                             equals == std::string::npos ? 0 : std::stoul(word.substr(equals + 1)));
  }
}
