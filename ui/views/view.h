#pragma once

#include "ui/model/subject.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"

namespace launchlab {

inline constexpr const char* staleRunNotice = "Stale: the settings have changed since this run. Press Run.";

inline constexpr const char* chooseLaunchHint =
    "This is about one launch. Run the program, and click a launch in the Program view.";

/// A tab about the open experiment. It redraws only while visible, and after the indicators have.
class View : public QWidget {
 public:
  void redrawSoon();
  /// Does now what is waiting for the timer.
  void catchUp();
  void redrawNow();
  /// As a story's step names a way to draw. A name that it does not know changes nothing.
  virtual void choosePlot(const QString& /*plot*/) {}

 protected:
  explicit View(const Subject& subject);

  /// Returns what to do to fill the view when it has nothing to show, and otherwise nothing. It starts no work.
  virtual QString redraw() = 0;
  template <class Part, class Signal>
  void redrawOn(const Part& part, Signal signal) {
    connect(&part, signal, this, &View::redrawSoon);
  }
  /// It gives a failure's cause away, so it is covered while the diagnosis is hidden.
  void markTelling() { m_telling = true; }
  /// It has something to show also of a program whose launches could not be read from its source.
  void doWithoutDraft() { m_needsDraft = false; }
  /// Says above the content that it no longer matches the controls; nothing when this is empty.
  void setStaleNotice(const QString& notice) { setOrHide(m_stale, notice); }

  [[nodiscard]] QBoxLayout* content() const { return m_content; }
  void showEvent(QShowEvent* event) override;

  Documents& m_documents;
  const LiveCheck& m_check;
  const CurrentVerdict& m_verdict;
  Selection& m_selection;
  Programs& m_programs;

 private:
  QBoxLayout* m_content = makeColumn({});
  QLabel* m_stale = makeNotice("Stale", 3);
  QLabel* m_hint = makeHint();
  Delay m_timer{40, [this] { catchUp(); }};
  bool m_outOfDate = true;
  bool m_telling = false;
  bool m_needsDraft = true;
};

}  // namespace launchlab
