#include "core/experiment/rename.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/experiment/toml_access.h"

namespace launchlab::experiment {
namespace {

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
  if (value.kind == Written::Kind::Table && value.style != Written::Style::Inline)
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
    if (isWithinKey(guess.key, from)) renameKey(text, guess, to + guess.key.substr(from.size()), splices);
}

void requireFreeName(const Written& root, const std::string& table, const std::string& name) {
  const auto suits = [&](char letter) { return isNameLetter(letter) || (letter == ':' && table == "symbols"); };
  if (name.empty() || isDigit(name[0]) || !std::ranges::all_of(name, suits))
    throw InputError("A name has letters, digits and _, and does not start with a digit.");
  const bool isInFormulas = table == "params" || table == "buffers";
  for (const char* word : {"null", "iteration", "ceil_div", "min", "max", "where", "true", "false"})
    if (isInFormulas && name == word) throw InputError(fmt::format("'{}' has a meaning of its own.", name));
  if (root[table][name].exists() || (isInFormulas && (root["params"][name].exists() || root["buffers"][name].exists())))
    throw InputError(fmt::format("'{}' is already in use.", name));
}

}  // namespace

std::string withRenamed(std::string text, const KeyPath& path, const std::string& name) {
  const Written root = readWritten(text);
  const std::string& from = path.at(1);
  if (name == from) return text;
  requireFreeName(root, path[0], name);
  const EditableText decoded = decodeToml(text);
  text = decoded.text;
  Splices splices;
  renameKey(text, root.at(path), name, splices);
  moveGuesses(text, root, joined(path, "."), path[0] + "." + name, splices);
  if (path[0] == "params") renameParameter(text, root, from, name, splices);
  if (path[0] == "buffers")
    for (const Written& launch : root["launch"].children)
      for (const char* key : {"args", "clear"}) renameUses(launch[key], from, name, splices);
  text = spliced(text, splices);
  readWritten(text);  // throws if it is no longer TOML
  return decoded.encode(text);
}

std::string withGuessesOfLaterLaunchesRenumbered(const std::string& text, size_t removed, size_t count) {
  const Written root = readWritten(text);
  Splices splices;
  for (size_t i = removed + 1; i < count; ++i)
    moveGuesses(text, root, fmt::format("launch.{}", i), fmt::format("launch.{}", i - 1), splices);
  return spliced(text, splices);
}

}  // namespace launchlab::experiment
