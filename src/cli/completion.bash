# shellcheck shell=bash
# Completion for muster in bash.
_muster() {
	local word words=() typed=${COMP_WORDS[COMP_CWORD]}
	COMPREPLY=()
	# bash makes three words of --name=value.
	for word in "${COMP_WORDS[@]:0:COMP_CWORD}"; do
		[[ $word == = ]] || words+=("$word")
	done
	[[ $typed != = ]] || typed=
	while IFS=$'\t' read -r word _; do
		if [[ $word == :files ]]; then
			compopt -o default 2>/dev/null
		else
			COMPREPLY+=("$word")
		fi
	done < <(muster completion --next -- "${words[@]}" "$typed" 2>/dev/null)
}
complete -F _muster muster eacctview fly fly.py
