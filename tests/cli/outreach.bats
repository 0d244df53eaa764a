#!/usr/bin/env bats
# Outreach, against a real SMTP server on loopback. The clock stands on Tuesday 10 March 2026.
# shellcheck disable=SC2154,SC2030,SC2031
load ../support/common
load ../support/waste

SERVER=$BATS_FILE_TMPDIR/smtp

await() {
	for _ in {1..1200}; do
		"$@" && return
		sleep 0.05
	done
	fail "gave up waiting for: $*"
}

setup_file() {
	mkdir "$SERVER"
	openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2 -subj /CN=localhost \
		-addext subjectAltName=IP:127.0.0.1 -keyout "$SERVER/key.pem" -out "$SERVER/cert.pem" 2>/dev/null
	"$MUSTER_PYTHON" "$ROOT/tests/support/smtp_server.py" "$SERVER" >"$SERVER/log" 2>&1 3>&- &
	echo $! >"$SERVER/pid"
	await test -e "$SERVER/port"
}

teardown_file() { kill "$(<"$SERVER/pid")"; }

# ann, bob and cat each have three small jobs, and are written to in that order.
setup() {
	isolate
	export MUSTER_NOW=2026-03-10T12:00:00 MUSTER_CONFIG=config.yaml MUSTER_SMTP_PASSWORD='open sesame'
	LEDGER=$HOME/.local/state/muster/outreach
	rm -rf "$SERVER/faults" && mkdir "$SERVER/faults" && : >"$SERVER/mails.jsonl"
	{ sacct_header && small_jobs ann 09 && small_jobs bob 09 && account=zoo small_jobs cat 09; } >jobs.psv
	configure
}

# configure [LINE...]: lines are added under "outreach".
configure() {
	cat >config.yaml <<-EOF
		pis: {lab: pat}
		outreach:
		  sender: staff@example.org
		  domain: example.org
		  smtp: {host: 127.0.0.1, port: $(<"$SERVER/port"), user: staff, ca_file: "${ca_file-$SERVER/cert.pem}"}
	EOF
	printf '  %s\n' "$@" >>config.yaml
}

OUTREACH=(outreach --db jobs.psv --rule low-gpu-memory)

# outcome [OPTION...]: the exit status, and everybody's status.
outcome() {
	local code=0
	muster "${OUTREACH[@]}" --json "$@" >answer.json 2>notes || code=$?
	echo "$code $(jq -r '[.tables.recipients[] | "\(.user):\(.status)"] | join(" ")' answer.json)"
}

received() { jq -rs "[.[] | ${1:-.recipients[]}] | join(\" \")" "$SERVER/mails.jsonl"; }
logged() { query '[.tables.log[] | "\(.user):\(.status)"] | join(" ")' outreach log "$@"; }
fault() { echo "$2" >"$SERVER/faults/$1@example.org"; }

@test "without --send nothing is sent or recorded, and no address is invented" {
	printf 'Users of the cluster\r\n\r\nUser Name;First;E-Mail\r\nann;Zo\xeb;zoe@lab.example\r\nbob;Bob;bob@x, boss@x\r\n' >users.csv
	sed -i /domain/d config.yaml
	assert_equal "$(outcome --userlist users.csv --out-dir drafts)" '0 ann:due bob:no address cat:no address'
	assert_has "$(<notes)" 'No address for bob, cat.'
	assert_equal "$(ls drafts):$(stat -c %a drafts/ann.eml)" ann.eml:600
	# On a Sunday, a year later, without a list.
	MUSTER_NOW=2027-03-14 run -0 muster "${OUTREACH[@]}" --email=True --style short
	assert_has "$output" 'To: (no address)'
	assert_has "$output" '- 3 jobs used 5% of their GPU memory on average.'
	assert_has "$(query '.tables.mails[0].text' outreach preview --db jobs.psv --userlist users.csv)" 'Hello Zoë,'
	assert_equal "$(received)" ''
	[[ ! -e $LEDGER ]]
}

