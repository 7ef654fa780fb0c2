#pragma once

#include <map>
#include <set>

#include "core/base/descriptor.h"
#include "core/cuda/compile/scratch_folder.h"
#include "core/program/confine/confined_run.h"

namespace launchlab::program {

/// What a program in this folder may read of it: all of it; or, of the home folder, a temporary folder or one above
/// them, only the files directly in it that are not hidden.
std::vector<std::filesystem::path> ownFilesIn(const std::filesystem::path& folder);

/// A scratch folder that looks like a program's own. It holds links to the originals, each of which becomes a private
/// copy just before the confined program changes it. A trusted program changes the originals, as it would in place.
/// The folder is removed with this, or with launchlab.
class WorkingFolder {
 public:
  struct File {
    /// Relative to the folder, and never outside it.
    std::string name;
    uint64_t bytes = 0;
    std::filesystem::path path;
  };

  /// An argument, or what follows its `=`, lends the file or folder that it names from `calledFrom`.
  WorkingFolder(const std::filesystem::path& ownFolder, const std::vector<std::string>& arguments,
                const std::filesystem::path& calledFrom = std::filesystem::current_path());

  [[nodiscard]] const std::filesystem::path& path() const { return m_path; }

  /// Has the command run here, and adds to what it may read and write. This must outlive the run.
  void lendTo(ConfinedCommand& command);

  /// Those made or changed, by name. Links are neither followed nor listed.
  [[nodiscard]] std::vector<File> writtenFiles() const;

 private:
  void lendNamed(const std::filesystem::path& name, const std::filesystem::path& calledFrom);
  void prepare(const std::filesystem::path& path, FileUse use);
  /// Opens a folder below the root, after making a real one of each link on the way that is ours.
  Descriptor enter(const std::filesystem::path& folder, bool makesMissing);
  /// The original, if the entry is a link to one that the program may read.
  [[nodiscard]] std::optional<std::filesystem::path> originalOf(const Descriptor& folder,
                                                                const std::filesystem::path& name) const;
  void makePrivate(const std::filesystem::path& path, bool keepsContents);
  void linkOwn(const std::filesystem::path& name);
  /// False if there are more.
  bool linkAllOwn(size_t most);

  std::filesystem::path m_own;
  std::vector<std::filesystem::path> m_readable;
  cuda::ScratchFolder m_scratch;
  /// Stands for /, so that a path with .. in it leads where it would in place.
  std::filesystem::path m_root;
  std::filesystem::path m_path;
  Descriptor m_opened;
  /// Each is linked once, so that what the program removes stays away.
  std::set<std::filesystem::path> m_linked;
  /// Of a huge folder, most entries are linked only when the program names them.
  bool m_isComplete = true;
  /// A copy that still has its original's time was only read.
  std::map<std::filesystem::path, std::filesystem::file_time_type> m_copied;
};

}  // namespace launchlab::program
