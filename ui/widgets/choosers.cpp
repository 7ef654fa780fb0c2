#include "ui/widgets/choosers.h"

namespace launchlab {

QComboBox* makeChooser(const QString& name, const QString& toolTip) {
  auto* chooser = new QComboBox;
  chooser->setAccessibleName(name);
  chooser->setToolTip(toolTip);
  chooser->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
  chooser->setMinimumContentsLength(4);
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
