#include "ui/trace_opening.h"

#include <QCoreApplication>
#include <QTabWidget>

#include "core/experiment/sample_index.h"
#include "core/program/watch/recorded_experiment.h"
#include "ui/guide.h"
#include "ui/main_window.h"
#include "ui/panels/library_panel.h"
#include "ui/text.h"
#include "ui/views/watch_view.h"

namespace launchlab {
namespace {

void openInPlace(MainWindow& window, const experiment::ExperimentFile& file) {
  window.guide().standAside(true);
  window.bench().documents.open(file);
  window.guide().standAside(false);
}

/// Its tab is the last, and is added the first time.
WatchView* traceViewOf(MainWindow& window) {
  QTabWidget& views = window.views();
  if (auto* view = dynamic_cast<WatchView*>(views.widget(views.count() - 1))) return view;
  auto* view = new WatchView(window.bench().subject(), window.bench().machine,
                             {[&window](const experiment::ExperimentFile& file) { openInPlace(window, file); },
                              [&window](bool shown) { window.showExperiment(shown); }});
  views.addTab(view, "Trace");
  QObject::connect(&window.bench().documents, &Documents::opened, view, [&window, view] {
    if (view->isVisible() && !program::isRecordedExperiment(window.bench().documents.current()->file().path))
      window.showView("Limits");
  });
  QEvent refit(QEvent::FontChange);
  QCoreApplication::sendEvent(&views, &refit);
  return view;
}

}  // namespace

void openTrace(MainWindow& window, const std::string& path) {
  program::Trace trace = program::loadTrace(path);
  WatchView* view = traceViewOf(window);
  view->load(trace);
  // The other views need some experiment, and the chosen row may have no launch to give them.
  if (window.bench().documents.current() == nullptr) {
    openInPlace(window, experiment::loadExperiment(experiment::openingSample));
    view->load(std::move(trace));
  }
  window.showView("Trace");
  window.library().addUserFile(qt(std::filesystem::absolute(path)));
}

}  // namespace launchlab
