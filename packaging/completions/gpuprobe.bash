# shellcheck shell=bash
# The commands and options come from --help. Anything else completes as a file name.
_gpuprobe() {
  local word=${COMP_WORDS[COMP_CWORD]} command=() choices earlier
  for earlier in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    [[ ${#command[@]} -eq 0 && $earlier =~ ^[a-z]+$ ]] && command=("$earlier")
  done
  [[ " ${COMP_WORDS[*]:0:COMP_CWORD} " == *" -- "* ]] && return
  case "${command[*]} ${COMP_WORDS[COMP_CWORD - 1]}" in
    "arch --format") choices="cmake nvcc clang torch hip" ;;
    "check --format") choices="slurm kubernetes" ;;
    "select --format") choices="index uuid torch env" ;;
    *" --order") choices="first last random load memory" ;;
    *" --api") choices="cuda hip dml" ;;
    *" --specialize") choices="OFF FAMILY ARCH" ;;
    *)
      if [[ $word == -* ]]; then
        choices=$("$1" "${command[@]}" --help 2>/dev/null | sed -nE 's/^ +(-.,? ?)?(--[a-z-]+).*/\2/p')
      elif [[ ${#command[@]} -eq 0 ]]; then
        choices=$("$1" --help | sed -nE 's/^  ([a-z]+)  .*/\1/p')
      fi
      ;;
  esac
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}
complete -o default -F _gpuprobe gpuprobe
