#pragma once

#include <QWidget>

#include "core/engine/run/access_log.h"

namespace launchlab {

/// One access of one warp: its 32 lanes above, joined to the sectors or banks that they reach below.
class WarpPicture : public QWidget {
 public:
  WarpPicture();

  void display(std::optional<engine::WarpAccess> access, const engine::LoggedArray& array, size_t chosenLane);
  [[nodiscard]] QSize minimumSizeHint() const override;
  [[nodiscard]] QSize sizeHint() const override { return minimumSizeHint(); }

 protected:
  void paintEvent(QPaintEvent* event) override;

 private:
  using Landing = std::function<double(int64_t offset)>;

  [[nodiscard]] QString tipAt(QPoint point) const;
  [[nodiscard]] QRectF rowAt(int line) const;
  [[nodiscard]] QRectF boxOfLane(size_t lane) const;
  [[nodiscard]] QColor colorOfLane(const engine::WarpAccess& access, size_t lane) const;
  /// Each returns where in its row an offset is drawn.
  Landing paintSectors(QPainter& painter, const engine::WarpAccess& access) const;
  Landing paintBanks(QPainter& painter, const engine::WarpAccess& access) const;

  std::optional<engine::WarpAccess> m_access;
  engine::LoggedArray m_array;
  size_t m_chosenLane = 0;
};

}  // namespace launchlab
