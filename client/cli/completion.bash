# Bash completion for hitgrid. The program itself lists the choices; with none, files are offered.
_hitgrid() {
    local words=() choice index
    # Bash splits words at : and =, as in -s HOST:PORT. They are joined again here.
    for ((index = 1; index <= COMP_CWORD; index++)); do
        if ((index > 1)) && [[ ${COMP_WORDS[index]} = [:=] || ${COMP_WORDS[index - 1]} = [:=] ]]; then
            words[-1]+=${COMP_WORDS[index]}
        else
            words+=("${COMP_WORDS[index]}")
        fi
    done
    COMPREPLY=()
    while IFS= read -r choice; do
        COMPREPLY+=("$(printf %q "$choice")")
    done < <("$1" --complete "${words[@]}" 2>/dev/null)
}
complete -o default -F _hitgrid hitgrid
