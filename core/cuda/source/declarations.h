#pragma once

#include "core/cuda/source/preprocessor.h"

namespace launchlab::cuda::source {

inline constexpr size_t nowhere = std::string_view::npos;

/// One declaration of a namespace or a class. Positions count a Unit's words.
struct Declaration {
  /// A Type is also an alias or a `using` of one name. A Field is any member that must stay with its class.
  enum class Kind : uint8_t { Function, Variable, Constant, Type, Field, UsingNamespace, Assertion, Other };
  Kind kind = Kind::Other;
  size_t begin = 0;
  size_t end = 0;
  /// A function's '('.
  size_t parameters = nowhere;
  /// Where a function's initialisers or body start.
  size_t body = nowhere;
  /// The class that it is written in.
  size_t parent = nowhere;
  /// Every operator is named "operator".
  std::vector<std::string_view> names;
  /// The "Matrix" of "Matrix::get".
  std::string_view qualifier;
  /// Its namespaces: "outer::inner::".
  std::string scope;
  /// Marked for the device, or usable there as it is: constexpr, defaulted or an empty constructor.
  bool forDevice = false;
  bool isMarked = false;
  bool isKernel = false;
  bool isTemplate = false;
  bool isVirtual = false;
};

struct Outline {
  /// A class comes before its members.
  std::vector<Declaration> declarations;
  std::set<std::string_view> namespaces;
};

/// Needs no knowledge of types, and finds its way again after most mistakes.
Outline outline(const Unit& unit);

}  // namespace launchlab::cuda::source
