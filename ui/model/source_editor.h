#pragma once

#include "ui/model/program_launches.h"

namespace launchlab {

/// How a whole program's source stands to the controls.
struct Agreement {
  enum class Kind : uint8_t {
    Agrees,
    /// It agrees, and the edit that made it so is the last thing that happened to it.
    Edited,
    /// It launches with other settings.
    OtherLaunch,
    /// The draft differs from it in something else.
    OtherDraft
  };

  Kind kind = Kind::Agrees;
  /// The launch in the source, or the edit.
  engine::SourceLine place;
  program::SourceChange change;
  /// The controls' launch as C++, for a change that is left to the user.
  std::string code;
};

/// Compares a whole program's source with the controls, and carries fixes and settings into it.
class SourceEditor : public QObject {
  Q_OBJECT

 public:
  SourceEditor(Documents& documents, const LiveCheck& check, Drafter& drafter, const Programs& programs,
               const ProgramLaunches& launches);

  [[nodiscard]] const Agreement& agreement() const { return m_agreement; }
  /// To the experiment, to a whole program's source or to both, as one step in the history.
  void apply(const Fix& fix);
  /// Makes a change to the experiment, and in the same step gives the source that launch if it can.
  void carryIntoSource(const std::function<void()>& changeExperiment);
  /// Makes the agreement's change.
  void editSource() { editSource(false); }

 signals:
  void changed();

 private:
  struct Reading {
    experiment::UnsavedFiles sources;
    std::string text;
    experiment::Plan plan;
  };

  void compare();
  [[nodiscard]] Agreement agreementOfLaunch(const ChosenLaunch& launch) const;
  /// These five throw an InputError.
  [[nodiscard]] Agreement agreementOfDraft();
  [[nodiscard]] Reading read(experiment::UnsavedFiles sources) const;
  [[nodiscard]] experiment::UnsavedFiles editedSources(const SourceEdits& edits) const;
  /// Whether the edited source has the controls' launch, with no guess written into it as a number.
  [[nodiscard]] bool bringsAbout(const Reading& edited) const;
  /// What the draft becomes along with the source.
  [[nodiscard]] std::string draftAfter(const Reading& edited) const;
  void editSource(bool joinsStep);
  void change(const experiment::UnsavedFiles& texts, const SourceEdits& edits, const QString& label, bool joinsStep);

  Documents& m_documents;
  const LiveCheck& m_check;
  Drafter& m_drafter;
  const Programs& m_programs;
  const ProgramLaunches& m_launches;
  Agreement m_agreement;
  /// Of the source as it stands, kept from one move of a slider to the next.
  std::optional<Reading> m_reading;
  /// The last edit, and the sources that it left.
  SourceEdits m_made;
  experiment::UnsavedFiles m_sourcesAfter;
};

}  // namespace launchlab
