// The stand-in runtime protects pages that queued work uses. A system call that is given one would fail rather than
// fault, so the runtime hears of the buffer first.

#include <sys/socket.h>
#include <sys/uio.h>
#include <unistd.h>

#include <cstdio>

#include "wrap.h"

// NOLINTBEGIN(readability-identifier-naming): libc's names
extern "C" void __cudaBeforeSystemCall(const void* buffer, size_t bytes, bool writes) __attribute__((weak));

namespace {

void announce(const void* buffer, size_t bytes, bool writes) {
  if (__cudaBeforeSystemCall != nullptr) __cudaBeforeSystemCall(buffer, bytes, writes);
}

void announceParts(const iovec* parts, int count, bool writes) {
  for (int i = 0; parts != nullptr && i < count; ++i) announce(parts[i].iov_base, parts[i].iov_len, writes);
}

}  // namespace

// clang-format off
WRAP(ssize_t, read, (int file, void* to, size_t bytes), (file, to, bytes), announce(to, bytes, true))
WRAP(ssize_t, __read_chk, (int file, void* to, size_t bytes, size_t room), (file, to, bytes, room), announce(to, bytes, true))
WRAP(ssize_t, pread, (int file, void* to, size_t bytes, off_t at), (file, to, bytes, at), announce(to, bytes, true))
WRAP(ssize_t, pread64, (int file, void* to, size_t bytes, off_t at), (file, to, bytes, at), announce(to, bytes, true))
WRAP(ssize_t, readv, (int file, const iovec* parts, int count), (file, parts, count), announceParts(parts, count, true))
WRAP(ssize_t, recv, (int file, void* to, size_t bytes, int flags), (file, to, bytes, flags), announce(to, bytes, true))
WRAP(size_t, fread, (void* to, size_t size, size_t count, FILE* file), (to, size, count, file), announce(to, size * count, true))
WRAP(size_t, __fread_chk, (void* to, size_t room, size_t size, size_t count, FILE* file), (to, room, size, count, file), announce(to, size * count, true))
WRAP(ssize_t, write, (int file, const void* from, size_t bytes), (file, from, bytes), announce(from, bytes, false))
WRAP(ssize_t, pwrite, (int file, const void* from, size_t bytes, off_t at), (file, from, bytes, at), announce(from, bytes, false))
WRAP(ssize_t, pwrite64, (int file, const void* from, size_t bytes, off_t at), (file, from, bytes, at), announce(from, bytes, false))
WRAP(ssize_t, writev, (int file, const iovec* parts, int count), (file, parts, count), announceParts(parts, count, false))
WRAP(ssize_t, send, (int file, const void* from, size_t bytes, int flags), (file, from, bytes, flags), announce(from, bytes, false))
WRAP(size_t, fwrite, (const void* from, size_t size, size_t count, FILE* file), (from, size, count, file), announce(from, size * count, false))
// clang-format on
// NOLINTEND(readability-identifier-naming)