@test "each person gets one digest, whose names arrive right and can add nothing" {
	{ name='<b>x</b>' small_jobs ann 08 && ran dan v100=1 09T01:00 09T02:00 15G; } >>jobs.psv
	printf 'user,first,last,email\nann,Zoë 李,Ñúñez,ann@example.org\nbob,"Bob""\r\nBcc: spy@x",<spy@x>,\n' >users.csv
	configure 'cluster: "Grönsakslandets beräkningskluster, det största i norr"' 'signature: ".\nThe = staff"'
	assert_equal "$(outcome --send --userlist users.csv)" '0 ann:sent bob:sent cat:sent'
	assert_equal "$(received)" 'ann@example.org bob@example.org cat@example.org'
	assert_equal "$(received '.to[][1]')" "$(received)"
	assert_equal "$(received '.defects[], (.headers[] | select(test("cc"; "i")))')" ''
	head -1 "$SERVER/mails.jsonl" >ann.json
	assert_equal "$(jq -r '.to[0][0]' ann.json)" 'Zoë 李 Ñúñez'
	assert_equal "$(jq -r .subject ann.json)" 'A suggestion for your jobs on Grönsakslandets beräkningskluster, det största i norr'
	local text
	text=$(jq -r .text ann.json | tr -s '\r\n ' ' ')
	for part in 'Hello Zoë 李,' '6 jobs of yours (6 batch, 0 interactive)' 'Of 6.0 GPU hours, about 5.7 went unused' \
		'--gpus=v100:1' 'Thank you, . The = staff'; do
		assert_has "$text" "$part"
	done
	assert_equal "$(grep -oE '1[0-9]{2} 2026-03-0.' <<<"$text" | cut -c1-3 | xargs)" '103 102 101 112 111'
	assert_has "$(jq -r .html ann.json)" '<td>&lt;b&gt;x&lt;/b&gt;</td>'
	assert_equal "$(query '[.tables.log[].message_id] | join(" ")' outreach log)" "$(received .id)"
	assert_equal "$(stat -c %a "$LEDGER" "$LEDGER/ledger.jsonl" | xargs)" '700 600'
}

@test "the cap, the cool-down and snoozes pace mail, and old jobs are not brought up twice" {
	muster outreach snooze cat --for 20
	assert_equal "$(outcome --send --max-mails 1)" '0 ann:sent bob:over the cap cat:snoozed'
	assert_equal "$(outcome --send)" '0 ann:cooling down bob:sent cat:snoozed'
	small_jobs ann 23 >>jobs.psv
	assert_equal "$(MUSTER_NOW=2026-03-23T23:00 outcome)" '0 ann:cooling down bob:cooling down cat:snoozed'
	muster outreach snooze cat --for 0
	assert_equal "$(MUSTER_NOW=2026-03-24T12:00 outcome --send)" '0 ann:sent bob:nothing new cat:sent'
	assert_equal "$(logged)" 'cat:snoozed ann:sent bob:sent cat:woken ann:sent cat:sent'
}

