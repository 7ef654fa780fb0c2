#include "core/cuda/source/device_code.h"

#include <algorithm>

#include "core/base/text.h"

namespace launchlab::cuda::source {
namespace {
using Kind = Declaration::Kind;

size_t offsetOf(const File& file, size_t token) { return file.tokens[token].text.data() - file.text.data(); }

void blank(std::string& text, const File& file, size_t token) {
  const size_t begin = offsetOf(file, token);
  for (size_t at = begin; at < begin + file.tokens[token].text.size(); ++at)
    if (text[at] != '\n' && text[at] != '\r') text[at] = ' ';
}

/// Those that are about the statement or function that follows.
bool goesWithNextToken(const Token& pragma) {
  const std::string_view name = tokensOfDirective(pragma)[1].text;
  return !isOneOf(name, {"once", "pack", "push_macro", "pop_macro"}) && !name.starts_with("nv_diag");
}

/// What becomes of one file's tokens. A header may be read twice, and then a token stays if either reading needs it.
struct Fates {
  std::vector<bool> kept;
  std::vector<bool> blanked;
  std::map<size_t, std::string> replaced;

  [[nodiscard]] bool goes(size_t token) const { return token < kept.size() && blanked[token] && !kept[token]; }

  void applyTo(std::string& text, const File& file) const {
    for (size_t token = file.tokens.size(); token-- > 0;) {
      if (!goes(token) || file.tokens[token].kind == Token::Kind::Directive) continue;
      blank(text, file, token);
      if (const auto found = replaced.find(token); found != replaced.end()) {
        const size_t room = std::min(found->second.size(), file.tokens[token].text.size());
        text.replace(offsetOf(file, token), room, found->second);
      }
    }
  }
};

}  // namespace

DeviceCode::DeviceCode(const Unit& unit)
    : m_unit(unit),
      m_outline(outline(unit)),
      m_owners(unit.words.size(), nowhere),
      m_states(declarations().size(), State::Whole) {
  for (size_t index = 0; index < declarations().size(); ++index) {
    const Declaration& declaration = declarations()[index];
    for (size_t word = declaration.begin; word < declaration.end; ++word) m_owners[word] = index;
    if (declaration.parent != nowhere) continue;
    for (const std::string_view name : declaration.names)
      if (name != "operator" || declaration.qualifier.empty()) m_byName.emplace(name, index);
    // A member that is defined outside its class comes with the class.
    if (declaration.kind != Kind::Type && !declaration.qualifier.empty() &&
        !m_outline.namespaces.contains(declaration.qualifier))
      m_byName.emplace(declaration.qualifier, index);
  }
  select({}, false);
}

bool DeviceCode::hasHostFunctions() const {
  // A macro from one of CUDA's headers could stand for __device__.
  const auto mayBeMacro = [](const Word& word) {
    return word.isName() && word != "__host__" &&
           (word.text.starts_with('_') || (word.text.size() > 4 && word.text[1] >= 'A' && word.text[1] <= 'Z'));
  };
  return std::ranges::any_of(declarations(), [&](const Declaration& function) {
    return function.kind == Kind::Function && function.body != nowhere && function.parent == nowhere &&
           !function.forDevice && !function.isTemplate &&
           std::none_of(&m_unit.words[function.begin], &m_unit.words[function.parameters], mayBeMacro);
  });
}

bool DeviceCode::declares(std::string_view name) const {
  const auto [first, last] = m_byName.equal_range(name);
  return m_outline.namespaces.contains(name) || std::any_of(first, last, [&](const auto& entry) {
           const Declaration& declaration = declarations()[entry.second];
           return m_kept[entry.second] && declaration.qualifier.empty();
         });
}

std::vector<std::string> DeviceCode::kernelNames() const {
  std::vector<std::string> names;
  for (const Declaration& kernel : declarations()) {
    if (!kernel.isKernel || kernel.names.empty()) continue;
    std::string name = kernel.scope + std::string(kernel.names[0]);
    if (std::ranges::find(names, name) == names.end()) names.push_back(std::move(name));
  }
  return names;
}

bool DeviceCode::isUsable(size_t index) const {
  const Declaration& declaration = declarations()[index];
  if (m_states[index] == State::Gone || declaration.kind == Kind::Other) return false;
  return declaration.forDevice || (declaration.kind != Kind::Function && declaration.kind != Kind::Variable);
}

bool DeviceCode::isRoot(const Declaration& declaration, bool only) const {
  static const std::set<std::string_view> onDevice{"std",  "cub",          "cuda",     "nvcuda",  "cooperative_groups",
                                                   "wmma", "experimental", "literals", "numbers", "thrust"};
  if (declaration.parent != nowhere) return false;
  if (declaration.kind != Kind::UsingNamespace)
    return declaration.kind == Kind::Assertion || (declaration.isMarked && !only);
  const std::string_view name = declaration.names.empty() ? "" : declaration.names[0];
  return onDevice.contains(name) || m_outline.namespaces.contains(name) ||
         std::any_of(m_byName.lower_bound(name), m_byName.upper_bound(name),
                     [&](const auto& entry) { return declarations()[entry.second].kind == Kind::Type; });
}

void DeviceCode::select(const std::vector<std::string>& names, bool only) {
  const std::vector<Declaration>& all = declarations();
  m_kept.assign(all.size(), false);
  std::vector<size_t> pending;
  const auto keep = [&](size_t index) {
    if (m_kept[index] || !isUsable(index)) return;
    m_kept[index] = true;
    pending.push_back(index);
  };
  std::set<std::string_view> reached;
  const auto reach = [&](std::string_view name) {
    if (!reached.insert(name).second) return;
    for (auto [entry, last] = m_byName.equal_range(name); entry != last; ++entry)
      if (all[entry->second].kind != Kind::UsingNamespace) keep(entry->second);
  };
  for (const std::string_view unwritten : {"operator", "begin", "end"}) reach(unwritten);
  for (const std::string& name : names) reach(name);
  for (size_t index = 0; index < all.size(); ++index)
    if (isRoot(all[index], only)) keep(index);
  const auto keepMeasured = [&](size_t word) {
    for (auto [entry, last] = m_byName.equal_range(m_unit.words[word].text); entry != last; ++entry) {
      const size_t index = entry->second;
      if (all[index].kind != Kind::Variable || m_kept[index] || m_states[index] == State::Gone) continue;
      m_kept[index] = isOnlyMeasured(word);
      if (m_kept[index]) pending.push_back(index);
    }
  };
  while (!pending.empty()) {
    const size_t index = pending.back();
    pending.pop_back();
    for (size_t at = all[index].begin; at < all[index].end; ++at) {
      const size_t owner = m_owners[at];
      const bool isMember = at > 0 && (m_unit.words[at - 1] == "." || m_unit.words[at - 1] == "->") &&
                            m_unit.words[at - 1].text.end() == m_unit.words[at].text.begin();
      if (owner == index && at >= 2 && m_unit.words[at - 2] == "sizeof") keepMeasured(at);
      if (owner != index && all[owner].parent == index) keep(owner);
      if (owner == index && m_unit.words[at].isName() && !isMember && !fateOf(at).empty()) reach(m_unit.words[at].text);
    }
  }
}

bool DeviceCode::isOnlyMeasured(size_t word) const {
  const Words& words = m_unit.words;
  return std::ranges::none_of(declarations(), [&](const Declaration& function) {
    if (!function.forDevice || function.body == nowhere) return false;
    for (size_t at = function.begin; at < function.end; ++at)
      if (words[at] == words[word].text && (at < 2 || words[at - 2] != "sizeof")) return at > function.body;
    return false;
  });
}

size_t DeviceCode::starOf(const Declaration& field) const {
  if (field.kind != Kind::Field || field.names.size() != 1) return nowhere;
  for (size_t at = field.begin + 1; at + 1 < field.end; ++at)
    if (m_unit.words[at] == "*" && m_unit.words[at + 1] == field.names[0]) return at;
  return nowhere;
}

std::string_view DeviceCode::fateOf(size_t word) const {
  const std::string_view text = m_unit.words[word].text;
  const size_t owner = m_owners[word];
  if (owner == nowhere) return text;
  const Declaration& declaration = declarations()[owner];
  if (!m_kept[owner]) {
    const bool holdsSlot = declaration.isVirtual && declaration.parent != nowhere && m_kept[declaration.parent];
    return holdsSlot && text == "virtual" ? virtualSlot : "";
  }
  if (m_states[owner] == State::Untyped && word < starOf(declaration)) return word == declaration.begin ? "void" : "";
  if (text == "register") return "";  // C++17 removed it
  if (declaration.body == nowhere || word < declaration.body) return text;
  if (m_states[owner] == State::Bodiless) return word == declaration.body ? ";" : "";
  // NVRTC refuses these on a lambda, which is device code anyway.
  const auto marks = [&](size_t at) { return m_unit.words[at] == "__device__" || m_unit.words[at] == "__host__"; };
  const size_t before = word >= 2 && marks(word - 1) ? word - 2 : word - 1;
  return marks(word) && m_unit.words[before] == "]" ? "" : text;
}

Words DeviceCode::keptWords() const {
  Words words;
  for (size_t at = 0; at < m_unit.words.size(); ++at) {
    if (fateOf(at).empty()) continue;
    words.push_back(m_unit.words[at]);
    words.back().text = fateOf(at);
  }
  return words;
}

std::vector<size_t> DeviceCode::declarationsAt(std::string_view path, int line, std::string_view clue) const {
  std::set<size_t> found;
  std::set<size_t> withClue;
  for (size_t at = 0; at < m_unit.words.size(); ++at) {
    const Word& word = m_unit.words[at];
    if (m_owners[at] == nowhere || !m_kept[m_owners[at]] || line < m_unit.firstLineOf(word) ||
        line > m_unit.lastLineOf(word) || m_unit.files[word.file].path != path)
      continue;
    found.insert(m_owners[at]);
    if (word == clue) withClue.insert(m_owners[at]);
  }
  if (!withClue.empty()) return {withClue.begin(), withClue.end()};
  // A class is not to blame for a member that shares its line.
  for (const size_t index : std::set(found)) found.erase(declarations()[index].parent);
  return {found.begin(), found.end()};
}

void DeviceCode::giveUp(size_t declaration) {
  const std::vector<Declaration>& all = declarations();
  if (starOf(all[declaration]) != nowhere && m_states[declaration] == State::Whole) {
    m_states[declaration] = State::Untyped;
    return;
  }
  while (all[declaration].kind == Kind::Field) declaration = all[declaration].parent;
  const Declaration& failed = all[declaration];
  const bool hasBody = failed.kind == Kind::Function && failed.body != nowhere && m_states[declaration] == State::Whole;
  m_states[declaration] = hasBody ? State::Bodiless : State::Gone;
  if (failed.kind == Kind::Function || failed.kind == Kind::UsingNamespace || failed.names.empty()) return;
  // Nor may a template stand in for its specialisation, or an outer name for an inner one.
  for (auto [entry, last] = m_byName.equal_range(failed.names[0]); entry != last; ++entry)
    if (all[entry->second].kind != Kind::Function) m_states[entry->second] = State::Gone;
}

std::vector<std::string> DeviceCode::texts(const std::vector<Place>& directives) const {
  const Words& words = m_unit.words;
  std::vector<Fates> files;
  files.reserve(m_unit.files.size());
  for (const File& file : m_unit.files)
    files.push_back({std::vector<bool>(file.tokens.size()), std::vector<bool>(file.tokens.size())});
  for (size_t at = 0; at < words.size();) {
    const Word& head = words[at];
    Words left;
    bool changed = false;
    size_t last = head.last;
    do {
      const std::string_view fate = fateOf(at);
      changed = changed || fate != words[at].text;
      if (!fate.empty()) left.push_back({fate});
      last = std::max(last, words[at++].last);
    } while (at < words.size() && words[at].fromMacro && words[at].file == head.file && words[at].first == head.first);
    Fates& fates = files[head.file];
    for (size_t token = head.first; token <= last; ++token) (changed ? fates.blanked : fates.kept)[token] = true;
    if (changed && !left.empty()) fates.replaced[head.first] = spell(left) + (head.fromMacro ? " " : "");
  }
  std::vector<Place> unwanted = directives;
  for (const Place& pragma : m_unit.pragmas) {
    const Tokens& tokens = m_unit.files[pragma.file].tokens;
    const Fates& fates = files[pragma.file];
    size_t next = pragma.token;
    while (next < tokens.size() && !fates.kept[next] && !fates.blanked[next]) ++next;
    if (fates.goes(next) && goesWithNextToken(tokens[pragma.token])) unwanted.push_back(pragma);
  }
  std::vector<std::string> result = textsWithout(m_unit, unwanted);
  for (size_t file = 0; file < result.size(); ++file) files[file].applyTo(result[file], m_unit.files[file]);
  return result;
}

std::vector<std::string> textsWithout(const Unit& unit, const std::vector<Place>& directives) {
  std::vector<std::string> texts;
  texts.reserve(unit.files.size());
  for (const File& file : unit.files) texts.emplace_back(file.text);
  for (const Place& place : directives) blank(texts[place.file], unit.files[place.file], place.token);
  return texts;
}

}  // namespace launchlab::cuda::source
