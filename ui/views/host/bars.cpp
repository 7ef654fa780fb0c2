#include "ui/text.h"
#include "ui/views/host/host_pictures.h"
#include "ui/widgets/ruler.h"

namespace launchlab {
namespace {

QString bytes(uint64_t count) { return qt(counted(count, "byte")); }

QString nameOf(const experiment::BufferPlan& buffer) { return "'" + qt(buffer.name) + "'"; }

/// Rows of bars that share a scale, each with its name on the left.
class Bars {
 public:
  Bars(Drawing& drawing, double top, uint64_t most)
      : m_drawing(drawing),
        m_left(std::min(drawing.widthOf("Device buffer  ", drawing.heading()), drawing.room().width() / 3)),
        m_top(top),
        m_most(real(most)) {}

  /// Adds a row whose bar is `size` long. `words` go on its first `sound` bytes, or beside the bar.
  /// They keep clear of a line at `crossed`.
  Ruler add(const QString& name, uint64_t size, uint64_t sound, const QColor& color, const QString& words,
            uint64_t crossed = saturated) {
    const double line = m_drawing.line();
    const double nameHigh = m_drawing.heightOf(name, m_drawing.heading(), m_left - 4);
    const Ruler ruler({m_left, m_top, m_drawing.room().width() - m_left, std::max(line * 2.2, nameHigh)}, m_most);
    const QRectF& band = ruler.band;
    m_drawing.write({0, band.center().y() - (nameHigh / 2)}, m_left - 4, name, m_drawing.heading());
    QRectF bar = ruler.span(0, real(size));
    if (size != 0) bar.setWidth(std::max(bar.width(), 2.0));
    const QRectF soundPart = sound < size ? ruler.span(0, real(sound)) : bar;
    m_drawing.fill(soundPart, m_drawing.tint(color));
    m_drawing.hover(band, name + ": " + words);
    m_top = band.bottom() + (line * 0.5);
    const QRectF beforeLine = soundPart & ruler.span(0, real(crossed));
    const QRectF afterLine = soundPart & ruler.span(real(crossed), m_most);
    const auto fitsIn = [&](const QRectF& area) {
      return m_drawing.label(area.adjusted(6, 0, -4, 0), words, m_drawing.plain(), Qt::AlignLeft);
    };
    // Words that fit nowhere in the row get a line under it.
    if (!fitsIn(beforeLine) && !fitsIn(afterLine) && !fitsIn(band.adjusted(bar.width(), 0, 0, 0)))
      m_top = m_drawing.write({m_left, band.bottom() + 1}, band.width(), words, m_drawing.plain()) + (line * 0.3);
    return ruler;
  }

