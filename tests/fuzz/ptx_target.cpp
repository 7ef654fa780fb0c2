#include "core/sim/decode/decoder.h"
#include "core/sim/side_by_side/stretches.h"
#include "tests/fuzz/targets.h"

namespace launchlab::fuzz {

void ptx(std::string_view input) {
  accepts([&] {
    sim::GlobalMemory memory;
    sim::LoadedModule module(std::string(input), {"a.cu"}, memory);
    for (const auto& variable : module.ptx().variables()) accepts([&] { module.addressOf(variable.first); });
    for (const auto& function : module.ptx().functions()) {
      sim::Code code;
      if (!function.second.isKernel) continue;
      accepts([&] {
        decodeKernel(module, function.first, code);
        followLoadedValues(code);
        const sim::Stretches stretches(code);
      });
    }
  });
}

}  // namespace launchlab::fuzz
