#pragma once

#include <QWidget>

#include "ui/model/subject.h"

class QFormLayout;

namespace launchlab {

class ValueField;

/// The word "guess", with its reason as a tip, for as long as the key that `key` gives is a guess.
QWidget* makeGuessMark(const Subject& subject, const QString& name, std::function<std::string()> key);

/// A field for each of the experiment's [params].
class ParametersForm : public QWidget {
 public:
  explicit ParametersForm(const Subject& subject);

 private:
  void refresh();
  void change(const std::string& name, const std::string& formula);

  Subject m_subject;
  QFormLayout* m_form;
  std::vector<std::string> m_names;
  std::vector<ValueField*> m_fields;
};

}  // namespace launchlab
