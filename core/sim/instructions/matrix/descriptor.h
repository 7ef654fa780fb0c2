#pragma once

#include "core/sim/checks/in_flight.h"
#include "core/sim/instructions/matrix/fragment.h"

namespace launchlab::sim::matrix {

/// Reads one warp's part of a wgmma's factors from shared memory, with every check. A bad descriptor gives zeros.
class DescribedFactors {
 public:
  DescribedFactors(Warp& warp, const Instruction& instruction, SpoiltLines& spoilt)
      : m_warp(warp),
        m_instruction(instruction),
        m_product(std::bit_cast<Product>(instruction.flags)),
        m_spoilt(spoilt),
        m_operation(warp, 0, instruction, Queue::Wgmma) {}

  /// The slot holds the descriptor.
  void readA(Slot descriptor, char* rows);
  void readB(Slot descriptor, char* columns);

 private:
  struct Factor {
    char name;
    unsigned firstLine;
    unsigned lines;
    unsigned lineBytes;
    /// In memory, neighbouring lines lie side by side, rather than a line's own elements.
    bool isTransposed;
  };

  void read(Slot descriptor, const Factor& factor, char* packed);
  /// These take the offsets of its 16-byte pieces in the array.
  void noteAccesses(Region& array, std::span<const uint32_t> offsets, uint32_t rows);
  void followUndefined(const Region& array, const Factor& factor, std::span<const uint32_t> offsets);
  void reportOutside(const Factor& factor, uint64_t descriptor, const Region* array, int64_t offset);

  Warp& m_warp;
  const Instruction& m_instruction;
  Product m_product;
  SpoiltLines& m_spoilt;
  AsyncOperation m_operation;
};

}  // namespace launchlab::sim::matrix
