#pragma once

#include <QUndoGroup>

#include "ui/delay.h"
#include "ui/model/document.h"

namespace launchlab {

/// The experiments that have been opened, and which of them the window is about.
class Documents : public QObject {
  Q_OBJECT

 public:
  Documents();
  ~Documents() override { m_history.disconnect(); }

  /// An experiment that was open before keeps its edits.
  void open(const experiment::ExperimentFile& file);
  /// Shows one of the current document's launches, or its own experiment, as if that had been opened.
  void turnTo(const std::filesystem::path& experiment);
  /// Null before the first is opened.
  [[nodiscard]] Document* current() const { return m_current; }
  [[nodiscard]] std::vector<Document*> all() const;
  QUndoGroup& history() { return m_history; }

  void edit(const Edits& edits, const QString& label, bool merges = false);
  /// Takes one of the document's files as it has been typed.
  void type(const std::string& path, std::string text);
  [[nodiscard]] bool isBeingTyped() const { return m_typing.isActive(); }
  /// Picks up changes that other programs made to the document's files.
  void reloadFromDisk();
  /// Gives the document a notice.
  void tell(const QString& notice);
  /// Call it after a change to the document that is no step in its history, such as a new draft.
  void announce();

 signals:
  /// It is about to become the current one. Until then none is.
  void opening(launchlab::Document& document);
  /// After `changed`.
  void opened();
  /// The current document has changed, or is another.
  void changed();
  void reloading();
  void typingPaused();

 private:
  void makeCurrent(Document& document);
  void followHistory();

  std::map<std::filesystem::path, std::unique_ptr<Document>> m_documents;
  Document* m_current = nullptr;
  QUndoGroup m_history;
  Delay m_typing{300, [this] { emit typingPaused(); }};
};

}  // namespace launchlab
