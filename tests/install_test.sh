#!/usr/bin/env bash
# Usage: install_test.sh CMAKE BUILD_FOLDER CASE
# Installs the build, moves it, and uses it as someone with no checkout would.

set -euo pipefail
cmake=$1 build=$2 skipped=77
work=$(realpath "$(mktemp -d)")
trap 'rm -rf "$work"' EXIT
cd "$work"

fail() {
  echo "FAILED: $*" >&2
  exit 1
}

# expect TEXT PART
expect() { [[ $1 == *"$2"* ]] || fail "'$2' is not in: $1"; }

"$cmake" --install "$build" --prefix "$work/first" >/dev/null
prefix="$work/moved here"
mv first "$prefix"
export PATH=$prefix/bin:$PATH HOME=$work/home QT_QPA_PLATFORM=offscreen
unset XDG_{CACHE,CONFIG,DATA,STATE}_HOME LAUNCHLAB_CUDA

runs_a_sample() {
  export LAUNCHLAB_CUDA=$build/share/launchlab/cuda
  expect "$(launchlab samples --json)" "$prefix/share/launchlab/samples/vector-add/fixed.toml"
  expect "$(launchlab run vector-add/fixed --on sim --json)" '"verified": "full"'
  launchlab check viterbi/fixed >/dev/null || fail "A sample with a header of its own does not compile."
  expect "$(launchlab watch -- printenv CUDA_INJECTION64_PATH 2>&1)" "$prefix/lib/launchlab/"
  local strays
  strays=$(find "$prefix" -name '*.cpp' -o -name samples.h -o -name CMakeLists.txt -o -name test-data -o -type l)
  [[ -z $strays ]] || fail "These should not be installed: $strays"

  [[ -e $build/bin/launchlab-gui ]] || return 0
  expect "$(launchlab open vector-add/fixed --on sim --run --screenshot window.png --json)" '"verified": "full"'
  [[ -s window.png ]] || fail "The window saved no picture."
  desktop-file-validate "$prefix/share/applications/launchlab.desktop"
}

runs_a_whole_program() {
  export LAUNCHLAB_CUDA=$build/share/launchlab/cuda
  cat >'my sum.cu' <<'END'
#include <cstdio>
__global__ void add(int* sum) { atomicAdd(sum, threadIdx.x); }
int main() {
  int* sum;
  cudaMallocManaged(&sum, sizeof *sum);
  *sum = 0;
  add<<<1, 32>>>(sum);
  cudaDeviceSynchronize();
  printf("The sum is %d.\n", *sum);
  return cudaFree(sum);
}
END
  local said trust=()
  said=$(launchlab doctor)
  grep -Eq '^ *ok +nvcc ' <<<"$said" || exit "$skipped"
  grep -Eq '^ *ok +confinement ' <<<"$said" || trust=(--trust)
  expect "$said" "$prefix/lib/launchlab/runtime"
  said=$(launchlab run 'my sum.cu' --on sim --json "${trust[@]}") || fail "$said"
  expect "$said" 'The sum is 496.'
}

# completed WORD...: what Bash offers for the last word, between bars.
completed() {
  COMP_WORDS=(launchlab "$@") COMP_CWORD=$#
  _launchlab launchlab
  printf '|%s' "${COMPREPLY[@]}" ''
}

documents_and_completes_every_flag() {
  # shellcheck source=resources/shell/launchlab.bash disable=SC1091
  source "$prefix/share/bash-completion/completions/launchlab"
  local page commands command section offered flag
  page=$(sed 's/\\-/-/g' "$prefix/share/man/man1/launchlab.1")
  commands=$(launchlab --help | sed -n '/^Subcommands:/I,$s/^  \([a-z-]\+\) .*/\1/p')
  expect "$commands" doctor
  for command in $commands; do
    expect "$(completed '')" "|$command|"
    section=$(sed -n "/^\.SS launchlab $command/,/^\.S[SH] /p" <<<"$page")
    offered=$(completed "$command" -)
    for flag in $(launchlab "$command" --help | grep -oP '^ +(-\w, ?)?\K--[a-z-]+'); do
      expect "$offered" "|$flag|"
      [[ $flag == --help ]] || expect "$section" "$flag\\fR"
    done
  done

  touch vectors.cu
  expect "$(completed run vec)" '|vectors.cu|vector-add/|'
  expect "$(completed run --opt-in vector-add/fi)" '|vector-add/fixed|'
  expect "$(completed run --on '')" '|auto|gpu|sim|'
  expect "$(completed run --on = s)" '|sim|'
  expect "$(completed check --device 'H100\ S')" '|H100 SXM 80GB|'
  expect "$(completed fetch-cuda --into mov)" '|moved here|'
  [[ $(completed run --timeout '') == '|' ]] || fail "Something was offered for a number."
}

# pip is pointed at packages made here, so nothing is downloaded.
fetches_cuda() {
  local pin name
  # shellcheck source=scripts/lib/cuda.sh disable=SC1091
  source "$prefix/share/launchlab/scripts/lib/cuda.sh"
  mkdir -p wheels contents/nvidia/cu13/{include,lib,bin,nvvm/bin}
  touch contents/nvidia/cu13/{include/{cuda,nvrtc,cuda_occupancy}.h,lib/lib{nvrtc,curand,cudart}.so.13,bin/nvcc,nvvm/bin/cicc}
  export PIP_NO_INDEX=1 PIP_FIND_LINKS=$work/wheels
  if launchlab fetch-cuda --major 13 2>said; then fail "A fetch of nothing succeeded."; fi
  expect "$(<said)" "could not download"
  [[ -z $(ls -A "$HOME/.local/share/launchlab") ]] || fail "A failed fetch left files."

  for pin in $(pinned_cuda_packages 13); do
    name=${pin//-/_} name=${name/==/-}
    mkdir "$name.dist-info"
    printf 'Metadata-Version: 2.1\nName: %s\nVersion: %s\n' "${pin%==*}" "${pin#*==}" >"$name.dist-info/METADATA"
    echo 'Wheel-Version: 1.0' >"$name.dist-info/WHEEL"
    python3 -m zipfile -c "wheels/$name-py3-none-any.whl" "$name.dist-info" contents/nvidia
  done
  launchlab fetch-cuda --major 13
  expect "$(launchlab doctor || true)" "$HOME/.local/share/launchlab/cuda/lib/libnvrtc.so.13"
  launchlab fetch-cuda --major 13 --into 'to carry'
  expect "$(launchlab fetch-cuda --major 13 --into 'to carry' 2>&1)" "already in"
  rm 'to carry/lib/libnvrtc.so.13'
  launchlab fetch-cuda --major 13 --into 'to carry'
  [[ $(cd 'to carry/lib64' && echo *) == 'libcudart.so libcudart.so.13 libnvrtc.so.13' ]] ||
    fail "The folder to carry holds: $(ls 'to carry/lib')"
  [[ -x 'to carry/bin/nvcc' && -x 'to carry/nvvm/bin/cicc' ]] || fail "The compilers cannot be run."
  if launchlab fetch-cuda --major 13 --into wheels 2>said; then fail "Someone else's folder was replaced."; fi
  expect "$(<said)" "Remove it, or choose another folder"
}

"$3"
