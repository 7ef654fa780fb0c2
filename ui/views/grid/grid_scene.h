#pragma once

#include "core/base/finding.h"
#include "core/report/block_needs.h"
#include "core/report/coverage.h"
#include "ui/widgets/drawing.h"

namespace launchlab {

/// All that the Grid view draws.
struct GridScene {
  cuda::Device device;
  LaunchConfig config;
  cuda::KernelFacts facts;
  /// This launch's broken rules, causes first.
  Findings broken;
  std::optional<report::Coverage> coverage;
  report::SharedParts shared;
  /// As the experiment writes them; empty for a plain number.
  std::array<std::string, 3> gridFormulas;
  std::array<std::string, 3> blockFormulas;

  [[nodiscard]] cuda::LaunchOnCard launch() const { return {config, facts, &device}; }
  /// The first of these kinds; null when none is broken.
  [[nodiscard]] const Finding* find(std::initializer_list<FindingKind> kinds) const;
};

/// A rule on an axis of the grid or the block that is broken.
struct AxisFault {
  size_t axis = 0;
  /// "grid.y"
  QString name;
  uint64_t value = 0;
  /// The most, or for a value of zero the least.
  uint64_t limit = 0;
  QString headline;
  /// Follows the limit, to say where it comes from.
  QString working;
  Mark mark = Mark::Bad;
};
std::optional<AxisFault> axisFaultOf(const QString& owner, const Dim3& size, const Dim3& limits,
                                     const std::array<std::string, 3>& formulas);
/// Writes a headline at the top of `area`: the fault's, with its axis against its limit, if there is one. Returns what
/// is left below.
QRectF drawHeadline(Drawing& drawing, QRectF area, const QString& headline, Mark mark,
                    const std::optional<AxisFault>& fault);

/// Each draws downwards from the top of `area`, filling it or going further where its words need that.
void drawBlocksOverData(Drawing& drawing, const QRectF& area, const GridScene& scene);
void drawWarps(Drawing& drawing, const QRectF& area, const GridScene& scene);
/// From the top of the drawing, across its width.
void drawSm(Drawing& drawing, const GridScene& scene);

void drawGridScene(Drawing& drawing, const GridScene& scene);

}  // namespace launchlab
