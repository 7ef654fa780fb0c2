#include "ui/form/experiment_form.h"

#include <QDialog>
#include <QListWidget>
#include <QScrollArea>

#include "core/report/verdict.h"
#include "ui/classroom/backstage.h"
#include "ui/findings.h"
#include "ui/form/form_page.h"
#include "ui/form/new_entries.h"
#include "ui/form/pages.h"
#include "ui/text.h"
#include "ui/widgets/buttons.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"

namespace launchlab {
namespace {

class ExperimentForm : public QDialog {
 public:
  ExperimentForm(const Subject& subject, QWidget* parent, const experiment::KeyPath& key)
      : QDialog(parent), m_documents(subject.documents), m_check(subject.check), m_verdict(subject.verdict) {
    setWindowTitle("Buffers and arguments");
    setAccessibleName(windowTitle());
    setAttribute(Qt::WA_DeleteOnClose);
    arrange();
    m_model.update();
    m_path = firstPage(key);
    connect(m_list, &QListWidget::currentRowChanged, this, [this](int row) {
      if (row >= 0) goTo(experiment::KeyPath(m_pages.at(row)), {});
    });
    connect(&m_verdict, &CurrentVerdict::changed, this, &ExperimentForm::refresh);
    refresh();
    showPage();
    m_list->setFocus();
    const int line = fontMetrics().height();
    resize(QSize(line * 54, line * 39).boundedTo(parent->window()->size() * 0.94));
  }

  void done(int result) override {
    if (m_page != nullptr) m_page->finishTyping();
    std::erase_if(m_model.unapplied, [this](const auto& typing) {
      return std::count(m_pages.begin(), m_pages.end(), typing.first.first) == 0;
    });
    if (m_model.unapplied.empty() || std::exchange(m_warnedOf, m_model.unapplied) == m_model.unapplied)
      return QDialog::done(result);
    const auto [page, field] = m_model.unapplied.begin()->first;
    goTo(page, field);
    say(Mark::Bad, field + " has not been applied. Mend it, or close again to drop it.");
  }

 private:
  void arrange() {
    m_list->setFixedWidth(fontMetrics().height() * 13);
    m_list->setSpacing(2);
    m_list->setIconSize({fontMetrics().height(), fontMetrics().height()});
    m_list->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    m_scroll->setWidgetResizable(true);
    m_scroll->setFocusPolicy(Qt::NoFocus);

    QUndoGroup& history = m_documents.history();
    addAction({}, QKeySequence::Undo, &history, &QUndoGroup::undo);
    addAction({}, &history, &QUndoGroup::redo)->setShortcuts({Qt::CTRL | Qt::SHIFT | Qt::Key_Z, Qt::CTRL | Qt::Key_Y});
    addAction({}, Qt::CTRL | Qt::Key_PageDown, this, [this] { turnPage(1); });
    addAction({}, Qt::CTRL | Qt::Key_PageUp, this, [this] { turnPage(-1); });
    QLayout* body = makeRow({makeColumn({{m_list, 1}, m_adders[0], m_adders[1]}), {m_scroll, 1}});
    setLayout(makeColumn({{body, 1}, makeRow({m_icon, {m_status, 1}, m_undo, m_redo, m_close})}));
  }

  [[nodiscard]] std::vector<experiment::KeyPath> pages() const {
    if (!m_model.root().exists()) return {};
    std::vector<experiment::KeyPath> all{{"params"}};
    for (const char* table : {"buffers", "launch"})
      for (const experiment::Written& entry : m_model.root()[table].children)
        if (entry.kind == experiment::Written::Kind::Table) all.push_back({table, entry.key});
    for (const char* table : {"symbols", "defines", "compiler"}) all.push_back({table});
    return all;
  }

  [[nodiscard]] experiment::KeyPath firstPage(const experiment::KeyPath& key) const {
    const std::vector<experiment::KeyPath> all = pages();
    for (const experiment::KeyPath& page : all)
      if (page.size() <= key.size() && std::equal(page.begin(), page.end(), key.begin())) return page;
    for (const experiment::KeyPath& page : all)
      if (!m_model.problemAt(page).isEmpty()) return page;
    return all.empty() ? experiment::KeyPath{} : all[all[1].size() > 1 ? 1 : 0];
  }