@test "a refusal does not stop the rest, and the refused stay due" {
	fault ann refuse && fault bob reject
	assert_equal "$(outcome --send --max-mails 1)" '1 ann:refused bob:refused cat:sent'
	assert_has "$(<notes)" '550 no such mailbox'
	rm "$SERVER"/faults/*
	assert_equal "$(outcome --send)" '0 ann:sent bob:sent cat:cooling down'
	assert_equal "$(received)" 'cat@example.org ann@example.org bob@example.org'
}

@test "a server that fails midway never causes a second mail, nor a forgotten one" {
	fault bob close
	assert_equal "$(outcome --send)" '1 ann:sent bob:failed cat:due'
	fault bob drop
	assert_equal "$(outcome --send)" '1 ann:cooling down bob:unknown cat:due'
	assert_equal "$(outcome --send)" '0 ann:cooling down bob:unknown cat:sent'
	assert_equal "$(received)" 'ann@example.org bob@example.org cat@example.org'
	assert_equal "$(logged bob)" 'bob:failed bob:unknown'
}

@test "nor does a crash; and one run sends at a time" {
	configure 'timeout: 1h'
	fault bob hang
	muster "${OUTREACH[@]}" --send >/dev/null 2>&1 3>&- &
	local sender=$!
	await grep -q bob@ "$SERVER/mails.jsonl"
	assert_lacks "$(tr '\0' ' ' <"/proc/$sender/cmdline")" sesame
	assert_fails 1 'another muster is writing' "${OUTREACH[@]}" --send
	kill -9 "$sender"
	wait "$sender" || true
	printf '{"event": "fate", "id' >>"$LEDGER/ledger.jsonl"
	assert_equal "$(outcome --send)" '0 ann:cooling down bob:unknown cat:sent'
	assert_equal "$(received)" 'ann@example.org bob@example.org cat@example.org'
	assert_equal "$(logged)" 'ann:sent bob:unknown cat:sent'
}

@test "a wrong password or certificate sends nothing, and no password is shown" {
	assert_equal "$(MUSTER_SMTP_PASSWORD=hunter2 outcome --send)" '1 ann:failed bob:due cat:due'
	assert_has "$(<notes)" "refused the login of 'staff'"
	assert_lacks "$(cat notes answer.json "$LEDGER/ledger.jsonl")" hunter2
	openssl req -x509 -key "$SERVER/key.pem" -subj /CN=other -out other.pem
	ca_file=other.pem configure
	assert_equal "$(outcome --send)" '1 ann:failed bob:due cat:due'
	assert_has "$(<notes)" certificate
	sed -i 's/user: staff/&, tls: none/' config.yaml
	assert_fails 1 'never sent without TLS' "${OUTREACH[@]}" --send
	assert_equal "$(received)" ''
}

@test "a mail's command repeats the rules' options, and its advice keeps the usual count of GPUs" {
	{ ran ann a100=4 09T07:00 09T08:00 4G && ran dan v100=1 09T01:00 09T02:00 15G; } >>jobs.psv
	muster "${OUTREACH[@]}" --email=True --user ann --min_wasted_jobs=2 --days_back=5 >mail
	assert_has "$(<mail)" 'muster waste --me --since 2026-03-05T12:00:00 --until 2026-03-10T12:00:01 --rule low-gpu-memory --min-wasted-jobs 2 --table jobs'
	assert_has "$(<mail)" '--gpus=v100:1'
}

@test "TLS may be implicit, or none for a relay, but is never given up unasked" {
	sed -i "s/port: [0-9]*/port: $(<"$SERVER/port.implicit"), tls: implicit/" config.yaml
	assert_equal "$(outcome --send --user ann)" '0 ann:sent'
	sed -i "s/smtp:.*/smtp: {host: 127.0.0.1, port: $(<"$SERVER/port.none")}/" config.yaml
	assert_equal "$(outcome --send --user bob)" '1 bob:failed'
	assert_has "$(<notes)" STARTTLS
	sed -i 's/smtp: {/&tls: none, /' config.yaml
	assert_equal "$(outcome --send --user bob)" '0 bob:sent'
	assert_equal "$(received)" 'ann@example.org bob@example.org'
}

@test "no mail goes out on the fallback window, a stale history, a day off or the demo" {
	MUSTER_NOW=2026-09-01 assert_fails 1 'all of the data' "${OUTREACH[@]}" --send
	MUSTER_NOW=2026-03-12T06:01 assert_fails 1 'jobs.psv is stale' "${OUTREACH[@]}" --send --to me@example.org
	stand_in sacct </dev/null
	assert_fails 1 'without a store' outreach --scheduler slurm --send
	MUSTER_NOW=2026-03-13 muster ingest jobs.psv
	MUSTER_NOW=2026-03-13 assert_fails 1 'the store is stale' outreach --rule low-gpu-memory --send
	assert_fails 2 'no mail is sent from --demo' outreach --demo --send
	assert_fails 2 "no column 'usr'" "${OUTREACH[@]}" --send --columns usr
	configure 'stale_after_days: 9' 'holidays: [2026-03-10]'
	assert_equal "$(outcome --send)" '0 ann:due bob:due cat:due'
	assert_equal "$(MUSTER_NOW=2026-03-14T12:00 outcome --send)" '0 ann:due bob:due cat:due'
	assert_has "$(<notes)" 'Saturday 14 March is not a working day'
	assert_equal "$(received)" ''
}

