# shellcheck shell=bash
# Makes programs and plugins independent of the libraries installed on the host, and credits those that it copies.

# Prints the path of each library that the files load, except those that must match the host: glibc and NVIDIA's driver.
# libstdc++ and the GL loaders are included. They clash only with a host's GL driver, which the window never loads.
libraries_to_pack() {
  local listing host_only='^(ld-linux.*|lib(c|m|mvec|dl|rt|pthread|resolv|util|anl|cuda|nvidia-.*))\.so'
  listing=$(ldd "$@")
  if grep 'not found' <<<"$listing" >&2; then die "Some libraries are missing on this machine."; fi
  host_only=$host_only awk '$2 == "=>" && $1 !~ ENVIRON["host_only"] {
    sub(/^[^>]*> /, ""); sub(/ \(0x[0-9a-f]*\)$/, ""); print
  }' <<<"$listing" | sort -u
}

# pack_binary FILE FOLDER PATH_FROM_FOLDER_TO_LIB
pack_binary() {
  local copy=$2/${1##*/}
  install -D "$1" "$copy"
  strip --strip-unneeded "$copy" # before patchelf, whose output strip can damage
  # RPATH, unlike RUNPATH, comes ahead of LD_LIBRARY_PATH, where clusters and conda often have another Qt.
  patchelf --force-rpath --set-rpath "\$ORIGIN/$3" "$copy"
}

# pack_licences FOLDER FILE...: copies the copyright notice of each package that owns one of the files.
pack_licences() {
  local folder=$1 file patterns=() package packages
  shift
  if ! have dpkg-query; then
    say "Without dpkg the libraries' licences cannot be collected. Add them before you pass the bundle on."
    return
  fi
  # dpkg knows a file under /lib or under /usr/lib, whichever its package used.
  for file; do patterns+=("*${file#/usr}"); done
  mapfile -t packages < <(dpkg-query --search "${patterns[@]}" 2>/dev/null | sed '/^diversion/d; s/: .*//' | sort -u)
  dpkg-query --show --showformat '${Package} ${Version} (source: ${source:Package})\n' "${packages[@]}" \
    >"$folder/packages.txt"
  for package in "${packages[@]%%:*}"; do
    cp "/usr/share/doc/$package/copyright" "$folder/$package.txt" || say "$package has no copyright file here."
  done
  cp -rL /usr/share/common-licenses "$folder" # the notices refer to these
}

# Prints the oldest glibc that can run the files.
required_glibc() { objdump --private-headers "$@" | grep -oP 'GLIBC_\K[0-9.]+' | sort -V | tail -n 1; }
