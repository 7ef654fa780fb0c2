#include "core/engine/worker/route.h"

#include <fmt/core.h>

#include <algorithm>
#include <iomanip>
#include <sstream>

#include "core/base/error.h"
#include "core/base/files.h"
#include "core/base/shell_word.h"
#include "core/base/text.h"

namespace launchlab::engine {
namespace {

constexpr std::string_view noProgramThere = "launchlab was not found";

/// For sh on the host. A command that ssh starts often has a shorter PATH than a login.
std::string workerScript(const std::string& firstChoice) {
  std::string places = R"(launchlab "$HOME/launchlab/bin/launchlab" "$HOME/.local/bin/launchlab" )"
                       "/usr/local/bin/launchlab /opt/launchlab/bin/launchlab";
  if (!firstChoice.empty()) places = asShellWord(firstChoice) + " " + places;
  if (const std::string named = environmentVariable("LAUNCHLAB_REMOTE_PROGRAM"); !named.empty())
    places = named.starts_with("~/") ? "\"$HOME\"" + asShellWord(named.substr(1)) : asShellWord(named);
  return fmt::format(R"(for p in {}; do command -v "$p" >/dev/null && exec "$p" worker; done; echo {} >&2; exit 127)",
                     places, noProgramThere);
}

/// The program and options in a variable, split at spaces outside double quotes.
std::vector<std::string> commandIn(const char* variable, const char* fallback) {
  std::vector<std::string> words;
  std::istringstream text(environmentVariable(variable));
  for (std::string word; text >> std::quoted(word);) words.push_back(word);
  if (words.empty()) words.emplace_back(fallback);
  return words;
}

std::vector<std::string> sshCommand(const std::string& host) {
  // ssh keeps the first value of an option, so the user's words win.
  std::vector<std::string> command = commandIn("LAUNCHLAB_SSH", "ssh");
  for (const char* option : {"BatchMode=yes", "ConnectTimeout=15", "ServerAliveInterval=5", "ServerAliveCountMax=3",
                             "ClearAllForwardings=yes", "ForwardX11=no", "RemoteCommand=none"})
    command.insert(command.end(), {"-o", option});
  command.insert(command.end(), {"-T", "--", host, "exec sh -c " + asShellWord(workerScript({}))});
  return command;
}

std::vector<std::string> srunCommand(const std::string& node) {
  // srun would take the whole job's shape from these, and ask it of one node.
  std::vector<std::string> command{"env"};
  for (const char* name : {"GPUS", "GPUS_PER_TASK", "NTASKS_PER_GPU", "NTASKS_PER_NODE", "TRES_PER_TASK"})
    command.insert(command.end(), {"-u", std::string("SLURM_") + name});
  for (std::string& word : commandIn("LAUNCHLAB_SRUN", "srun")) command.push_back(std::move(word));
  command.insert(command.end(), {"--nodes=1", "--ntasks=1", "--nodelist=" + node, "--overlap", "--unbuffered",
                                 "--mpi=none", "sh", "-c", workerScript(programDirectory() / "launchlab")});
  return command;
}

std::string adviceForSsh(const std::string& host, std::string_view errors) {
  if (contains(errors, "HOST IDENTIFICATION HAS CHANGED"))
    return fmt::format(
        "The host key of {} has changed, so ssh will not connect. Ask its administrator whether it should have, before "
        "you remove the old key.",
        host);
  if (contains(errors, "Host key verification failed"))
    return fmt::format(
        "ssh does not know the host key of {0} yet. Run 'ssh {0}' once in a terminal, and check the key.", host);
  if (contains(errors, "Permission denied (") || contains(errors, "Too many authentication failures"))
    return fmt::format(
        "{0} accepted none of your keys, and launchlab never asks for a password. Set up a key with 'ssh-keygen' and "
        "'ssh-copy-id {0}', or unlock yours with 'ssh-add'.",
        host);
  if (contains(errors, "Could not resolve hostname"))
    return fmt::format("No host is known as {}. Check its spelling, your network and ~/.ssh/config.", host);
  if (contains(errors, "connect to host") || contains(errors, "timed out"))
    return fmt::format("{} cannot be reached. Check that it is on, and that you are on its network.", host);
  return {};
}

}  // namespace

void requireHostName(std::string_view host) {
  const std::string_view name = host.substr(host.starts_with(slurmPrefix) ? slurmPrefix.size() : 0);
  const auto isPlain = [](char c) { return isLetterOrDigit(c) || contains("._-@:/", {&c, 1}); };
  if (name.empty() || name.size() > 255 || !std::all_of(name.begin(), name.end(), isPlain) || name[0] == '-' ||
      contains(name, "@-") || contains(name, "/-"))
    throw InputError(fmt::format(
        "'{}' is not a host. Write HOST, USER@HOST or a name from ~/.ssh/config, which is also the place for options.",
        host));
}

std::vector<std::string> commandForHost(const std::string& host) {
  requireHostName(host);
  return host.starts_with(slurmPrefix) ? srunCommand(host.substr(slurmPrefix.size())) : sshCommand(host);
}

std::string explainFailedStart(const std::string& host, std::string_view ending, std::string_view errors) {
  if (contains(errors, noProgramThere)) {
    const std::string named = environmentVariable("LAUNCHLAB_REMOTE_PROGRAM");
    return fmt::format(
        "launchlab is not installed on {}{}. Install the .deb there, or unpack the bundle as ~/launchlab; "
        "docs/install.md has the steps. If it is somewhere else, set LAUNCHLAB_REMOTE_PROGRAM to its path.",
        host, named.empty() ? "" : " as " + named);
  }
  std::string advice = host.starts_with(slurmPrefix) ? "" : adviceForSsh(host, errors);
  if (advice.empty()) advice = fmt::format("launchlab did not start on {} ({}).", host, ending);
  return advice + quoteErrors(host, errors);
}

std::string quoteErrors(const std::string& host, std::string_view errors) {
  constexpr size_t mostLines = 4;
  std::vector<std::string> lines;
  for (const std::string_view line : split(errors, '\n')) {
    std::string text(trimmed(line));
    std::erase_if(text, [](unsigned char c) { return c < ' ' || c == 0x7F; });
    if (!text.empty()) lines.push_back(std::move(text));
  }
  if (lines.empty()) return {};
  if (lines.size() > mostLines) lines.erase(lines.begin(), lines.end() - mostLines);
  return fmt::format("\n{} said: {}", host.starts_with(slurmPrefix) ? "srun" : "ssh", joined(lines, "\n  "));
}

}  // namespace launchlab::engine
