# shellcheck shell=bash disable=SC2154
# Which CUDA this machine can run, and where to find one.

# CUDA 13's nvcc with its headers, which builds whole programs for the simulator on any machine.
pinned_nvcc_packages() {
  printf '%s\n' nvidia-cuda-nvcc==13.0.88 nvidia-nvvm==13.0.88 nvidia-cuda-runtime==13.0.96 nvidia-cuda-crt==13.0.88 \
    nvidia-cuda-cccl==13.0.85 nvidia-curand==10.4.0.35 nvidia-cuda-profiler-api==13.0.85 nvidia-nvtx==13.0.85
}

# Only its headers are taken.
pinned_cublas_package() { echo nvidia-cublas==13.1.0.3; }

# NVIDIA's packages for a major version, one a line.
pinned_cuda_packages() {
  case $1 in
    13) printf '%s\n' nvidia-cuda-nvrtc==13.0.88 nvidia-cuda-cupti==13.0.85 ;;
    12) # CUDA 12's nvcc package has the crt/ headers, but no nvcc.
      printf '%s\n' nvidia-cuda-nvrtc-cu12==12.9.86 nvidia-cuda-runtime-cu12==12.9.79 nvidia-cuda-nvcc-cu12==12.9.86 \
        nvidia-cuda-cccl-cu12==12.9.27 nvidia-curand-cu12==10.3.10.19 nvidia-cuda-cupti-cu12==12.9.79
      ;;
  esac
  pinned_nvcc_packages
}

# holds_pinned_cuda FOLDER MAJOR
holds_pinned_cuda() { [[ -f $1/packages.txt && $(<"$1/packages.txt") == "$(pinned_cuda_packages "$2")" ]]; }

loaded_driver_version() { cat /sys/module/nvidia/version 2>/dev/null || true; }

# Prints "driver version, compute capability" for each GPU. nvidia-smi takes seconds to wake an idle card, so its
# answer is kept until the machine restarts or the driver changes.
list_gpus() {
  local PATH=$PATH:/usr/lib/wsl/lib memo=$cache/gpus-$HOSTNAME key gpus
  key="$(cat /proc/sys/kernel/random/boot_id 2>/dev/null || true) $(loaded_driver_version)"
  if ! have nvidia-smi; then
    loaded_driver_version
  elif [[ -f $memo && $(head -n 1 "$memo") == "$key" ]]; then
    tail -n +2 "$memo"
  elif gpus=$(timeout 20 nvidia-smi --query-gpu=driver_version,compute_cap --format=csv,noheader 2>/dev/null); then
    echo "$gpus"
    { mkdir -p "$cache" && printf '%s\n' "$key" "$gpus" >"$memo"; } 2>/dev/null || true
  else
    loaded_driver_version
  fi
}

# CUDA 13 needs driver 580 and sm_75.
newest_usable_cuda_major() {
  list_gpus | awk -F ', *' '
    ($1 + 0 > 0 && $1 + 0 < 580) || ($2 + 0 > 0 && $2 * 10 < 75) { old = 1 }
    END { print old ? 12 : 13 }'
}

# Prints the major version of the NVRTC that launchlab would load from a toolkit, if it has that and the headers.
toolkit_major() {
  local folder major
  [[ -f $1/include/cuda.h && -f $1/include/nvrtc.h && -f $1/include/cuda_occupancy.h ]] || return 0
  for major in 13 12; do
    for folder in lib64 lib lib/x86_64-linux-gnu; do
      if [[ -f $1/$folder/libnvrtc.so.$major ]]; then
        echo "$major"
        return
      fi
    done
  done
}

# Whether a toolkit can build whole programs for the simulator.
has_simulator_nvcc() {
  [[ -x $1/simulator/bin/nvcc ]] || [[ -x $1/bin/nvcc && $(toolkit_major "$1") == 13 ]]
}

# Prints the toolkit to build with, fetching one if none will do. cmake/CudaHeaders.cmake looks in the same order.
provide_cuda() {
  local newest nvcc toolkit major without_nvcc=
  newest=$(newest_usable_cuda_major)
  nvcc=$(command -v nvcc) || true
  for toolkit in "$root/.cuda" "${CUDA_HOME:-}" "${CUDA_PATH:-}" /usr/local/cuda "${nvcc%/bin/nvcc}" \
    /usr/local/cuda-1[23] /opt/cuda /usr "${LAUNCHLAB_CUDA:-}"; do
    [[ $toolkit == /* ]] || continue
    major=$(toolkit_major "$toolkit")
    [[ -n $major && $major -le $newest ]] || continue
    if has_simulator_nvcc "$toolkit" && { [[ $toolkit != "$root/.cuda" ]] || holds_pinned_cuda "$toolkit" "$major"; }; then
      realpath --no-symlinks "$toolkit"
      return
    fi
    without_nvcc=${without_nvcc:-$toolkit}
    # It was fetched for a reason, so it is renewed in the same version.
    if [[ $toolkit == "$root/.cuda" ]]; then
      newest=$major
      break
    fi
  done
  say "Found no CUDA toolkit with both an NVRTC that this machine can use and CUDA 13's nvcc."
  if "$root/scripts/fetch-cuda" --major "$newest"; then
    echo "$root/.cuda"
  else
    [[ -n $without_nvcc ]] || exit 1
    say "Carrying on with $without_nvcc. Whole programs may not run on the simulator."
    realpath --no-symlinks "$without_nvcc"
  fi
}