@test "a rehearsal goes to staff and records nothing; PIs hear of their own group only" {
	echo 'open sesame' >password && chmod 600 password && unset MUSTER_SMTP_PASSWORD
	configure 'staff_address: desk@example.org'
	sed -i 's/user: staff/&, password_file: password/' config.yaml
	assert_equal "$(outcome --send --to me@example.org)" '0 ann:rehearsed bob:rehearsed cat:rehearsed'
	assert_equal "$(received '.recipients[], .to[][1]' | xargs -n1 | sort -u)" me@example.org
	[[ ! -e $LEDGER ]]
	assert_equal "$(outcome --send --pi-summary --staff-summary)" '0 ann:sent bob:sent cat:sent pat:sent staff:sent'
	assert_has "$(<notes)" "No PI is named under 'pis' in the configuration for: zoo."
	assert_equal "$(received 'select(.recipients[0] == "pat@example.org").text' | grep -o '^- [a-z]*' | xargs)" '- ann - bob'
	assert_has "$(received 'select(.recipients[0] == "desk@example.org").subject')" '4 sent'
}

@test "sendmail gets one recipient, after the ledger has the mail, and never the password" {
	stand_in sendmail <<-EOF
		echo "\$* \${MUSTER_SMTP_PASSWORD-} \$(tail -1 $LEDGER/ledger.jsonl | jq -r .user) \$(grep -c '^To: ')" >>calls
		case \$5 in ann@*) echo 'user unknown' >&2 && exit 67 ;; cat@*) kill -9 \$\$ ;; esac
	EOF
	sed -i 's/smtp:.*/sendmail: sendmail/' config.yaml
	assert_equal "$(outcome --send)" '1 ann:refused bob:sent cat:unknown'
	assert_equal "$(sed -n 2p calls)" '-i -f staff@example.org -- bob@example.org  bob 1'
}

@test "a site's templates replace the built-in ones, and are checked before anything is sent" {
	mkdir forms
	printf 'Subject: For {{user}}\n\n{{#findings}}\n- {{rule}} & more\n{{/findings}}\n' >forms/full.txt
	printf 'Subject: x\n\n{{#help_url}}{{usre}}{{/help_url}}\n' >forms/staff.txt
	assert_fails 1 "forms/staff.txt: line 3: there is no value 'usre'" "${OUTREACH[@]}" --send --templates forms
	mv forms/staff.txt forms/ful.txt
	assert_fails 1 'none of the templates' "${OUTREACH[@]}" --send --templates forms
	rm forms/ful.txt
	assert_equal "$(outcome --send --templates forms --user ann)" '0 ann:sent'
	assert_equal "$(received .subject)" 'For ann'
	assert_has "$(received .html)" '<li>low-gpu-memory &amp; more</li>'
}

@test "a ledger of format 1 opens; a damaged or later one stops all mail" {
	cp -r "$FIXTURES/ledger-1" ledger
	assert_equal "$(logged --ledger ledger)" 'ann:sent bob:refused pat:unknown cat:snoozed'
	assert_equal "$(outcome --ledger ledger --pi-summary)" '0 ann:cooling down bob:due cat:snoozed pat:unknown'
	sed -i '2s/}//' ledger/ledger.jsonl
	assert_fails 1 'ledger.jsonl line 2 is damaged' "${OUTREACH[@]}" --ledger ledger --send
	echo '{"muster_ledger": 2}' >ledger/ledger.jsonl
	assert_fails 1 'needs a later muster' "${OUTREACH[@]}" --ledger ledger --send
}

