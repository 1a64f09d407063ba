# shellcheck shell=bash
# Installs what ./dev needs and does not find, and says so. Debian packages go to the system;
# everything else goes to $GPUPROBE_DEV_TOOLS, where the tests look for it.

export GPUPROBE_DEV_TOOLS="${GPUPROBE_DEV_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/gpuprobe-dev}"
venv="$GPUPROBE_DEV_TOOLS/venv"

say() { printf '==> %s\n' "$*" >&2; }

need_packages() {
  local missing=() package root=()
  if ! command -v dpkg-query >/dev/null; then
    say "Not Debian or Ubuntu, so nothing is installed. You need the equivalents of: $*"
    return
  fi
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  say "Installing Debian packages: ${missing[*]}"
  ((EUID == 0)) || root=(sudo)
  "${root[@]}" apt-get update -qq
  "${root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

need_python() {
  cmp -s tools/requirements.txt "$venv/requirements.txt" && return
  need_packages python3-venv
  say "Installing the Python packages of tools/requirements.txt in $venv"
  python3 -m venv "$venv"
  "$venv/bin/pip" install --quiet --disable-pip-version-check -r tools/requirements.txt
  cp tools/requirements.txt "$venv/requirements.txt"
}

# need_conda NAME SPEC...
need_conda() {
  local prefix="$GPUPROBE_DEV_TOOLS/$1"
  shift
  [[ -f $prefix/.complete ]] && return
  say "Installing from conda-forge in $prefix: $*"
  rm -rf "$prefix"
  if command -v micromamba >/dev/null; then
    micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge "$@" >/dev/null
  else
    need_python
    "$venv/bin/python" tools/conda_install.py "$prefix" "$@"
  fi
  touch "$prefix/.complete"
}

# need_wheels NAME PIP-ARGUMENT...
need_wheels() {
  local folder="$GPUPROBE_DEV_TOOLS/$1"
  shift
  [[ -f $folder/.complete ]] && return
  need_python
  say "Installing from PyPI in $folder: $*"
  rm -rf "$folder"
  "$venv/bin/pip" install --quiet --disable-pip-version-check --only-binary=:all: "$@"
  touch "$folder/.complete"
}

need_torch() {
  local prefix=$GPUPROBE_DEV_TOOLS/torch
  [[ -f $prefix/.complete ]] && return
  say "Installing PyTorch in $prefix"
  python3 -m venv "$prefix"
  "$prefix/bin/pip" install --quiet --disable-pip-version-check torch==2.16.0 numpy
  touch "$prefix/.complete"
}

set_up_build() {
  need_packages g++ cmake ninja-build make libcli11-dev libarchive-dev libssl-dev libvulkan-dev opencl-c-headers \
    directx-headers-dev
}

set_up_nvcc() {
  command -v nvcc >/dev/null || [[ -x /usr/local/cuda/bin/nvcc ]] && return
  need_conda nvcc-12.9 cuda-nvcc-impl cuda-version=12.9
  export CUDACXX="$GPUPROBE_DEV_TOOLS/nvcc-12.9/bin/nvcc"
}

# The tests' main toolkit is CUDA 13.0 with cuDNN, NCCL and cuBLAS.
set_up_toolkit() {
  local system=/usr/local/cuda
  [[ -e $GPUPROBE_DEV_TOOLS/nvcc-13.0/bin/nvcc ]] && return
  mkdir -p "$GPUPROBE_DEV_TOOLS"
  if [[ -f $system/include/cudnn.h && -f $system/include/nccl.h ]] &&
    "$system/bin/nvcc" --version | grep -q 'release 13\.0'; then
    ln -sfn "$system" "$GPUPROBE_DEV_TOOLS/nvcc-13.0"
  else
    need_conda nvcc-13.0 cuda-nvcc-impl cuda-driver-dev cuda-version=13.0 libcudnn-dev nccl \
      libcublas libcurand libcufft cuda-nvrtc
  fi
}

set_up_tests() {
  set_up_build
  need_packages git file time python3-dev zstd pkgconf dpkg-dev tmux zsh fish groff-base doctest-dev nlohmann-json3-dev clang \
    clang-tools clang-tools-15 llvm libc++-dev libc++abi-dev \
    g++-aarch64-linux-gnu qemu-user gcc-mingw-w64-x86-64-posix hipcc pocl-opencl-icd \
    ocl-icd-libopencl1 mesa-vulkan-drivers umoci skopeo squashfs-tools chromium chromium-driver
  need_python
  set_up_toolkit
  need_conda nvcc-12.4 cuda-nvcc-impl cuda-version=12.4
  need_conda nvcc-12.9 cuda-nvcc-impl cuda-version=12.9
  need_wheels nvcc-13.5 --target "$GPUPROBE_DEV_TOOLS/nvcc-13.5/lib/python3/site-packages" \
    nvidia-cuda-nvcc==13.5.37 nvidia-cuda-cccl nvidia-cuda-tileiras
  need_conda clang clangxx
  need_conda driver-595 cuda-compat-impl=595.45.04
  need_conda nvml cuda-nvml-dev
  need_conda cuobjdump cuda-cuobjdump
  need_conda apptainer apptainer
  need_conda cmake-3.22 cmake=3.22
  need_conda cmake-3.24 cmake=3.24
  need_conda cmake-newest cmake
}

set_up_portable() {
  need_conda portable gxx_impl_linux-64=12 sysroot_linux-64=2.28 libarchive libopenssl-static zstd-static \
    liblzma-static lz4-c-static bzip2 zlib patchelf
  export GPUPROBE_PORTABLE_TOOLS=$GPUPROBE_DEV_TOOLS/portable
  # conda's GCC would write its own folder into each program's library path.
  sed -i 's|%{!static:-rpath [^}]*}||' "$GPUPROBE_PORTABLE_TOOLS"/lib/gcc/*/*/specs
}

set_up_clang_runtime() {
  need_packages clang
  need_packages "libclang-rt-$(clang -dumpversion | cut -d. -f1)-dev"
}

set_up_windows() {
  need_packages g++-mingw-w64-x86-64-posix wine wine64 xvfb xauth mesa-vulkan-drivers
  need_wheels windows-tools --target "$GPUPROBE_DEV_TOOLS/windows-tools" --platform win_amd64 \
    cmake ninja nvidia-cuda-nvcc
  CONDA_SUBDIR=win-64 CONDA_OVERRIDE_WIN=10 need_conda windows-zstd zstd
}

set_up_linters() {
  need_packages clang-format clang-tidy shellcheck
  need_conda actionlint actionlint
  need_python
}
