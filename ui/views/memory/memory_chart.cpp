#include "ui/views/memory/memory_chart.h"

#include <algorithm>

#include "core/engine/run/access_cost.h"
#include "ui/text.h"
#include "ui/theme.h"

namespace launchlab {
namespace {

/// A prime, so that blocks in a column of the grid seldom share a colour.
constexpr size_t tintCount = 7;
constexpr size_t rampLength = 32;
constexpr size_t mostRings = 16;
constexpr int64_t mostInRowsOfBanks = 2048;

QString coordinatesText(const Dim3& place, const Dim3& size) {
  if (axesUsed(size) == 1) return QString::number(place[0]);
  QStringList parts;
  for (size_t axis = 0; axis < axesUsed(size); ++axis) parts << QString::number(place[axis]);
  return "(" + parts.join(", ") + ")";
}

const engine::Overrun* findOverrun(const engine::AccessLog& log, int64_t element) {
  const auto found =
      std::lower_bound(log.overruns.begin(), log.overruns.end(), element,
                       [](const engine::Overrun& overrun, int64_t index) { return overrun.index < index; });
  return found != log.overruns.end() && found->index == element ? &*found : nullptr;
}

QString describeTouch(const engine::AccessLog& log, const engine::Touch& touch, const QString& verb) {
  const uint64_t threads = volume(log.block);
  const int line = touch.line < log.lines.size() ? log.lines[touch.line].line : 0;
  return QString("%1 by %2 (warp %3)%4%5")
      .arg(touch.isAtomic != 0 ? "updated atomically" : verb,
           nameOfThread(log, touch.thread() / threads, touch.thread() % threads))
      .arg(touch.thread() % threads / warpSize)
      .arg(line != 0 ? QString(" on line %1").arg(line) : "", touch.othersToo != 0 ? ", and by others after it" : "");
}

QString describeElement(const engine::AccessLog& log, const engine::LoggedArray& array, int64_t element) {
  QStringList lines{nameOfElement(array, element)};
  if (element < 0 || element >= static_cast<int64_t>(experiment::elementCount(array.shape))) {
    lines[0] += element < 0 ? ", before the start" : ", past the end";
    if (const engine::Overrun* overrun = findOverrun(log, element))
      lines << describeTouch(log, overrun->touch, overrun->writes ? "written" : "read");
    return lines.join('\n');
  }
  if (const engine::Touch writer = log.writers.at(element)) lines << describeTouch(log, writer, "written");
  if (const engine::Touch reader = log.readers.at(element)) lines << describeTouch(log, reader, "read");
  if (log.neverWritten.has(element)) lines << "never written";
  if (log.readUndefined.has(element)) lines << "read before anything had written it";
  if (lines.size() == 1) lines << "not touched by this launch";
  return lines.join('\n');
}

/// Pale, so that whatever is wrong stands out against them.
std::array<QRgb, tintCount> tints() {
  const Colors palette = colors();
  const auto pale = [&](const QColor& color, double share) { return blend(color, palette.base, share).rgb(); };
  return {pale(palette.accent, 0.5),
          pale(palette.good, 0.72),
          pale(palette.purple, 0.5),
          pale(palette.accent, 0.78),
          pale(palette.good, 0.45),
          pale(palette.purple, 0.75),
          pale(blend(palette.accent, palette.purple, 0.5), 0.35)};
}

QColor untouchedColor() { return blend(colors().line, colors().base, 0.5); }

std::function<QRgb(int64_t)> colouringOf(const MemoryPicture& picture) {
  std::array<QRgb, rampLength> ramp{};
  for (size_t step = 0; step < rampLength; ++step)
    ramp[step] = blend(blend(colors().accent, colors().good, static_cast<double>(step) / rampLength), colors().base,
                       0.85 - (0.55 * static_cast<double>(step) / rampLength))
                     .rgb();
  return
      [log = picture.log, writes = picture.showsWrites, colouring = picture.colouring, ramp, tints = tints(),
       untouched = untouchedColor().rgb(), count = static_cast<int64_t>(experiment::elementCount(picture.array.shape)),
       threads = static_cast<uint32_t>(volume(picture.log->block))](int64_t element) -> QRgb {
        if (element < 0 || element >= count) return 0;
        const engine::Touch touch = (writes ? log->writers : log->readers).at(element);
        if (!touch) return untouched;
        const uint32_t block = (touch.who - 1) / threads;
        const uint32_t thread = (touch.who - 1) % threads;
        if (colouring == MemoryPicture::Colouring::Thread) return ramp[thread * rampLength / threads];
        return tints[(colouring == MemoryPicture::Colouring::Block ? block : (block * 3) + (thread / warpSize)) %
                     tintCount];
      };
}

/// Overruns are drawn beside the array as far as they do not dwarf it.
void makeRoomForOverruns(Raster& raster, const MemoryPicture& picture, const ElementLayout& layout) {
  const int64_t reach = std::max<int64_t>(layout.rows * 4, 64);
  for (const engine::Overrun& overrun : picture.log->overruns) {
    const auto row = static_cast<int64_t>(raster.placeOf(overrun.index).y());
    if (overrun.index < 0 && picture.slice == 0 && row >= -reach) raster.firstRow = std::min(raster.firstRow, row - 1);
    if (overrun.index > 0 && picture.slice == layout.slices - 1 && row < layout.rows + reach)
      raster.endRow = std::max(raster.endRow, row + 2);
  }
}

Raster::Layer layerOf(const Raster& raster, const std::vector<int64_t>& elements, const QColor& color) {
  const int64_t first = raster.elementAt(0, raster.firstRow);
  const int64_t end = raster.elementAt(0, raster.endRow);
  const auto flags = std::make_shared<experiment::BitSet>();
  for (const int64_t element : elements) {
    if (element < first || element >= end) continue;
    if (flags->empty()) *flags = experiment::BitSet::ofSize(end - first);
    flags->set(element - first);
  }
  return {flags, color, first};
}

void addLayers(Chart& chart, Raster& raster, const MemoryPicture& picture) {
  const std::shared_ptr<const engine::AccessLog>& log = picture.log;
  std::vector<int64_t> overruns;
  overruns.reserve(log->overruns.size());
  for (const engine::Overrun& overrun : log->overruns) overruns.push_back(overrun.index);
  const auto add = [&](const Raster::Layer& layer, const QString& meaning) {
    if (layer.flags->empty()) return;
    raster.layers << layer;
    chart.legend << LegendEntry{layer.color, meaning};
  };
  add(layerOf(raster, picture.warpElements, blend(colors().purple, colors().text, 0.45)), "the warp's");
  add(layerOf(raster, picture.chosenElements, colors().accent), "the chosen thread's");
  // In a race, these only tell which thread happened to go first.
  if (!picture.finding || !picture.finding->otherThread) {
    add({{log, &log->neverWritten}, blend(colors().text, colors().base, 0.15)}, "never written");
    add({{log, &log->readUndefined}, colors().warning}, "read before written");
  }
  add(layerOf(raster, overruns, colors().bad), "out of bounds");
}

QString partyOf(const engine::AccessLog& log, const Dim3& block, const Dim3& thread, std::optional<int> line) {
  return nameOfThread(log, numberAt(block, log.grid), numberAt(thread, log.block)) +
         (line ? QString(", line %1").arg(*line) : "");
}

void addCallouts(Chart& chart, const Raster& raster, const MemoryPicture& picture, const Finding& finding) {
  const int64_t element = finding.index.value_or(0);
  const ElementLayout layout(picture.array.shape);
  QPointF place = raster.placeOf(element);
  const bool isFar =
      place.y() < static_cast<double>(raster.firstRow) || place.y() >= static_cast<double>(raster.endRow);
  if (isFar && element >= 0 && element < layout.count) return;  // it is in another slice
  place.ry() = std::clamp(place.y(), static_cast<double>(raster.firstRow) - 1, static_cast<double>(raster.endRow));

  QString what = nameOfElement(picture.array, element);
  if (finding.kind == FindingKind::OutOfBounds)
    what += QString(" is %1%2")
                .arg(isFar ? "far " : "",
                     element < 0 ? "before the start" : "past its " + commas(layout.count) + " elements");
  if (finding.kind == FindingKind::UninitializedRead) what += " is read before it is written";
  if (finding.kind == FindingKind::Misaligned) what += " starts a misaligned access";
  if (finding.kind == FindingKind::UnwrittenOutput) what = "No thread writes " + what;
  if (finding.kind == FindingKind::Mismatch) what += " differs";
  if (finding.otherThread) what = "A race on " + what;
  if (finding.thread && finding.block)
    what += "\n" + partyOf(*picture.log, *finding.block, *finding.thread, finding.line);
  chart.callouts << Caption{place.x(), place.y(), what, colors().bad};
  if (finding.otherThread && finding.otherBlock)
    chart.callouts << Caption{
        place.x(), place.y(),
        "with nothing to order it against\n" + partyOf(*picture.log, *finding.otherBlock, *finding.otherThread,
                                                       finding.otherLine ? finding.otherLine : finding.line),
        colors().purple};
}

}  // namespace

engine::Touch MemoryPicture::touchAt(int64_t element) const {
  if (const engine::Overrun* overrun = findOverrun(*log, element)) return overrun->touch;
  return element < 0 ? engine::Touch{} : (showsWrites ? log->writers : log->readers).at(element);
}

QString nameOfThread(const engine::AccessLog& log, uint64_t block, uint64_t thread) {
  return QString("thread %1 of block %2")
      .arg(coordinatesText(coordinatesOf(thread, log.block), log.block),
           coordinatesText(coordinatesOf(block, log.grid), log.grid));
}

QString nameOfElement(const engine::LoggedArray& array, int64_t element) {
  const bool isInside = element >= 0 && element < static_cast<int64_t>(experiment::elementCount(array.shape));
  return qt(array.name) + (isInside ? qt(experiment::formatIndex(array.shape, element)) : QString("[%1]").arg(element));
}

ElementLayout layoutOf(const engine::LoggedArray& array) {
  ElementLayout layout(array.shape);
  if (array.space == engine::LoggedArray::Space::Shared && array.elementBytes == bankBytes && layout.isWrapped &&
      layout.count <= mostInRowsOfBanks && layout.columns > bankCount) {
    layout.columns = bankCount;
    layout.rows = (layout.count + bankCount - 1) / bankCount;
  }
  return layout;
}

Chart memoryChart(const MemoryPicture& picture) {
  const ElementLayout layout = layoutOf(picture.array);
  Raster raster{.columns = layout.columns,
                .endRow = layout.rows,
                .origin = picture.slice * layout.rows * layout.columns,
                .colorOf = colouringOf(picture)};
  raster.describe = [log = picture.log, array = picture.array](int64_t element) {
    return describeElement(*log, array, element);
  };
  raster.label = [picture, threads = volume(picture.log->block)](int64_t element) {
    const engine::Touch touch = picture.touchAt(element);
    return touch ? QString("t%1").arg(touch.thread() % threads) : QString();
  };
  makeRoomForOverruns(raster, picture, layout);

  const bool isShared = picture.array.space == engine::LoggedArray::Space::Shared;
  const bool showsBanks =
      isShared && layout.isWrapped && layout.columns == bankCount && picture.array.elementBytes == bankBytes;
  Chart chart = rasterChart(raster, layout);
  if (showsBanks) chart.x.title = "Bank";
  chart.legend = {
      {tints()[0], QString("%1, by %2")
                       .arg(picture.showsWrites ? "written" : "read",
                            std::array{"block", "warp", "thread"}.at(static_cast<size_t>(picture.colouring)))},
      {untouchedColor(), picture.showsWrites ? "not written here" : "not read"}};
  addLayers(chart, raster, picture);

  // A few lit cells would be lost among millions, or under an overrun.
  Series rings{"The chosen thread's", Series::Style::Rings, colors().accent};
  for (const int64_t element : picture.chosenElements) {
    const QPointF place = raster.placeOf(element);
    if (picture.chosenElements.size() <= mostRings && (layout.count > 4096 || element >= layout.count) &&
        place.y() >= 0 && place.y() < static_cast<double>(raster.endRow))
      rings.add(place.x(), place.y());
  }
  chart.series << rings;
  if (picture.finding && picture.finding->index) addCallouts(chart, raster, picture, *picture.finding);
  chart.raster = std::move(raster);
  return chart;
}

}  // namespace launchlab