@test "backtest and effect judge the past as it stood" {
	{
		sacct_header
		for day in 01 02 03 08 15; do
			ran ann a100=1 "${day}T01:00" "${day}T02:00" 0 && ran ann a100=1 "${day}T03:00" "${day}T04:00" 0
		done
		ran ann a100=1 20T00:00 20T12:00 70G
		ran bob a100=1 30T00:00 30T20:00
	} >jobs.psv
	export MUSTER_NOW=2026-03-31
	# Mondays: on the 2nd she has only 4 hours; by the 23rd she has used a GPU.
	assert_equal "$(query '[.tables.rounds[].mails], [.tables.people[] | .user, .mails, .jobs, .wasted_gpu_hours]' \
		outreach backtest --db jobs.psv --rule never-used-gpu --since '2026-03-02 12:00' --cool-down 7)" \
		'[0,1,1,0,0]'$'\n''["ann",2,10,10]'
	# Around her mail of the 4th: 6 idle hours before, and 4 of 16 after.
	assert_equal "$(query '.tables.effect[] | [.user, .wasted_gpu_hours_before, .wasted_pct_before, .wasted_gpu_hours_after, .wasted_pct_after]' \
		outreach effect --db jobs.psv --ledger "$FIXTURES/ledger-1")" '["ann",6,100,4,25]'
}

# as_colleague COMMAND...: with another home, and so another ledger of their own.
as_colleague() { HOME=$PWD/colleague XDG_STATE_HOME='' "$@"; }

@test "staff who send for one file, configuration or store share one ledger" {
	assert_equal "$(outcome --send --max-mails 1)" '0 ann:sent bob:over the cap cat:over the cap'
	cp config.yaml copy.yaml
	assert_equal "$(as_colleague outcome --send --max-mails 1 --config copy.yaml)" '0 ann:cooling down bob:sent cat:over the cap'
	cp jobs.psv today.psv
	OUTREACH=(outreach --db today.psv --rule low-gpu-memory)
	assert_has "$(HOME=$PWD/third outcome)" 'ann:cooling down'

	assert_equal "$(received)" 'ann@example.org bob@example.org'

	rm -r ./*.outreach colleague "$LEDGER"
	muster ingest jobs.psv --store shared
	OUTREACH=(outreach --store shared --rule low-gpu-memory)
	assert_equal "$(outcome --send --max-mails 2)" '0 ann:sent bob:sent cat:over the cap'
	assert_equal "$(as_colleague outcome --send --config copy.yaml)" '0 ann:cooling down bob:cooling down cat:sent'
	assert_equal "$(logged --store shared)" 'ann:sent bob:sent cat:sent'
}

@test "nobody sends by a ledger that only they can see" {
	# Each has a store of their own, and nothing can be kept beside the configuration that they share.
	touch config.yaml.outreach
	muster ingest jobs.psv
	assert_fails 1 'set outreach.ledger' outreach --rule low-gpu-memory --send
	# With a configuration of their own and no store, there is no common place at all.
	install -D config.yaml colleague/.config/muster/config.yaml
	MUSTER_CONFIG='' as_colleague assert_fails 1 'set outreach.ledger' outreach --now --send
	MUSTER_CONFIG='' as_colleague assert_fails 1 'set outreach.ledger' outreach --db - --send <jobs.psv
	assert_equal "$(received)" ''

	chmod 2770 "$HOME/.local/share/muster/outreach"
	muster outreach --rule low-gpu-memory --send
	assert_equal "$(received)" 'ann@example.org bob@example.org cat@example.org'
}

@test "a PI who is named as a user and by address gets one mail" {
	sed -i 's/^pis:.*/pis: {lab: [pat, Pat@example.org], zoo: pat@example.org}/' config.yaml
	assert_equal "$(outcome --send --pi-summary)" '0 ann:sent bob:sent cat:sent pat:sent'
}

@test "what a private ledger holds counts for everyone, once" {
	mkdir -p "${LEDGER%/*}"
	cp -r "$FIXTURES/ledger-1" "$LEDGER"
	assert_equal "$(outcome --send)" '0 ann:cooling down bob:sent cat:snoozed'
	assert_equal "$(as_colleague outcome --send)" '0 ann:cooling down bob:cooling down cat:snoozed'
	assert_equal "$(as_colleague logged)" 'ann:sent bob:refused pat:unknown cat:snoozed bob:sent'
	assert_equal "$(logged)" 'ann:sent bob:refused pat:unknown cat:snoozed bob:sent'
	configure 'ledger: elsewhere'
	assert_equal "$(outcome --send)" '0 ann:cooling down bob:cooling down cat:snoozed'
}

