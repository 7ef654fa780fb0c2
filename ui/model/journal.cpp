#include "ui/model/journal.h"

#include <QDir>
#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QUuid>

#include "core/base/error.h"
#include "core/base/files.h"
#include "ui/text.h"

namespace launchlab {
namespace {

constexpr int formatVersion = 1;

QString journalFolder() {
  const std::filesystem::path state = userDirectory("XDG_STATE_HOME", ".local/state");
  return qt(((state.empty() ? cacheDirectory() : state) / "unsaved/").string());
}

/// A character for each byte, since a file need not be UTF-8.
QString packed(const std::string& bytes) { return QString::fromLatin1(QByteArray::fromStdString(bytes)); }
std::string unpacked(const QJsonValue& value) { return value.toString().toLatin1().toStdString(); }

QJsonObject readEntry(const QString& path) {
  QFile file(path);
  return file.open(QFile::ReadOnly) ? QJsonDocument::fromJson(file.readAll()).object() : QJsonObject();
}

EditedFiles editsIn(const QJsonObject& entry) {
  EditedFiles edits;
  for (const auto& value : entry["files"].toArray()) {
    const QJsonObject file = value.toObject();
    if (!file["path"].isString() || !file["text"].isString() || !file["saved"].isString()) return {};
    edits[unpacked(file["path"])] = {unpacked(file["text"]), unpacked(file["saved"])};
  }
  return edits;
}

}  // namespace

Journal::Journal()
    : m_folder(journalFolder()),
      m_owner(QUuid::createUuid().toString(QUuid::Id128)),
      m_lock(m_folder + m_owner + ".lock") {
  m_lock.setStaleLockTime(0);
}

QString Journal::entryFor(const std::string& experiment) const {
  return m_folder + m_owner + "." + qt(contentHash(experiment)) + ".json";
}

void Journal::write(const std::string& experiment, const EditedFiles& edits, const std::string& draftedFrom) {
  if (m_written[experiment] == edits && m_programs[experiment] == draftedFrom) return;
  QJsonArray files;
  for (const auto& [path, edited] : edits)
    files << QJsonObject{{"path", packed(path)}, {"text", packed(edited.text)}, {"saved", packed(edited.saved)}};
  if (edits.empty()) {
    QFile::remove(entryFor(experiment));
  } else {
    if (!m_lock.isLocked() && QDir().mkpath(m_folder)) {
      QFile::setPermissions(m_folder, QFile::ReadOwner | QFile::WriteOwner | QFile::ExeOwner);
      m_lock.tryLock();
    }
    const QJsonObject entry{{"format", formatVersion},
                            {"experiment", packed(experiment)},
                            {"program", packed(draftedFrom)},
                            {"files", files}};
    writeFileAtomically(entryFor(experiment).toStdString(), QJsonDocument(entry).toJson().toStdString());
  }
  m_written[experiment] = edits;
  m_programs[experiment] = draftedFrom;
}

void Journal::forEachOrphan(const QString& pattern, const std::function<void(const QString&)>& visit) const {
  for (const QString& name : QDir(m_folder).entryList({pattern}, QDir::Files, QDir::Time | QDir::Reversed)) {
    const QString owner = name.section('.', 0, 0);
    QLockFile lock(m_folder + owner + ".lock");
    lock.setStaleLockTime(0);
    if (owner != m_owner && lock.tryLock() && QFile::exists(m_folder + name)) visit(m_folder + name);
  }
}

void Journal::claim(const std::string& experiment, const std::function<void(const EditedFiles&)>& take) const {
  QString damaged;
  forEachOrphan("*." + qt(contentHash(experiment)) + ".json", [&](const QString& path) {
    const QJsonObject entry = readEntry(path);
    if (entry["format"].toInt() > formatVersion) return;
    if (const EditedFiles edits = editsIn(entry); !edits.empty()) {
      take(edits);
      QFile::remove(path);
    } else {
      damaged = path + ".damaged";
      QFile::rename(path, damaged);
    }
  });
  if (!damaged.isEmpty()) throw InputError(damaged.toStdString() + ": is damaged, so its edits were not recovered.");
}

QString Journal::lastInterrupted() const {
  QString last;
  forEachOrphan("*.json", [&](const QString& path) {
    const QJsonObject entry = readEntry(path);
    QString experiment = qt(unpacked(entry["experiment"]));
    if (!QFile::exists(experiment)) experiment = qt(unpacked(entry["program"]));
    if (entry["format"].toInt() == formatVersion && QFile::exists(experiment)) last = experiment;
  });
  return last;
}

void Journal::clear() {
  for (const auto& [experiment, edits] : m_written) QFile::remove(entryFor(experiment));
  m_written.clear();
}

}  // namespace launchlab