  [[nodiscard]] QString titleOf(const experiment::KeyPath& page) const {
    if (page[0] == "buffers") return "Buffer " + qt(page[1]);
    if (page[0] == "launch")
      return QString("Launch %1: %2").arg(qt(page[1]).toInt() + 1).arg(qt(m_model.at(page)["kernel"].text));
    const QString title = page[0] == "params" ? "Parameters" : qt(page[0]).replace(0, 1, qt(page[0]).at(0).toUpper());
    const size_t count = m_model.at(page).children.size();
    return count == 0 || page[0] == "compiler" ? title : QString("%1 (%2)").arg(title).arg(count);
  }

  void listPages() {
    const QSignalBlocker quiet(m_list);
    const auto before = std::find(m_pages.begin(), m_pages.end(), m_path) - m_pages.begin();
    m_pages = pages();
    // A page that was renamed keeps its place, and one that was removed gives way to its neighbour.
    if (std::count(m_pages.begin(), m_pages.end(), m_path) == 0)
      m_path = m_pages.empty() ? experiment::KeyPath{} : m_pages[std::min(before, std::ssize(m_pages) - 1)];
    while (m_list->count() > std::ssize(m_pages)) delete m_list->takeItem(m_list->count() - 1);
    QPixmap blank(fontMetrics().height(), fontMetrics().height());
    blank.fill(Qt::transparent);
    for (int row = 0; row < std::ssize(m_pages); ++row) {
      if (row == m_list->count()) m_list->addItem(QString());
      QListWidgetItem* item = m_list->item(row);
      const bool isWrong = !m_model.problemAt(m_pages[row]).isEmpty();
      const bool isGuessed = m_model.guessAt(m_pages[row]) != nullptr;
      const QString state = isWrong ? "Has a mistake" : (isGuessed ? "Has a guess" : "");
      item->setText(titleOf(m_pages[row]));
      item->setIcon(state.isEmpty() ? QIcon(blank) : markIcon(isWrong ? Mark::Bad : Mark::Warning));
      item->setToolTip(state);
      item->setData(Qt::AccessibleDescriptionRole, state);
      if (m_pages[row] == m_path) m_list->setCurrentRow(row);
    }
  }

  void say(Mark mark, const QString& words) {
    showMark(m_icon, mark);
    m_status->setText(words.section('\n', 0, 0).remove(qt(m_model.folder()) + "/").left(300));
  }

  void refresh() {
    m_model.update();
    listPages();
    const engine::Result& verdict = m_verdict.ofExperiment();
    if (const QString problem = m_model.problemAt({}); !problem.isEmpty())
      say(Mark::Bad, problem);
    else if (m_check.isCompiling() && verdict.status == engine::Status::Ok)
      say(Mark::Waiting, "Waiting for the compiler…");
    else if (m_verdict.hidesDiagnosis())
      say(Mark::Info, "Changes apply as you type.");
    else
      say(markOf(verdict), qt(report::headline(verdict)) + ". Changes apply as you type.");
    m_undo->setEnabled(m_documents.history().canUndo());
    m_redo->setEnabled(m_documents.history().canRedo());
    for (QPushButton* adder : m_adders) adder->setEnabled(!m_pages.empty());
    // A page is replaced later, since one of its fields is making this change.
    if (outline() != m_outline)
      m_rebuild.start();
    else if (m_page != nullptr)
      m_page->refresh();
  }

  [[nodiscard]] std::string outline() const { return m_path.empty() ? "none" : outlineOfPage(m_model, m_path); }

  void goTo(const experiment::KeyPath& page, const QString& field) {
    if (m_page != nullptr) m_page->finishTyping();
    m_path = page;
    m_fieldWanted = field;
    listPages();
    m_rebuild.start();
  }

  void turnPage(int step) {
    if (m_list->count() != 0) m_list->setCurrentRow((m_list->currentRow() + step + m_list->count()) % m_list->count());
  }