 private:
  Drawing& m_drawing;
  double m_left;
  double m_top;
  double m_most;
};

QString hostWords(const experiment::BufferPlan& buffer) {
  constexpr std::array places{" on the heap", ", pinned", " on the stack"};
  if (buffer.hostCapacity() < buffer.hostBytes)
    return bytes(buffer.hostBytes) + " declared on the stack, where " + commas(buffer.hostCapacity()) + " fit";
  return bytes(buffer.hostCapacity()) + places.at(static_cast<size_t>(buffer.host));
}

void drawWrongPointer(Drawing& drawing, const experiment::BufferPlan& buffer) {
  const Colors& palette = drawing.palette();
  const double line = drawing.line();
  const double top = drawing.title("The copy is given a host array, not the device's buffer", Mark::Bad);
  const uint64_t copied = buffer.init.hasContents() ? buffer.copyBytes : buffer.bytes();
  Bars bars(drawing, top + (line * 0.4), std::max({buffer.hostCapacity(), copied, buffer.bytes()}));
  bars.add("Host array", buffer.hostCapacity(), saturated, palette.good, hostWords(buffer));
  const Ruler copy = bars.add("Copy", copied, saturated, palette.accent, bytes(copied) + " asked for, and none copied");
  const Ruler pointer = bars.add("d_" + drawing.shortened(qt(buffer.name), drawing.heading(), line * 5.5) + "[ ]",
                                 buffer.bytes(), saturated, palette.bad, "an array on the host, used as the pointer");
  const QRectF wrong = pointer.span(0, real(buffer.bytes()));
  drawing.outline(wrong, QPen(palette.bad, line / 5, Qt::SolidLine, Qt::SquareCap, Qt::MiterJoin));
  drawing.hover(wrong,
                "cudaMalloc wrote the buffer's address into this array's first 8 bytes. The array's name still "
                "means its own address on the host, and that is what the copy gets.");
  const double x = std::max(std::min(wrong.right(), copy.at(real(copied))) - (line * 1.2), wrong.left());
  drawing.arrow({x, copy.band.center().y(), x, wrong.center().y()}, palette.bad);
  const Ruler device = bars.add("Device buffer", buffer.bytes(), saturated, palette.line,
                                bytes(buffer.bytes()) + " allocated, and never reached");
  drawing.outline(device.span(0, real(buffer.bytes())), QPen(palette.muted, 1, Qt::DashLine));
}

void drawHostOnly(Drawing& drawing, const experiment::BufferPlan& buffer) {
  const Colors& palette = drawing.palette();
  const double top = drawing.title(nameOf(buffer) + " never reaches the device", Mark::Bad);
  Bars bars(drawing, top + (drawing.line() * 0.4), buffer.hostCapacity());
  bars.add("Host array", buffer.hostCapacity(), saturated, palette.bad, hostWords(buffer) + ", given to the kernel");
  bars.add("Copy", 0, saturated, palette.accent, "none");
  bars.add("Device buffer", 0, saturated, palette.purple, "none");
}

void drawWithoutUpload(Drawing& drawing, const experiment::BufferPlan& buffer) {
  const Colors& palette = drawing.palette();
  const bool isOutput = buffer.expect.kind != experiment::Expect::Kind::Nothing;
  const double top = drawing.title(nameOf(buffer) + (isOutput ? " is only downloaded" : " stays on the device"));
  Bars bars(drawing, top + (drawing.line() * 0.4), buffer.bytes());
  const uint64_t copied = isOutput ? buffer.bytes() : 0;
  bars.add("Host array", copied, saturated, palette.good, isOutput ? bytes(copied) : "none");
  bars.add("Copy", copied, saturated, palette.accent, isOutput ? bytes(copied) + " to the host" : "none");
  bars.add("Device buffer", buffer.bytes(), saturated, palette.purple, bytes(buffer.bytes()));
}

struct CopyFault {
  QString headline;
  /// The end that the copy passes or, when it is short, its own.
  uint64_t limit = 0;
  QString limitName;
};

std::optional<CopyFault> faultOf(const experiment::BufferPlan& buffer) {
  const uint64_t copied = buffer.copyBytes;
  if (copied > buffer.bytes())
    return CopyFault{QString("The copy is %1 longer than the device's buffer").arg(bytes(copied - buffer.bytes())),
                     buffer.bytes(), "the buffer ends"};
  if (buffer.overrunsHost()) {
    const bool isStack = buffer.hostCapacity() < buffer.hostBytes;
    return CopyFault{QString("The copy reads %1 past the end of %2")
                         .arg(bytes(copied - buffer.hostCapacity()), isStack ? "the stack" : "the host's array"),
                     buffer.hostCapacity(), isStack ? "the stack ends at 8 MiB" : "the host's array ends"};
  }
  if (copied == buffer.bytes()) return std::nullopt;
  const bool countsElements = copied == experiment::elementCount(buffer.shape);
  return CopyFault{QString("Only %1 of %2 are copied%3")
                       .arg(commas(copied), bytes(buffer.bytes()), countsElements ? ": one for each element" : ""),
                   copied, "the copy ends"};
}

}  // namespace

void drawCopy(Drawing& drawing, const experiment::BufferPlan& buffer) {
  if (buffer.neverOnDevice) return drawHostOnly(drawing, buffer);
  if (buffer.hostArrayAsPointer) return drawWrongPointer(drawing, buffer);
  if (!buffer.init.hasContents()) return drawWithoutUpload(drawing, buffer);
  const Colors& palette = drawing.palette();
  const double line = drawing.line();
  const std::optional<CopyFault> fault = faultOf(buffer);
  const double top =
      drawing.title(fault ? fault->headline : nameOf(buffer) + " is uploaded whole", fault ? Mark::Bad : Mark::None);
  const uint64_t copied = buffer.copyBytes;
  const uint64_t sound = fault ? fault->limit : copied;
  Bars bars(drawing, top + (line * (fault ? 1.5 : 0.4)), std::max({buffer.hostBytes, copied, buffer.bytes()}));

  const Ruler host =
      bars.add("Host array", buffer.hostBytes, buffer.hostCapacity(), palette.good, hostWords(buffer), sound);
  if (buffer.hostCapacity() < buffer.hostBytes) {
    const QRectF missing = host.excess(real(buffer.hostCapacity()), real(buffer.hostBytes));
    drawing.hatch(missing, palette.bad);
    drawing.label(missing.adjusted(4, 0, -2, 0), "no room", drawing.heading());
    drawing.hover(missing, "The array is declared with " + bytes(buffer.hostBytes) + ", but the stack holds 8 MiB.");
  }
  const Ruler copy = bars.add("Copy", copied, sound, palette.accent, bytes(copied));
  const Ruler device = bars.add("Device buffer", buffer.bytes(), copied, palette.purple,
                                copied < buffer.bytes() ? commas(copied) + " arrive" : bytes(buffer.bytes()));
  if (!fault) return;
  const QRectF excess = copy.excess(real(sound), real(std::max(copied, sound == copied ? buffer.bytes() : 0)));
  if (sound < copied) {
    drawExcess(drawing, excess, "+" + qt(formatBytes(copied - sound)));
    drawing.hover(excess, fault->headline);
  }
  if (copied < buffer.bytes()) {
    const QRectF unset = device.excess(real(copied), real(buffer.bytes()));
    const QString words = bytes(buffer.bytes() - copied) + (buffer.zeroFirst ? " stay zero" : " are never set");
    drawExcess(drawing, unset, words);
    drawing.hover(unset, words);
  }
  // The line leaves the gaps between the bars to any words there.
  drawLimit(drawing, host.band, excess.left(), fault->limitName);
  drawLimit(drawing, copy.band, excess.left(), {});
  if (copied > buffer.bytes() || !buffer.overrunsHost()) drawLimit(drawing, device.band, excess.left(), {});
}

void drawAllocations(Drawing& drawing, const std::vector<experiment::BufferPlan>& buffers, uint64_t memoryBytes) {
  const double line = drawing.line();
  const double width = drawing.room().width();
  uint64_t total = 0;
  for (const experiment::BufferPlan& buffer : buffers) total = saturatingAdd(total, buffer.bytes());
  const bool overflows = total > memoryBytes;
  const QString headline =
      QString("The buffers take %1; the card has %2%3")
          .arg(qt(formatBytes(total)), qt(formatBytes(memoryBytes)), overflows ? "" : ", but not all of it is free");
  const double top = drawing.title(headline, Mark::Bad);
  const Ruler ruler({0, top + (line * 1.3), width, line * 2}, real(std::max(total, memoryBytes)));
  const double limit = overflows ? ruler.limitAt(real(memoryBytes), real(total)) : width;
  drawing.fill(ruler.band, drawing.palette().line);
  double start = 0;
  for (const experiment::BufferPlan& buffer : buffers) {
    const QRectF box = ruler.span(start, start + real(buffer.bytes()));
    drawing.fill(box, drawing.tint(drawing.palette().purple));
    drawing.outline(box, QPen(drawing.palette().base));
    drawing.label(box.adjusted(0, 0, std::min(limit - box.right(), 0.0), 0), qt(buffer.name), drawing.plain());
    drawing.hover(box, qt(buffer.name + ": " + formatBytes(buffer.bytes())));
    start += real(buffer.bytes());
  }
  if (overflows)
    drawExcess(drawing, ruler.excess(real(memoryBytes), real(total)), qt(formatBytes(total - memoryBytes)) + " over");
  drawLimit(drawing, ruler.band, limit, "the card's memory ends");
}

}  // namespace launchlab
