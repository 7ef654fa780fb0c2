#pragma once

#include "core/report/block_needs.h"
#include "core/report/coverage.h"
#include "ui/views/view.h"

class QComboBox;

namespace launchlab {

class DrawingPane;

/// The chosen launch as a picture: its blocks over the data, the warps of a block, and the blocks on one SM.
class GridView : public View {
 public:
  explicit GridView(Workbench& bench);

 private:
  QString redraw() override;
  /// Follows the choosers, and fills them when the launch is another.
  std::optional<Coverage> chosenCoverage(const Plan& plan, const CheckedLaunch& launch);
  const SharedParts& staticArrays(const std::string& kernel);

  QWidget* m_choosers;
  QComboBox* m_buffers;
  QComboBox* m_mappings;
  DrawingPane* m_picture;
  /// What the choosers were filled for. The guess is kept while the controls move, so that the picture holds still.
  std::string m_subject;
  std::string m_buffer;
  std::optional<Mapping> m_mapping;
  std::shared_ptr<const Program> m_program;
  std::map<std::string, SharedParts> m_arrays;
};

}  // namespace launchlab
