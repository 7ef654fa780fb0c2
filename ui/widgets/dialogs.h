#pragma once

#include <QMessageBox>
#include <functional>

namespace launchlab {

/// Shows the complaint under the title `failure`, and returns false, if `action` throws an InputError.
bool attempt(QWidget* parent, const QString& failure, const std::function<void()>& action);

/// A file dialog asks only about the name that was typed, so this asks when an ending was added and that file exists.
bool mayWriteTo(QWidget* parent, const QString& name, const QString& typed);

/// Save, Discard or Cancel.
QMessageBox::StandardButton askToSave(QWidget* parent, const QString& title, const QString& question);

}  // namespace launchlab
