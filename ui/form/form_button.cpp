#include "ui/form/form_button.h"

#include <QBoxLayout>

#include "ui/classroom/backstage.h"
#include "ui/form/experiment_form.h"
#include "ui/widgets/buttons.h"

namespace launchlab {
namespace {

/// A layout remembers its widgets' hints, and the controls' hint changes with the text size.
class AsWideAs : public QWidget {
 public:
  explicit AsWideAs(const QWidget* model) : m_model(model) {}
  [[nodiscard]] QSize sizeHint() const override { return m_model->sizeHint(); }

 private:
  const QWidget* m_model;
};

}  // namespace

QWidget* aboveFormButton(Workbench& bench, QWidget* widget) {
  auto* both = new AsWideAs(widget);
  QPushButton* button =
      makeFormButton("Edit buffers and arguments…", {}, [&bench, both] { showExperimentForm(bench, both); });
  button->setObjectName(backstage);
  button->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
  button->setToolTip("Parameters, buffers, expected outputs, launches and compiler options (Ctrl+B)");
  auto* column = new QVBoxLayout(both);
  column->setContentsMargins({});
  column->setSpacing(2);
  column->addWidget(widget, 1);
  column->addWidget(button);
  return both;
}

}  // namespace launchlab
