#include "ui/text.h"
#include "ui/views/host/host_pictures.h"

namespace launchlab {
namespace {

using Outcome = report::HostStep::Outcome;

struct Chip {
  report::HostStep step;
  bool isMistake = false;
  bool surfaces = false;
  /// How many launches it stands for.
  size_t launches = 1;
  double width = 0;
};

/// In a long plan, neighbouring launches that have nothing to do with the mistake share a chip.
std::vector<Chip> chipsOf(const report::HostSteps& host) {
  constexpr size_t mostSteps = 17;
  constexpr size_t mostListed = 12;
  std::vector<Chip> chips;
  for (size_t at = 0; at < host.steps.size(); ++at) {
    const Chip chip{host.steps[at], host.mistake && host.mistake->madeAt == at,
                    host.mistake && host.mistake->surfacesAt == at};
    const auto isPlain = [](const Chip& each) {
      return each.step.kind == report::HostStep::Kind::Launch && !each.isMistake;
    };
    if (host.steps.size() <= mostSteps || !isPlain(chip) || !isPlain(chips.back()) ||
        chips.back().step.answer != chip.step.answer) {
      chips.push_back(chip);
      continue;
    }
    Chip& group = chips.back();
    group.step.title = std::to_string(++group.launches) + " kernels";
    if (group.launches <= mostListed) group.step.detail += "\n" + chip.step.detail;
    if (group.launches == mostListed + 1) group.step.detail += "\n…";
  }
  return chips;
}

QString flagOf(report::Telling telling) {
  switch (telling) {
    case report::Telling::Reported: return "CUDA reports it here";
    case report::Telling::MaybeReported: return "CUDA may report it here";
    case report::Telling::Crash: return "The program dies here";
    case report::Telling::Hang: return "The program hangs here";
    default: return "CUDA never reports it";
  }
}

void drawChip(Drawing& drawing, const QRectF& box, const Chip& chip) {
  const Colors& palette = drawing.palette();
  const report::HostStep& step = chip.step;
  const double line = drawing.line();
  const bool isIdle = step.outcome == Outcome::NotReached || step.outcome == Outcome::Unknown;
  const bool fails = step.outcome == Outcome::Fails;
  if (fails)
    drawing.fill(box, palette.bad);
  else if (!isIdle)
    drawing.fill(box, blend(step.outcome == Outcome::MayFail ? palette.warning : palette.good, palette.base, 0.8));
  if (chip.isMistake)
    drawing.outline(box, QPen(palette.bad, line / 5, Qt::SolidLine, Qt::SquareCap, Qt::MiterJoin));
  else if (!fails)
    drawing.outline(box, QPen(palette.muted, 1, isIdle ? Qt::DashLine : Qt::SolidLine));
  const QColor usual = isIdle ? palette.muted : palette.text;
  const Ink title{fails ? palette.base : usual, true};
  const double wide = box.width() - 4;
  const double high = line + drawing.heightOf(qt(step.answer), {title.color}, wide);
  const QRectF row(box.left() + 2, box.center().y() - (high / 2), wide, line);
  drawing.tag(row, row.center().x(), qt(step.title), title);
  drawing.write(row.bottomLeft(), wide, qt(step.answer), {title.color}, Qt::AlignHCenter);
  drawing.hover(box, qt(step.detail + "\n" + step.answer));
}

/// Returns the y below it.
double drawRow(Drawing& drawing, double top, const std::vector<Chip>& row, const report::HostSteps& host, double gap) {
  const double line = drawing.line();
  const double width = drawing.room().width();
  const Ink flag = drawing.heading(Mark::Bad);
  const double flagHigh = line * flag.scale;
  const double arrowHigh = line * 0.7;
  double spare = width - (gap * static_cast<double>(row.size() - 1));
  for (const Chip& chip : row) spare -= chip.width;
  const double extra = std::min(spare / static_cast<double>(row.size()), line * 3);
  double high = 0;
  for (const Chip& chip : row)
    high = std::max(high, drawing.heightOf(qt(chip.step.answer), drawing.plain(), chip.width + extra - 4));
  const bool hasMistake = std::any_of(row.begin(), row.end(), [](const Chip& chip) { return chip.isMistake; });
  const bool isOnlyRow = row.front().step.kind == report::HostStep::Kind::Allocate &&
                         row.back().step.kind == report::HostStep::Kind::Download;
  QRectF box(0, top + (hasMistake ? flagHigh + arrowHigh + 3 : 0), 0, high + (line * (isOnlyRow ? 2 : 1.4)));
  double bottom = box.bottom();
  for (const Chip& chip : row) {
    box.setWidth(chip.width + extra);
    const double middle = box.center().x();
    if (chip.isMistake) {
      drawing.tag({0, top, width, flagHigh}, middle, "The mistake is here", flag);
      drawing.arrow({middle, top + flagHigh + 1, middle, box.top() - 4}, flag.color);
    }
    drawChip(drawing, box, chip);
    if (chip.surfaces && host.mistake) {
      const Ink ink{drawing.palette().text, true, flag.scale};
      drawing.arrow({middle, box.bottom() + arrowHigh + 2, middle, box.bottom() + 4}, ink.color);
      drawing.tag({0, box.bottom() + arrowHigh + 3, width, flagHigh}, middle, flagOf(host.mistake->telling), ink);
      bottom += arrowHigh + 3 + flagHigh;
    }
    if (&chip != &row.back())
      drawing.arrow({box.right() + 3, box.center().y(), box.right() + gap - 3, box.center().y()},
                    drawing.palette().muted);
    box.moveLeft(box.right() + gap);
  }
  return bottom + (line * 0.4);
}

}  // namespace

void drawStrip(Drawing& drawing, const report::HostSteps& host) {
  const double line = drawing.line();
  const double width = drawing.room().width();
  const double gap = line * 0.9;
  double y = host.mistake ? 0 : drawing.title("The host's steps") + (line * 0.3);
  std::vector<Chip> row;
  double used = 0;
  for (Chip& chip : chipsOf(host)) {
    const double title = std::min(drawing.widthOf(qt(chip.step.title), drawing.heading()), line * 10);
    const double answer = drawing.widthOf(qt(chip.step.answer), drawing.plain());
    // A long answer wraps.
    chip.width = std::min(std::max(title, std::min(answer, line * 5.6)) + (line * 0.5), width);
    if (!row.empty() && used + chip.width > width) {
      y = drawRow(drawing, y, std::exchange(row, {}), host, gap);
      used = 0;
    }
    used += chip.width + gap;
    row.push_back(chip);
  }
  y = drawRow(drawing, y, row, host, gap);
  if (!host.mistake) return;
  if (!host.mistake->surfacesAt)
    y = drawing.write({0, y}, width, flagOf(report::Telling::Never), {drawing.palette().text, true, 1.2},
                      Qt::AlignRight);
  drawing.write({0, y}, width, qt(host.mistake->what + " " + host.mistake->report), drawing.plain());
}

}  // namespace launchlab
