#include "tests/support/ssh_server.h"

#include <fmt/core.h>
#include <netinet/in.h>
#include <shadow.h>
#include <sys/socket.h>
#include <unistd.h>

#include <csignal>
#include <sstream>
#include <thread>

#include "core/base/files.h"
#include "core/base/stopwatch.h"
#include "core/base/text.h"
#include "core/cuda/compile/cuda_install.h"

namespace launchlab::test {
using namespace cuda;
namespace fs = std::filesystem;
namespace {

/// An ordinary user's PATH leaves out /usr/sbin.
fs::path daemonPath() { return findOnPath("sshd").value_or("/usr/sbin/sshd"); }

int freePort() {
  const Descriptor probe(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  if (bind(probe.get(), generic, size) != 0 || getsockname(probe.get(), generic, &size) != 0)
    throw std::runtime_error("There is no free port on loopback.");
  return ntohs(address.sin_port);
}

/// Without PAM, sshd refuses even a key for such an account.
bool isLockedRoot() {
  const spwd* entry = geteuid() == 0 ? getspnam("root") : nullptr;
  return entry != nullptr && entry->sp_pwdp[0] == '!';
}

}  // namespace

std::string SshServer::whyMissing() {
  return fs::exists(daemonPath()) && findOnPath("ssh") ? "" : "Needs openssh-server and openssh-client.";
}

SshServer::SshServer() : m_ssh("LAUNCHLAB_SSH", fmt::format("ssh -F \"{}/ssh_config\"", m_folder.path().string())) {
  if (geteuid() == 0) fs::create_directories("/run/sshd");  // only the system's service would make it
  makeKey("user_key");
  m_folder.write("known_hosts", "test-server " + makeKey("host_key"));
  m_folder.write("login", fmt::format(R"(export HOME="{}/$TEST_HOST"
cd "$HOME" || exit
echo $$ >>workers
. ./profile
exec /bin/sh -c "$SSH_ORIGINAL_COMMAND"
)",
                                      m_folder.path().string()));
  // Another test may take the port first.
  for (int attempt = 0; attempt < 5; ++attempt)
    if (listenOn(freePort())) return;
  throw std::runtime_error("sshd did not start: " + m_daemon->errors());
}

bool SshServer::listenOn(int port) {
  const std::string folder = m_folder.path();
  m_folder.write("ssh_config", fmt::format(R"(Host *
  HostName 127.0.0.1
  Port {1}
  HostKeyAlias test-server
  UserKnownHostsFile {0}/known_hosts
  GlobalKnownHostsFile /dev/null
  IdentityAgent none
  IdentitiesOnly yes
  KexAlgorithms curve25519-sha256
Host * !stranger
  IdentityFile {0}/user_key
)",
                                           folder, port));
  const std::string config = m_folder.write("sshd_config", fmt::format(R"(ListenAddress 127.0.0.1:{1}
HostKey {0}/host_key
AuthorizedKeysFile {0}/user_key.pub
PidFile none
StrictModes no
PasswordAuthentication no
KbdInteractiveAuthentication no
PermitUserRC no
MaxStartups 100
UsePAM {2}
AcceptEnv TEST_HOST
ForceCommand exec /bin/sh {0}/login
)",
                                                                       folder, port, isLockedRoot() ? "yes" : "no"));
  m_daemon = std::make_unique<ChildProcess>(std::vector<std::string>{daemonPath(), "-D", "-e", "-f", config},
                                            ChildProcess::Kind::Relay);
  const auto listens = [this] { return contains(m_daemon->errors(), "Server listening"); };
  eventually([&] { return listens() || m_daemon->channel().waitReadable(0); });
  return listens();
}

std::string SshServer::makeKey(const std::string& name) const {
  const std::string path = m_folder.path() / name;
  const ChildProcess maker({"ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", path});
  if (const std::string said = maker.channel().readToEnd(); !said.empty()) throw std::runtime_error(said);
  return readFile(path + ".pub");
}

void SshServer::addHost(const std::string& name, const std::string& profile) const {
  const fs::path home = homeOf(name);
  if (fs::create_directories(home / "launchlab/bin")) {
    fs::create_symlink(programDirectory() / "launchlab", home / "launchlab/bin/launchlab");
    fs::create_directory(home / "bin");
    fs::create_symlink("/bin/sh", home / "bin/sh");  // and no launchlab that this machine has installed
    m_folder.write(name + "/workers", "");
    configure(name, "SetEnv TEST_HOST=" + name);
  }
  const std::optional<CudaInstall> cuda = findCudaInstall();
  m_folder.write(
      name + "/profile",
      fmt::format("export PATH=\"$HOME/bin\" XDG_CACHE_HOME='{}' LD_LIBRARY_PATH='{}' LAUNCHLAB_CUDA='{}'\n{}\n",
                  environmentVariable("XDG_CACHE_HOME"), (resourceDirectory() / "fake-driver").string(),
                  cuda ? cuda->includeFolders[0].parent_path().string() : "", profile));
}

void SshServer::configure(const std::string& name, const std::string& options) const {
  m_folder.write("ssh_config", fmt::format("Host {}\n{}\n{}", name, options, readFile(m_folder.path() / "ssh_config")));
}

std::vector<int> SshServer::workersOn(const std::string& name) const {
  std::vector<int> alive;
  std::istringstream logins(readFile(homeOf(name) / "workers"));
  for (int process = 0; logins >> process;) {
    // The id may have passed to another process.
    std::error_code gone;
    if (fs::equivalent(fmt::format("/proc/{}/cwd", process), homeOf(name), gone)) alive.push_back(process);
  }
  return alive;
}

void SshServer::crash(const std::string& name) const {
  m_folder.write(name + "/profile", "echo The host is down. >&2; exit 1");
  for (const int worker : workersOn(name)) kill(worker, SIGKILL);
}

bool eventually(const std::function<bool()>& condition) {
  const Stopwatch waited;
  while (!condition()) {
    if (waited.seconds() > 60) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  return true;
}

}  // namespace launchlab::test
