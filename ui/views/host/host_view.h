#pragma once

#include "ui/views/view.h"

class QComboBox;

namespace launchlab {

class DrawingPane;

/// The host's steps, with where a mistake is made and where CUDA reports it, and a buffer's copy to scale.
class HostView : public View {
 public:
  explicit HostView(Workbench& bench);

 private:
  QString redraw() override;
  /// The chosen one while the verdict still has it, and otherwise the first. Null when the program has no mistake.
  [[nodiscard]] const Finding* findingToShow(const Result& result) const;
  /// Null when the plan has none.
  const BufferPlan* chosenBuffer(const Plan& plan, const Finding* finding);

  QWidget* m_chooser;
  QComboBox* m_buffers;
  DrawingPane* m_picture;
  std::optional<Finding> m_finding;
  /// The user's own choice, or the last that a finding named.
  std::string m_buffer;
  std::string m_named;
};

}  // namespace launchlab
