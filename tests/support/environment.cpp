#include "tests/support/environment.h"

#include <algorithm>
#include <cstdlib>
#include <functional>

#include "core/base/files.h"
#include "core/base/text.h"

namespace launchlab::test {
namespace fs = std::filesystem;
void isolateFromUser() {
  static const TemporaryFolder settings;
  setenv("XDG_CONFIG_HOME", settings.path().c_str(), 1);
  setenv("XDG_STATE_HOME", settings.path().c_str(), 1);
  setenv("XDG_RUNTIME_DIR", settings.path().c_str(), 0);
  setenv("XDG_CACHE_HOME", (programDirectory().parent_path() / "test-cache").c_str(), 1);
  setenv("QT_QPA_PLATFORM", "offscreen", 1);
  setenv("RC_PARAMS", "seed=20261225 max_success=400", 0);
}

fs::path dataPath(const std::string& name) { return resourceDirectory() / "test-data" / name; }

ScopedVariable::ScopedVariable(std::string name, const std::string& value) : m_name(std::move(name)) {
  if (const char* before = std::getenv(m_name.c_str())) m_before = before;
  setenv(m_name.c_str(), value.c_str(), 1);
}

ScopedVariable::~ScopedVariable() {
  if (m_before)
    setenv(m_name.c_str(), m_before->c_str(), 1);
  else
    unsetenv(m_name.c_str());
}

FakeDriver::FakeDriver(const std::string& mode)
    // Detection is cached by the library path, so each mode gets a path of its own.
    : m_path("LD_LIBRARY_PATH", (resourceDirectory() / "fake-driver").string() + ":/mode/" + mode),
      m_mode("FAKE_DRIVER", mode) {}

TemporaryFolder::TemporaryFolder() {
  std::string pattern = fs::temp_directory_path() / "launchlab-test-XXXXXX";
  m_path = mkdtemp(pattern.data());
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(m_path, ignored);
}

std::string TemporaryFolder::write(const std::string& name, std::string_view contents) const {
  writeFileAtomically(m_path / name, contents);
  return m_path / name;
}

std::string TemporaryFolder::toyExperiment(std::string_view tables) const {
  write("toy.cu", readFile(dataPath("toy/toy.cu")));
  return write("experiment.toml", "format = 1\nsource = \"toy.cu\"\n" + std::string(tables));
}

std::string testName(std::string text) {
  std::ranges::replace_if(text, std::not_fn(isNameLetter), '_');
  return text;
}

}  // namespace launchlab::test
