#include "ui/views/source/source_marks.h"

#include <QRegularExpression>

#include "core/cuda/source/clean_source.h"
#include "core/report/verdict.h"
#include "ui/findings.h"
#include "ui/model/landing.h"
#include "ui/model/line_diff.h"
#include "ui/model/memory_replay.h"
#include "ui/text.h"

namespace launchlab {
namespace {

/// An aligned access that straddles one sector too many is not worth a flag.
constexpr double uncoalescedFrom = 1.5;
constexpr double idleBelowLanes = 24;

std::string_view textIn(const cuda::Sources& sources, const std::string& path) {
  if (canonicalName(sources.path) == path) return sources.text;
  const auto header = sources.headers.find(path);
  return header != sources.headers.end() ? std::string_view(header->second) : std::string_view();
}

double ratio(uint64_t part, uint64_t whole) {
  return static_cast<double>(part) / static_cast<double>(std::max<uint64_t>(whole, 1));
}

LineBar barFor(const sim::LineCost& cost, uint64_t allInstructions) {
  LineBar bar{.share = ratio(cost.instructions, allInstructions)};
  QStringList sentences{QString("%1% of the instructions that the simulator ran (%2, counted once a warp).")
                            .arg(bar.share * 100, 0, 'f', 1)
                            .arg(commas(cost.instructions))};
  if (cost.idealSectors != 0 && ratio(cost.sectors, cost.idealSectors) >= uncoalescedFrom) {
    bar.flags += 'U';
    sentences << QString(
                     "Uncoalesced: it moves %1 sectors of 32 bytes where %2 would do, as neighbouring threads use "
                     "addresses far apart.")
                     .arg(commas(cost.sectors), commas(cost.idealSectors));
  }
  if (cost.bankConflicts != 0) {
    bar.flags += 'B';
    sentences << QString(
                     "Bank conflicts: %1 extra passes through shared memory, as a warp's threads use different "
                     "words of one bank.")
                     .arg(commas(cost.bankConflicts));
  }
  if (const double lanes = ratio(cost.lanes, cost.instructions); lanes < idleBelowLanes) {
    bar.flags += 'I';
    sentences << QString("Idle lanes: on average %1 of a warp's 32 threads take part.").arg(lanes, 0, 'f', 1);
  }
  bar.text = sentences.join('\n');
  return bar;
}

}  // namespace

std::optional<Finding> placeOfComplaint(const Document* document, const std::string& message) {
  static const QRegularExpression place(R"(^(.+?):(\d+):(?:\d+:)? *(.*))");
  const QRegularExpressionMatch match = place.match(qt(message));
  if (document == nullptr || !match.hasMatch()) return std::nullopt;
  const std::string file = canonicalName(match.captured(1).toStdString());
  if (const std::vector<std::string> paths = document->paths(); std::count(paths.begin(), paths.end(), file) == 0)
    return std::nullopt;
  return Finding{.message = match.captured(3).toStdString(), .file = file, .line = match.captured(2).toInt()};
}

void SourceMarks::followCompiler() {
  if (std::exchange(m_compiledFor, m_documents.current()) != m_documents.current()) m_program.reset();
  if (!m_check.program() || !m_check.sources()) return;
  m_program = m_check.program();
  m_compiled = *m_check.sources();
}

void SourceMarks::count(std::function<void()> then) {
  m_counting = true;
  m_queue.start([this, asked = m_check.newRecord(), then = std::move(then)](engine::Executor& executor,
                                                                            const engine::Control& control) {
    return [this, then, counted = replayed(asked, {.partial = true}, executor, control)] {
      m_counted = counted;
      m_counting = false;
      then();
    };
  });
}

QString SourceMarks::countingProblem() const {
  if (!m_counted || m_check.isStale(*m_counted) || !m_counted->result.execution.observed.lineCosts.empty()) return {};
  return "Nothing was counted: " + qt(report::headline(m_counted->result)) + ". " + qt(m_counted->result.message);
}

const RunRecord* SourceMarks::countedRun() const {
  const RunRecord* replay =
      m_counted && m_counted->setup.file.path == m_check.setup().file.path ? &*m_counted : nullptr;
  const RunRecord* counted = nullptr;
  for (const RunRecord* run : {m_runs.latest(), replay})
    if (run != nullptr && !run->result.execution.observed.lineCosts.empty() &&
        (counted == nullptr || (m_check.isStale(*counted) && !m_check.isStale(*run))))
      counted = run;
  return m_verdict.hidesDiagnosis() ? nullptr : counted;
}

void SourceMarks::addFindings(FileMarks& marks, const std::string& path) const {
  const auto add = [&](const Finding& finding, const LineMap* moved) {
    if (!finding.line || canonicalName(finding.file) != path) return;
    const auto now = [&](int line) { return moved != nullptr ? (*moved)(line) : line; };
    const bool clickable = moved == nullptr && !m_verdict.isOfProgram() && locatedInMemory(finding, m_verdict.shown());
    const auto note = [&](int line, const QString& text) {
      if (now(line) == 0) return;
      if (clickable) marks.findings[static_cast<int>(marks.notes.size())] = finding;
      marks.notes << LineNote{now(line), markOf(finding.severity), (moved != nullptr ? "Before the edit: " : "") + text,
                              clickable ? "Click to show the element." : "", moved != nullptr};
    };
    note(*finding.line, qt(finding.message));
    if (finding.otherLine && finding.otherLine != finding.line && now(*finding.line) != 0)
      note(*finding.otherLine, QString("The other side of the finding on line %1.").arg(now(*finding.line)));
  };
  // Advice on every launch of a program would bury its mistakes.
  for (const Finding& finding : m_verdict.shown().findings)
    if (!m_verdict.isOfProgram() || !finding.launch || finding.severity != Severity::Advice) add(finding, nullptr);
  const RunRecord* run = m_runs.latest();
  if (run == nullptr || run->sources == m_check.sources() || m_verdict.hidesDiagnosis()) return;
  const LineMap moved(textIn(run->sources, path),
                      cuda::source::cleanSource(m_documents.current()->editedFile(path).text));
  for (const Finding& finding : run->result.findings)
    if (finding.thread) add(finding, &moved);
}

void SourceMarks::addDiagnostics(FileMarks& marks, const std::string& path) const {
  // Once nvcc has had its say, the draft's compiler, which lacks the host's headers, has nothing to add.
  const bool hasBuilt = m_programRuns.standingResult() != nullptr && !m_programRuns.latestRun()->build.compiler.empty();
  if (!m_program || m_program->diagnostics.empty() || hasBuilt) return;
  const std::string& text = m_documents.current()->editedFile(path).text;
  const bool stale = m_compiled != m_check.sources();
  const LineMap moved(textIn(m_compiled, path), cuda::source::cleanSource(text));
  const int lastLine = static_cast<int>(std::count(text.begin(), text.end(), '\n')) + 1;
  for (const cuda::Diagnostic& diagnostic : m_program->diagnostics) {
    const int line = stale ? moved(diagnostic.line) : std::min(diagnostic.line, lastLine);
    if (line != 0 && canonicalName(diagnostic.file) == path)
      marks.notes << LineNote{line, diagnostic.isError ? Mark::Bad : Mark::Warning, qt(diagnostic.message), {}, stale};
  }
}

void SourceMarks::addProgramsNotes(FileMarks& marks, const std::string& path) const {
  const program::ProgramRun* run = m_programRuns.latestRun();
  if (run == nullptr || m_programs.scope() != Programs::Scope::Whole) return;
  const auto asRun = m_programRuns.latest()->texts.find(path);
  if (asRun == m_programRuns.latest()->texts.end()) return;
  const LineMap moved(asRun->second, m_documents.current()->editedFile(path).text);
  const bool stale = m_programRuns.haveFilesChanged();
  if (!stale && m_programRuns.standingResult() == nullptr) return;
  const auto note = [&](const std::string& file, int line, Mark mark, const std::string& text) {
    if (line == 0 || canonicalName(file) != path || moved(line) == 0) return;
    const bool isTaken = std::ranges::count(marks.notes, moved(line), &LineNote::line) != 0;
    if (!isTaken) marks.notes << LineNote{moved(line), mark, (stale ? "Before the edit: " : "") + qt(text), {}, stale};
  };
  if (stale && !m_verdict.hidesDiagnosis())
    for (const Finding& finding : run->result.findings)
      if (finding.isError()) note(finding.file, finding.line.value_or(0), Mark::Bad, finding.message);
  for (const cuda::Diagnostic& diagnostic : run->build.diagnostics)
    note(diagnostic.file, diagnostic.line, diagnostic.isError ? Mark::Bad : Mark::Warning, diagnostic.message);
}

void SourceMarks::addCosts(FileMarks& marks, const std::string& path) const {
  const RunRecord* run = countedRun();
  if (run == nullptr) return;
  const std::vector<sim::LineCost>& costs = run->result.execution.observed.lineCosts;
  uint64_t allInstructions = 0;
  for (const sim::LineCost& cost : costs) allInstructions += cost.instructions;
  const LineMap moved(textIn(run->sources, path),
                      cuda::source::cleanSource(m_documents.current()->editedFile(path).text));
  std::map<std::string, bool> isThisFile;
  for (const sim::LineCost& cost : costs) {
    if (!isThisFile.contains(cost.file)) isThisFile[cost.file] = canonicalName(cost.file) == path;
    if (!isThisFile[cost.file] || cost.instructions == 0 || moved(cost.line) == 0) continue;
    LineBar& bar = marks.bars.emplace_back(barFor(cost, allInstructions));
    bar.line = moved(cost.line);
    bar.stale = m_check.isStale(*run);
    if (bar.stale) bar.text.prepend("Before the edit: ");
  }
}

FileMarks SourceMarks::of(const std::string& path) const {
  FileMarks marks;
  const Document& document = *m_documents.current();
  if (path == document.file().path && !m_programs.lacksDraft()) {
    const std::optional<Finding> complaint = placeOfComplaint(&document, m_check.prediction().message);
    if (complaint && complaint->file == path)
      marks.notes << LineNote{*complaint->line, Mark::Bad, qt(complaint->message)};
  }
  addDiagnostics(marks, path);
  addFindings(marks, path);
  addProgramsNotes(marks, path);
  addCosts(marks, path);
  return marks;
}

}  // namespace launchlab