  /// The page's, in the order that they were added.
  [[nodiscard]] QWidgetList controls() const {
    QWidgetList all = m_page != nullptr ? m_page->findChildren<QWidget*>() : QWidgetList();
    all.removeIf([](const QWidget* widget) {
      return widget->accessibleName().isEmpty() || (widget->focusPolicy() & Qt::TabFocus) == 0;
    });
    return all;
  }

  void showPage() {
    m_rebuild.stop();
    const qsizetype focused = controls().indexOf(focusWidget());
    const QString field = std::exchange(m_fieldWanted, {});
    if (outline() != m_outline) replacePage();
    QWidget* next = controls().value(focused);
    if (focused >= 0 && (next == nullptr || !next->isVisible())) next = m_list;
    for (QWidget* control : controls())
      if (control->accessibleName() == field) next = control;
    if (next == nullptr) return;
    next->setFocus(Qt::TabFocusReason);
    m_scroll->ensureWidgetVisible(next);
  }

  void replacePage() {
    if (QWidget* old = m_scroll->takeWidget()) old->deleteLater();
    m_outline = outline();
    m_page = m_path.empty() ? nullptr : makeFormPage(m_model, m_path, std::bind_front(&ExperimentForm::goTo, this));
    if (m_page == nullptr) {
      QLabel* words = makeLabel(
          "The experiment's text is not TOML, so there is nothing to show. Undo, or mend it in "
          "the Source view.");
      words->setAlignment(Qt::AlignCenter);
      return m_scroll->setWidget(words);
    }
    m_scroll->setWidget(m_page);
    m_page->show();
    QWidget* previous = m_list;
    std::vector<QWidget*> order(m_adders.begin(), m_adders.end());
    for (QWidget* control : controls()) order.push_back(control);
    order.insert(order.end(), {m_undo, m_redo, m_close});
    for (QWidget* next : order) setTabOrder(std::exchange(previous, next), next);
  }

  Documents& m_documents;
  const LiveCheck& m_check;
  const CurrentVerdict& m_verdict;
  FormModel m_model{m_documents, m_check};
  QListWidget* m_list = named("Parts of the experiment", new QListWidget);
  QScrollArea* m_scroll = new QScrollArea;
  QLabel* m_icon = new QLabel;
  QLabel* m_status = named("Form status", makeLabel());
  std::array<QPushButton*, 2> m_adders{
      makeFormButton("Add a &buffer", {}, [this] { goTo(addNewBuffer(m_model), "Name"); }),
      makeFormButton("Add a &launch", {}, [this] { goTo(addNewLaunch(m_model), "Kernel"); })};
  QPushButton* m_undo = makeFormButton("Undo", {}, [this] { m_documents.history().undo(); });
  QPushButton* m_redo = makeFormButton("Redo", {}, [this] { m_documents.history().redo(); });
  QPushButton* m_close = makeFormButton("Done", {}, [this] { accept(); });
  FormPage* m_page = nullptr;
  std::vector<experiment::KeyPath> m_pages;
  experiment::KeyPath m_path;
  std::string m_outline;
  QString m_fieldWanted;
  decltype(FormModel::unapplied) m_warnedOf;
  Delay m_rebuild{0, [this] { showPage(); }};
};

/// A layout remembers its widgets' hints, and the controls' hint changes with the text size.
class AsWideAs : public QWidget {
 public:
  explicit AsWideAs(const QWidget* model) : m_model(model) {}
  [[nodiscard]] QSize sizeHint() const override { return m_model->sizeHint(); }

 private:
  const QWidget* m_model;
};

}  // namespace

void showExperimentForm(const Subject& subject, QWidget* parent, const std::string& key) {
  if (subject.documents.current() != nullptr) (new ExperimentForm(subject, parent->window(), pathOfKey(key)))->open();
}

QWidget* aboveFormButton(const Subject& subject, QWidget* heading, QWidget* widget) {
  QPushButton* button = makeFormButton("Edit buffers and arguments…", {}, [=] { showExperimentForm(subject, widget); });
  button->setObjectName(backstage);
  button->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
  button->setToolTip("Parameters, buffers, expected outputs, launches and compiler options (Ctrl+B)");
  return layOut(new AsWideAs(widget), makeColumn({heading, {widget, 1}, button}, 2));
}

}  // namespace launchlab
