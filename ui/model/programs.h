#pragma once

#include "core/program/program_run.h"
#include "ui/model/drafter.h"

namespace launchlab {

/// How the user wants a whole program built and run.
struct ProgramSetup {
  /// The first has `main`.
  std::vector<std::filesystem::path> files;
  std::vector<std::filesystem::path> includeFolders;
  std::vector<std::string> options;
  std::vector<std::string> arguments;
  std::string input;
  bool trusted = false;

  bool operator==(const ProgramSetup&) const = default;
};

/// Opens source files, knows which documents are whole programs, and says what Run means. It runs nothing.
class Programs : public QObject {
  Q_OBJECT

 public:
  /// What the window is about. All but the first belong to a whole program.
  enum class Scope : uint8_t { Experiment, Whole, Draft, Launch };

  Programs(Documents& documents, const LiveCheck& check, Drafter& drafter);

  /// A setup with nothing but one file keeps the one that the program had. Throws an InputError.
  void open(ProgramSetup setup, const std::string& kernel = {});
  /// Null unless the open document is a whole program.
  [[nodiscard]] const ProgramSetup* setup() const;
  void change(const ProgramSetup& setup);
  /// For the program as it stands, with unsaved edits.
  [[nodiscard]] program::ProgramRequest request() const;

  /// A compiler's message, with the program's files named from its own folder.
  [[nodiscard]] QString withoutFolder(QString message) const;

  [[nodiscard]] Scope scope() const;
  void showWhole() { leaveLaunch(false); }
  void showDraft() { leaveLaunch(true); }
  /// No launch could be read from the program's source, so nothing is known before it runs.
  [[nodiscard]] bool lacksDraft() const;
  /// Whether Save writes the experiment too. A program's own draft is left to follow its source.
  [[nodiscard]] bool savesExperiment() const;

 signals:
  /// Its setup has changed, or what Run means. Another document or launch is told by `Documents`.
  void changed();

 private:
  struct Source {
    ProgramSetup setup;
    bool hasMain = false;
    bool runsDraft = false;
  };

  void adopt(Document& document);
  void lookForMain();
  void leaveLaunch(bool forDraft);

  Documents& m_documents;
  const LiveCheck& m_check;
  Drafter& m_drafter;
  std::map<const Document*, Source> m_sources;
  /// For the document that is being opened.
  std::optional<Source> m_awaited;
};

/// The files that make one program, with the one that has `main` first; or else only the first of them.
std::vector<std::filesystem::path> oneProgramOf(const std::vector<std::filesystem::path>& files);

}  // namespace launchlab
