// confined_program ACTION [TARGET] does one thing, and prints "done" or why it could not.
#include <arpa/inet.h>
#include <fcntl.h>
#include <linux/fs.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <sys/un.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <map>
#include <string>
#include <thread>

namespace {

using Target = const char*;

bool reachPort(Target port, int type) {
  const sockaddr_in address{AF_INET, htons(std::stoi(port)), {htonl(INADDR_LOOPBACK)}};
  const int channel = socket(AF_INET, type, 0);
  return channel >= 0 && connect(channel, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0 &&
         write(channel, "x", 1) == 1;
}

bool reachSocket(Target path) {
  sockaddr_un address{AF_UNIX};
  std::strncpy(address.sun_path, path, sizeof address.sun_path - 1);
  const int channel = socket(AF_UNIX, SOCK_STREAM, 0);
  return channel >= 0 && connect(channel, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0;
}

bool useMemory(Target mebibytes) {
  void* reserved = mmap(nullptr, size_t{80} << 40, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  const size_t bytes = std::stoul(mebibytes) << 20;
  if (reserved == MAP_FAILED || mprotect(reserved, bytes, PROT_READ | PROT_WRITE) != 0) return false;
  std::memset(reserved, 1, bytes);
  return true;
}

bool startThreads(Target count) {
  for (int index = 0; index < std::stoi(count); ++index) std::thread(pause).detach();
  return true;
}

bool fillNamelessFile(Target mebibytes) {
  const std::string chunk(std::stoul(mebibytes) << 20, 'x');
  return write(open(".", O_TMPFILE | O_WRONLY, S_IRWXU), chunk.data(), chunk.size()) > 0;
}

bool setFlags(Target path) {
  int flags = FS_NODUMP_FL;
  return ioctl(open(path, O_RDONLY), FS_IOC_SETFLAGS, &flags) == 0;
}

bool limitProcess(Target process) {
  const rlimit none{};
  return prlimit(std::stoi(process), RLIMIT_CORE, &none, nullptr) == 0;
}

/// Being told that nothing is at the address counts.
bool peekAt(Target process) {
  char byte = 0;
  const iovec here{&byte, 1};
  const iovec there{nullptr, 1};
  return process_vm_readv(std::stoi(process), &here, 1, &there, 1, 0) == 1 || errno == EFAULT;
}

constexpr std::array<timespec, 2> longAgo{};

const std::map<std::string, bool (*)(Target)> actions{
    {"read", [](Target path) { return open(path, O_RDONLY) >= 0; }},
    {"update", [](Target path) { return open(path, O_RDWR) >= 0; }},
    {"append", [](Target path) { return write(open(path, O_WRONLY | O_APPEND | O_CREAT, S_IRWXU), "+", 1) == 1; }},
    {"overwrite", [](Target path) { return write(creat(path, S_IRWXU), "+", 1) == 1; }},
    {"empty", [](Target path) { return open(path, O_RDONLY | O_TRUNC) >= 0; }},
    {"truncate", [](Target path) { return truncate(path, 1) == 0; }},
    {"chmod", [](Target path) { return chmod(path, S_IRWXU) == 0; }},
    {"fchmod", [](Target path) { return fchmod(open(path, O_RDONLY), S_IRWXU) == 0; }},
    {"chown", [](Target path) { return chown(path, getuid(), getgid()) == 0; }},
    {"touch", [](Target path) { return utimensat(AT_FDCWD, path, longAgo.data(), 0) == 0; }},
    {"ftouch", [](Target path) { return futimens(open(path, O_RDONLY), longAgo.data()) == 0; }},
    {"xattr", [](Target path) { return setxattr(path, "user.note", "x", 1, 0) == 0; }},
    {"flags", setFlags},
    {"remove", [](Target path) { return unlink(path) == 0; }},
    {"rename", [](Target path) { return rename(path, "renamed") == 0; }},
    {"link", [](Target path) { return link(path, "linked") == 0; }},
    {"tcp", [](Target port) { return reachPort(port, SOCK_STREAM); }},
    {"udp", [](Target port) { return reachPort(port, SOCK_DGRAM); }},
    {"unix", reachSocket},
    {"signal", [](Target process) { return kill(std::stoi(process), SIGCONT) == 0; }},
    {"trace", [](Target process) { return ptrace(PTRACE_SEIZE, std::stoi(process), 0, 0) == 0; }},
    {"limit", limitProcess},
    {"leave", [](Target) { return setpgid(0, 0) == 0; }},
    {"descriptor", [](Target number) { return fcntl(std::stoi(number), F_GETFD) >= 0; }},
    {"abort", [](Target) -> bool { std::abort(); }},
    {"memory", useMemory},
    {"threads", startThreads},
    {"tmpfile", [](Target) { return write(fileno(std::tmpfile()), "+", 1) == 1; }},
    {"peek", peekAt},
    {"nameless", fillNamelessFile},
};

}  // namespace

int main(int count, char** words) {
  std::puts(actions.at(words[1])(count > 2 ? words[2] : "") ? "done" : std::strerror(errno));
  if (count > 3) pause();
}
