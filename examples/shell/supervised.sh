#!/bin/sh
# Runs each argument as a command, as one agent that meanwhile shows and that
# `meanwhile ask` and `meanwhile stop` can reach. It needs only `meanwhile emit`.
#
#   examples/shell/supervised.sh 'make build' 'make test'
set -u

# tell KIND [,"field":value ...] sends one event and prints its reply.
tell() {
	printf '{"agent":"shell-%s","kind":"%s"%s}\n' $$ "$1" "${2-}" | meanwhile emit
}

tell start ',"name":"shell","harness":"shell","pid":'$$',"policy":{"scope":"all"}' >/dev/null
n=0
for command; do
	n=$((n + 1))
	# The command itself is an argument, so it stays out of the event.
	tell tool-start ',"tool":"shell","call":"'$n'"' >/dev/null
	if ! sh -c "$command"; then
		tell tool-end ',"call":"'$n'","failed":true' >/dev/null
		tell end ',"outcome":"failed"' >/dev/null
		exit 1
	fi
	tell tool-end ',"call":"'$n'"' >/dev/null
	[ $n -lt $# ] || break

	# A real harness would pass the directive's text to its model. Quotes inside
	# that text are escaped, so these patterns cannot match there.
	case $(tell boundary) in
	*'"kind":"stop"'*)
		tell end ',"outcome":"cancelled"' >/dev/null
		exit 130
		;;
	*'"kind":"remind"'*)
		tell report ',"current":"Starting shell command '$((n + 1))' of '$#'.","found":"All '$n' before it exited with status 0."' >/dev/null
		;;
	esac
done
tell end >/dev/null
