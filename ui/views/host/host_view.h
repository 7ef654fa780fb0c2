#pragma once

#include "ui/views/view.h"
#include "ui/widgets/choosers.h"
#include "ui/widgets/drawing_pane.h"

namespace launchlab {

/// The host's steps, with where a mistake is made and where CUDA reports it, and a buffer's copy to scale.
class HostView : public View {
 public:
  explicit HostView(const Subject& subject);

 private:
  QString redraw() override;
  /// The chosen one while the verdict still has it, and otherwise the first. Null when the program has no mistake.
  [[nodiscard]] const Finding* findingToShow(const engine::Result& result) const;
  /// Null when the plan has none.
  const experiment::BufferPlan* chosenBuffer(const experiment::Plan& plan, const Finding* finding);

  QWidget* m_chooser = new QWidget;
  QComboBox* m_buffers =
      makeNarrowChooser("Buffer to scale", 4, "The buffer whose host array, copy and device memory are drawn");
  DrawingPane* m_picture = new DrawingPane("Picture of the host's steps");
  std::optional<Finding> m_finding;
  /// The user's own choice, or the last that a finding named.
  std::string m_buffer;
  std::string m_named;
};

}  // namespace launchlab
