#!/usr/bin/env bats
# The Markdown, HTML and SVG of whole commands.
load ../support/common

setup() { isolate; }

# Both print a line for each heading and each table row, as plain text.
markdown_outline() {
	# shellcheck disable=SC2016
	sed -E '/^```/,/^```/d; /^(#|\|)/!d; /^\| --/d; s/\*\*//g; s/ *\| +| +\|$/|/g; s/\\(.)/\1/g; s/&lt;/</g; s/&gt;/>/g; s/&amp;/\&/g'
}
html_outline() {
	sed -E '/^<(h[123]|tr|thead)[ >]/!d; s/<h1>/# /; s/<h2[^>]*>/## /; s/<h3>/### /; s/<tr>|<\/t[hd]>/|/g; s/<[^>]*>//g' |
		sed "s/&#39;/'/g; s/&quot;/\"/g; s/&lt;/</g; s/&gt;/>/g; s/&amp;/\&/g"
}

@test "Markdown and HTML have the same sections and tables, and the page fetches nothing" {
	for command in status who plot; do
		muster $command --demo -o page.md
		muster $command --demo -o page.html
		diff <(markdown_outline <page.md) <(html_outline <page.html)
		(($(html_outline <page.html | wc -l) > 8))
		assert_equal "$(grep -o 'href="[^"]*"' page.html | cut -c8-)" "$(grep -o '<h2 id="[^"]*"' page.html | cut -c9-)"
		run ! grep -E 'https?:|src=|@import|url\([^#]' page.html
	done
}

@test "a report's chart is well-formed SVG, and a command without one says so" {
	muster report usage --demo -o chart.svg
	"$MUSTER_PYTHON" -c 'import sys, xml.dom.minidom as dom; assert dom.parse(sys.argv[1]).getElementsByTagName("rect")[1]' chart.svg
	assert_fails 2 "has no chart" jobs --demo -o none.svg
	[[ ! -e none.svg ]]
}
