#pragma once

#include "ui/form/form_field.h"

class QGridLayout;

namespace launchlab {

/// A page of the form, and the kinds of row that it is built from. Its fields edit the part of the experiment at
/// `path`.
class FormPage : public QWidget {
 public:
  /// `goTo` asks for another page, or for this one under a new name, with a field to start in.
  using GoTo = std::function<void(const experiment::KeyPath& page, const QString& field)>;
  FormPage(FormModel& model, experiment::KeyPath path, GoTo goTo);

  void refresh();
  void finishTyping();

  [[nodiscard]] FormModel& model() const { return m_model; }
  [[nodiscard]] const experiment::KeyPath& path() const { return m_path; }
  void onRefresh(std::function<void()> action) { m_refreshers.push_back(std::move(action)); }

  /// These leave it to the caller to place what they make.
  FormField* makeField(Binding binding);
  FormField* makeNameField(const QString& name, const experiment::KeyPath& entry);
  QPushButton* makeRemover(const QString& text, const QString& name, const experiment::KeyPath& path);

  void addGap();
  void addHeading(const QString& title, const QString& explanation = {}, QWidget* beside = nullptr);
  /// The alignment is the left one's.
  void addPair(QWidget* left, QWidget* right, Qt::Alignment alignment = {});
  /// Returns the row's label.
  QLabel* addRow(const QString& label, QWidget* editor);
  FormField* addField(Binding binding);
  /// Each choice's words and its TOML. The first is what a missing key means.
  void addChoice(const QString& name, const std::string& key,
                 const std::vector<std::pair<QString, std::string>>& choices);
  /// A button that adds an entry to the page's table.
  void addAdder(const QString& noun, const std::string& stem, const std::string& toml);

 private:
  FormModel& m_model;
  experiment::KeyPath m_path;
  GoTo m_goTo;
  QGridLayout* m_grid;
  std::vector<FormField*> m_fields;
  std::vector<std::function<void()>> m_refreshers;
};

}  // namespace launchlab
