# shellcheck shell=bash disable=SC2154
# The system packages that each job needs, under their Debian 12 and Ubuntu 24.04 names, and their installation.

packages_for() {
  case $1 in
    build)
      echo g++ cmake ninja-build ccache qt6-base-dev qt6-qpa-plugins libgl-dev libqcustomplot-dev \
        libqscintilla2-qt6-dev libtomlplusplus-dev nlohmann-json3-dev libcli11-dev libfmt-dev libxxhash-dev \
        libzip-dev libstb-dev libicu-dev libsimdjson-dev libgit2-dev libseccomp-dev fonts-dejavu-core
      echo libdw-dev libelf-dev liblz4-dev libzstd-dev libopenblas0
      # Qt's xcb plugin comes with the packages above; its Wayland plugin does not.
      if [[ -n ${WAYLAND_DISPLAY:-} ]]; then echo qt6-wayland; fi
      ;;
    test) echo libgtest-dev libgmock-dev librapidcheck-dev libbenchmark-dev openssh-client openssh-server ;;
    lint) echo clang-tidy-19 clang-format-19 shellcheck git python3-venv ca-certificates ;;
    bundle) echo g++ binutils patchelf fonts-dejavu-core libopenblas0 ;;
    deb) echo dpkg-dev binutils ;;
    desktop) echo desktop-file-utils ;;
    fetch) find_pip >/dev/null || echo python3 python3-pip-whl ca-certificates ;;
  esac
}

# Prints how python3 runs pip, one word a line. Debian's pip also runs straight from its wheel, a far smaller package.
find_pip() {
  local wheel
  if python3 -m pip --version &>/dev/null; then
    printf '%s\n' -m pip
    return
  fi
  for wheel in /usr/share/python-wheels/pip-*.whl; do
    if python3 "$wheel/pip" --version &>/dev/null; then
      echo "$wheel/pip"
      return
    fi
  done
  return 1
}

missing_packages() {
  local installed package
  installed=$(dpkg-query --show --showformat '${db:Status-Status}:${Package} ' "$@" 2>/dev/null) || true
  for package; do
    [[ " $installed" == *" installed:$package "* ]] || echo "$package"
  done
}

apt_install() {
  local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300 -o Dpkg::Use-Pty=0)
  if ((EUID != 0)); then
    have sudo || return
    apt=(sudo "${apt[@]}")
  fi
  # One broken third-party source fails the update, although the lists that matter have arrived.
  "${apt[@]}" update || true
  "${apt[@]}" install --yes --no-install-recommends "$@"
}

# The tests start an sshd of their own, so the service that came with the package just now must not stay listening.
stop_ssh_service() {
  local stop=(systemctl disable --now ssh.socket ssh.service)
  [[ -d /run/systemd/system && -x /usr/sbin/sshd ]] || return 0
  ((EUID == 0)) || stop=(sudo "${stop[@]}")
  say "Turning off the ssh service that openssh-server started. The tests do not need it."
  "${stop[@]}" >&2 || say "It may still be listening. As root, run: systemctl disable --now ssh.socket ssh.service"
}

# install_packages JOB...
# A failure is not fatal: the same software may be there by another route, and CMake names whatever is not.
install_packages() {
  local job wanted missing
  [[ -z ${LAUNCHLAB_NO_INSTALL:-} ]] || return 0
  read -rd '' -a wanted < <(for job; do packages_for "$job"; done) || true
  ((${#wanted[@]})) || return 0

  if ! have apt-get || ! have dpkg-query; then
    # Nothing here can tell what is missing, so a plain start stops repeating the list once CMake is content.
    [[ $* == build && -f $build/build.ninja ]] ||
      say "Nothing is installed on a system without apt. You need its equivalents of: ${wanted[*]}"
    return 0
  fi

  mapfile -t missing < <(missing_packages "${wanted[@]}" | sort -u)
  ((${#missing[@]})) || return 0
  say "Installing with apt: ${missing[*]}"
  apt_install "${missing[@]}" </dev/null >&2 ||
    say "Could not install them; carrying on. As root, run: apt-get install ${missing[*]}"
  if [[ " ${missing[*]} " == *" openssh-server "* ]]; then stop_ssh_service; fi
}
