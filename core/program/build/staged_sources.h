#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "core/cuda/source/preprocessor.h"
#include "core/program/build/build_options.h"
#include "core/program/build/builder.h"

namespace launchlab::program {

/// A program's files as nvcc gets them: decoded, with the editor's changes, and under plain names in one folder, since
/// nvcc hands names to a shell. `#line` gives the compilers the real names.
class StagedSources {
 public:
  /// Says whether a header, by its canonical name, is the system's or the toolkit's.
  using IsSystemFile = std::function<bool(const std::filesystem::path&)>;

  /// Unless `trusted`, including a file outside `folders()` becomes an #error. Throws an InputError for one that
  /// cannot be read.
  StagedSources(const ProgramSources& sources, const BuildOptions& options, bool trusted, IsSystemFile isSystemFile);

  struct Source {
    std::string name;
    cuda::source::Unit unit;
  };
  /// Those to compile, which leaves out what another includes. `definitions` are the compiler's own.
  [[nodiscard]] std::vector<Source> preprocessed(std::vector<std::string> definitions) const;

  /// The named include folders, and then those of the sources.
  [[nodiscard]] const std::vector<std::filesystem::path>& folders() const { return m_folders; }
  [[nodiscard]] size_t includeFolderCount() const { return m_includeFolderCount; }
  /// Objects and libraries among the files.
  [[nodiscard]] const std::vector<std::filesystem::path>& objects() const { return m_objects; }
  /// The sources, and then their headers.
  [[nodiscard]] const std::vector<std::string>& userFiles() const { return m_userFiles; }
  /// Empty for a file that is not the user's.
  [[nodiscard]] std::string realName(const std::string& stagedName) const;
  /// Differs whenever a name or a text does.
  [[nodiscard]] std::string fingerprint() const;
  [[nodiscard]] bool mentions(std::string_view word) const;

  void writeTo(const std::filesystem::path& folder) const;
  /// ptxas cannot read a name with a double quote, so the compilers get another character. This puts it back in what
  /// they print and build.
  [[nodiscard]] std::string withRealNames(std::string output) const;

 private:
  void addFolders(const ProgramSources& sources, const BuildOptions& options);
  void addPrelude(const BuildOptions& options, experiment::UnsavedFiles unsaved);
  void addSource(const std::filesystem::path& file, const BuildOptions& options,
                 const experiment::UnsavedFiles& unsaved);
  /// Stages the file's headers, and returns its own text, which names them.
  std::string load(const std::filesystem::path& file, const experiment::UnsavedFiles& unsaved);
  [[nodiscard]] std::string withStagedIncludes(std::string_view text,
                                               const std::map<std::string, std::string>& loaded) const;
  [[nodiscard]] bool mayRead(const std::filesystem::path& named) const;

  bool m_trusted;
  IsSystemFile m_isSystemFile;
  std::vector<std::filesystem::path> m_folders;
  size_t m_includeFolderCount = 0;
  std::vector<std::filesystem::path> m_objects;
  std::vector<std::string> m_definitions;
  std::vector<std::string> m_sources;
  std::vector<std::string> m_userFiles;
  /// These two are by staged name.
  std::map<std::string, std::string> m_texts;
  std::map<std::string, std::string> m_realNames;
  std::map<std::string, std::string> m_stagedHeaders;
};

/// A path in an option, which is relative to the program's folder, or else to the current one.
std::filesystem::path pathInOption(const ProgramSources& sources, const std::string& written);

/// What the build's log says of a header that confinement keeps from it.
inline constexpr std::string_view refusedHeaderWords =
    "is outside the program's folder, so a confined build may not read it";

/// The folder of staged headers that only a macro names.
inline constexpr std::string_view spelledFolder = "spelled";

}  // namespace launchlab::program
