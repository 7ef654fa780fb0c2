#include "ui/form/contents_rows.h"

#include <QFileDialog>
#include <QRegularExpression>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/experiment/restructure.h"
#include "ui/form/first_values.h"
#include "ui/form/typed_values.h"
#include "ui/text.h"
#include "ui/widgets/choosers.h"

namespace launchlab {
namespace {

enum class Way : uint8_t {
  Unchecked,
  Baseline,
  Zeros,
  Iota,
  Random,
  Constant,
  List,
  Each,
  File,
  None,
  Previous,
  BuiltIn,
  Other
};

struct WayOfFilling {
  const char* words;
  /// The value when it is first chosen.
  const char* toml;
  /// The label of its field, if it has one.
  const char* detail = "";
  /// The label and key of a second field.
  const char* extra = "";
  const char* extraKey = "";
};

const WayOfFilling& about(Way way) {
  static const std::map<Way, WayOfFilling> ways{
      {Way::Unchecked, {"Anything: it is not compared", ""}},
      {Way::Baseline, {"What the saved experiment gives (the baseline)", "\"baseline\""}},
      {Way::Zeros, {"Zeros", "\"zeros\""}},
      {Way::Iota, {"Counting: 0, 1, 2, …", "\"iota\""}},
      {Way::Random, {"Random numbers", "\"random\"", "Low, high", "Seed", "seed"}},
      {Way::Constant, {"One number everywhere", "1", "Number"}},
      {Way::List, {"A list of numbers", "[0]", "Numbers"}},
      {Way::Each, {"A formula of the index i", "{ each = \"i\" }", "Formula", "Times", "scale"}},
      {Way::File, {"A data file: .npy, CSV, an image, text or binary", "\"data.npy\"", "File", "Read with"}},
      {Way::None, {"Never written, as cudaMalloc leaves it", "\"none\""}},
      {Way::Previous, {"What the last run left there", "\"previous\""}},
      {Way::BuiltIn, {"Built in to a sample", "", "Function"}},
      {Way::Other, {"Something else, written as TOML", "", "TOML"}}};
  return ways.at(way);
}

Way wayOf(const experiment::Written& value, bool isExpected) {
  using Kind = experiment::Written::Kind;
  if (!value.exists()) return isExpected ? Way::Unchecked : Way::Zeros;
  if (value.kind == Kind::Literal) return Way::Constant;
  if (value.kind == Kind::List) return Way::List;
  if (value["random"].exists()) return Way::Random;
  if (value["each"].exists()) return Way::Each;
  if (value.kind == Kind::Table) return value["file"].exists() ? Way::File : Way::Other;
  for (const Way way : {Way::Baseline, Way::Zeros, Way::Iota, Way::Random, Way::None, Way::Previous})
    if (experiment::tomlString(value.text) == about(way).toml) return way;
  return value.text.starts_with("generator:") || value.text.starts_with("reference:") ? Way::BuiltIn : Way::File;
}

class ContentsRows : public QWidget {
 public:
  ContentsRows(FormPage& page, const QString& name, experiment::KeyPath path)
      : m_model(page.model()),
        m_path(std::move(path)),
        m_isExpected(m_path.size() == 3 && m_path[2] == "expect"),
        m_chooser(makeNarrowChooser(name)),
        m_note(new FormNote(m_model, name)),
        m_detail(page.makeField({.name = name + " value",
                                 .required = true,
                                 .showsGuess = false,
                                 .read = [this] { return detail(); },
                                 .write = std::bind_front(&ContentsRows::withDetail, this)})),
        m_extra(page.makeField({.name = name + " option",
                                .showsGuess = false,
                                .read = [this] { return extra(); },
                                .write = std::bind_front(&ContentsRows::withExtra, this)})),
        m_browse(makeFormButton("Choose…", name + " file", [this] { browse(); })) {
    m_chooser->setMaxVisibleItems(16);
    m_extra->setFixedWidth(fontMetrics().height() * 8);
    m_detail->addBeside(m_browse);
    for (QLabel* label : {m_detailLabel, m_extraLabel}) label->setContentsMargins(0, 4, 0, 0);
    QLayout* details =
        makeRow({{m_detailLabel, 0, Qt::AlignTop}, {m_detail, 1}, {m_extraLabel, 0, Qt::AlignTop}, m_extra}, 6);
    layOut(this, makeColumn({m_chooser, details, m_note}, 3));
    connect(m_chooser, &QComboBox::activated, this,
            [this] { choose(static_cast<Way>(m_chooser->currentData().toInt())); });
    page.onRefresh([this] { refresh(); });
  }

