#include "ui/widgets/events.h"

#include <QHelpEvent>
#include <QToolTip>

#include "ui/text.h"

namespace launchlab {
namespace {

class EventHook : public QObject {
 public:
  /// `handle` returns whether the event is to go no further.
  EventHook(QEvent::Type type, std::function<bool(QEvent&)> handle, QWidget* widget)
      : QObject(widget), m_type(type), m_handle(std::move(handle)) {}

  bool eventFilter(QObject* /*watched*/, QEvent* event) override { return event->type() == m_type && m_handle(*event); }

 private:
  QEvent::Type m_type;
  std::function<bool(QEvent&)> m_handle;
};

}  // namespace

void onEvent(QWidget* widget, QEvent::Type type, std::function<void()> action) {
  const auto act = [action = std::move(action)](QEvent& /*event*/) {
    action();
    return false;
  };
  widget->installEventFilter(new EventHook(type, act, widget));
}

void onRestyle(QWidget* widget, const std::function<void()>& action) {
  for (const QEvent::Type type : {QEvent::PaletteChange, QEvent::FontChange}) onEvent(widget, type, action);
}

void showTips(QWidget* widget, std::function<QString(QPoint)> tipAt) {
  const auto show = [widget, tipAt = std::move(tipAt)](QEvent& event) {
    const auto& hover = static_cast<QHelpEvent&>(event);
    QToolTip::showText(hover.globalPos(), plainToolTip(tipAt(hover.pos())), widget);
    return true;
  };
  widget->installEventFilter(new EventHook(QEvent::ToolTip, show, widget));
}

}  // namespace launchlab
