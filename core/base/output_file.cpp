#include "core/base/output_file.h"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <fstream>
#include <sstream>

#include "core/base/error.h"
#include "core/base/files.h"
#include "core/base/text.h"

namespace launchlab::inline base {
namespace fs = std::filesystem;
namespace {

constexpr std::string_view keptEnding = ".old";

InputError unwritable(const fs::path& path, std::string_view cause) {
  return InputError{fmt::format("{}: cannot be written: {}.", path.string(), cause)};
}

fs::path withoutLinks(const fs::path& path) {
  std::error_code error;
  const fs::path whole = fs::absolute(path.empty() ? "." : path, error);
  const fs::path canonical = fs::weakly_canonical(whole, error);
  return error ? whole : canonical;
}

std::string stampOf(const fs::path& path) {
  struct stat file{};
  if (stat(path.c_str(), &file) != 0) return {};
  return fmt::format("{} {} {}.{}", file.st_ino, file.st_size, file.st_mtim.tv_sec, file.st_mtim.tv_nsec);
}

bool hasContents(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored) && fs::file_size(path, ignored) != 0;
}

bool isSameStream(std::istream&& first, std::istream&& second) {
  using Bytes = std::istreambuf_iterator<char>;
  return first && second && std::equal(Bytes(first), Bytes(), Bytes(second), Bytes());
}

bool holds(const fs::path& path, std::string_view contents) {
  std::error_code ignored;
  return fs::file_size(path, ignored) == contents.size() &&
         isSameStream(std::ifstream(path), std::istringstream(std::string(contents)));
}

bool isCopyOf(const fs::path& path, const fs::path& original) {
  std::error_code ignored;
  return fs::is_regular_file(fs::symlink_status(path, ignored)) &&
         fs::file_size(path, ignored) == fs::file_size(original, ignored) &&
         isSameStream(std::ifstream(path), std::ifstream(original));
}

void requireWritableFolder(const fs::path& path) {
  std::error_code ignored;
  fs::path folder = withoutLinks(path).parent_path();
  while (!fs::exists(folder, ignored) && folder.has_relative_path()) folder = folder.parent_path();
  if (access((folder / "").c_str(), W_OK) != 0) throw unwritable(path, std::strerror(errno));
}

/// By a second name where the file system has those, which needs no room. False when the name was taken.
bool keepAs(const fs::path& path, const fs::path& kept) {
  std::error_code error;
  fs::create_hard_link(withoutLinks(path), kept, error);
  if (error && error != std::errc::file_exists) fs::copy_file(path, kept, error);
  if (!error || error == std::errc::file_exists) return !error;
  unlink(kept.c_str());
  throw unwritable(path, fmt::format("the earlier file cannot be kept as {}: {}", kept.string(), error.message()));
}

}  // namespace

OutputFile::OutputFile(fs::path path, OutputKind kind, Paths inputs)
    : m_path(std::move(path)), m_kind(kind), m_inputs(std::move(inputs)) {
  requireAllowed();
}

void OutputFile::requireAllowed() const {
  std::error_code ignored;
  const fs::file_status status = fs::status(m_path, ignored);
  if (fs::is_directory(status) || !m_path.has_filename()) throw unwritable(m_path, "it is a folder");
  if (fs::is_other(status)) return;
  const fs::path whole = withoutLinks(m_path);
  for (const fs::path& input : m_inputs) {
    if (fs::exists(status) ? !fs::equivalent(m_path, input, ignored) : withoutLinks(input) != whole) continue;
    throw InputError(fmt::format("{}: launchlab never writes over a file that it reads{}. Choose another place.",
                                 m_path.string(),
                                 input.filename() == m_path.filename() ? "" : ", and this is " + input.string()));
  }
  if (holdsEarlier() && !isOfKind(m_path, m_kind))
    throw InputError(fmt::format("{}: it is already there, and is not {}. Choose another name, or remove it first.",
                                 m_path.string(), describeKind(m_kind)));
  requireWritableFolder(m_path);
}

bool OutputFile::holdsEarlier() const { return hasContents(m_path) && stampOf(m_path) != m_ownStamp; }

bool OutputFile::wasTakenOver() const { return !m_ownStamp.empty() && holdsEarlier(); }

void OutputFile::extendEarlier() { m_ownStamp = stampOf(m_path); }

fs::path OutputFile::placeForEarlier() const {
  if (!holdsEarlier()) return {};
  constexpr size_t longestStem = 240;
  std::error_code ignored;
  const fs::path file = fs::is_symlink(m_path, ignored) ? withoutLinks(m_path) : m_path;
  const std::string first = file.filename().string().substr(0, longestStem).append(keptEnding);
  for (int number = 1;; ++number) {
    fs::path kept = file.parent_path() / (number == 1 ? first : fmt::format("{}-{}", first, number));
    if (!fs::exists(fs::symlink_status(kept, ignored)) || isCopyOf(kept, file)) return kept;
  }
}

fs::path OutputFile::write(std::string_view contents) {
  requireAllowed();
  fs::path kept = holds(m_path, contents) ? fs::path() : placeForEarlier();
  bool isNewName = false;
  while (!kept.empty() && !isCopyOf(kept, m_path) && !isNewName) {
    isNewName = keepAs(m_path, kept);
    if (!isNewName) kept = placeForEarlier();
  }
  try {
    writeFileAtomically(m_path, contents);
  } catch (const InputError&) {
    if (isNewName) unlink(kept.c_str());  // it is still under its own name
    throw;
  }
  m_ownStamp = stampOf(m_path);
  return kept;
}

std::string withoutKeptEnding(std::string name) {
  const size_t at = name.rfind(keptEnding);
  if (at == notFound) return name;
  const std::string_view rest = std::string_view(name).substr(at + keptEnding.size());
  if (rest.empty() || (rest.size() > 1 && rest[0] == '-' && std::ranges::all_of(rest.substr(1), isDigit)))
    name.erase(at);
  return name;
}

fs::path pathFrom(const fs::path& folder, const fs::path& file) {
  const fs::path from = withoutLinks(folder);
  std::error_code ignored;
  // A link inside the folder moves with it, wherever it leads.
  const fs::path written = fs::absolute(file, ignored).lexically_normal();
  for (const fs::path& start : {from, fs::absolute(folder / "", ignored).lexically_normal()})
    if (fs::path way = written.lexically_relative(start);
        !way.empty() && *way.begin() != ".." && withoutLinks(from / way) == withoutLinks(file))
      return way;
  if (fs::is_directory(file, ignored)) return withoutLinks(file).lexically_proximate(from);
  return (withoutLinks(file.parent_path()) / file.filename()).lexically_proximate(from);
}

}  // namespace launchlab::inline base
