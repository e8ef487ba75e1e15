#compdef continuous-refactoring
# Add to ~/.zshrc, after compinit: source <(continuous-refactoring completion zsh)
_continuous_refactoring() {
	local -a found
	found=(${(f)"$(continuous-refactoring completion words -- "${(@)words[2,CURRENT]}" 2>/dev/null)"})
	if (( $#found )); then compadd -a found; else _files; fi
}
compdef _continuous_refactoring continuous-refactoring
if [[ $funcstack[1] == _continuous-refactoring ]]; then _continuous_refactoring; fi
