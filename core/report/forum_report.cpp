#include <fmt/core.h>

#include <span>
#include <utility>

#include "core/base/phrases.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "core/engine/sweep/summary.h"
#include "core/report/path_shortener.h"
#include "core/report/repeats.h"
#include "core/report/report_facts.h"
#include "core/report/safe_text.h"
#include "core/report/source_quotes.h"
#include "core/report/verdict.h"
#include "core/report/wrapping.h"

namespace launchlab::report {
namespace {

constexpr size_t mostFindings = 5;
constexpr size_t mostLaunches = 4;
constexpr size_t mostBuffers = 10;
constexpr size_t mostOutputLines = 12;
constexpr size_t mostKernelLines = 60;
constexpr size_t longestLine = 400;

size_t lineCount(std::string_view text) { return std::ranges::count(trimmed(text), '\n') + 1; }

std::string andMore(size_t all, size_t shown, std::string_view noun) {
  return all > shown ? fmt::format("… and {}\n", counted(all - shown, fmt::format("more {}", noun))) : "";
}

/// Users' text goes only through `prose` and `block`, which keep it text and keep their folders out of it.
class Post {
 public:
  explicit Post(const Report& report) : m_report(report), m_result(report.result), m_shorten(report) {}

  std::string write() && {
    m_text = fmt::format("**{}**\n\n{}. {}\n", prose(trimmed(m_report.title)), prose(headline(m_result)),
                         prose(describeOrigin(m_report)));
    for (const std::string& note : m_report.notes) m_text += prose(note) + "\n";
    m_text += '\n';
    for (const auto& [name, value] : factsOfSetting(m_report)) m_text += fmt::format("- {}: {}\n", name, prose(value));
    if (const std::string summary = verificationSummary(m_result); !summary.empty())
      m_text += "- Output: " + prose(summary) + "\n";
    for (const Finding& waived : findingsOnce(m_result.waived, m_result))
      m_text += fmt::format("- Waived: {} at {}\n", nameOf(waived.kind), prose(placeOf(waived)));
    if (m_report.sweep && m_report.sweepCaveat.empty())
      m_text += fmt::format("- Sweep ({} times): {}\n", engine::timingOf(m_report.sweep->origin),
                            prose(engine::sweepHeadline(*m_report.sweep)));
    block("Message", m_result.message, "text", mostOutputLines);
    block(m_result.launches.size() == 1 ? "Launch" : "Launches", launches(), "cpp");
    block("Findings", findings(), "text");
    if (m_result.program)
      block("What the program printed", m_result.program->output, "text", mostOutputLines);
    else
      block("What the kernels printed", m_result.execution.printed, "text", mostOutputLines);
    block("Kernel", kernels(), "cpp");
    return std::move(m_text);
  }

 private:
  [[nodiscard]] std::string prose(std::string_view text) const {
    return markdownEscaped(clipped(m_shorten(text), longestLine));
  }

  void block(std::string_view title, std::string_view text, std::string_view language, size_t mostLines = SIZE_MAX) {
    if (trimmed(text).empty()) return;
    const std::string whole = printable(m_shorten(text.substr(0, text.find_last_not_of("\r\n") + 1)));
    const std::vector<std::string_view> lines = split(whole, '\n');
    std::string kept;
    for (const std::string_view line : std::span(lines).first(std::min(mostLines, lines.size())))
      kept += clipped(line, longestLine) + '\n';
    m_text += fmt::format("\n{}:\n\n{}", title, fenced(kept + andMore(lines.size(), mostLines, "line"), language));
  }

  /// Those that findings name, and the main one, come before the rest.
  [[nodiscard]] std::vector<const experiment::CheckedLaunch*> launchesByInterest() const {
    std::vector<const experiment::CheckedLaunch*> all;
    all.reserve(m_result.launches.size());
    for (const experiment::CheckedLaunch& launch : m_result.launches) all.push_back(&launch);
    std::ranges::stable_sort(all, {}, [&](const experiment::CheckedLaunch* launch) {
      const auto blames = [&](const Finding& finding) { return finding.isError() && finding.launch == launch->index; };
      return std::pair(std::ranges::none_of(m_result.findings, blames),
                       !m_report.plan || m_report.plan->mainLaunch != launch->index);
    });
    all.resize(std::min(all.size(), mostLaunches));
    return all;
  }

