#!/bin/sh
# Stands in for a program, to put back the probes that a script took out of its
# environment, and to hand `go test` to the probe for it.
name=${0##*/} kit=${0%/bin/*} real='' rest=''
set -f
IFS=:
for dir in $PATH; do
	[ "$dir" != "$kit/bin" ] || continue
	rest=${rest:+$rest:}$dir
	[ -n "$real" ] || [ ! -f "$dir/$name" ] || [ ! -x "$dir/$name" ] || real=$dir/$name
done
# A version manager's own shim may lead back here.
[ "${CONTINUOUS_REFACTORING_SHIMMED-}" != "$$ $name" ] || PATH=$rest
export CONTINUOUS_REFACTORING_SHIMMED="$$ $name"
if [ -z "$real" ]; then
	echo "$name: not found" >&2
	exit 127
fi
[ -n "${CONTINUOUS_REFACTORING_PLAN-}" ] || exec "$real" "$@"
case $name in
go)
	[ "${1-}" = test ] || [ "${1-} ${3-}" = "-C test" ] || exec "$real" "$@"
	[ -x "$kit/gotest/gotest" ] || (
		cd "$kit/gotest" && GOFLAGS=-buildvcs=false GOWORK=off GOOS='' GOARCH='' GOTOOLCHAIN=local "$real" build -ldflags=-s -o "gotest.$$" . && mv "gotest.$$" gotest
	) >/dev/null 2>&1
	[ ! -x "$kit/gotest/gotest" ] || exec "$kit/gotest/gotest" "$real" "$@"
	;;
node)
	case ${NODE_OPTIONS-} in
	*"$kit/"*) ;;
	*) export NODE_OPTIONS="--require \"$kit/node_modules/probe.cjs\" ${NODE_OPTIONS-}" ;;
	esac
	;;
*)
	case ${PYTHONPATH-} in
	*"$kit/"*) ;;
	*) export PYTHONPATH="$CONTINUOUS_REFACTORING_PYTHON_HOOKS${PYTHONPATH:+:$PYTHONPATH}" ;;
	esac
	;;
esac
exec "$real" "$@"
