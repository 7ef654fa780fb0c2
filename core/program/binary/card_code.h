#pragma once

#include <map>
#include <span>

#include "core/cuda/compile/program.h"
#include "core/program/binary/fat_binary.h"

namespace launchlab::program {

/// What a fat binary has for one card.
struct CardCode {
  /// Every copy that the driver could choose from.
  cuda::CodeTargets builtFor;
  bool runs = false;
  /// The nearest to what the card would run, linked; empty when there is none.
  std::string ptx;
  int ptxArchitecture = 0;
  int binaryArchitecture = 0;
  /// The nearest again; whether the card runs it, and whether ptxas made it from that PTX.
  std::string cubin;
  bool cubinRuns = false;
  bool cubinIsOfPtx = false;
  /// By symbol, from that cubin. Marked as estimated when the card would not run that one.
  std::map<std::string, cuda::KernelFacts> facts;
};

/// With -rdc, `images` are the device linker's, and `parts` has those of each file that it linked.
CardCode codeForCard(int card, std::span<const CodeImage> images, std::span<const std::vector<CodeImage>> parts = {});

}  // namespace launchlab::program
