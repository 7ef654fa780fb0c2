#include "app/inject/loaded_code.h"

#include <dlfcn.h>
#include <elf.h>
#include <link.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <memory>
#include <mutex>
#include <ranges>
#include <sstream>
#include <vector>

#include "app/inject/recorder.h"

namespace launchlab::inject {
namespace {

struct Load {
  bool isLibrary;
  void* handle;
  /// What lies in a program's file stays there, and can be gigabytes in all. Anything else is copied.
  const char* inPlace;
  LoadedCode code;
};

/// It is never destroyed, since a program may load code as it exits.
struct Loads {
  std::mutex mutex;
  std::vector<std::shared_ptr<const Load>> all;
  std::set<std::string> variables;
};

Loads& loads() {
  static auto* const known = new Loads;
  return *known;
}

template <class Value>
Value valueAt(const char* bytes) {
  Value value{};
  std::memcpy(static_cast<void*>(&value), bytes, sizeof value);
  return value;
}

/// The runtime hands over a wrapper, which points to the fat binary.
const char* unwrapped(const char* image) {
  constexpr uint32_t wrapperMagic = 0x466243B1;
  return valueAt<uint32_t>(image) == wrapperMagic ? valueAt<const char*>(image + 8) : image;
}

std::string_view wholeImage(const char* image) {
  constexpr uint32_t fatBinaryMagic = 0xBA55ED50;
  if (valueAt<uint32_t>(image) == fatBinaryMagic)
    return {image, valueAt<uint16_t>(image + 6) + valueAt<uint64_t>(image + 8)};
  if (std::strncmp(image, ELFMAG, SELFMAG) != 0) return image;
  const auto header = valueAt<Elf64_Ehdr>(image);
  return {image, std::max(header.e_shoff + (size_t{header.e_shnum} * header.e_shentsize),
                          header.e_phoff + (size_t{header.e_phnum} * header.e_phentsize))};
}

std::optional<std::string> fileHolding(const void* address) {
  Dl_info info{};
  link_map* module = nullptr;
  if (dladdr1(address, &info, reinterpret_cast<void**>(&module), RTLD_DL_LINKMAP) == 0) return std::nullopt;
  std::error_code ignored;
  return std::filesystem::canonical(*module->l_name != '\0' ? module->l_name : "/proc/self/exe", ignored).string();
}

bool holds(const Load& load, CUfunction function, CUfunction handle, const char* symbol) {
  CUmodule module = nullptr;
  if (!load.isLibrary) return LAUNCHLAB_ASK(cuFuncGetModule, &module, function) && module == load.handle;
  CUkernel kernel = nullptr;
  CUfunction own = nullptr;
  return LAUNCHLAB_ASK(cuLibraryGetKernel, &kernel, static_cast<CUlibrary>(load.handle), symbol) &&
         (reinterpret_cast<CUfunction>(kernel) == handle ||
          (LAUNCHLAB_ASK(cuKernelGetFunction, &own, kernel) && own == function));
}

}  // namespace

void noteLoad(Role role, const cupti::LoadCode& load) {
  Load entry{role == Role::LoadLibrary || role == Role::LoadLibraryFile, *load.handle, nullptr, {}};
  if (role == Role::LoadModuleFile || role == Role::LoadLibraryFile) {
    std::ostringstream contents;
    contents << std::ifstream(load.imageOrPath, std::ios::binary).rdbuf();
    entry.code = {contents.str(), std::filesystem::absolute(load.imageOrPath)};
  } else if (const char* image = unwrapped(load.imageOrPath); const auto file = fileHolding(image)) {
    entry.inPlace = image;
    entry.code.owner = *file;
  } else {
    entry.code.image = wholeImage(image);
  }
  const std::lock_guard lock(loads().mutex);
  loads().all.push_back(std::make_shared<Load>(std::move(entry)));
}

void noteUnload(const void* handle) {
  const std::lock_guard lock(loads().mutex);
  std::erase_if(loads().all, [&](const auto& load) { return load->handle == handle; });
}

void noteCubin(std::string_view cubin, std::string_view word) {
  if (!cubin.starts_with(ELFMAG) || cubin.find(word) == std::string_view::npos) return;
  const auto header = valueAt<Elf64_Ehdr>(&cubin.front());
  const auto section = [&](size_t index) {
    return valueAt<Elf64_Shdr>(&cubin[header.e_shoff + (index * header.e_shentsize)]);
  };
  for (size_t index = 0; index < header.e_shnum; ++index) {
    const Elf64_Shdr table = section(index);
    for (size_t at = 0; table.sh_type == SHT_SYMTAB && at < table.sh_size; at += sizeof(Elf64_Sym)) {
      const auto symbol = valueAt<Elf64_Sym>(&cubin[table.sh_offset + at]);
      if (ELF64_ST_TYPE(symbol.st_info) != STT_OBJECT) continue;
      const std::lock_guard lock(loads().mutex);
      loads().variables.emplace(&cubin[section(table.sh_link).sh_offset + symbol.st_name]);
    }
  }
}

std::optional<LoadedCode> codeOf(CUfunction function, CUfunction handle, const char* symbol) {
  // Asking the driver may load more code, so no lock is held meanwhile.
  std::unique_lock lock(loads().mutex);
  const std::vector<std::shared_ptr<const Load>> all = loads().all;
  lock.unlock();
  // A handle can be reused once its context has gone, so the newest counts.
  for (const std::shared_ptr<const Load>& load : all | std::views::reverse)
    if (holds(*load, function, handle, symbol))
      return load->inPlace != nullptr ? LoadedCode{std::string(wholeImage(load->inPlace)), load->code.owner}
                                      : load->code;
  return std::nullopt;
}

std::set<std::string> variablesNoted() {
  const std::lock_guard lock(loads().mutex);
  return loads().variables;
}

}  // namespace launchlab::inject
