# Completion for jfr2flame and jfrkit. It asks the program's --help, so it is never out of date.
# shellcheck shell=bash

_jfrkit_complete() {
    local word=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]} choices
    local command=("${COMP_WORDS[0]/#\~/$HOME}")
    if [[ ${command[0]} == *jfrkit ]] && ((COMP_CWORD > 1)); then
        command+=("${COMP_WORDS[1]}")
    fi
    if [[ $word == -* ]]; then
        choices=$("${command[@]}" --help 2>/dev/null |
            sed -nE 's/^  (-., |    )(--[a-z0-9-]+).*/\2/p')
    elif [[ ${command[*]} == *jfrkit ]]; then
        choices=$("${command[@]}" --help 2>/dev/null | sed -nE '/^Commands:/,/^$/s/^  ([a-z]+).*/\1/p')
    elif [[ ${command[*]} == *jfr2flame && $previous =~ ^(-o|--output)$ ]]; then
        choices="collapsed flat heatmap html otlp otlp-json pb.gz pprof traces"
    fi
    # With no choice, the shell offers file names.
    mapfile -t COMPREPLY < <(compgen -W "${choices:-}" -- "$word")
}

complete -o bashdefault -o default -F _jfrkit_complete jfr2flame jfrkit
