#include <fmt/core.h>

#include "core/base/text.h"
#include "core/base/units.h"
#include "core/report/path_shortener.h"
#include "core/report/repeats.h"
#include "core/report/report_facts.h"
#include "core/report/safe_text.h"
#include "core/report/source_quotes.h"
#include "core/report/text_report.h"
#include "core/report/verdict.h"

namespace launchlab::report {
namespace {

constexpr int linesOfContext = 3;

constexpr const char* head = R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<style>
:root { color-scheme: light dark; --page: #fff; --panel: #f3f4f6; --text: #1d2126; --muted: #5f6771; --line: #d5d9de;
  --good: #007a59; --error: #b84700; --warning: #8a6000; --advice: #0072b2; --named: #ffe3cf; }
@media screen and (prefers-color-scheme: dark) {
  :root { --page: #1c1e22; --panel: #272a2f; --text: #e8eaed; --muted: #a0a7b0; --line: #424750;
    --good: #2fbf97; --error: #ff8445; --warning: #f0c542; --advice: #56b4e9; --named: #56331f; }
}
body { max-width: 60rem; margin: 2rem auto; padding: 0 1rem; background: var(--page); color: var(--text);
  font: 15px/1.5 system-ui, sans-serif; overflow-wrap: break-word; }
h1 { margin: 0; font-size: 1.7rem; line-height: 1.25; }
h2 { margin: 2rem 0 .6rem; border-bottom: 1px solid var(--line); font-size: 1.2rem; }
h3 { margin: 0; font-size: 1rem; }
h2, h3, summary { break-after: avoid; }
p { margin: .4rem 0; }
pre { margin: .5rem 0; padding: .5rem .7rem; background: var(--panel); border-radius: 4px; white-space: pre-wrap;
  font: 13px/1.45 ui-monospace, "DejaVu Sans Mono", monospace; tab-size: 4; }
mark { background: var(--named); color: inherit; font-weight: bold; }
table { margin: .5rem 0 1rem; border-collapse: collapse; }
th, td { padding: .15rem 1.4rem .15rem 0; text-align: left; vertical-align: top; }
th, .muted, .number { color: var(--muted); font-weight: normal; }
th { white-space: nowrap; }
thead th { border-bottom: 1px solid var(--line); }
.number { user-select: none; }
.good { --mark: var(--good); } .error { --mark: var(--error); }
.warning { --mark: var(--warning); } .advice { --mark: var(--advice); }
section { margin: 1rem 0; padding: .1rem 0 .1rem 1rem; border-left: 4px solid var(--mark); }
section h3, .verdict { color: var(--mark); }
.verdict { font-size: 1.25rem; font-weight: bold; }
figure { margin: 1rem 0 1.5rem; }
figcaption { margin-bottom: .3rem; font-weight: bold; }
img { box-sizing: border-box; width: 100%; border: 1px solid var(--line); border-radius: 4px; }
section, figure, tr { break-inside: avoid; }
summary { margin: .4rem 0; cursor: pointer; }
@media print {
  body { max-width: none; margin: 0; font-size: 10pt; }
  pre { border: 1px solid var(--line); font-size: 8pt; }
}
</style>
)";

const char* styleOf(Tone tone) {
  if (tone == Tone::Right) return "good";
  if (tone == Tone::Bad) return "error";
  return tone == Tone::Warning || tone == Tone::Unknown ? "warning" : "advice";
}

std::string describeInit(const experiment::Init& init) {
  switch (init.kind) {
    case experiment::Init::Kind::Zeros: return "zeros";
    case experiment::Init::Kind::Iota: return "0, 1, 2, …";
    case experiment::Init::Kind::Constant: return "all " + experiment::formatScalar(init.low);
    case experiment::Init::Kind::Random:
      if (init.low == init.high) return "random";
      return fmt::format("random, {} to {}", experiment::formatScalar(init.low), experiment::formatScalar(init.high));
    case experiment::Init::Kind::None: return "not initialised";
    case experiment::Init::Kind::Previous: return "what the previous run left";
    case experiment::Init::Kind::List: return "a list of " + counted(init.values.size(), "number");
    case experiment::Init::Kind::Each:
      return init.scale ? fmt::format("({}) × {}", init.source, *init.scale) : init.source;
    case experiment::Init::Kind::Fields: return "field by field";
    default: return init.source;
  }
}

/// Every string that a member takes is text, and is escaped there. Only `m_html` holds markup.
class Page {
 public:
  explicit Page(const Report& report) : m_report(report), m_result(report.result), m_shorten(report) {}

  std::string write() && {
    m_html = head;
    element("title", m_report.title + " – launchlab report");
    m_html += "</head>\n<body>\n";
    element("h1", m_report.title);
    element("p", "A launchlab report, " + m_report.date, "muted");
    verdict();
    facts(factsOfSetting(m_report));
    if (!m_result.findings.empty()) element("h2", "Findings");
    for (const Finding& each : findingsOnce(m_result.findings, m_result)) finding(each);
    if (!m_result.waived.empty()) element("h2", "Waived");
    for (const Finding& each : findingsOnce(m_result.waived, m_result))
      element("p", fmt::format("{} at {}: {}", nameOf(each.kind), placeOf(each), each.message));
    launches();
    verification();
    if (m_result.program && !m_result.program->output.empty()) {
      element("h2", "What the program printed");
      element("pre", m_result.program->output);
    } else if (!m_result.execution.printed.empty()) {
      element("h2", "What the kernels printed");
      element("pre", m_result.execution.printed);
    }
    sweep();
    pictures();
    if (m_report.plan) configuration(*m_report.plan);
    files();
    return std::move(m_html) + "</body>\n</html>\n";
  }

 private:
  using Row = std::vector<std::string>;

  [[nodiscard]] std::string escaped(std::string_view text) const { return htmlEscaped(m_shorten(text)); }

  void element(std::string_view tag, std::string_view text, std::string_view style = {}) {
    if (text.empty()) return;
    m_html += fmt::format("<{0}{1}>{2}</{0}>\n", tag, style.empty() ? "" : fmt::format(" class=\"{}\"", style),
                          escaped(text));
  }

  void facts(const Facts& all) {
    m_html += "<table>\n";
    for (const auto& [name, value] : all)
      m_html += fmt::format("<tr><th>{}</th><td>{}</td></tr>\n", escaped(name), escaped(value));
    m_html += "</table>\n";
  }

  void table(const Row& titles, const std::vector<Row>& rows) {
    if (rows.empty()) return;
    m_html += "<table>\n<thead><tr>";
    for (const std::string& title : titles) element("th", title);
    m_html += "</tr></thead>\n";
    for (const Row& row : rows) {
      m_html += "<tr>";
      for (const std::string& cell : row) m_html += "<td>" + escaped(cell) + "</td>";
      m_html += "</tr>\n";
    }
    m_html += "</table>\n";
  }

  void listing(const std::vector<QuotedLine>& lines) {
    if (lines.empty()) return;
    const size_t width = std::to_string(lines.back().number).size();
    m_html += "<pre>";
    for (int expected = lines.front().number; const QuotedLine& line : lines) {
      if (line.number != expected) m_html += "<span class=\"number\">…</span>\n";
      m_html += fmt::format("<span class=\"number\">{:>{}}  </span>", line.number, width);
      m_html += line.isNamed ? "<mark>" + escaped(line.text) + "</mark>\n" : escaped(line.text) + "\n";
      expected = line.number + 1;
    }
    m_html += "</pre>\n";
  }

  void verdict() {
    m_html += fmt::format("<section class=\"{}\">\n", styleOf(toneOf(m_result)));
    element("p", headline(m_result), "verdict");
    element("p", describeOrigin(m_report));
    element(contains(m_result.message, "\n") ? "pre" : "p", m_result.message);
    for (const std::string& note : m_report.notes) element("p", note);
    m_html += "</section>\n";
  }

  void finding(const Finding& found) {
    const std::string where = whereItHappened(found, m_result);
    m_html += fmt::format("<section class=\"{}\">\n", nameOf(found.severity));
    element("h3",
            fmt::format("{}: {}{}", nameOf(found.severity), nameOf(found.kind), where.empty() ? "" : ", in " + where));
    element("p", found.message);
    listing(linesAround(found, m_report.sources, linesOfContext));
    for (const Fix& fix : found.fixes) {
      m_html += "<p><b>Fix:</b> " + escaped(fix.label) + "</p>\n";
      element("pre", trimmed(fix.code));
    }
    m_html += "</section>\n";
  }

  void launches() {
    if (m_result.launches.empty()) return;
    element("h2", m_result.launches.size() == 1 ? "Launch" : "Launches");
    for (const SameLaunches& same : groupedLaunches(m_result)) {
      element("pre", codeOfLaunch(*same[0], m_report));
      if (same.size() > 1)
        element("p", fmt::format("The first of {} launches with this configuration.", withCommas(same.size())));
      facts(factsOfLaunch(*same[0], m_result));
    }
  }

  void verification() {
    const std::string summary = verificationSummary(m_result);
    if (summary.empty()) return;
    element("h2", "Verification");
    element("p", summary);
    std::vector<Row> rows;
    for (const engine::OutputReport& output : m_result.execution.outputs) {
      const experiment::Comparison& counts = output.comparison;
      const auto [relative, absolute] = std::pair{output.tolerance.relative, output.tolerance.absolute};
      rows.push_back({output.buffer, output.against,
                      relative == 0 && absolute == 0 ? "exact" : fmt::format("rtol {}, atol {}", relative, absolute),
                      withCommas(counts.right), withCommas(counts.wrong), withCommas(counts.unwritten),
                      withCommas(counts.unchecked)});
    }
    table({"Output", "Against", "Tolerance", "Right", "Wrong", "Never written", "Not checked"}, rows);
  }

  void sweep() {
    if (!m_report.sweep) return;
    element("h2", "Sweep");
    if (!m_report.sweepCaveat.empty()) m_html += "<p><b>" + escaped(m_report.sweepCaveat) + "</b></p>\n";
    element("pre", sweepAsText(*m_report.sweep));
  }

  void pictures() {
    if (!m_report.pictures.empty()) element("h2", "Plots");
    for (const Picture& picture : m_report.pictures)
      m_html += fmt::format(
          "<figure><figcaption>{0}</figcaption><img alt=\"{0}\" src=\"data:image/png;base64,{1}\"></figure>\n",
          escaped(picture.caption), htmlEscaped(picture.png));
  }

  void configuration(const experiment::Plan& plan) {
    if (plan.parameters.empty() && plan.buffers.empty()) return;
    element("h2", "Parameters and buffers");
    std::vector<Row> rows;
    for (const auto& [name, value] : plan.parameters) rows.push_back({name, experiment::formatScalar(value)});
    table({"Parameter", "Value"}, rows);
    rows.clear();
    for (const experiment::BufferPlan& buffer : plan.buffers)
      rows.push_back({buffer.name, experiment::nameOf(buffer.type), experiment::formatShape(buffer.shape),
                      formatBytes(buffer.bytes()), describeInit(buffer.init)});
    table({"Buffer", "Type", "Shape", "Size", "Starts as"}, rows);
  }

  void source(const std::filesystem::path& path, std::string_view text) {
    m_html += "<details>\n";
    element("summary", path.filename().string());
    if (text.ends_with('\n')) text.remove_suffix(1);
    std::vector<QuotedLine> lines;
    for (int number = 1; const std::string_view line : split(text, '\n'))
      lines.push_back({number++, std::string(line)});
    listing(lines);
    m_html += "</details>\n";
  }

  void files() {
    if (m_report.file.path.empty() && !m_report.sources) return;
    element("h2", "Files");
    if (!m_report.file.path.empty()) source(m_report.file.path, m_report.file.text);
    if (!m_report.sources || cuda::isCubin(m_report.sources->path)) return;
    source(m_report.sources->path, m_report.sources->text);
    for (const auto& [path, text] : m_report.sources->headers) source(path, text);
  }

  const Report& m_report;
  const engine::Result& m_result;
  PathShortener m_shorten;
  std::string m_html;
};

}  // namespace

std::string reportAsHtml(const Report& report) { return Page(report).write(); }

}  // namespace launchlab::report
