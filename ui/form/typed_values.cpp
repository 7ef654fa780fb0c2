#include "ui/form/typed_values.h"

#include <QProcess>
#include <QRegularExpression>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/experiment/edit.h"
#include "core/experiment/plan.h"
#include "ui/typed_words.h"

namespace launchlab {
namespace {

using Kind = experiment::Written::Kind;

/// At the commas that no bracket encloses.
std::vector<std::string> partsOf(std::string_view typed) {
  std::vector<std::string> parts(1);
  int depth = 0;
  for (const char letter : typed) {
    if (contains("([{", {&letter, 1})) ++depth;
    if (contains(")]}", {&letter, 1})) --depth;
    if (letter == ',' && depth == 0)
      parts.emplace_back();
    else
      parts.back() += letter;
  }
  for (std::string& part : parts) part = std::string(trimmed(part));
  if (parts.back().empty()) parts.pop_back();
  return parts;
}

std::string_view withoutBrackets(std::string_view typed) {
  if (typed.ends_with(typed.starts_with('{') ? '}' : ']') && (typed.starts_with('{') || typed.starts_with('[')))
    return typed.substr(1, typed.size() - 2);
  return typed;
}

std::string tomlScalar(const std::string& typed) {
  static const QRegularExpression thousands(R"(^\d{1,3}(,\d{3})+$)");
  if (qt(typed).contains(thousands)) return tomlScalar(qt(typed).remove(',').toStdString());
  if (typed == "true" || typed == "false") return typed;
  return tomlNumber(typed).value_or(experiment::tomlString(typed));
}

std::string tomlList(std::string_view typed) {
  static const QRegularExpression lastDigits(R"(^0\d\d$)");
  std::vector<std::string> parts = partsOf(withoutBrackets(typed));
  for (std::string& part : parts) {
    if (qt(part).contains(lastDigits)) throw InputError("A comma separates values here: write 1024, not 1,024.");
    part = withoutBrackets(part) != part ? tomlList(part) : tomlScalar(part);
  }
  return "[" + joined(parts, ", ") + "]";
}

std::string tomlType(std::string_view typed) {
  if (!contains(typed, ":")) return experiment::tomlString(typed);
  std::vector<std::string> fields = partsOf(withoutBrackets(typed));
  for (std::string& field : fields) {
    const size_t colon = field.find(':');
    if (colon == std::string::npos) throw InputError("Write each field as name: type.");
    const std::string type(trimmed(field.substr(colon + 1)));
    field = experiment::tomlKey(std::string(trimmed(field.substr(0, colon)))) + " = " +
            tomlNumber(type).value_or(tomlType(type));
  }
  return "{ " + joined(fields, ", ") + " }";
}

std::string tomlStrings(const QStringList& texts) {
  std::vector<std::string> quoted;
  for (const QString& text : texts)
    if (!text.trimmed().isEmpty()) quoted.push_back(experiment::tomlString(text.trimmed().toStdString()));
  return "[" + joined(quoted, ", ") + "]";
}

std::string plainly(const experiment::Written& value, bool bracketed) {
  if (value.kind != Kind::List && value.kind != Kind::Table) return value.text;
  std::vector<std::string> parts;
  parts.reserve(value.children.size());
  for (const experiment::Written& child : value.children)
    parts.push_back((value.kind == Kind::Table ? child.key + ": " : "") + plainly(child, true));
  return bracketed ? "{" + joined(parts, ", ") + "}" : joined(parts, ", ");
}

bool isArgument(const experiment::KeyPath& path) { return path.size() == 4 && path[2] == "args"; }
/// Parameters and defines can have any name.
std::string roleOf(const experiment::KeyPath& path) {
  return path[0] == "params" || path[0] == "defines" ? "" : path.back();
}

}  // namespace

std::string typedForm(const experiment::KeyPath& path, const experiment::Written& value) {
  const std::string role = roleOf(path);
  if (role != "include" && role != "options") return plainly(value, isArgument(path));
  std::vector<std::string> parts;
  for (const experiment::Written& item : value.items()) parts.push_back(item.text);
  return role == "include" ? joined(parts, "; ") : lineOfWords(parts).toStdString();
}

std::optional<std::string> tomlNumber(std::string_view typed) {
  if (const auto integer = parseNumber<int64_t>(typed)) return std::to_string(*integer);
  if (typed.ends_with('f') && contains(typed, ".")) typed.remove_suffix(1);
  const bool looksReal =
      typed.find_first_of(".eE") != std::string_view::npos || typed.ends_with("inf") || typed == "nan";
  const auto real = looksReal ? parseNumber<double>(typed) : std::nullopt;
  return real ? std::optional(experiment::formatScalar(*real)) : std::nullopt;
}

std::string tomlNumbers(const std::string& typed) {
  static const QRegularExpression separators(R"([\s,;\[\]{}]+)");
  std::vector<std::string> numbers;
  for (const QString& word : qt(typed).split(separators, Qt::SkipEmptyParts)) {
    const std::optional<std::string> number = tomlNumber(word.toStdString());
    if (!number) throw InputError("'" + word.toStdString() + "' is not a number.");
    numbers.push_back(*number);
  }
  return "[" + joined(numbers, ", ") + "]";
}

std::string tomlOfTyped(const experiment::KeyPath& path, const std::string& typed, bool isStruct) {
  const std::string role = roleOf(path);
  if (typed.empty()) return {};
  if (role == "kernel") return experiment::tomlString(typed);
  if (role == "type") return tomlType(typed);
  if (role == "include") return tomlStrings(qt(typed).split(';'));
  if (role == "options") return tomlStrings(QProcess::splitCommand(qt(typed)));
  const bool takesList = role == "grid" || role == "block" || role == "cluster" || isArgument(path);
  const bool looksLikeList = partsOf(typed).size() > 1 || withoutBrackets(typed) != typed;
  if (role == "shape" || role == "args" || isStruct || (takesList && looksLikeList)) return tomlList(typed);
  return tomlScalar(typed);
}

}  // namespace launchlab
