#pragma once

#include <QComboBox>
#include <vector>

namespace launchlab {

/// Each one's text, and what it stands for.
using Choices = std::vector<std::pair<QString, QVariant>>;

/// As wide as its longest entry.
QComboBox* makeChooser(const QString& name, const QStringList& entries = {});
/// Asks for room for so many letters, so that long entries never widen the window.
QComboBox* makeNarrowChooser(const QString& name, int letters = 4, const QString& toolTip = {});

/// Refills it only when the choices differ, so that an open list stays as it is.
void offer(QComboBox* chooser, const Choices& choices, const QVariant& chosen);

}  // namespace launchlab
