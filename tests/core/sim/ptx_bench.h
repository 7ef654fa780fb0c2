#pragma once

#include "core/sim/virtual_gpu.h"
#include "tests/support/matchers.h"

namespace launchlab::test {

/// A virtual GPU, and kernels written in PTX.
class PtxBench {
 public:
  /// The kernel is `k`. Its body finds two pointers in %a and %b, and its thread's number in %t, and in the grid in %i.
  /// %ai and %bi point to the thread's own words.
  sim::LoadedModule& load(const std::string& body, const std::string& declarations = "") {
    return gpu.load(".version 8.0\n.target sm_80\n.address_size 64\n" + declarations + R"(
      .visible .entry k(.param .u64 a, .param .u64 b) {
        .reg .u64 %a, %b, %ai, %bi, %rd<8>;
        .reg .u32 %t, %i, %r<8>;
        .reg .pred %p<4>;
        ld.param.u64 %a, [a];
        ld.param.u64 %b, [b];
        mov.u32 %t, %tid.x;
        mad.lo.u32 %i, %ctaid.x, %ntid.x, %t;
        mad.wide.u32 %ai, %i, 4, %a;
        mad.wide.u32 %bi, %i, 4, %b;
      )" + body + "\nret;\n}",
                    {"k.ptx"});
  }

  std::unique_ptr<sim::KernelRun> start(sim::LoadedModule& module, uint64_t a, uint64_t b = 0, uint64_t threads = 1,
                                        uint64_t blocks = 1) {
    return gpu.start(module.kernel("k"),
                     {{.grid = {blocks, 1, 1}, .block = {threads, 1, 1}}, {bytesOf(a), bytesOf(b)}});
  }

  /// The messages of its findings.
  std::vector<std::string> run(sim::LoadedModule& module, uint64_t a, uint64_t b = 0, uint64_t threads = 1,
                               uint64_t blocks = 1) {
    start(module, a, b, threads, blocks)->run();
    return messages();
  }

  std::vector<std::string> messages() {
    std::vector<std::string> all;
    for (const Finding& finding : gpu.takeFindings()) all.push_back(finding.message);
    return all;
  }

  uint64_t allocate(const std::string& name, uint64_t words) { return gpu.memory().allocate(name, words * 4).address; }

  std::vector<uint32_t> wordsAt(uint64_t address, size_t count = 1) {
    std::vector<uint32_t> words(count);
    gpu.memory().read({reinterpret_cast<char*>(words.data()), count * 4}, address);
    return words;
  }

  static std::string bytesOf(uint64_t value) { return {reinterpret_cast<const char*>(&value), sizeof value}; }

  sim::VirtualGpu gpu;
};

}  // namespace launchlab::test
