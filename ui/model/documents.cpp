#include "ui/model/documents.h"

#include "core/base/error.h"

namespace launchlab {

Documents::Documents() { connect(&m_history, &QUndoGroup::indexChanged, this, &Documents::followHistory); }

void Documents::open(const experiment::ExperimentFile& file) {
  const experiment::ExperimentFile located{std::filesystem::weakly_canonical(std::filesystem::absolute(file.path)),
                                           file.text};
  std::unique_ptr<Document>& document = m_documents[located.path];
  m_current = nullptr;
  if (!document) {
    document = std::make_unique<Document>(located);
    m_history.addStack(&document->history());
  } else {
    document->turnTo(located.path);
    document->followDisk();
  }
  makeCurrent(*document);
}

void Documents::turnTo(const std::filesystem::path& experiment) {
  if (experiment == m_current->file().path) return;
  Document& document = *std::exchange(m_current, nullptr);
  document.turnTo(experiment);
  document.setNotice({});
  makeCurrent(document);
}

void Documents::makeCurrent(Document& document) {
  emit opening(document);
  m_history.setActiveStack(&document.history());
  m_current = &document;
  emit changed();
  emit opened();
}

void Documents::followHistory() {
  if (m_current == nullptr) return;
  if (const auto experiment = m_current->takeChangedOutOfSight()) return turnTo(*experiment);
  emit changed();
}

std::vector<Document*> Documents::all() const {
  std::vector<Document*> all;
  all.reserve(m_documents.size());
  for (const auto& [path, document] : m_documents) all.push_back(document.get());
  return all;
}

void Documents::edit(const Edits& edits, const QString& label, bool merges) {
  try {
    m_current->setText(experiment::withEdits(m_current->file().text, edits), label, merges);
  } catch (const InputError&) {
    emit changed();  // the text is not TOML, so the control that asked goes back to what it showed
  }
}

void Documents::type(const std::string& path, std::string text) {
  m_typing.start();
  m_current->type(path, std::move(text));
}

void Documents::reloadFromDisk() {
  if (m_current == nullptr) return;
  emit reloading();
  m_current->followDisk();
  emit changed();
}

void Documents::tell(const QString& notice) {
  m_current->setNotice(notice);
  emit changed();
}

void Documents::announce() {
  if (m_current != nullptr) emit changed();
}

}  // namespace launchlab
