#pragma once

#include <cstdint>
#include <string_view>

namespace launchlab::program {

/// Something that programs written for an older CUDA use.
struct RemovedName {
  enum class Kind : uint8_t {
    /// `modern` is its new name.
    Renamed,
    /// It has "_sync" after its name now, and a mask before its arguments.
    Warp,
    /// `modern` is an example of what took its place.
    Replaced,
    /// A member of one of the runtime's structs, and `modern` its new name.
    RenamedField,
    /// A member of cudaDeviceProp, and `modern` the attribute that gives it.
    Attribute,
    /// `modern` follows "#define NAME" to do the same.
    CutilMacro,
    /// From that library too, and `modern` is an example.
    CutilCall,
    /// `modern` is the header that took its place, if any did.
    Header,
    CutilHeader,
  };

  /// Several that are alike have spaces between them.
  std::string_view names;
  Kind kind = Kind::Renamed;
  /// The first major release that lacks it, or 12 for anything earlier.
  int since = 0;
  std::string_view modern;
  /// What to do, where `modern` is an example.
  std::string_view advice;
};

/// Null for any other name.
const RemovedName* removedNamed(std::string_view name);

}  // namespace launchlab::program
