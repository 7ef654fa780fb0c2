#pragma once

#include "core/experiment/draft/memory.h"

namespace launchlab::experiment::draft {

/// An `init` value, as TOML.
struct WrittenContents {
  std::string value;
  /// Why it is a guess; empty when it is what the program does.
  std::string doubt;
  /// It is a list, which suits only one size.
  bool isList = false;
};

/// Turns a formula into the text that the experiment will hold.
using Speller = std::function<std::string(const Term&)>;

WrittenContents writeContents(const Contents& contents, const TypePointer& element, int64_t count,
                              const Speller& spell);

/// A buffer's `type`, as TOML.
std::string writeType(const TypePointer& element);

/// As TOML: an integer unless its type is a float.
std::string writeNumber(double number, const Type& type);

}  // namespace launchlab::experiment::draft
