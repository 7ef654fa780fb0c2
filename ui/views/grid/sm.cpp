#include "core/base/text.h"
#include "ui/text.h"
#include "ui/views/grid/grid_scene.h"
#include "ui/widgets/ruler.h"

namespace launchlab {
namespace {

using Kind = report::SharedPart::Kind;

/// One of the things that an SM shares out among its blocks.
struct Resource {
  QString name;
  QString unit;
  uint64_t perBlock = 0;
  uint64_t perSm = 0;
  /// How many blocks it alone would allow.
  uint64_t room = 0;
  /// The most that one block may take, where this block takes more.
  std::optional<uint64_t> brokenLimit;
};

std::vector<Resource> resourcesOf(const GridScene& scene, const cuda::Occupancy& occupancy) {
  const cuda::Limits& limits = scene.device.limits;
  const auto limitIf = [](bool broken, uint64_t limit) { return broken ? std::optional(limit) : std::nullopt; };
  const uint64_t registers = report::registersOfBlock(scene.launch());
  const Finding* shared = scene.find({FindingKind::SharedLimit, FindingKind::SharedOptIn});
  return {{"Threads", "threads", roundUp(scene.launch().threads(), warpSize), limits.threadsPerSm, occupancy.byThreads,
           limitIf(scene.find({FindingKind::BlockThreads}) != nullptr, limits.threadsPerBlock)},
          {"Registers", "registers", registers, limits.registersPerSm, occupancy.byRegisters,
           limitIf(registers > limits.registersPerBlock, limits.registersPerBlock)},
          {"Shared", "bytes of shared memory",
           shared != nullptr ? shared->value.value_or(0) : report::totalBytes(scene.shared), limits.sharedPerSm,
           occupancy.byShared, shared != nullptr ? shared->limit : std::nullopt}};
}

QString amountOf(const Resource& resource, uint64_t resident) {
  if (resource.brokenLimit) return commas(resource.perBlock) + "; a block's limit is " + commas(*resource.brokenLimit);
  if (resource.perBlock == 0) return "none of " + commas(resource.perSm);
  return (resident != 0 ? commas(resident) + " × " : "") + commas(resource.perBlock) + " of " + commas(resource.perSm);
}

void drawResource(Drawing& drawing, const QRectF& band, const Resource& resource, uint64_t resident) {
  const Colors& palette = drawing.palette();
  const double each = real(resource.perBlock);
  const Ruler ruler(band, std::max(real(resource.perSm), each));
  drawing.fill(ruler.span(0, real(resource.perSm)), blend(palette.line, palette.base, 0.4));
  for (uint64_t block = 0; block < std::max<uint64_t>(resident, 1); ++block) {
    QRectF box = ruler.span(real(block) * each, real(block + 1) * each);
    if (box.width() > 3) box.setWidth(box.width() - 1);
    drawing.fill(box, resident == 0 ? drawing.tint(palette.accent) : blend(palette.accent, palette.base, 0.3));
  }
  if (resource.brokenLimit) {
    const QRectF excess = ruler.excess(real(*resource.brokenLimit), each);
    drawExcess(drawing, excess);
    drawLimit(drawing, band.adjusted(0, 2, 0, -2), excess.left(), {});
  }
  const bool hasRoom = resident != 0 && resource.room != saturated;
  drawing.hover(band, QString("A block takes %1 of the SM's %2 %3, after rounding.%4")
                          .arg(commas(resource.perBlock), commas(resource.perSm), resource.unit,
                               hasRoom ? " That alone would allow " + qt(counted(resource.room, "block")) + "." : ""));
}

double drawPacking(Drawing& drawing, const GridScene& scene) {
  const double line = drawing.line();
  const double width = drawing.room().width();
  const cuda::Occupancy occupancy = cuda::occupancyOf(scene.launch());
  const uint64_t resident = occupancy.blocksPerSm;
  const std::vector<Resource> resources = resourcesOf(scene, occupancy);
  const bool isTooLarge =
      std::ranges::any_of(resources, [](const Resource& each) { return each.brokenLimit.has_value(); });
  const QString title =
      isTooLarge      ? "No SM gets this block, since it is over a block's limit"
      : resident == 0 ? "One SM cannot take this block"
                      : QString("One SM holds %1%2, limited by %3")
                            .arg(qt(counted(resident, "block")), scene.facts.registersEstimated ? " (an estimate)" : "",
                                 qt(joined(occupancy.limitedBy(), " and ")));
  double y = drawing.title(title) + (line * 0.2);

  const double left = drawing.widthOf("Registers  ", drawing.heading());
  double right = drawing.widthOf("32 × 10,000 of 200,000", drawing.heading());
  for (const Resource& resource : resources)
    right = std::max(right, drawing.widthOf(amountOf(resource, resident), drawing.heading()));
  const bool isOneRow = width - left - right > line * 8;
  for (const Resource& resource : resources) {
    const bool isLimiting = resident != 0 && resource.room == resident;
    const Ink ink = resource.brokenLimit ? Ink{drawing.palette().bad, true} : Ink{drawing.palette().text, isLimiting};
    const bool isUnknown = resource.name == "Registers" && scene.facts.registers == 0;
    const QString amount = isUnknown ? "not known yet" : amountOf(resource, resident);
    drawing.write({0, y}, left, resource.name, ink);
    const double below = isOneRow ? drawing.write({width - right, y}, right, amount, ink)
                                  : drawing.write({left, y}, width - left, amount, ink);
    const QRectF band =
        isOneRow ? QRectF(left, y, width - left - right - (line * 0.5), line) : QRectF(0, below, width, line);
    drawResource(drawing, band, resource, resident);
    y = band.bottom() + (line * 0.25);
  }
  return y;
}

/// Keeps the legend short by folding the smallest arrays or terms together.
report::SharedParts folded(report::SharedParts parts) {
  constexpr ptrdiff_t mostOfAKind = 5;
  for (const Kind kind : {Kind::Static, Kind::Dynamic}) {
    const auto isOfKind = [&](const report::SharedPart& part) { return part.kind == kind; };
    const auto first = std::find_if(parts.begin(), parts.end(), isOfKind);
    const auto last = std::find_if_not(first, parts.end(), isOfKind);
    if (last - first <= mostOfAKind + 1) continue;
    std::stable_sort(first, last,
                     [](const report::SharedPart& a, const report::SharedPart& b) { return a.bytes > b.bytes; });
    const report::SharedParts rest(first + mostOfAKind, last);
    first[mostOfAKind] = {kind, std::to_string(rest.size()) + " others", report::totalBytes(rest)};
    parts.erase(first + mostOfAKind + 1, last);
  }
  return parts;
}

QString explanationOf(Kind kind) {
  switch (kind) {
    case Kind::Static: return "Static: fixed when the kernel is compiled.";
    case Kind::Dynamic: return "Dynamic: asked for by the launch.";
    case Kind::Reserve: return "CUDA keeps this for each block. It does not count against the block's limit.";
    default: return "The card hands out shared memory in whole units.";
  }
}

std::vector<Swatch> drawParts(Drawing& drawing, const Ruler& ruler, const report::SharedParts& parts,
                              double labelsEnd) {
  const Colors& palette = drawing.palette();
  const std::array hues{palette.accent, palette.good, palette.purple};
  std::vector<Swatch> swatches;
  double start = 0;
  for (const report::SharedPart& part : parts) {
    const QRectF box = ruler.span(start, start + real(part.bytes));
    const size_t number = swatches.size();
    const double paleness = number / hues.size() % 2 == 0 ? 0.5 : 0.75;
    const QColor own = blend(hues.at(number % hues.size()), palette.base, paleness);
    const QColor system = part.kind == Kind::Reserve ? drawing.tint(palette.muted) : palette.muted;
    swatches.push_back({part.kind < Kind::Reserve ? own : system, qt(part.name) + ": " + commas(part.bytes),
                        part.kind == Kind::Rounding});
    if (swatches.back().hatched)
      drawing.hatch(box, system);
    else
      drawing.fill(box, swatches.back().color);
    drawing.label(box.adjusted(2, 0, std::min(labelsEnd - box.right(), 0.0) - 2, 0), qt(part.name), drawing.plain());
    drawing.hover(box, qt(part.name) + ": " + qt(counted(part.bytes, "byte")) + ". " + explanationOf(part.kind));
    start += real(part.bytes);
  }
  return swatches;
}

void drawSharedMemory(Drawing& drawing, double top, const GridScene& scene) {
  const double line = drawing.line();
  const double width = drawing.room().width();
  const cuda::LaunchOnCard launch = scene.launch();
  const Finding* broken = scene.find({FindingKind::SharedLimit, FindingKind::SharedOptIn});
  const uint64_t asked = broken != nullptr ? broken->value.value_or(0) : launch.sharedBytes();
  const uint64_t limit = broken != nullptr ? broken->limit.value_or(0) : launch.sharedAllowed();
  const bool needsOptIn = broken != nullptr && broken->kind == FindingKind::SharedOptIn;
  if (asked == 0) {
    const QString reserve =
        QString("; the system reserves %1 bytes for it").arg(commas(report::totalBytes(scene.shared)));
    drawing.write({0, top}, width, "A block asks for no shared memory" + (scene.shared.empty() ? "" : reserve),
                  drawing.muted());
    return;
  }
  const QString title = broken == nullptr
                            ? QString("One block's shared memory: %1 of %2 bytes").arg(commas(asked), commas(limit))
                            : QString("A block asks for %1 bytes of shared memory; %2 is %3")
                                  .arg(commas(asked), needsOptIn ? "the limit" : "the card's limit", commas(limit));
  double y = drawing.write({0, top}, width, title, drawing.heading(broken != nullptr ? Mark::Bad : Mark::None));

  const QRectF band(0, y + (line * (broken != nullptr ? 1.3 : 0.2)), width, line * (broken != nullptr ? 2 : 1.4));
  const Ruler ruler(band, real(report::totalBytes(scene.shared)));
  const QRectF excess = ruler.excess(real(limit), real(asked));
  std::vector<Swatch> swatches =
      drawParts(drawing, ruler, folded(scene.shared), broken != nullptr ? excess.left() : width);
  if (broken != nullptr) {
    // The parts still show along the bottom.
    drawExcess(drawing, excess.adjusted(0, 0, 0, -line * 0.4), qt(counted(asked - limit, "byte")) + " over");
    const QString withOptIn = QString(" without opt-in (%1 with it)").arg(commas(launch.limits().sharedPerBlockOptIn));
    drawLimit(drawing, band, excess.left(), "limit " + commas(limit) + (needsOptIn ? withOptIn : ""));
  }
  y = drawLegend(drawing, {0, band.bottom() + (line * 0.3)}, width, swatches);
  if (broken != nullptr) drawing.pointAt({0, top, width, y - top});
}

}  // namespace

void drawSm(Drawing& drawing, const GridScene& scene) {
  drawSharedMemory(drawing, drawPacking(drawing, scene) + (drawing.line() * 0.4), scene);
}

}  // namespace launchlab
