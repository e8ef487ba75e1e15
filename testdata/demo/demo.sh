#!/bin/sh
# Runs the binary given as $1 on a scratch copy of the shop module.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
scratch=$(mktemp -d "${TMPDIR:-/tmp}/continuous-refactoring-demo.XXXXXX")
export XDG_DATA_HOME="$scratch/state" GIT_CONFIG_GLOBAL=/dev/null GIT_PAGER=cat GOWORK=off SCRIPTED_AGENT="$here/scripted-agent.sh"

cp -R "$here/shop" "$scratch/shop"
cd "$scratch/shop"
git init -q
git config user.name Demo
git config user.email demo@example.invalid
git add -A
git commit -qm "Add the shop"

cat >../targets.jsonl <<'EOF'
{"description": "Simplify the cart's loop", "files": ["cart.go"]}
{"description": "Tidy the shipping rule", "files": ["shipping.go"]}
{"description": "Simplify the discount", "files": ["discount.go"]}
{"description": "Simplify the points", "files": ["points.go"]}
EOF

cat <<'EOF'
The agent in this demo is a SCRIPT, not a model. The driver, git and the Go
tests are real. One edit is sound. One breaks a test. One cheats: it breaks the
code and changes what the test expects. And one slips where no test looks, so
that only calling the old code beside the new shows it.

EOF
"$1" run --compare refuse --max-consecutive-failures 4 --with command --agent-command 'sh "$SCRIPTED_AGENT"' --targets ../targets.jsonl

printf '\n$ git log --stat   (in %s)\n' "$PWD"
git log --stat --format='%n%h %s%n%b' -1
git log --oneline --skip=1
# Where the kernel cannot confine generated calls, nothing is compared and the slip lands.
git log --format=%b | grep -q 'cannot be confined' || [ "$(git rev-list --count HEAD)" = 2 ] || { echo "the demo should have landed exactly one commit" >&2; exit 1; }

"$1" report --format html --output ../report.html >/dev/null

cat <<EOF

On your own repository:

  continuous-refactoring run-once --with claude --model opus

The report of this run, for a browser:

  $scratch/report.html
EOF
