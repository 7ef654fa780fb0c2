// Linked into the bundle's Qt by scripts/bundle. A host with no desktop lacks files that fontconfig and xkbcommon
// expect, and only the environment can point them elsewhere.

#include <dlfcn.h>
#include <unistd.h>

#include <cstdlib>
#include <string>

namespace {

void setUnlessHostHas(const char* hostFile, const char* variable, const std::string& value) {
  if (access(hostFile, F_OK) != 0) setenv(variable, value.c_str(), /*replace=*/0);
}

[[gnu::constructor]] void supplyHostDefaults() {
  Dl_info self{};
  if (dladdr(reinterpret_cast<void*>(&supplyHostDefaults), &self) == 0) return;
  const std::string library = self.dli_fname;
  const std::string share = library.substr(0, library.rfind('/')) + "/../share/launchlab";

  setUnlessHostHas("/etc/fonts/fonts.conf", "FONTCONFIG_FILE", share + "/fonts.conf");
  // The key map comes from the X server, but without some folder to search xkbcommon refuses to start.
  setUnlessHostHas("/usr/share/X11/xkb", "XKB_CONFIG_ROOT", share);
}

}  // namespace
