#pragma once

#include "core/sim/code.h"
#include "core/sim/decode/loaded_module.h"
#include "core/sim/decode/names.h"
#include "core/sim/ptx/statement.h"

namespace launchlab::sim {

/// Hears of each statement once it has become the instructions from `first` to the end of the code so far.
using StatementSink = std::function<void(const ptx::Statement&, uint32_t first)>;

/// What the PTX's names became, for reading its debug information.
struct DecodedNames {
  /// Each one's pc.
  std::map<std::string, uint32_t, std::less<>> labels;
  /// By each function's entry.
  std::map<uint32_t, Meanings> meanings;
  /// By pc: its .loc gives a line of the user's.
  std::vector<bool> hasOwnLine;
};

/// Decodes a kernel and what it can reach. An instruction that cannot be simulated says so when it is reached.
void decodeAlone(LoadedModule& module, std::string_view kernel, Code& code, const StatementSink& decoded,
                 DecodedNames* names = nullptr);
/// The same with the kernels that it can launch, of whose statements `decoded` does not hear.
void decodeKernel(LoadedModule& module, std::string_view kernel, Code& code, const StatementSink& decoded = {});

/// An unrolled loop loads from one address register at many constant offsets. This marks the loads that can take over
/// the footprint of an earlier one in the same straight run of code.
void markAddressReuse(Code& code);

/// Fills Code::readBeforeWritten.
void findUnsetRegisters(Code& code);

/// Follows loaded values for the race check. It marks the load and the store of each read-modify-write. And where a
/// value may be discarded, as a clamped load's is, it moves the load's check to the instructions that use it.
void followLoadedValues(Code& code);

}  // namespace launchlab::sim
