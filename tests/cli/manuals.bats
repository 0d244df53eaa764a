#!/usr/bin/env bats
# Man pages and completion, in the programs that read them.
# shellcheck disable=SC2016
load ../support/common

setup() { isolate; }

@test "every man page is valid roff and has its command's options" {
	muster manual --out-dir man
	assert_equal "$(groff -man -ww -z man/man?/* 2>&1)" ''
	page=$(groff -man -Tascii -P-cbou man/man1/muster-report-usage.1)
	while read -r option; do
		assert_has "$page" "$option"
	done < <(muster report usage --help | grep -oE -- '--[a-z-]+')
	assert_has "$(groff -man -Tascii -P-cbou man/man5/muster-config.5)" store.path
}

bash_offers() {
	bash -c '. <(muster completion bash); COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _muster; echo "${COMPREPLY[*]}"' - "$@"
}

@test "bash completes commands, options and values" {
	assert_equal "$(bash_offers muster stat)" status
	assert_equal "$(bash_offers muster rep)" report
	assert_equal "$(bash_offers muster --demo report us)" usage
	assert_equal "$(bash_offers muster who --gpu)" --gpu-type
	assert_equal "$(bash_offers muster who --by = a)" account
	assert_equal "$(bash_offers muster who --limit '')" ''
}

@test "fish completes them too, and file names" {
	touch dump.psv
	fish_offers() { fish -N -c 'muster completion fish | source; complete -C $argv[1]' "$1" | cut -f1; }
	assert_equal "$(fish_offers 'muster report us')" usage
	assert_equal "$(fish_offers 'muster report usage --by mo')" month
	assert_equal "$(fish_offers 'muster ingest du')" dump.psv
}

@test "zsh completes at a real prompt" {
	mkdir functions
	muster completion zsh >functions/_muster
	run -0 zsh -fc 'zmodload zsh/zpty; zpty shell zsh -fi
		zpty -w shell "fpath=($PWD/functions \$fpath); autoload compinit; compinit -u -D"
		zpty -w shell $1; zpty -w shell exit
		zpty -r shell' - $'muster report usa\t--by=month --dem\t--table usage --colu\tmonth --csv'
	assert_has "$output" "$(date -u -d '10 days ago' +%Y-%m)"
}
