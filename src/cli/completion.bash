# Completion of the yoke command for bash, and for zsh after `autoload bashcompinit && bashcompinit`.
# Commands and flags are read from --help, so they are always those of the installed program.

_yoke() {
    local program=${COMP_WORDS[0]} command=${COMP_WORDS[1]}
    local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]} choices=

    if [[ $COMP_CWORD -eq 1 ]]; then
        choices="--help --version $("$program" --help | sed -n '/^Subcommands:/I,/^$/s/^  \([a-z]\{1,\}\) .*/\1/p')"
    elif [[ $before == --devices ]]; then
        choices='all best cpu gpu accelerator fp64 svm aliases'
    elif [[ $COMP_CWORD -gt 3 && $before == = && ${COMP_WORDS[COMP_CWORD - 3]} == --pixels ]]; then
        choices='float int uint'
    elif [[ $word == -* ]]; then
        choices=$("$program" "$command" --help 2>/dev/null | grep -E '^ +-' | cut -c1-38 |
            grep -oE -- '(^| |,)--?[A-Za-z][a-z-]*' | tr -d ' ,')
    elif [[ $command == cache ]]; then
        choices='show clear'
    fi

    # With no choice left, the shell completes file names, also after NAME=.
    COMPREPLY=()
    while IFS= read -r word; do
        COMPREPLY+=("$word")
    done < <(compgen -W "$choices" -- "$word")
}

complete -o default -F _yoke yoke
