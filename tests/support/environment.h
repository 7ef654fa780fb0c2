#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace launchlab::test {

/// Keeps tests out of the user's cache and settings, and seeds the property tests.
void isolateFromUser();

std::filesystem::path dataPath(const std::string& name);

/// Sets a variable for this process and its children, and puts it back.
class ScopedVariable {
 public:
  ScopedVariable(std::string name, const std::string& value);
  ScopedVariable(const ScopedVariable&) = delete;
  ScopedVariable& operator=(const ScopedVariable&) = delete;
  ~ScopedVariable();

 private:
  std::string m_name;
  std::optional<std::string> m_before;
};

/// While it lives, workers load the fake driver. `mode` is "", "old" or "no-gpu".
class FakeDriver {
 public:
  explicit FakeDriver(const std::string& mode = "");

 private:
  ScopedVariable m_path;
  ScopedVariable m_mode;
};

class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  [[nodiscard]] const std::filesystem::path& path() const { return m_path; }
  std::string write(const std::string& name, std::string_view contents) const;
  /// Copies the toy kernels here, and writes an experiment that uses them.
  std::string toyExperiment(std::string_view tables) const;

 private:
  std::filesystem::path m_path;
};

/// A name that GoogleTest accepts for a parameter.
std::string testName(std::string text);

}  // namespace launchlab::test
