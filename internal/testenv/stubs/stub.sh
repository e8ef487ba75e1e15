#!/bin/sh
# Stands in for an agent's CLI. It records the call under $STUB/calls/N, runs
# the test's script, and reports that script's output as the final message.
cli=${0##*/}
case $1 in
--version) echo "$cli 9.9.9"; exit ;;
models) echo opencode/free; [ -e "$STUB/fails-login" ] || echo local/stub; exit ;;
auth | login | sandbox) [ ! -e "$STUB/fails-$1" ]; exit ;;
esac

N=1
[ ! -s "$STUB/count" ] || read -r N <"$STUB/count"
until mkdir "$STUB/calls/$N" 2>/dev/null; do N=$((N + 1)); done
echo "$N" >"$STUB/count"
CALL=$STUB/calls/$N ROLE=$CONTINUOUS_REFACTORING_ROLE PROMPT=$STUB/calls/$N/prompt
printf '%s\n' "$cli" "$@" >"$CALL/args"
env >"$CALL/env"

# status DECISION [SUMMARY] answers with a status block.
status() { printf 'BEGIN_CONTINUOUS_REFACTORING_STATUS\ndecision: %s\nsummary: %s\nEND_CONTINUOUS_REFACTORING_STATUS\n' "$1" "$2"; }
# raw [STATUS] prints its input as the CLI's own output, and ends the call.
raw() { cat >&8; : >"$CALL/raw"; exit "${1:-0}"; }
# replay NAME [STATUS] ends the call with a recorded transcript.
replay() { raw "${2:-1}" <"$TRANSCRIPTS/$1.jsonl"; }
# reach NAME tells the test that the agent has come this far; await NAME waits for the test.
reach() { : >"$STUB/$1"; }
await() { until [ -e "$STUB/$1" ]; do sleep 0.02; done; }
# target prints the first file that the prompt names.
target() { sed -n '/^## Target Files/{n;n;s/^- //p;}' "$PROMPT"; }

case " $* " in
*" -- "* | *" --prompt="*) for last; do :; done; printf '%s' "${last#--prompt=}" >"$PROMPT"; . "$STUB/agent.sh"; exit ;;
esac
cat >"$PROMPT"
# Descriptor 3 stays open, since by that the driver learns when its last child has ended.
exec 8>&1
(. "$STUB/agent.sh") >"$CALL/answer" || exit
[ ! -e "$CALL/raw" ] || exit 0
answer=$(sed -e 's/[\\"]/\\&/g' -e "s/$(printf '\t')/\\\\t/g" -e "s/$(printf '\033')/\\\\u001b/g" -e 's/$/\\n/' "$CALL/answer" | tr -d '\n')
if [ "$cli" = codex ]; then
	printf '{"type":"item.completed","item":{"id":"1","type":"agent_message","text":"%s"}}\n' "$answer"
	echo '{"type":"turn.completed","usage":{"input_tokens":1000,"output_tokens":100}}'
elif [ "$cli" = opencode ]; then
	printf '{"type":"text","part":{"messageID":"1","text":"%s"}}\n' "$answer"
	echo '{"type":"step_finish","part":{"reason":"stop","tokens":{"input":1000,"output":100},"cost":0.25}}'
else
	printf '{"is_error":false,"result":"%s","total_cost_usd":0.25,"usage":{"input_tokens":1000,"output_tokens":100},"type":"result"}\n' "$answer"
fi
