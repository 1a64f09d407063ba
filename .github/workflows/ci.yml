name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 60
    steps:
      - run: apt-get update && apt-get install -y --no-install-recommends git ca-certificates
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: .ci/run

  # The main job with Microsoft's compiler: configure, header, build, check and start.
  msvc:
    runs-on: windows-2022
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        generator: [Visual Studio 17 2022, Ninja]
    steps:
      - uses: actions/checkout@v4
      - uses: ilammy/msvc-dev-cmd@v1
      - uses: Jimver/cuda-toolkit@v0.2.24
        with:
          cuda: 12.8.1
          method: network
          sub-packages: '["nvcc", "cudart", "visual_studio_integration"]'
      - name: Configure
        run: >-
          cmake -S examples/optional-cuda -B build -G "${{ matrix.generator }}"
          "-DGpuProbe_DIR=${{ github.workspace }}/cmake" "-DGPUPROBE_TARGETS=A100;H100"
          -DCMAKE_BUILD_TYPE=Release "-DCMAKE_RUNTIME_OUTPUT_DIRECTORY_RELEASE=${{ github.workspace }}/build/bin"
      - name: Build, and check what was built
        run: cmake --build build --config Release --target gpuprobe-check
      - name: Start without a GPU
        run: build/bin/app.exe
