#include "core/program/confine/working_folder.h"

#include <fcntl.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "core/base/error.h"
#include "core/base/files.h"
#include "core/program/confine/paths.h"

namespace launchlab::program {
namespace {

namespace fs = std::filesystem;

constexpr size_t mostLinkedAhead = 256;
/// A larger file can be read or overwritten, but not changed in part.
constexpr off_t mostCopiedBytes = off_t{1} << 30;

/// Until `visit` says false, which is then the result.
bool visitEntries(const fs::path& folder, const std::function<bool(const fs::directory_entry&)>& visit) {
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error))
    if (!visit(*entry)) return false;
  return true;
}

void linkEntries(const fs::path& original, const Descriptor& folder) {
  visitEntries(original, [&](const fs::directory_entry& entry) {
    std::ignore = symlinkat(entry.path().c_str(), folder.get(), entry.path().filename().c_str());
    return true;
  });
}

Descriptor openFolderIn(const Descriptor& folder, const fs::path& name) {
  return Descriptor(openat(folder.get(), name.c_str(), O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
}

fs::path rootIn(const cuda::ScratchFolder& scratch) {
  if (scratch.path().empty()) throw UnsupportedError("A scratch folder for the program cannot be made. Check TMPDIR.");
  return canonicalName(scratch.path());
}

fs::path withoutLastSlash(const fs::path& path) { return path.has_filename() ? path : path.parent_path(); }

}  // namespace

std::vector<fs::path> ownFilesIn(const fs::path& folder) {
  const fs::path real = canonicalName(folder.empty() ? "." : folder);
  if (!isSharedFolder(real)) return {real};
  constexpr size_t mostFiles = 20'000;
  std::vector<fs::path> files;
  visitEntries(real, [&](const fs::directory_entry& entry) {
    std::error_code ignored;
    if (!entry.is_symlink(ignored) && entry.is_regular_file(ignored) &&
        !entry.path().filename().string().starts_with('.'))
      files.push_back(entry.path());
    return files.size() < mostFiles;
  });
  return files;
}

WorkingFolder::WorkingFolder(const fs::path& ownFolder, const std::vector<std::string>& arguments,
                             const fs::path& calledFrom)
    : m_own(withoutLastSlash(canonicalName(ownFolder.empty() ? "." : ownFolder))),
      m_readable(ownFilesIn(m_own)),
      m_root(rootIn(m_scratch)),
      m_path(withoutLastSlash(m_root / m_own.relative_path())),
      m_opened(enter(m_path, true)) {
  m_isComplete = linkAllOwn(mostLinkedAhead);
  for (const std::string& argument : arguments) {
    lendNamed(argument, calledFrom);
    if (const size_t equals = argument.find('='); equals != std::string::npos)
      lendNamed(argument.substr(equals + 1), calledFrom);
  }
}

void WorkingFolder::lendTo(ConfinedCommand& command) {
  if (command.trusted && !m_isComplete) m_isComplete = linkAllOwn(SIZE_MAX);
  command.workingFolder = m_path;
  command.readable.insert(command.readable.end(), m_readable.begin(), m_readable.end());
  command.readable.push_back(m_root);
  command.writable.insert(command.writable.begin(), m_path);
  command.beforeFileUse = [this](const fs::path& path, FileUse use) { prepare(withoutLastSlash(path), use); };
  command.announcesReads = !m_isComplete;
}

std::vector<WorkingFolder::File> WorkingFolder::writtenFiles() const {
  std::vector<File> files;
  for (std::vector<fs::path> waiting{m_path}; !waiting.empty();) {
    const fs::path folder = std::move(waiting.back());
    waiting.pop_back();
    visitEntries(folder, [&](const fs::directory_entry& entry) {
      std::error_code ignored;
      if (entry.is_symlink(ignored)) return true;
      if (entry.is_directory(ignored)) waiting.push_back(entry.path());
      const auto copied = m_copied.find(entry.path());
      if (entry.is_regular_file(ignored) &&
          (copied == m_copied.end() || copied->second != entry.last_write_time(ignored)))
        files.push_back({entry.path().lexically_relative(m_path), entry.file_size(ignored), entry.path()});
      return true;
    });
  }
  std::ranges::sort(files, {}, &File::name);
  return files;
}

void WorkingFolder::lendNamed(const fs::path& name, const fs::path& calledFrom) {
  if (name.empty()) return;
  std::error_code error;
  const fs::path original = fs::canonical(calledFrom / name, error);
  // "/" may only mean division.
  const bool isLent =
      fs::is_regular_file(original, error) || (fs::is_directory(original, error) && !isSharedFolder(original));
  if (isLent) m_readable.push_back(original);
  if (name.is_absolute()) return;

  const fs::path inPlace = withoutLastSlash((m_own / name).lexically_normal());
  const fs::path here = withoutLastSlash(m_root / inPlace.relative_path());
  if (!isLent) {
    // It may name an output, whose folder must be there.
    if (name.has_parent_path() && fs::is_directory(calledFrom / name.parent_path(), error) &&
        liesWithin(here.parent_path(), m_path))
      enter(here.parent_path(), true);
    return;
  }
  if (liesWithin(inPlace, m_own) && fs::canonical(inPlace, error) == original && !isSharedFolder(m_own)) return;
  const Descriptor folder = enter(here.parent_path(), true);
  unlinkat(folder.get(), here.filename().c_str(), 0);
  if (symlinkat(original.c_str(), folder.get(), here.filename().c_str()) != 0)
    linkEntries(original, openFolderIn(folder, here.filename()));
}

void WorkingFolder::prepare(const fs::path& path, FileUse use) {
  if (!liesWithin(path, m_path)) return;
  if (path == m_path) {
    if (!m_isComplete && use == FileUse::Read) m_isComplete = linkAllOwn(SIZE_MAX);  // it is about to list them
    return;
  }
  if (!m_isComplete) linkOwn(*path.lexically_relative(m_path).begin());
  if (use == FileUse::Enter) enter(path, false);
  if (use == FileUse::MakeOrRemove) enter(path.parent_path(), false);
  if (use == FileUse::Change || use == FileUse::Overwrite) makePrivate(path, use == FileUse::Change);
}

// The program can rearrange the folder meanwhile, so these go from descriptor to descriptor and follow no link.
Descriptor WorkingFolder::enter(const fs::path& folder, bool makesMissing) {
  Descriptor reached(open(m_root.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC));
  fs::path walked = m_root;
  for (const fs::path& name : folder.lexically_relative(m_root)) {
    if (name == "..") return Descriptor();
    if (makesMissing && walked == m_path) linkOwn(name);
    walked /= name;
    std::error_code ignored;
    const std::optional<fs::path> original = originalOf(reached, name);
    const bool isLentFolder = original && fs::is_directory(*original, ignored);
    if (isLentFolder || (makesMissing && !original)) {
      unlinkat(reached.get(), name.c_str(), 0);
      mkdirat(reached.get(), name.c_str(), S_IRWXU);
    }
    reached = openFolderIn(reached, name);
    if (isLentFolder) linkEntries(*original, reached);
  }
  return reached;
}

std::optional<fs::path> WorkingFolder::originalOf(const Descriptor& folder, const fs::path& name) const {
  const fs::path target = linkTarget(descriptorLink(folder.get()) / name);
  std::error_code error;
  fs::path original = target.is_absolute() ? fs::canonical(target, error) : fs::path();
  if (std::ranges::none_of(m_readable, [&](const fs::path& lent) { return liesWithin(original, lent); }))
    return std::nullopt;
  return original;
}

void WorkingFolder::makePrivate(const fs::path& path, bool keepsContents) {
  const Descriptor folder = enter(path.parent_path(), false);
  const fs::path name = path.filename();
  const std::optional<fs::path> original = originalOf(folder, name);
  struct stat info{};
  if (!original || stat(original->c_str(), &info) != 0 || !S_ISREG(info.st_mode)) return;
  if (keepsContents && info.st_size > mostCopiedBytes) return;
  unlinkat(folder.get(), name.c_str(), 0);
  const Descriptor copy(openat(folder.get(), name.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                               (info.st_mode & ACCESSPERMS) | S_IRUSR | S_IWUSR));
  if (!copy || !keepsContents) return;
  const Descriptor source(open(original->c_str(), O_RDONLY | O_CLOEXEC));
  while (sendfile(copy.get(), source.get(), nullptr, mostCopiedBytes) > 0) {
  }
  // Well before now, so that a write within the clock's present tick still shows.
  const std::array<timespec, 2> times{info.st_atim,
                                      {std::min(info.st_mtim.tv_sec, time(nullptr) - 2), info.st_mtim.tv_nsec}};
  futimens(copy.get(), times.data());
  std::error_code ignored;
  m_copied[path] = fs::last_write_time(descriptorLink(copy.get()), ignored);
}

void WorkingFolder::linkOwn(const fs::path& name) {
  struct stat info{};
  if (m_linked.contains(name)) return;
  m_linked.insert(name);
  if (lstat((m_own / name).c_str(), &info) == 0)
    std::ignore = symlinkat((m_own / name).c_str(), m_opened.get(), name.c_str());
}

bool WorkingFolder::linkAllOwn(size_t most) {
  return visitEntries(m_own, [&](const fs::directory_entry& entry) {
    linkOwn(entry.path().filename());
    return m_linked.size() < most;
  });
}

}  // namespace launchlab::program