@test "an empty ledger is damage, and stops all mail" {
	mkdir ledger
	: >ledger/ledger.jsonl
	assert_fails 1 'is damaged: it is empty' "${OUTREACH[@]}" --ledger ledger --send
	assert_equal "$(received)" ''
}

@test "a snooze or an exemption finds its person in any letter case or by address, or is an error" {
	printf 'user,email\nCat,kitty@example.net\n' >users.csv
	configure 'userlist: users.csv'
	muster outreach snooze ANN kitty@example.net --for 5 --db jobs.psv
	assert_equal "$(outcome)" '0 ann:snoozed bob:due cat:snoozed'
	assert_fails 1 "'bbo' is no user's name or address; did you mean 'bob'?" outreach snooze bob bbo --for 5 --db jobs.psv
	assert_equal "$(logged)" 'ann:snoozed cat:snoozed'

	echo 'waste: {exempt: {users: [Ann@example.org, Kitty@example.net]}}' >>config.yaml
	assert_equal "$(outcome)" '0 bob:due'
	configure
	echo 'waste: {rules: {low-gpu-memory: {exempt: {users: [anne]}}}}' >>config.yaml
	assert_fails 1 "did you mean 'ann'?" "${OUTREACH[@]}" --send
	configure
	muster outreach snooze Bob@example.org --for 5
	assert_equal "$(outcome)" '0 ann:snoozed bob:snoozed cat:snoozed'
	assert_equal "$(received)" ''
}

@test "the command in a mail lists the jobs that the mail counts, on any later day" {
	{ sacct_header && small_jobs ann 08 && account=zoo small_jobs ann 07 && small_jobs ann 11; } >jobs.psv
	muster "${OUTREACH[@]}" --account lab --out-dir mails
	command=$("$MUSTER_PYTHON" -c 'import email, email.policy, sys
print(email.message_from_file(sys.stdin, policy=email.policy.default).get_body("plain").get_content())' <mails/ann.eml | grep 'muster waste' | tr -d '\r')
	read -ra words <<<"${command/--me/--user ann}"
	assert_equal "$(MUSTER_NOW=2026-03-20 query '[.tables.jobs[].start_time[:10]] | join(" ")' "${words[@]:1}" --db jobs.psv)" '2026-03-08 2026-03-08 2026-03-08'
}

@test "a period's summary goes to staff once, and only when its figures are final" {
	local summary=(report summary --mail --db jobs.psv)
	assert_fails 1 'needs outreach.staff_address' "${summary[@]}"
	configure 'staff_address: hpc@example.org'
	assert_fails 1 'the history has nothing of this period' "${summary[@]}"
	assert_fails 2 'needs a period that is over' "${summary[@]}" --period 'this week'
	MUSTER_NOW=2026-03-17T12:00:00
	assert_fails 1 'ends on 2026-03-09 06:00, before the period does' "${summary[@]}"
	ran ann a100=1 09T06:00 16T06:00 >>jobs.psv
	fault hpc refuse
	assert_fails 1 'the mail to hpc@example.org was not sent' "${summary[@]}"
	rm "$SERVER"/faults/*
	assert_has "$(query .notes "${summary[@]}")" 'was mailed to hpc@example.org'
	assert_has "$(query .notes "${summary[@]}")" 'is not sent again'
	assert_equal "$(received)" hpc@example.org
	assert_has "$(<"$SERVER/mails.jsonl")" 'Summary of 2026-W11'
	muster "${summary[@]}" --period 2026-03-09
	assert_equal "$(received)" 'hpc@example.org hpc@example.org'
	# The sender's own ledger has that week, but of another cluster.
	configure 'staff_address: hpc@example.org' 'cluster: Borealis'
	assert_has "$(query .notes "${summary[@]}")" 'was mailed to hpc@example.org'
}
