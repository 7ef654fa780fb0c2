#pragma once

#include "core/cuda/source/declarations.h"

namespace launchlab::cuda::source {

/// Takes the place of `virtual` in a host member that is blanked, so that its class keeps its layout.
inline constexpr std::string_view virtualSlot = "_LLSLOT";

/// Chooses the part of a program that the device needs, and blanks the rest. It views the Unit.
class DeviceCode {
 public:
  /// Starts with all the device code, and what that reaches.
  explicit DeviceCode(const Unit& unit);

  [[nodiscard]] const std::vector<Declaration>& declarations() const { return m_outline.declarations; }
  /// Whether it defines a function that is surely the host's.
  [[nodiscard]] bool hasHostFunctions() const;
  /// Whether the user's own code declares this outside any class.
  [[nodiscard]] bool declares(std::string_view name) const;
  /// With their namespaces.
  [[nodiscard]] std::vector<std::string> kernelNames() const;

  /// Also keeps what these names reach. With `only`, other device code goes.
  void select(const std::vector<std::string>& names, bool only);
  [[nodiscard]] Words keptWords() const;

  /// The kept declarations that have words on this line. Of several, those with the word `clue` are preferred.
  [[nodiscard]] std::vector<size_t> declarationsAt(std::string_view path, int line, std::string_view clue) const;
  /// Gives up a declaration that does not compile, at the next `select`. A function loses its body before its head,
  /// so that a caller fails and does not find another overload. A member that is a pointer becomes a void*.
  void giveUp(size_t declaration);

  /// Undoes every giveUp, at the next `select`.
  void restore() { m_states.assign(m_states.size(), State::Whole); }

  /// The text of each file, without the `directives` and what is not kept. Everything else keeps its line, and also its
  /// column unless it follows a macro that made both device and host code.
  [[nodiscard]] std::vector<std::string> texts(const std::vector<Place>& directives) const;

 private:
  enum class State : uint8_t { Whole, Bodiless, Untyped, Gone };

  [[nodiscard]] bool isUsable(size_t index) const;
  [[nodiscard]] bool isRoot(const Declaration& declaration, bool only) const;
  /// Whether this word is a host array whose size is asked for, while no device function reads it.
  [[nodiscard]] bool isOnlyMeasured(size_t word) const;
  /// The '*' of a member such as "Image* picture;", or `nowhere`.
  [[nodiscard]] size_t starOf(const Declaration& field) const;
  /// Empty when it is blanked.
  [[nodiscard]] std::string_view fateOf(size_t word) const;

  const Unit& m_unit;
  Outline m_outline;
  /// For each word, the innermost declaration.
  std::vector<size_t> m_owners;
  std::multimap<std::string_view, size_t> m_byName;
  std::vector<State> m_states;
  std::vector<bool> m_kept;
};

/// The text of each file, without just these directives.
std::vector<std::string> textsWithout(const Unit& unit, const std::vector<Place>& directives);

}  // namespace launchlab::cuda::source
