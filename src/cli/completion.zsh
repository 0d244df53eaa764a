#compdef muster eacctview fly fly.py
# Completion for muster in zsh.
_muster() {
	local -a offers
	offers=(${(f)"$(muster completion --next -- "${(@)words[1,CURRENT]}" 2>/dev/null)"})
	if (( ${offers[(Ie):files]} )); then
		_files
	else
		offers=("${(@)offers/$'\t'/:}")
		_describe muster offers
	fi
}
if [[ $zsh_eval_context[-1] == loadautofunc ]]; then
	_muster "$@"
else
	compdef _muster muster eacctview fly fly.py
fi