 private:
  [[nodiscard]] const experiment::Written& value() const { return m_model.at(m_path); }
  [[nodiscard]] Way way() const {
    const bool namesParameter = m_path[0] == "symbols" && m_model.root()["params"][value().text].exists();
    return namesParameter ? Way::Each : wayOf(value(), m_isExpected);
  }

  [[nodiscard]] const experiment::BufferPlan* buffer() const {
    return m_path[0] == "buffers" && m_model.plan() != nullptr ? m_model.plan()->findBuffer(m_path[1]) : nullptr;
  }

  /// What "random" alone means.
  [[nodiscard]] std::string usualRange() const {
    const std::optional<experiment::BufferType> type =
        experiment::bufferTypeNamed(m_model.at({m_path[0], m_path[1], "type"}).text);
    return type && !isFloat(type->number()) ? "0, 100" : "0, 1";
  }

  [[nodiscard]] std::string detail() const {
    if (way() == Way::Random) return value()["random"].exists() ? typedForm(m_path, value()["random"]) : usualRange();
    for (const char* key : {"each", "file"})
      if (value()[key].exists()) return value()[key].text;
    return way() == Way::List ? typedForm(m_path, value()) : value().text;
  }

  [[nodiscard]] std::string extra() const {
    if (way() != Way::File) return value()[about(way()).extraKey].text;
    std::vector<std::string> options;
    for (const experiment::Written& option : value().children)
      if (option.key != "file") options.push_back(option.key + " = " + option.toml);
    return joined(options, ", ");
  }

  [[nodiscard]] std::string withDetail(const std::string& text, const std::string& typed) const {
    const Way now = way();
    if (now == Way::Random && value().kind == experiment::Written::Kind::Text)
      return experiment::withValue(text, m_path, "{ random = " + tomlNumbers(typed) + " }");
    if (now == Way::Random) return experiment::withValue(text, m_path / "random", tomlNumbers(typed));
    if (now == Way::Each && value().kind == experiment::Written::Kind::Text)
      return experiment::withValue(text, m_path, "{ each = " + experiment::tomlString(typed) + " }");
    for (const char* key : {"each", "file"})
      if (value()[key].exists()) return experiment::withValue(text, m_path / key, experiment::tomlString(typed));
    if (now == Way::List) return experiment::withValue(text, m_path, tomlNumbers(typed));
    if (now == Way::Constant && !tomlNumber(typed)) throw InputError("'" + typed + "' is not a number.");
    std::string toml = now == Way::Constant ? *tomlNumber(typed) : typed;
    // A file's name must not be taken for a keyword.
    if (now == Way::File) toml = experiment::tomlString(contains(typed, ".") ? typed : "./" + typed);
    if (now == Way::BuiltIn) toml = experiment::tomlString(typed);
    return experiment::withValue(text, m_path, toml);
  }

  [[nodiscard]] std::string withExtra(std::string text, const std::string& typed) const {
    if (way() == Way::File) {
      const std::string file = experiment::tomlString(detail());
      return experiment::withValue(text, m_path, typed.empty() ? file : "{ file = " + file + ", " + typed + " }");
    }
    if (!typed.empty() && !tomlNumber(typed)) throw InputError("Not a number.");
    if (value().kind == experiment::Written::Kind::Text) text = withDetail(text, detail());
    return experiment::withValue(text, m_path / about(way()).extraKey, tomlNumber(typed).value_or(""));
  }

