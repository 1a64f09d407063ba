# shellcheck shell=bash disable=SC2154
# ./dev lint and ./dev format.

# The files that match, tracked or new, each ended by a NUL.
files() {
  git ls-files -z --cached --others --exclude-standard -- "$@" |
    grep -zvxFf <(git ls-files --deleted)
}
cxx_files() { files '*.cpp' '*.hpp' '*.c' '*.h' '*.cu' '*.cuh' '*.js'; }
cmake_files() { files '*.cmake' '*CMakeLists.txt'; }

format() {
  set_up_linters
  cxx_files | xargs -0 clang-format -i
  cmake_files | xargs -0 "$venv/bin/gersemi" --in-place
  "$venv/bin/ruff" check --quiet --select I --fix
  "$venv/bin/ruff" format --quiet
}

lint() {
  set_up_tests
  set_up_windows
  set_up_linters
  say "Formatters, Python and shell"
  cxx_files | xargs -0 clang-format --dry-run --Werror
  cmake_files | xargs -0 "$venv/bin/gersemi" --check
  "$venv/bin/ruff" format --quiet --diff
  "$venv/bin/ruff" check --quiet
  "$venv/bin/mypy" --strict tools src/python/gpuprobe src/packages/python
  files dev .ci/run '*.sh' '*.bash' | xargs -0 shellcheck --external-sources
  "$GPUPROBE_DEV_TOOLS/actionlint/bin/actionlint"
  "$venv/bin/python" tools/includes.py
  say "Each header alone"
  cmake --preset dev >/dev/null
  cmake --build --preset dev --parallel "$jobs" --target headers -- --quiet
  say "clang-tidy"
  cmake --preset windows >/dev/null
  "$venv/bin/python" tools/tidy.py
}
