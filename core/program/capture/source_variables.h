#pragma once

#include <optional>

#include "core/program/capture/source_unit.h"

// What can be told of a host variable without running anything.
namespace launchlab::program::capture {

struct Variable {
  enum class Type : uint8_t { Integer, Real, Dim3, Auto, Other };

  /// The word that declares it.
  size_t name = 0;
  Type type = Type::Other;
  /// It is a function's or a loop's, so its first value says nothing.
  bool isParameter = false;
  /// What follows its '=', or what is in its brackets.
  Range initializer;
  bool hasBrackets = false;
};

/// Nothing when this word does not declare one.
std::optional<Variable> declaredAt(const SourceUnit& unit, size_t word);
/// The one that a name means there.
std::optional<Variable> variableAt(const SourceUnit& unit, size_t use);
/// The one that it would mean before that word.
std::optional<Variable> variableNamed(const SourceUnit& unit, std::string_view name, size_t word);

struct Definition {
  Range value;
  /// The value is what stands in a constructor's brackets.
  bool isList = false;
  /// It was given to one axis of a dim3.
  bool isOfAxis = false;
};

/// What gave the variable, or that axis of it, the value that it has at `use`. Nothing when the flow of the program
/// decides that.
std::optional<Definition> definitionOf(const SourceUnit& unit, const Variable& variable, size_t use, size_t axis);

/// What a value matters to, directly or through other variables. Printing it does not count.
struct Reach {
  bool deviceCode = false;
  /// A launch's template arguments.
  bool templates = false;
  bool otherLaunches = false;
  /// Anything else: sizes, loops, a kernel's arguments.
  bool host = false;

  [[nodiscard]] bool isCompiledIn() const { return deviceCode || templates; }
};

/// Of the macro or variable that is used or declared at this word. The configuration of `launch` does not count.
Reach reachOf(const SourceUnit& unit, size_t word, const LaunchSyntax* launch);

}  // namespace launchlab::program::capture
