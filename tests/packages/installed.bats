#!/usr/bin/env bats
# Each way to get muster, from outside the checkout: the demo, the dashboard, and a real Slurm.
# shellcheck disable=SC2016
load ../support/common
load ../support/cluster
load trees

setup_file() { cluster_start slurm; }
teardown_file() { cluster_stop; }
teardown() { tree_remove; }

# Starts the dashboard, and fetches the page and one answer with nothing but bash.
VISIT='
	MUSTER_TOKEN=a-token-for-this-test "$0" serve --demo --listen 127.0.0.1:$1 >serve.log 2>&1 &
	for _ in {1..300}; do (: <>/dev/tcp/127.0.0.1/$1) 2>/dev/null && break; sleep 0.1; done
	for path in / /api/v1/who; do
		exec 5<>/dev/tcp/127.0.0.1/$1
		printf "GET $path HTTP/1.0\r\nHost: localhost\r\nAuthorization: Bearer a-token-for-this-test\r\n\r\n" >&5
		cat <&5
	done
	kill $! && wait $!'

# check_program PATH_IN_THE_TREE
check_program() {
	local port pages
	assert_has "$(in_tree student "$1" who --demo)" '176 GPUs'
	assert_has "$(in_tree student "$1" report usage --demo)" 'GPU hours'
	assert_has "$(in_tree student "${1%/*}/eacctview" --list-architectures)" Genoa
	assert_has "$(in_tree student "${1%/*}/fly.py" --help)" 'muster submit'
	assert_has "$(in_tree student "$1" record -- true 2>&1)" 'recorded in'
	port=$("$MUSTER_PYTHON" -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print(s.getsockname()[1])')
	pages=$(in_tree student bash -c "$VISIT" "$1" "$port")
	assert_has "$pages" '<title>'
	assert_has "$pages" '"holders": ['
	chmod 755 "$TREE" "$TREE/home/student"
	assert_equal "$(as_user alice "$TREE$1" who --json | jq -c '[.tables.holders[].gpus]')" '[6,4,3,1]'
}

@test "the tarball, in a path with spaces, as an ordinary user of a minimal Debian" {
	tree_make
	cp "$ROOT"/dist/*.tar.gz "$TREE/tmp/muster.tar.gz"
	in_tree student bash -c 'mkdir "my tools" && tar -xzf /tmp/muster.tar.gz -C "my tools" --strip-components=1'
	assert_has "$(readelf -d "$TREE/home/student/my tools/bin/muster")" 'runpath: [$ORIGIN/../lib/muster]'
	check_program '/home/student/my tools/bin/muster'
	for licence in duckdb echarts jansson libmicrohttpd; do
		compgen -G "$TREE/home/student/my tools/share/doc/muster/licences/$licence*/*"
	done
}

@test "the .deb, in a minimal Debian" {
	tree_make
	cp "$ROOT"/dist/*.deb "$TREE/tmp/muster.deb"
	in_tree root dpkg -i /tmp/muster.deb
	check_program /usr/bin/muster
	[[ -e $TREE/usr/share/man/man1/muster-who.1.gz && -e $TREE/usr/share/bash-completion/completions/muster ]]
}

@test "a clone in a fresh Debian: make demo as root, and an install that is moved and outlives it" {
	tree_make
	tree_trust_our_authorities
	tree_clone root
	in_tree root apt-get install -qy make
	assert_has "$(in_tree root "${TRUSTING[@]}" make -C muster demo)" '176 GPUs'
	second=$(in_tree root make -C muster install PREFIX=/opt/first)
	assert_lacks "$second" Fetching
	assert_lacks "$second" Installing
	in_tree root bash -c 'mv /opt/first /opt/muster && rm -r muster'
	check_program /opt/muster/bin/muster
}

@test "a clone without root: told what is missing, and then built from conda-forge" {
	command -v micromamba || skip_unless_ci "this needs micromamba on PATH"
	tree_make
	tree_trust_our_authorities
	tree_clone student
	in_tree root apt-get install -qy make
	run -2 in_tree student make -C muster demo
	assert_has "$output" 'apt-get install build-essential binutils cmake'
	cp "$(command -v micromamba)" "$TREE/usr/local/bin"
	assert_has "$(in_tree student "${TRUSTING[@]}" make -C muster demo)" '176 GPUs'
	in_tree student make -C muster install PREFIX=/home/student/.local
	in_tree student rm -r muster
	check_program /home/student/.local/bin/muster
}
