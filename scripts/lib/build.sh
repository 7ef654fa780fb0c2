# shellcheck shell=bash disable=SC2154
# Configures and builds the default preset. Prints nothing when there is nothing to do.

source "$root/scripts/lib/packages.sh"
source "$root/scripts/lib/cuda.sh"

# cached_setting BUILD_FOLDER NAME
cached_setting() { sed -n "s/^$2:[A-Z]*=//p" "$1/CMakeCache.txt" 2>/dev/null || true; }

# configure [NAME=VALUE...]
configure() {
  local cuda setting options=()
  cuda=$(provide_cuda)
  # CMake refuses the cache of a checkout that has been moved or copied.
  if [[ -f $build/CMakeCache.txt && ! $(cached_setting "$build" CMAKE_HOME_DIRECTORY) -ef $root ]]; then
    rm -rf "$build/CMakeCache.txt" "$build/CMakeFiles" "$build/build.ninja"
  fi

  local settings=("LAUNCHLAB_CUDA_ROOT=$cuda" "$@" ${LAUNCHLAB_WERROR:+"LAUNCHLAB_WERROR=$LAUNCHLAB_WERROR"})
  local current=true
  [[ -f $build/build.ninja && -f $build/CMakeCache.txt ]] || current=false
  for setting in "${settings[@]}"; do
    options+=("-D$setting")
    [[ $(cached_setting "$build" "${setting%%=*}") == "${setting#*=}" ]] || current=false
  done
  if $current; then return; fi

  if ! cmake -S "$root" --preset default "${options[@]}"; then
    rm -f "$build/build.ninja" # so that the next run configures again, with its own settings
    die "CMake could not configure the build. scripts/README.md lists what it needs."
  fi
}

# build_targets TARGET...
build_targets() {
  # With paths relative to the checkout, a clone in another folder reuses what this one compiled.
  CCACHE_BASEDIR=$root CCACHE_NOHASHDIR=1 cmake --build "$build" --target "$@" |
    sed --unbuffered -e '/Re-checking globbed directories/d' -e '/^ninja: no work to do/d'
}

# Runs a command while no other script builds in this checkout, away from the caller's standard input and output.
exclusively() {
  (
    flock 9 2>/dev/null || true # some network file systems cannot lock a folder
    "$@"
  ) 9<"$root" </dev/null >&2
}

build_programs() {
  install_packages build
  # A first start leaves the tests out, with their packages. Later ones keep whatever was chosen since.
  if [[ -f $build/build.ninja && $(cached_setting "$build" CMAKE_HOME_DIRECTORY) -ef $root ]]; then
    configure
  else
    configure LAUNCHLAB_TESTS=OFF
  fi
  build_targets launchlab launchlab-gui
}

# build_with_tests TARGET...
build_with_tests() {
  install_packages build test fetch desktop
  configure LAUNCHLAB_TESTS=ON
  build_targets "$@"
}

# use_build FOLDER: for a packing script's --build.
use_build() {
  [[ -f $1/CMakeCache.txt ]] || bad_usage "--build takes a CMake build folder."
  build=$(realpath "$1")
}

# Sets $staging to a folder in dist/ that goes when the script ends.
begin_staging() {
  umask 022
  mkdir -p "$root/dist"
  staging=$(mktemp -d "$root/dist/partial.XXXXXX")
  trap 'rm -rf "$staging"' EXIT
}
