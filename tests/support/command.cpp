#include "tests/support/command.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/base/files.h"
#include "tests/support/environment.h"

namespace launchlab::test {

Output runLaunchlab(const std::vector<std::string>& arguments, const std::string& workingDirectory,
                    const std::function<void(int)>& meanwhile, const std::string& input) {
  const TemporaryFolder folder;
  std::string program = programDirectory() / "launchlab";
  std::vector<char*> words{program.data()};
  for (const std::string& argument : arguments) words.push_back(const_cast<char*>(argument.c_str()));
  words.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addchdir_np(&actions, workingDirectory.c_str());
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, folder.write("out", "").c_str(), O_WRONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, folder.write("err", "").c_str(), O_WRONLY, 0);
  if (!input.empty())
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, folder.write("in", input).c_str(), O_RDONLY, 0);
  pid_t child = 0;
  int status = -1;
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  if (meanwhile) posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  if (posix_spawn(&child, program.c_str(), &actions, &attributes, words.data(), environ) == 0) {
    if (meanwhile) meanwhile(child);
    waitpid(child, &status, 0);
  }
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, readFile(folder.path() / "out"),
          readFile(folder.path() / "err")};
}

nlohmann::json askLaunchlab(std::vector<std::string> arguments) {
  arguments.emplace_back("--json");
  const Output output = runLaunchlab(arguments);
  nlohmann::json answer = nlohmann::json::parse(output.out, nullptr, false);
  if (!answer.is_object()) throw std::runtime_error("Not one JSON object: " + output.out + output.err);
  answer["exit"] = output.exitCode;
  return answer;
}

std::vector<std::string> kindsOf(const nlohmann::json& answer, const std::string& severity) {
  std::vector<std::string> kinds;
  for (const nlohmann::json& finding : answer.at("findings"))
    if (finding.at("severity") == severity) kinds.push_back(finding.at("kind"));
  return kinds;
}

std::vector<std::string> caseNames(const std::string& group) {
  std::vector<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(dataPath("cases/" + group)))
    names.push_back(entry.path().filename());
  std::sort(names.begin(), names.end());
  return names;
}

}  // namespace launchlab::test
