#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/output_kind.h"

namespace launchlab::inline base {

using Paths = std::vector<std::filesystem::path>;

/// A file that the user asked launchlab to write. It never replaces an input or a file of another kind, and an earlier
/// file of its own kind stays beside it as NAME.old, NAME.old-2 and so on. A device or a pipe is simply written to.
class OutputFile {
 public:
  /// Throws an InputError when it may not or cannot be written, so make it before the work starts.
  OutputFile(std::filesystem::path path, OutputKind kind, Paths inputs);

  [[nodiscard]] const std::filesystem::path& path() const { return m_path; }
  /// Where the file that is there now would be kept; empty when there is nothing to keep.
  [[nodiscard]] std::filesystem::path placeForEarlier() const;
  /// What will be written has all that the file holds now, so that need not be kept.
  void extendEarlier();
  /// Whether another program has written to it since this did.
  [[nodiscard]] bool wasTakenOver() const;

  /// Atomically, and as often as needed. Returns where it kept another's contents; empty when it replaced none.
  /// Throws an InputError.
  std::filesystem::path write(std::string_view contents);

 private:
  void requireAllowed() const;
  [[nodiscard]] bool holdsEarlier() const;

  std::filesystem::path m_path;
  OutputKind m_kind;
  Paths m_inputs;
  /// Identifies the version that this wrote or extends.
  std::string m_ownStamp;
};

/// "r.json" for "r.json.old-2", and any other name as it is.
std::string withoutKeptEnding(std::string name);

/// A path that leads from `folder` to `file`, also after a folder that holds both has been moved or copied.
std::filesystem::path pathFrom(const std::filesystem::path& folder, const std::filesystem::path& file);

}  // namespace launchlab::inline base
