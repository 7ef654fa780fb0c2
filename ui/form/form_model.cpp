#include "ui/form/form_model.h"

#include <QRegularExpression>

#include "core/base/error.h"
#include "core/base/text.h"
#include "ui/text.h"

namespace launchlab {
namespace {

struct Complaint {
  std::string key;
  QString cause;
};

/// Takes apart "file:line: launch[0].args[1] = formula: cause".
Complaint readComplaint(const std::string& message, const std::filesystem::path& file) {
  static const QRegularExpression form(R"(^(?::\d+)?: ([\w.\[\]-]+(?:::[\w.]+)*)(?: = .*?)?: (.*)$)",
                                       QRegularExpression::DotMatchesEverythingOption);
  if (!message.starts_with(file.string())) return {"", qt(message)};
  const QRegularExpressionMatch match = form.match(qt(message.substr(file.string().size())));
  if (!match.hasMatch()) return {"", qt(message)};
  QString cause = match.captured(2);
  if (!cause.isEmpty()) cause[0] = cause[0].toUpper();
  return {match.captured(1).replace('[', '.').remove(']').toStdString(), cause};
}

bool isWithin(const std::string& key, const experiment::KeyPath& path) {
  return (key + ".").starts_with(joined(path, ".") + ".");
}

}  // namespace

void FormModel::update() {
  if (const std::string& text = m_documents.current()->file().text; std::exchange(m_text, text) != text) {
    try {
      m_root = experiment::readWritten(text);
    } catch (const InputError&) {
      m_root = {};
    }
  }
  listKernels();
}

void FormModel::listKernels() {
  experiment::Experiment experiment;
  experiment.source = folder() / m_root["source"].text;
  for (const experiment::Written& item : at({"compiler", "include"}).items())
    experiment.includeFolders.push_back(folder() / item.text);
  const Document& document = *m_documents.current();
  const std::pair listedFor(experiment.source.string() + at({"compiler", "include"}).toml, document.sourceTexts());
  if (std::exchange(m_listedFor, listedFor) == listedFor) return;
  try {
    m_kernels = experiment::listKernels(experiment, document.unsavedSources());
  } catch (const InputError&) {
    m_kernels.clear();
  }
}

std::filesystem::path FormModel::folder() const { return m_documents.current()->file().path.parent_path(); }

const experiment::Plan* FormModel::plan() const {
  return m_check.plan() && !m_check.isOutOfDate() ? &*m_check.plan() : nullptr;
}

const experiment::LaunchPlan* FormModel::planOf(const experiment::KeyPath& launch) const {
  return plan() != nullptr ? plan()->findLaunch(parseNumber<int>(launch.at(1)).value_or(-1)) : nullptr;
}

const experiment::ListedKernel* FormModel::kernelOf(const experiment::KeyPath& launch) const {
  const std::string& written = planOf(launch) != nullptr ? planOf(launch)->kernel : at(launch)["kernel"].text;
  const std::string name(trimmed(written.substr(0, written.find('<'))));
  for (const experiment::ListedKernel& kernel : m_kernels)
    if (kernel.name == name) return &kernel;
  return nullptr;
}

std::optional<std::vector<std::string>> FormModel::parametersOf(const experiment::KeyPath& launch) const {
  const experiment::ListedKernel* listed = kernelOf(launch);
  return listed != nullptr ? std::optional(listed->parameters) : std::nullopt;
}

bool FormModel::takesStruct(const experiment::KeyPath& argument) const {
  const experiment::LaunchPlan* launch = planOf(argument);
  const auto& program = m_check.program();
  if (launch != nullptr && program && program->kernels.contains(launch->kernel)) {
    const std::vector<cuda::KernelParameter>& parameters = program->kernels.at(launch->kernel).parameters;
    if (const size_t position = parseNumber<size_t>(argument.back()).value_or(0); position < parameters.size())
      return parameters[position].kind == cuda::KernelParameter::Kind::Record;
  }
  return false;
}

QString FormModel::problemAt(const experiment::KeyPath& path) const {
  const engine::Result& prediction = m_check.prediction();
  if (prediction.status != engine::Status::Invalid) return {};
  const Complaint complaint = readComplaint(prediction.message, m_documents.current()->file().path);
  if (path.empty() && !complaint.key.empty())
    return describeKey(m_root, pathOfKey(complaint.key)) + ": " + complaint.cause;
  return path.empty() || isWithin(complaint.key, path) ? complaint.cause : QString();
}

const experiment::Written* FormModel::guessAt(const experiment::KeyPath& path) const {
  for (const experiment::Written& guess : m_root["guessed"].children)
    if (isWithin(guess.key, path)) return &guess;
  return nullptr;
}

QString FormModel::change(const QString& label, const TextChange& change, bool merges) const {
  try {
    m_documents.current()->setText(change(m_documents.current()->file().text), label, merges);
    return {};
  } catch (const InputError& error) {
    static const QRegularExpression place(R"(^the experiment:\d+:\d+: (Error while parsing [^:]*: )?)");
    return qt(error.what()).remove(place);
  }
}

QString FormModel::objectionTo(const TextChange& change, bool mustRun) const {
  const experiment::ExperimentFile& file = m_documents.current()->file();
  try {
    const std::string text = change(file.text);
    if (mustRun && plan() != nullptr)
      experiment::resolve(experiment::parseExperiment({file.path, text}), m_check.setup().device);
    return {};
  } catch (const InputError& error) {
    return readComplaint(error.what(), file.path).cause;
  }
}

void FormModel::accept(const std::vector<std::string>& guessedKeys) const {
  Edits edits;
  for (const std::string& key : guessedKeys) edits.push_back({{"guessed"}, key});
  m_documents.edit(edits, edits.size() == 1 ? "accept a guess" : "accept the guesses");
}

experiment::KeyPath pathOfKey(const std::string& dotted) {
  const std::vector<std::string_view> parts = split(dotted, '.');
  return {parts.begin(), parts.end()};
}

QString describeKey(const experiment::Written& root, const experiment::KeyPath& path) {
  static const std::map<std::string, QString> words{{"init", "Contents"},
                                                    {"expect", "Expected output"},
                                                    {"shape", "Shape"},
                                                    {"type", "Type"},
                                                    {"grid", "Grid"},
                                                    {"block", "Block"},
                                                    {"shared", "Shared memory"},
                                                    {"args", "Arguments"},
                                                    {"kernel", "Kernel"},
                                                    {"params", "Parameter"},
                                                    {"buffers", "Buffer"},
                                                    {"symbols", "Symbol"},
                                                    {"defines", "Define"},
                                                    {"launch", "Launch"},
                                                    {"compiler", "Compiler"},
                                                    {"repeat", "Repeats"}};
  const auto word = [](const std::string& key) { return words.contains(key) ? words.at(key) : qt(key); };
  if (path.size() < 2) return qt(joined(path, "."));
  const QString owner = qt(path[0] == "launch" ? root["launch"][path[1]]["kernel"].text : path[1]);
  if (path.size() == 2 || (path[0] != "launch" && path[0] != "buffers")) return word(path[0]) + " " + owner;
  if (path.size() > 3 && path[2] == "args") return QString("Argument %1 of %2").arg(qt(path[3]).toInt() + 1).arg(owner);
  return word(path[2]) + " of " + owner;
}

}  // namespace launchlab
