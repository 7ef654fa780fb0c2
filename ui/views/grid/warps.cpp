#include "ui/findings.h"
#include "ui/text.h"
#include "ui/views/grid/grid_scene.h"
#include "ui/widgets/ruler.h"

namespace launchlab {
namespace {

/// A limit on the number of threads in a block.
struct ThreadLimit {
  uint64_t threads = saturated;
  QString name;
  QString headline;
  Mark mark = Mark::None;
};

QString threadsInWords(const Dim3& block) {
  return (axesUsed(block) > 1 ? qt(formatDim(block)) + " = " : "") + qt(counted(volume(block), "thread"));
}

ThreadLimit brokenLimit(const GridScene& scene) {
  const Finding* finding = scene.find({FindingKind::BlockThreads, FindingKind::Registers, FindingKind::LaunchBounds});
  if (finding == nullptr) return {};
  const QString threads = threadsInWords(scene.config.block);
  const uint64_t limit = finding->limit.value_or(0);
  if (finding->kind == FindingKind::BlockThreads)
    return {limit, "limit " + commas(limit), threads + "; a block's limit is " + commas(limit), Mark::Bad};
  if (finding->kind == FindingKind::LaunchBounds)
    return {limit, "bound " + commas(limit), threads + "; the kernel's __launch_bounds__ allow " + commas(limit),
            Mark::Bad};
  const uint64_t allowed = cuda::threadsAllowedByRegisters(scene.facts, scene.device);
  return {
      allowed, "registers run out at " + commas(allowed),
      QString("%1 at %2%3 registers each; there are enough for %4")
          .arg(threads, scene.facts.registersEstimated ? "about " : "", commas(scene.facts.registers), commas(allowed)),
      markOf(finding->severity)};
}

/// Each warp is a column of 32 lanes.
void drawColumns(Drawing& drawing, const Ruler& ruler, uint64_t threads, uint64_t limit) {
  const Colors& palette = drawing.palette();
  const QRectF& band = ruler.band;
  const double laneHigh = band.height() / warpSize;
  for (uint64_t warp = 0; warp < ceilDiv(threads, warpSize); ++warp) {
    const uint64_t first = warp * warpSize;
    const uint64_t active = std::min(threads - first, warpSize);
    const uint64_t allowed = std::min(limit - std::min(limit, first), active);
    const QRectF column = ruler.span(real(warp), real(warp + 1));
    const auto lanes = [&](uint64_t from, uint64_t to) {
      return QRectF(column.left(), band.top() + (real(from) * laneHigh), column.width() - (column.width() > 12 ? 3 : 1),
                    real(to - from) * laneHigh);
    };
    drawing.fill(lanes(0, allowed), blend(palette.accent, palette.base, 0.3));
    drawing.fill(lanes(allowed, active), palette.bad);
    drawing.hatch(lanes(active, warpSize), palette.muted);
    drawing.hover(column, QString("Warp %1: threads %2 to %3%4")
                              .arg(commas(warp), commas(first), commas(first + active - 1),
                                   active == warpSize ? "" : ", and " + qt(counted(warpSize - active, "idle lane"))));
  }
  if (laneHigh < 2.5) return;
  const QColor seam(palette.base.red(), palette.base.green(), palette.base.blue(), 130);
  for (uint64_t lane = 1; lane < warpSize; ++lane)
    drawing.fill({band.left(), band.top() + (real(lane) * laneHigh), band.width(), 1}, seam);
}

std::vector<Swatch> legendOf(const Drawing& drawing, uint64_t threads, uint64_t limit) {
  const Colors& palette = drawing.palette();
  const uint64_t warps = ceilDiv(threads, warpSize);
  std::vector<Swatch> swatches{
      {blend(palette.accent, palette.base, 0.3), qt(counted(warps, "warp")) + "; a column is 32 lanes"}};
  if (threads > limit) swatches.push_back({palette.bad, qt(counted(threads - limit, "thread")) + " over"});
  if (threads % warpSize != 0 && threads != saturated)
    swatches.push_back({palette.muted, qt(counted(warpSize - (threads % warpSize), "idle lane")), true});
  return swatches;
}

}  // namespace

void drawWarps(Drawing& drawing, const QRectF& area, const GridScene& scene) {
  const double line = drawing.line();
  const uint64_t threads = volume(scene.config.block);
  const ThreadLimit limit = brokenLimit(scene);
  std::optional<AxisFault> fault =
      axisFaultOf("block", scene.config.block, scene.device.limits.block, scene.blockFormulas);
  // For a block in one line, the limit on x and that on threads are the same line.
  if (fault && fault->value == threads && fault->limit == limit.threads) fault.reset();

  const QString headline =
      limit.mark != Mark::None ? limit.headline : "One block: " + threadsInWords(scene.config.block);
  QRectF rest = drawHeadline(drawing, area, headline, limit.mark, fault);
  if (threads == 0) {
    drawing.write(rest.topLeft(), rest.width(), "The block has no threads, and so no warps.", drawing.muted());
    return;
  }

  Drawing legend = drawing.blank();
  const double legendHigh =
      drawLegend(legend, {rest.left(), 0}, rest.width(), legendOf(drawing, threads, limit.threads));
  if (threads > limit.threads) rest.setTop(rest.top() + (line * 1.2));
  const double warps = real(ceilDiv(threads, warpSize));
  const QRectF band(rest.topLeft(),
                    QSizeF(rest.width(), std::max(rest.height() - legendHigh - (line * 0.3), line * 1.4)));
  const Ruler ruler(band, std::max(warps, 8.0));
  const double allowedWarps = real(limit.threads) / warpSize;
  const bool showsEach = warps * 3 <= band.width();
  if (showsEach) {
    drawColumns(drawing, ruler, threads, limit.threads);
  } else {
    drawing.fill(band, blend(drawing.palette().accent, drawing.palette().base, 0.3));
    if (threads > limit.threads) drawExcess(drawing, ruler.excess(allowedWarps, warps));
    drawing.hover(band, "Too many warps to draw one by one");
  }
  if (threads > limit.threads)
    drawLimit(drawing, band, showsEach ? ruler.at(allowedWarps) : ruler.limitAt(allowedWarps, warps), limit.name);
  drawing.place(legend, band.bottom() + (line * 0.3));
}

}  // namespace launchlab
