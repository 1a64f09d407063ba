# The commands and options come from --help.
function __gpuprobe_choices
    set -l words (commandline -opc)
    set -l command (string match -r '^[a-z]+$' -- $words[2..])[1]
    if string match -q -- '-*' (commandline -ct)
        gpuprobe $command --help 2>/dev/null | string replace -rf '^ +(-.,? ?)?(--[a-z-]+).*' '$2'
    else if not set -q command[1]
        gpuprobe --help | string replace -rf '^  ([a-z]+)  +(.*)' '$1\t$2'
    end
end
complete -c gpuprobe -a '(__gpuprobe_choices)'
complete -c gpuprobe -n '__fish_seen_subcommand_from arch' -l format -xa 'cmake nvcc clang torch hip'
complete -c gpuprobe -n '__fish_seen_subcommand_from check' -l format -xa 'slurm kubernetes'
complete -c gpuprobe -n '__fish_seen_subcommand_from select' -l format -xa 'index uuid torch env'
complete -c gpuprobe -n '__fish_seen_subcommand_from select' -l order -xa 'first last random load memory'
complete -c gpuprobe -n '__fish_seen_subcommand_from select count' -l api -xa 'cuda hip dml'
complete -c gpuprobe -n '__fish_seen_subcommand_from arch header' -l specialize -xa 'OFF FAMILY ARCH'
