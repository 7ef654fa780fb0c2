#pragma once

#include <span>

#include "core/sim/machine.h"

/// Proves that threads can never end. It assumes that every register keeps the value that it has now, follows each
/// branch that this allows, and drops the assumption wherever an instruction on the way could break it. A thread that
/// still reaches no exit is stuck, whatever else its loop counts or writes.
namespace launchlab::sim {

/// Of one cluster, whatever other blocks do.
bool loopsForever(std::span<const std::unique_ptr<Block>> cluster);

struct Waits {
  bool inSomeBlock = false;
  bool inEveryBlock = true;
};
/// Where there is a thread that never ends unless a block other than these writes to memory.
Waits endlessWaits(std::span<const std::unique_ptr<Block>> blocks);

/// Says where their threads are, and returns true.
bool reportHang(std::span<const std::unique_ptr<Block>> blocks, const char* reason);

}  // namespace launchlab::sim
