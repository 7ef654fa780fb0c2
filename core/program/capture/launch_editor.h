#pragma once

#include <set>

#include "core/program/capture/launch_in_source.h"
#include "core/program/capture/source_texts.h"
#include "core/program/capture/written_launch.h"

namespace launchlab::program::capture {

/// What a run has shown of a launch that was found in its source.
struct LaunchAsRun {
  LaunchAsRun(ProgramSources itsSources, const DeviceRecord& record, const ProgramLaunch& launch, WrittenLaunch found);

  ProgramSources sources;
  WrittenLaunch written;
  KnownValues known;
  std::string kernel;
  LaunchConfig config;
  std::vector<std::optional<int64_t>> integers;
  /// What else was launched from that place.
  std::vector<LaunchConfig> others;
};

/// Changes a launch in a copy of the source, a part at a time, and reads it again after each to see what came of it.
/// Its calls throw an InputError with the reason for a change that cannot be made with certainty.
class LaunchEditor {
 public:
  LaunchEditor(const LaunchAsRun& asRun, const experiment::UnsavedFiles& now);

  void setConstants(const experiment::Parameters& parameters);
  void configure(const LaunchConfig& wanted);
  /// The launch that the program is written to make with this block. Nothing unless its grid is divided by the block.
  std::optional<LaunchConfig> followBlock(const Dim3& block);
  /// Halves a constant that both the block and the kernel are made from, until the block has at most so many threads.
  Fix shrinkTile(uint64_t mostThreads);

  [[nodiscard]] SourceEdits edits() const { return m_texts.edits(); }

 private:
  enum class Part : uint8_t { Grid, Block };

  void read();
  void apply(const std::vector<Splice>& splices);
  /// Takes the splices back unless they give that axis of the grid this size.
  bool tryForGrid(const std::vector<Splice>& splices, size_t axis, uint64_t size);
  [[nodiscard]] std::optional<uint64_t> valueNow(const Term& now, const Term& before, uint64_t ran) const;
  [[nodiscard]] std::optional<uint64_t> sizeNow(Part part, size_t axis) const;
  [[nodiscard]] std::optional<uint64_t> sharedNow() const;

  void setBlock(const Dim3& block);
  [[nodiscard]] bool mayRedefineForBlock(const Term& reference, size_t axis, const Dim3& block) const;
  void setGrid(const LaunchConfig& wanted, const Dim3& blockBefore);
  [[nodiscard]] std::vector<Splice> respeltDivision(size_t axis, uint64_t before, uint64_t after) const;
  [[nodiscard]] std::string sizeToCover(size_t axis, const LaunchConfig& wanted) const;
  [[nodiscard]] bool isSeenAt(const std::string& name, const Term& place) const;
  static void requireReplaceable(const Term& term, const Span& span);
  [[nodiscard]] const Term* placeOfValue(const Term& term) const;
  void replaceWhole(Part part, const Dim3& size);
  void requireOneSize(Part part, size_t axis) const;
  void setShared(uint64_t bytes);
  [[nodiscard]] bool optsIn(uint64_t bytes) const;
  void optIn(uint64_t bytes);

  const LaunchAsRun& m_asRun;
  SourceTexts m_texts;
  WrittenLaunch m_launch;
  /// The block as the source had it before it was changed, where that was a name.
  std::array<std::string, 3> m_blockNames;
  /// Constants of the kernel that the caller has settled.
  std::set<std::string> m_settled;
};

}  // namespace launchlab::program::capture
