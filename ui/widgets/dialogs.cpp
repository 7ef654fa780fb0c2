#include "ui/widgets/dialogs.h"

#include <QFile>

#include "core/base/error.h"
#include "ui/text.h"

namespace launchlab {

bool attempt(QWidget* parent, const QString& failure, const std::function<void()>& action) {
  try {
    action();
    return true;
  } catch (const InputError& error) {
    QMessageBox::warning(parent, failure, plainToolTip(error.what()));
    return false;
  }
}

bool mayWriteTo(QWidget* parent, const QString& name, const QString& typed) {
  return name == typed || !QFile::exists(name) ||
         QMessageBox::question(parent, "The file exists", plainToolTip("Replace " + name + "?")) == QMessageBox::Yes;
}

QMessageBox::StandardButton askToSave(QWidget* parent, const QString& title, const QString& question) {
  return QMessageBox::question(parent, title, plainToolTip(question),
                               QMessageBox::Save | QMessageBox::Discard | QMessageBox::Cancel);
}

}  // namespace launchlab
