# Add to config.fish: continuous-refactoring completion fish | source
function __continuous_refactoring
    set -l before (commandline -opc)
    set -l partial (commandline -ct)
    set -l found (continuous-refactoring completion words -- $before[2..-1] "$partial" 2>/dev/null)
    if set -q found[1]
        printf '%s\n' $found
    else
        __fish_complete_path "$partial"
    end
end
complete -c continuous-refactoring -f -a '(__continuous_refactoring)'
