#pragma once

#include "ui/model/subject.h"
#include "ui/widgets/code_margin.h"

namespace launchlab {

/// What goes in one file's margin, on the lines as they now are.
struct FileMarks {
  QList<LineNote> notes;
  /// The finding behind each note that can be clicked, by the note's place.
  std::map<int, Finding> findings;
  QList<LineBar> bars;
};

/// Gathers compiler messages, findings and costs. Those from before an edit follow their lines, marked stale.
class SourceMarks {
 public:
  SourceMarks(const Subject& subject, const Runs& runs)
      : m_documents(subject.documents),
        m_check(subject.check),
        m_verdict(subject.verdict),
        m_programs(subject.programs),
        m_programRuns(subject.programRuns),
        m_runs(runs) {}

  /// Call it after each check. The compiler's last messages stand until it has new ones.
  void followCompiler();
  [[nodiscard]] FileMarks of(const std::string& path) const;
  /// The simulator's latest count for this experiment; null when there is none.
  [[nodiscard]] const RunRecord* countedRun() const;
  /// Simulates a spread of the blocks in the background, since a run on a GPU counts nothing.
  void count(std::function<void()> then);
  [[nodiscard]] bool isCounting() const { return m_counting; }
  /// Why the last count of the experiment as it stands gave nothing; empty when it did not fail.
  [[nodiscard]] QString countingProblem() const;

 private:
  void addFindings(FileMarks& marks, const std::string& path) const;
  void addDiagnostics(FileMarks& marks, const std::string& path) const;
  /// From the whole program's latest run: nvcc's messages, and the findings once they are stale.
  void addProgramsNotes(FileMarks& marks, const std::string& path) const;
  void addCosts(FileMarks& marks, const std::string& path) const;

  const Documents& m_documents;
  const LiveCheck& m_check;
  const CurrentVerdict& m_verdict;
  const Programs& m_programs;
  const ProgramRuns& m_programRuns;
  const Runs& m_runs;
  const Document* m_compiledFor = nullptr;
  std::shared_ptr<const cuda::Program> m_program;
  cuda::Sources m_compiled;
  std::optional<RunRecord> m_counted;
  bool m_counting = false;
  WorkQueue m_queue;
};

/// The file and line that a message starting "file:line:" names, if the file is one of the document's.
std::optional<Finding> placeOfComplaint(const Document* document, const std::string& message);

}  // namespace launchlab
