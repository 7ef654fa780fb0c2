#include "core/experiment/restructure.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <map>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/experiment/edit.h"
#include "core/experiment/toml_access.h"
#include "core/source/encoding.h"

namespace launchlab {
namespace {

using Style = Written::Style;

KeyPath parentOf(const KeyPath& path) { return {path.begin(), path.end() - 1}; }
std::string lineEndOf(const std::string& text) { return contains(text, "\r\n") ? "\r\n" : "\n"; }
size_t nextLine(const std::string& text, size_t at) { return std::min(text.find('\n', at), text.size() - 1) + 1; }
bool isWithin(const std::string& key, const std::string& outer) { return key == outer || key.starts_with(outer + "."); }
std::string encoded(const std::string& text, const DecodedToml& like) {
  return source::fromUtf8(text, like.encoding).value_or(text);
}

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

/// Replacements by their offset, each with the length that it replaces.
using Splices = std::map<size_t, std::pair<size_t, std::string>, std::greater<>>;

std::string spliced(std::string text, const Splices& splices) {
  for (const auto& [at, splice] : splices) text.replace(at, splice.first, splice.second);
  return text;
}

size_t keyLength(const std::string& text, size_t at) {
  if (text[at] == '"' || text[at] == '\'') return text.find(text[at], at + 1) + 1 - at;
  return text.find_first_of(" \t.=]", at) - at;
}

/// Where the part before this one of a dotted key begins.
size_t previousPart(const std::string& text, size_t at) {
  const size_t dot = at == 0 || at == notFound ? notFound : text.find_last_not_of(" \t", at - 1);
  if (dot == notFound || text[dot] != '.') return notFound;
  const size_t last = text.find_last_not_of(" \t", dot - 1);
  if (text[last] == '"' || text[last] == '\'') return text.rfind(text[last], last - 1);
  return text.find_last_of(" \t\n.[{,", last) + 1;
}

/// Dotted keys and headers repeat it for each thing inside, which is `depth` parts further on.
void renameKey(const std::string& text, const Written& value, const std::string& name, Splices& splices,
               int depth = 0) {
  if (!value.exists()) return;
  size_t at = value.keyBegin;
  for (int part = 0; part < depth; ++part) at = previousPart(text, at);
  if (at != notFound) splices[at] = {keyLength(text, at), tomlKey(name)};
  if (value.kind == Written::Kind::Table && value.style != Style::Inline)
    for (const Written& child : value.children) renameKey(text, child, name, splices, depth + 1);
}

void renameUses(const Written& value, const std::string& from, const std::string& to, Splices& splices,
                bool onlyInBraces = false) {
  for (const Written& child : value.children) renameUses(child, from, to, splices);
  if (value.kind != Written::Kind::Text) return;
  const std::string& quoted = value.toml;
  const auto continuesName = [&](size_t at) { return isNameLetter(quoted[at]) || quoted[at] == '.'; };
  for (size_t at = quoted.find(from, 1); at != notFound; at = quoted.find(from, at + 1)) {
    const size_t brace = quoted.find_last_of("{}", at);
    if (onlyInBraces && (brace == notFound || quoted[brace] != '{')) continue;
    if (!continuesName(at - 1) && !continuesName(at + from.size())) splices[value.begin + at] = {from.size(), to};
  }
}

void renameInContents(const Written& contents, const std::string& from, const std::string& to, Splices& splices) {
  for (const Written& child : contents.children)
    if (child.key == "each")
      renameUses(child, from, to, splices);
    else
      renameInContents(child, from, to, splices);
}

void renameParameter(const std::string& text, const Written& root, const std::string& from, const std::string& to,
                     Splices& splices) {
  for (const char* table : {"simulator", "baseline", "sweep"}) renameKey(text, root[table][from], to, splices);
  for (const char* table : {"params", "simulator", "baseline", "sweep", "defines"})
    renameUses(root[table], from, to, splices);
  renameUses(root["compiler"]["max_registers"], from, to, splices);
  for (const Written& buffer : root["buffers"].children) {
    for (const char* key : {"shape", "host_bytes", "copy_bytes"}) renameUses(buffer[key], from, to, splices);
    for (const char* key : {"init", "expect"}) renameInContents(buffer[key], from, to, splices);
  }
  renameInContents(root["symbols"], from, to, splices);
  for (const Written& symbol : root["symbols"].children)
    for (const Written* value : {&symbol, &symbol["init"]})
      if (value->text == from) renameUses(*value, from, to, splices);
  for (const Written& launch : root["launch"].children)
    for (const Written& value : launch.children) renameUses(value, from, to, splices, value.key == "kernel");
}

void moveGuesses(const std::string& text, const Written& root, const std::string& from, const std::string& to,
                 Splices& splices) {
  for (const Written& guess : root["guessed"].children)
    if (isWithin(guess.key, from)) renameKey(text, guess, to + guess.key.substr(from.size()), splices);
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
    if (isWithin(guess.key, joined(path, "."))) set(text, {"guessed", guess.key}, guess.toml);
}

}  // namespace

std::string withValue(std::string text, const KeyPath& path, const std::string& toml) {
  const DecodedToml decoded = decodeToml(text);
  text = decoded.text;
  const Written before = readWritten(text);
  if (toml.empty())
    remove(text, path);
  else
    set(text, path, toml);
  const std::string key = joined(path, ".");
  for (const Written& guess : before["guessed"].children)
    if (isWithin(guess.key, key) || isWithin(key, guess.key)) remove(text, {"guessed", guess.key});

  const Written after = readWritten(text);
  Splices splices;
  if (toml.empty() && path.size() == 2 && path[0] == "launch")
    for (size_t i = parseNumber<size_t>(path[1]).value_or(0) + 1; i < before["launch"].children.size(); ++i)
      moveGuesses(text, after, fmt::format("launch.{}", i), fmt::format("launch.{}", i - 1), splices);
  return encoded(spliced(text, splices), decoded);
}

void requireFreeName(const Written& root, const std::string& table, const std::string& name) {
  const auto suits = [&](char letter) { return isNameLetter(letter) || (letter == ':' && table == "symbols"); };
  if (name.empty() || std::isdigit(static_cast<unsigned char>(name[0])) != 0 ||
      !std::all_of(name.begin(), name.end(), suits))
    throw InputError("A name has letters, digits and _, and does not start with a digit.");
  const bool isInFormulas = table == "params" || table == "buffers";
  for (const char* word : {"null", "iteration", "ceil_div", "min", "max", "where", "true", "false"})
    if (isInFormulas && name == word) throw InputError(fmt::format("'{}' has a meaning of its own.", name));
  if (root[table][name].exists() || (isInFormulas && (root["params"][name].exists() || root["buffers"][name].exists())))
    throw InputError(fmt::format("'{}' is already in use.", name));
}

std::string withRenamed(std::string text, const KeyPath& path, const std::string& name) {
  const Written root = readWritten(text);
  const std::string& from = path.at(1);
  if (name == from) return text;
  requireFreeName(root, path[0], name);
  const DecodedToml decoded = decodeToml(text);
  text = decoded.text;
  Splices splices;
  renameKey(text, root.at(path), name, splices);
  moveGuesses(text, root, joined(path, "."), path[0] + "." + name, splices);
  if (path[0] == "params") renameParameter(text, root, from, name, splices);
  if (path[0] == "buffers")
    for (const Written& launch : root["launch"].children)
      for (const char* key : {"args", "clear"}) renameUses(launch[key], from, name, splices);
  text = spliced(text, splices);
  readWritten(text);
  return encoded(text, decoded);
}

std::string withChangesBetween(std::string text, const std::string& before, const std::string& after) {
  const DecodedToml decoded = decodeToml(text);
  text = decoded.text;
  const Written now = readWritten(after);
  applyChanges(text, {}, readWritten(before), now, now["guessed"]);
  return encoded(text, decoded);
}

}  // namespace launchlab
