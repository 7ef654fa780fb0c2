#include "ui/widgets/choosers.h"

#include "ui/widgets/labels.h"

namespace launchlab {

QComboBox* makeChooser(const QString& name, const QStringList& entries) {
  QComboBox* chooser = named(name, new QComboBox);
  chooser->setSizeAdjustPolicy(QComboBox::AdjustToContents);
  chooser->addItems(entries);
  return chooser;
}

QComboBox* makeNarrowChooser(const QString& name, int letters, const QString& toolTip) {
  QComboBox* chooser = named(name, new QComboBox, toolTip);
  chooser->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
  chooser->setMinimumContentsLength(letters);
  return chooser;
}

void offer(QComboBox* chooser, const Choices& choices, const QVariant& chosen) {
  Choices offered;
  for (int row = 0; row < chooser->count(); ++row) offered.emplace_back(chooser->itemText(row), chooser->itemData(row));
  if (offered != choices) {
    chooser->clear();
    for (const auto& [text, meaning] : choices) chooser->addItem(text, meaning);
  }
  chooser->setCurrentIndex(chooser->findData(chosen));
}

}  // namespace launchlab
