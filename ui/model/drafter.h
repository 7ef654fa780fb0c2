#pragma once

#include "core/experiment/draft/draft.h"
#include "ui/model/live_check.h"

namespace launchlab {

/// Opens programs as drafted experiments, and keeps each experiment in step with the launches in its source.
class Drafter : public QObject {
 public:
  /// What the user may want done about the open experiment.
  enum class Offer : uint8_t { Nothing, DraftAfresh, ReadAgain };

  Drafter(Documents& documents, const LiveCheck& check);

  /// Opens the program's saved experiment if it has one, and otherwise a draft. Throws an InputError.
  /// A whole program opens even if no launch can be read from it, with an experiment that only names it.
  void open(const std::filesystem::path& program, experiment::DraftOptions options, bool isWhole);
  /// Reads the source again with these, as after an edit to it.
  void useOptions(const experiment::DraftOptions& options);
  /// Reads at once what has just been typed.
  void catchUp();
  /// A fresh draft of the open experiment's program with these texts. Throws an InputError.
  [[nodiscard]] std::string reading(experiment::UnsavedFiles sources) const;
  /// The experiment is about to become `text`, in one step with an edit to the source that gives `reading`.
  void expect(const std::string& text, const std::string& reading);
  /// Replaces the open experiment, as one step in its history. An empty name takes the whole program.
  void draftFor(const std::string& kernel);

  [[nodiscard]] Offer offer() const;
  void acceptOffer();
  void declineOffer();

 private:
  /// A reading of the source.
  struct Reading {
    experiment::DraftOptions options;
    std::string text;
  };

  struct Followed {
    /// The source and its headers, when they were last read.
    experiment::UnsavedFiles sources;
    /// What the experiment was made from, and what the source says now. Empty until they are needed.
    Reading basis;
    std::string latest;
    /// The basis of each text that was drafted or read again, so that it follows Undo.
    std::map<std::string, Reading> basisOf;
    bool offersAfresh = false;
  };

  void noticeChanges();
  void readSource();
  [[nodiscard]] std::string draft(experiment::DraftOptions options, experiment::UnsavedFiles sources) const;
  [[nodiscard]] experiment::DraftOptions optionsInUse() const;
  [[nodiscard]] std::string textReadAgain(const Followed& followed) const;

  Documents& m_documents;
  const LiveCheck& m_check;
  std::map<const Document*, Followed> m_followed;
  /// Shorter than the pause before compiling, so that only the new draft is compiled.
  Delay m_pause{200, [this] { readSource(); }};
};

}  // namespace launchlab
