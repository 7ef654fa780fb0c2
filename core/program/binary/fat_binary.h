#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/cuda/source/code_target.h"

namespace launchlab::program {

/// One copy of a file's device code: PTX or a cubin. It points into its fat binary.
struct CodeImage {
  enum class Packing : uint8_t { None, Lz4, Zstd };

  cuda::CodeTarget target;
  Packing packing = Packing::None;
  std::string_view stored;
  uint64_t unpackedBytes = 0;

  [[nodiscard]] bool isPtx() const { return target.form == cuda::CodeTarget::Form::Ptx; }
  /// Throws an InputError when it is damaged.
  [[nodiscard]] std::string contents() const;
};

/// All of the fat binary that starts here in this process's memory, going by its header.
std::string_view fatBinaryAt(const void* start);

/// Without the kinds that only a linker reads. Nothing is unpacked. Throws an InputError when it is damaged.
std::vector<CodeImage> imagesIn(std::string_view fatBinary);

}  // namespace launchlab::program