  [[nodiscard]] std::string launches() const {
    std::vector<const experiment::CheckedLaunch*> shown = launchesByInterest();
    if (shown.empty()) return {};
    std::ranges::sort(shown, {}, &experiment::CheckedLaunch::index);
    std::vector<std::string> parts;
    if (const std::string list = buffers(); !list.empty()) parts.push_back(list);
    for (const experiment::CheckedLaunch* launch : shown) {
      parts.push_back(codeOfLaunch(*launch, m_report) + '\n');
      for (const auto& [name, value] : factsOfLaunch(*launch, m_result))
        parts.back() += fmt::format("// {}: {}\n", name, value);
    }
    if (m_result.launches.size() > shown.size())
      parts.push_back(fmt::format("// {} of {} launches are shown.", shown.size(), m_result.launches.size()));
    return joined(parts, "\n");
  }

  [[nodiscard]] std::string buffers() const {
    if (!m_report.plan) return {};
    const std::vector<experiment::BufferPlan>& all = m_report.plan->buffers;
    std::string text;
    for (const experiment::BufferPlan& buffer : std::span(all).first(std::min(mostBuffers, all.size())))
      text += fmt::format("// {}: {} {}\n", buffer.name, experiment::nameOf(buffer.type),
                          experiment::formatShape(buffer.shape));
    return all.size() > mostBuffers ? text + "// " + andMore(all.size(), mostBuffers, "buffer") : text;
  }

  [[nodiscard]] std::string findings() const {
    const Findings all = findingsOnce(m_result.findings, m_result);
    std::vector<std::string> parts;
    for (const Finding& finding : std::span(all).first(std::min(mostFindings, all.size()))) {
      const std::string where = whereItHappened(finding, m_result);
      std::string text =
          fmt::format("{} [{}]{}\n", nameOf(finding.severity), nameOf(finding.kind), where.empty() ? "" : " " + where);
      text += wrapped(clipped(m_shorten(finding.message), longestLine), 2);  // forums do not wrap what is in a fence
      for (const QuotedLine& line : linesAround(finding, m_report.sources, finding.isError() ? 1 : 0))
        text += fmt::format("  {} {:>3} | {}\n", line.isNamed ? '>' : ' ', line.number, line.text);
      if (!finding.fixes.empty()) text += wrapped("Fix: " + m_shorten(finding.fixes.front().label), 2);
      parts.push_back(text);
    }
    return joined(parts, "\n") + andMore(all.size(), mostFindings, "finding");
  }

  /// The whole source if that is short, and otherwise as many of the launched kernels as fit.
  [[nodiscard]] std::string kernels() const {
    if (!m_report.sources || cuda::isCubin(m_report.sources->path)) return {};
    const cuda::Sources& sources = *m_report.sources;
    if (sources.headers.empty() && lineCount(sources.text) <= mostKernelLines) return sources.text;
    std::string text;
    for (const experiment::CheckedLaunch* launch : launchesByInterest()) {
      std::string_view definition = definitionOfKernel(launch->kernel, sources.text);
      for (const auto& [path, header] : sources.headers)
        if (definition.empty()) definition = definitionOfKernel(launch->kernel, header);
      if (contains(text, definition)) continue;
      const std::string longer = text + std::string(definition) + "\n\n";
      if (lineCount(longer) > mostKernelLines) break;
      text = longer;
    }
    return text.empty() && lineCount(sources.text) <= mostKernelLines ? sources.text : text;
  }

  const Report& m_report;
  const engine::Result& m_result;
  PathShortener m_shorten;
  std::string m_text;
};

}  // namespace

std::string reportForForum(const Report& report) { return Post(report).write(); }

}  // namespace launchlab::report
