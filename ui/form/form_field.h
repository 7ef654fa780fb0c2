#pragma once

#include <QLineEdit>

#include "ui/form/form_model.h"
#include "ui/widgets/buttons.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"

namespace launchlab {

/// The line under a field: its mistake, or else why it was guessed, or else a remark.
class FormNote : public QWidget {
 public:
  FormNote(const FormModel& model, const QString& name);

  void say(Mark mark, const QString& words);
  void describe(const experiment::KeyPath& path, const QString& remark = {});

 private:
  const FormModel& m_model;
  QLabel* m_icon = new QLabel;
  QLabel* m_words;
  QPushButton* m_accept;
  std::string m_guess;
};

/// How a field stands for a part of the experiment.
struct Binding {
  enum class Applies : uint8_t { AsTyped, WhenFinished, WhenFinishedAndValid };

  QString name;
  /// Whose mistakes and guesses it shows. Without `read` and `write`, it is also the key that it edits.
  experiment::KeyPath path;
  QString hint;
  /// Offered in a list. Anything else can still be typed.
  QStringList choices;
  Applies applies = Applies::AsTyped;
  /// Emptying it is refused, rather than removing the key.
  bool required = false;
  bool showsGuess = true;
  std::function<QString()> remark;
  std::function<std::string()> read;
  /// From the experiment's text and what was typed.
  std::function<std::string(const std::string&, const std::string&)> write;
};

/// A line to type in, which edits the experiment and says what is wrong with it.
class FormField : public QWidget {
 public:
  /// `page` tells it from other fields of that name.
  FormField(FormModel& model, experiment::KeyPath page, Binding binding);

  void refresh();
  /// As if it had been typed.
  void enter(const QString& text);
  /// Applies what has been typed, if that was waiting.
  void finish();
  void forgetUnapplied();
  [[nodiscard]] QLineEdit& line() const { return *m_line; }
  void addBeside(QWidget* widget) { m_row->addWidget(widget); }

 protected:
  bool eventFilter(QObject* watched, QEvent* event) override;

 private:
  [[nodiscard]] TextChange change() const;
  void typed();
  void apply();
  void object(const QString& objection);

  FormModel& m_model;
  experiment::KeyPath m_page;
  Binding m_binding;
  QLineEdit* m_line = nullptr;
  QBoxLayout* m_row = makeRow({}, 5);
  FormNote* m_note = new FormNote(m_model, m_binding.name);
  /// The value when it was last shown or typed. The typing stays as it is until that changes.
  std::string m_value;
  QString m_objection;
  bool m_waiting = false;
  bool m_applying = false;
};

}  // namespace launchlab
