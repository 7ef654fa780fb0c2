#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "core/sim/machine.h"

namespace launchlab::sim {

/// Spares a launch that repeats an earlier one with the same inputs. The simulator is deterministic, so a launch that
/// would read the same bytes would write the same bytes.
///
/// That is known for nothing when the launch does not read what it writes, and nobody has written its memory since.
/// Otherwise its second time is studied: what it finds is hashed and what it leaves is copied, if that costs little
/// beside running it.
class Repeats {
 public:
  struct Outcome {
    uint64_t instructions = 0;
    std::vector<LineCost> costs;
    std::string printed;
  };

  /// `identity` must tell the kernel, its configuration and its arguments. Either it leaves memory, and each region's
  /// `use`, as the launch would, or it returns null and the launch must run.
  const Outcome* replay(const std::string& identity, GlobalMemory& memory);
  /// For the launch that replay() last turned down, once all its blocks have run with no fault.
  void learn(const std::string& identity, const Machine& machine, std::string printed);

 private:
  struct Part {
    uint64_t address = 0;
    uint64_t number = 0;
    RegionUse use;
    /// At which it holds what the launch left.
    uint64_t version = 0;
    /// What it left is also what it needs.
    bool isSteady = false;
    /// The rest is empty unless it was studied. First hashes, and then its output where that differs from before.
    std::string input;
    std::string outputBefore;
    std::string outputAfter;
    std::string bytes;
    std::vector<Definedness> states;
  };
  struct Entry {
    std::vector<Part> parts;
    Outcome outcome;
    /// Launches that never match are studied ever more seldom.
    uint64_t misses = 0;
    bool isBeingStudied = false;

    [[nodiscard]] uint64_t bytesHeld() const;
  };
  enum class Match : uint8_t { No, AsLeft, AsFound };

  static Match matchOf(const Part& part, const Region* region);
  static void restore(const Part& part, Region& region);
  static void study(Entry& entry, GlobalMemory& memory);
  static void finishStudy(Part& part, const Part& before, const Region& region);

  std::unordered_map<std::string, Entry> m_entries;
  uint64_t m_bytesHeld = 0;
};

}  // namespace launchlab::sim
