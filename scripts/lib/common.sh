# shellcheck shell=bash
# Paths and messages that every script shares. Messages go to standard error: standard output is the program's.

set -euo pipefail
shopt -s inherit_errexit nullglob

root=$(cd -P "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
# shellcheck disable=SC2034
{
  build=$root/build
  cache=${XDG_CACHE_HOME:-${HOME:-$root/build}/.cache}/launchlab
}

say() { printf 'launchlab: %s\n' "$*" >&2; }

die() {
  say "$@"
  exit 1
}

have() { command -v "$1" >/dev/null; }

# Prints the comment at the top of the running script.
show_help() { sed -n '2,/^$/s/^# \?//p' "$0"; }

bad_usage() {
  say "$@"
  show_help >&2
  exit 2
}
