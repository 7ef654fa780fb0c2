#include "core/experiment/restructure.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/experiment/edit.h"
#include "core/experiment/rename.h"
#include "core/experiment/toml_access.h"

namespace launchlab::experiment {
namespace {

using Style = Written::Style;

KeyPath parentOf(const KeyPath& path) { return {path.begin(), path.end() - 1}; }
/// The comma that follows a list's item, perhaps after comments.
size_t commaAfter(const std::string& text, const Written& item) {
  size_t at = text.find_first_not_of(" \t\r\n", item.end);
  while (text[at] == '#') at = text.find_first_not_of(" \t\r\n", nextLine(text, at));
  return text[at] == ',' ? at : notFound;
}

void removeItem(std::string& text, const Written& list, size_t position) {
  const Written& item = list.children[position];
  size_t begin = item.begin;
  if (const size_t comma = commaAfter(text, item); comma != notFound)
    text.erase(comma, text.find_first_not_of(' ', comma + 1) - comma);
  else if (position != 0 && text.find('#', list.children[position - 1].end) > begin)
    begin = list.children[position - 1].end;
  text.erase(begin, item.end - begin);
}

void appendItem(std::string& text, const Written& list, const std::string& toml) {
  if (list.children.empty()) {
    text.insert(list.end - 1, toml);
    return;
  }
  const Written& last = list.children.back();
  if (text.find('\n', last.end) >= list.end) {
    text.insert(last.end, ", " + toml);
    return;
  }
  const bool hasComma = commaAfter(text, last) != notFound;
  text.insert(list.end - 1, "  " + toml + "," + lineEndOf(text));
  if (!hasComma) text.insert(last.end, ",");
}

void remove(std::string& text, const KeyPath& path) {
  const Written root = readWritten(text);
  const Written& parent = root.at(parentOf(path));
  const Written& value = parent[path.back()];
  if (!value.exists()) return;
  if (value.style == Style::Inline) {
    if (parent.kind == Written::Kind::List) return removeItem(text, parent, &value - parent.children.data());
    text = withEdits(text, {{parentOf(path), path.back()}});
    return;
  }
  const bool hasOwnHeader = value.kind == Written::Kind::Table && value.style == Style::Header;
  for (const Written& child : value.children) {
    if (hasOwnHeader && child.style == Style::Inline) continue;
    remove(text, path / child.key);
    return remove(text, path);
  }
  size_t end = nextLine(text, value.end);
  const std::string lineEnd = lineEndOf(text);
  if (text.compare(end, lineEnd.size(), lineEnd) == 0) end += lineEnd.size();
  text.erase(value.begin, end - value.begin);
}

void set(std::string& text, const KeyPath& path, const std::string& toml);

/// A buffer or a launch, after the others.
void addTable(std::string& text, const KeyPath& path) {
  const Written root = readWritten(text);
  const Written& others = root[path[0]];
  if (others.exists() && others.style == Style::Inline) return set(text, path, "{}");
  const std::string lineEnd = lineEndOf(text);
  if (!text.empty() && !text.ends_with('\n')) text += lineEnd;
  const bool followsHeader = others.exists() && text[others.begin] == '[';
  const std::string header = path[0] == "launch" ? "[[launch]]" : "[" + tomlKey(path[0]) + "." + tomlKey(path[1]) + "]";
  text.insert(followsHeader ? nextLine(text, others.end) : text.size(), lineEnd + header + lineEnd);
}

void set(std::string& text, const KeyPath& path, const std::string& toml) {
  const Written root = readWritten(text);
  const KeyPath above = parentOf(path);
  const Written& parent = root.at(above);
  const Written& value = parent[path.back()];
  const bool isItem = above.size() > 2 && parseNumber<size_t>(path.back());
  if (value.exists() && value.style == Style::Inline) {
    text.replace(value.begin, value.end - value.begin, toml);
    return;
  }
  if (parent.kind == Written::Kind::List && parent.style == Style::Inline) return appendItem(text, parent, toml);
  if (value.exists()) {
    remove(text, path);
  } else if (isItem) {
    set(text, above, "[" + parent.toml + "]");
  } else if (!parent.exists() && above.size() == 2) {
    addTable(text, above);
    if (!readWritten(text).at(above).exists()) throw InputError("The experiment has no " + joined(above, " ") + ".");
  } else if (above.size() == 1 && parent.style == Style::Implied && text[parent.begin] == '[') {
    text.insert(parent.begin, "[" + tomlKey(above[0]) + "]" + lineEndOf(text) + tomlKey(path.back()) + " = " + toml +
                                  lineEndOf(text) + lineEndOf(text));
    return;
  } else {
    text = withEdits(text, {{above, path.back(), toml}});
    return;
  }
  set(text, path, toml);
}

void applyChanges(std::string& text, const KeyPath& path, const Written& before, const Written& after,
                  const Written& guesses) {
  if (before.toml == after.toml || path == KeyPath{"guessed"}) return;
  const bool isSection = path.size() < 2 || (path.size() == 2 && (path[0] == "buffers" || path[0] == "launch"));
  if (isSection && (after.kind == Written::Kind::Table || after.kind == Written::Kind::List)) {
    for (const Written& child : after.children) applyChanges(text, path / child.key, before[child.key], child, guesses);
    for (size_t i = before.children.size(); i-- > 0;)
      if (const Written& child = before.children[i]; !after[child.key].exists())
        applyChanges(text, path / child.key, child, {}, guesses);
    return;
  }
  // The user may have added entries of their own to a table that has gone.
  if (path.size() == 1 && before.kind == Written::Kind::Table)
    return applyChanges(text, path, before, {.kind = Written::Kind::Table}, guesses);
  if (readWritten(text).at(path).toml == after.toml) return;
  text = withValue(text, path, after.toml);
  for (const Written& guess : guesses.children)
    if (isWithinKey(guess.key, joined(path, "."))) set(text, {"guessed", guess.key}, guess.toml);
}

}  // namespace

std::string withValue(std::string text, const KeyPath& path, const std::string& toml) {
  const EditableText decoded = decodeToml(text);
  text = decoded.text;
  const Written before = readWritten(text);
  if (toml.empty())
    remove(text, path);
  else
    set(text, path, toml);
  const std::string key = joined(path, ".");
  for (const Written& guess : before["guessed"].children)
    if (isWithinKey(guess.key, key) || isWithinKey(key, guess.key)) remove(text, {"guessed", guess.key});

  readWritten(text);  // throws if it is no longer TOML
  if (toml.empty() && path.size() == 2 && path[0] == "launch")
    text = withGuessesOfLaterLaunchesRenumbered(text, parseNumber<size_t>(path[1]).value_or(0),
                                                before["launch"].children.size());
  return decoded.encode(text);
}

std::string withChangesBetween(std::string text, const std::string& before, const std::string& after) {
  const EditableText decoded = decodeToml(text);
  text = decoded.text;
  const Written now = readWritten(after);
  applyChanges(text, {}, readWritten(before), now, now["guessed"]);
  return decoded.encode(text);
}

}  // namespace launchlab::experiment
