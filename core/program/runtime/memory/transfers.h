#pragma once

#include "core/base/arithmetic.h"
#include "core/program/runtime/call.h"
#include "core/program/runtime/streams/work.h"

namespace launchlab::runtime {

/// Rows of bytes, in slices. A plain copy or fill has one row.
struct Extent {
  uint64_t width = 0;
  uint64_t rows = 1;
  uint64_t slices = 1;

  [[nodiscard]] uint64_t bytes() const { return saturatingMultiply(width, saturatingMultiply(rows, slices)); }
};

/// One side of a copy, or the target of a fill.
struct Pitched {
  uint64_t address = 0;
  /// The bytes from row to row, and from slice to slice.
  uint64_t pitch = 0;
  uint64_t slicePitch = 0;

  Pitched() = default;
  Pitched(const void* pointer, uint64_t rowStep = 0, uint64_t sliceStep = 0)
      : address(reinterpret_cast<uint64_t>(pointer)), pitch(rowStep), slicePitch(sliceStep) {}

  /// From its first byte to just after its last.
  [[nodiscard]] uint64_t span(const Extent& extent) const {
    return saturatingAdd(extent.width, saturatingAdd(saturatingMultiply(extent.rows - 1, pitch),
                                                     saturatingMultiply(extent.slices - 1, slicePitch)));
  }
};

struct Copy {
  Pitched to;
  Pitched from;
  Extent extent;
  cudaMemcpyKind kind = cudaMemcpyDefault;
};

struct Fill {
  Pitched to;
  Extent extent;
  uint32_t value = 0;
  /// 1, 2 or 4. The extent's width is still in bytes.
  uint32_t valueBytes = 1;
};

/// Each checks it, refuses the call as CUDA would, and fills in the step. Host memory is read when the work runs, as a
/// graph's node does.
Work copyWork(Call& call, const Copy& copy);
Work fillWork(Call& call, const Fill& fill);
Copy copyOf(Call& call, const cudaMemcpy3DParms& parameters);
/// Where a copy to or from a variable starts. Refuses the call unless it is one, and holds the bytes.
void* symbolAddress(Call& call, const void* symbol, uint64_t offset, uint64_t bytes);

/// All that cudaMemcpy or cudaMemcpyAsync does.
void submitCopy(Call& call, const Copy& copy, cudaStream_t stream, bool isAsync);
void submitFill(Call& call, const Fill& fill, cudaStream_t stream, bool isAsync);

}  // namespace launchlab::runtime
