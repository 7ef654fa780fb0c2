#pragma once

#include "core/program/runtime/memory/transfers.h"
#include "core/program/runtime/source/call_source.h"

// Sizes, pitches and values that CUDA takes, but that the source shows cannot be what was meant.

namespace launchlab::runtime {

struct DeviceTransfer {
  AllocationHistory::Transfer kind;
  Allocation& allocation;
  Pitched place;
  Extent extent;
  /// Of the call's argument for the size.
  size_t sizePosition;
  /// What its device pointer points to.
  HostType element;
  /// Null for a fill.
  const Pointee* otherSide = nullptr;
};

/// The finding is withdrawn if the allocation turns out to be taken in parts.
void checkShortTransfer(Call& call, const DeviceTransfer& transfer);
/// The bytes are copied as they are, whatever the two pointers' types.
void checkElementTypes(Call& call, const Argument& device, const Argument& host);
void checkPitch(Call& call, Allocation& allocation, const Pitched& place, const Extent& extent);
void checkFillValue(Call& call, const Allocation& allocation, const Fill& fill, size_t position);
void checkEmptyFill(Call& call, const Fill& fill, size_t valuePosition);

/// Where its size looks like a count of elements, or has the wrong sizeof. That is no mistake until it is overrun. The
/// limit is the size that was probably meant.
std::optional<Finding> shortAllocation(const Allocation& allocation);

}  // namespace launchlab::runtime