  void choose(Way chosen) {
    if (chosen == way()) return;
    m_model.setAside[{m_path, static_cast<int>(way())}] = value().toml;
    std::string toml = m_model.setAside[{m_path, static_cast<int>(chosen)}];
    if (toml.empty()) toml = about(chosen).toml;
    m_model.change(
        "change " + describeKey(m_model.root(), m_path).toLower(),
        [&](const std::string& text) { return experiment::withValue(text, m_path, toml); }, true);
  }

  void browse() {
    const QString file = QFileDialog::getOpenFileName(this, "Choose a data file", qt(m_model.folder()));
    if (!file.isEmpty()) m_detail->enter(QDir(qt(m_model.folder())).relativeFilePath(file));
  }

  void offerWays() {
    static const std::vector<Way> starts{Way::Zeros, Way::Iota, Way::Random, Way::Constant, Way::List,
                                         Way::Each,  Way::File, Way::None,   Way::Previous};
    static const std::vector<Way> ends{Way::Unchecked, Way::Baseline, Way::File, Way::List, Way::Each, Way::Constant};
    std::vector<Way> ways = m_isExpected ? ends : starts;
    if (m_path[0] == "symbols") ways.resize(ways.size() - 2);
    // Rarer ways are offered only where the file has used them.
    if (std::count(ways.begin(), ways.end(), way()) == 0) m_rareWay = way();
    if (m_rareWay) ways.push_back(*m_rareWay);
    Choices choices;
    for (const Way each : ways) choices.emplace_back(about(each).words, static_cast<int>(each));
    offer(m_chooser, choices, static_cast<int>(way()));
  }

  void preview() {
    const Way now = way();
    const bool isWorthShowing = now == Way::Random || now == Way::List || now == Way::Each || now == Way::File ||
                                (now == Way::Other && !contains(value().toml, "generator:"));
    std::string subject;
    if (isWorthShowing && buffer() != nullptr) {
      subject = value().toml + buffer()->type.name + experiment::formatShape(buffer()->shape);
      for (const auto& [name, number] : m_model.plan()->parameters) subject += " " + experiment::formatScalar(number);
    }
    if (std::exchange(m_previewed, subject) == subject) return;
    m_preview.clear();
    m_previewFailed = false;
    try {
      if (!subject.empty())
        m_preview = firstValues(*m_model.plan(), *buffer(), m_isExpected, now != Way::Random && now != Way::Each);
    } catch (const InputError& error) {
      m_previewFailed = true;
      const QString place = QRegularExpression::escape(qt(buffer()->place));
      m_preview = qt(error.what()).remove(QRegularExpression("^" + place + R"([.\w]*: )"));
      m_preview.remove(qt(m_model.folder()) + "/");
    }
  }

  void refresh() {
    offerWays();
    const WayOfFilling& shown = about(way());
    setOrHide(m_detailLabel, shown.detail);
    setOrHide(m_extraLabel, shown.extra);
    m_detail->setVisible(*shown.detail != 0);
    m_extra->setVisible(*shown.extra != 0);
    m_browse->setVisible(way() == Way::File);
    m_extra->line().setPlaceholderText(way() == Way::File ? "such as skip = 1" : "1");
    preview();
    if (m_previewFailed)
      m_note->say(Mark::Bad, m_preview);
    else
      m_note->describe(m_path, m_preview);
  }

  FormModel& m_model;
  experiment::KeyPath m_path;
  bool m_isExpected;
  QComboBox* m_chooser;
  FormNote* m_note;
  QLabel* m_detailLabel = unwrapped(makeLabel());
  QLabel* m_extraLabel = unwrapped(makeLabel());
  FormField* m_detail;
  FormField* m_extra;
  QPushButton* m_browse;
  std::optional<Way> m_rareWay;
  std::string m_previewed;
  QString m_preview;
  bool m_previewFailed = false;
};

}  // namespace

void addContents(FormPage& page, const QString& name, const experiment::KeyPath& path) {
  page.addRow(path[0] == "symbols" ? "Starts as" : name, new ContentsRows(page, name, path));
}

}  // namespace launchlab
