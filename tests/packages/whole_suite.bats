#!/usr/bin/env bats
# The README's test command on a new machine, which finds what the set-up forgot.
load ../support/common
load trees

teardown() { tree_remove; }

@test "make test passes in a fresh Debian" {
	tree_make
	tree_trust_our_authorities
	tree_clone root
	in_tree root apt-get install -qy make
	in_tree root "${TRUSTING[@]}" make -C muster test
}
