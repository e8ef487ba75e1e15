# Add to ~/.bashrc: source <(continuous-refactoring completion bash)
_continuous_refactoring() {
	local words=() word
	# bash splits --flag=value into three words.
	for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
		[[ $word == = ]] || words+=("$word")
	done
	word=${COMP_WORDS[COMP_CWORD]}
	COMPREPLY=()
	while IFS= read -r word; do
		COMPREPLY+=("$(printf %q "$word")")
	done < <(continuous-refactoring completion words -- "${words[@]}" "${word#=}" 2>/dev/null)
}
complete -o default -F _continuous_refactoring continuous-refactoring
