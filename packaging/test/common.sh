# Shared by the scripts beside it, which run in a scratch folder.
set -eu
: "${FLUENT_BIT:?set it to a fluent-bit binary}"

step() { echo "--- $*"; }
fail() {
	tail -n 15 ./*.out >&2 || true
	echo "FAILED: $*" >&2
	exit 1
}

# await PROCESS COMMAND... waits until the command succeeds.
await() {
	process=$1
	shift
	for _ in $(seq 600); do
		if "$@"; then return; fi
		kill -0 "$process" || break
		sleep 0.2
	done
	fail "gave up waiting for: $*"
}

stop() {
	kill "$1"
	wait "$1" || fail "process $1 stopped with status $?"
}

alerts() { grep '"kind":"alert"' | grep -o '"host":{"name":"[^"]*"\|"state":"[a-z]*"' | paste - - | grep 'firing\|confirmed' | sort; }
has_events() { [ -f "$1" ] && [ "$(grep -vc '"kind":"alert"' "$1")" -ge "$2" ]; }

# simulate PROGRAM writes cray.log, and the alerts that it should raise.
simulate() {
	"$1" simulate --days 1 --nodes 192 >cray.log 2>simulate.out
	"$1" replay cray.log 2>replay.out | alerts >expected
	grep -q confirmed expected || fail "replay confirmed no alert"
	lines=$(wc -l <cray.log)
}

# ship RECORDS COUNT OUTPUT... runs Fluent Bit over cray.log, with no environment, until RECORDS holds COUNT events.
ship() {
	records=$1 count=$2
	shift 2
	env -i "$FLUENT_BIT" -f 0.2 -i tail -p "path=$PWD/cray.log" -p read_from_head=on -p path_key=path -p offset_key=offset \
		"$@" -m '*' -p retry_limit=no_limits -p workers=1 >fluent-bit.out 2>&1 &
	shipper=$!
	await $shipper has_events "$records" "$count"
	stop $shipper
	shipper=
}

# plugin LIBRARY ENGINE
plugin() {
	step "Fluent Bit with $1"
	rm -rf plugin-state plugin.jsonl
	ship plugin.jsonl "$lines" -e "$1" -o forewarn -p file=plugin.jsonl -p state_dir=plugin-state -p "engine=$2"
	[ "$(alerts <plugin.jsonl)" = "$(cat expected)" ] || fail "the plugin's alerts are not replay's"
}

# train PROGRAM writes the folder "model".
train() {
	step "$1 train"
	"$1" train cray.log --out model >train.out 2>&1 || fail "cannot train"
	"$1" replay cray.log --model model --engine tensorflow >trained.jsonl 2>replay.out || fail "cannot replay with the new model"
	has_events trained.jsonl "$lines" || fail "replay lost lines"
}
