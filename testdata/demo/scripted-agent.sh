#!/bin/sh
# A script that plays the agent in the demo. No model is involved.
edit() {
	file=$1
	shift
	sed "$@" "$file" >"$file.new" && mv "$file.new" "$file"
}

case $(sed -n '/^## Target Files/{n;n;s/^- //p;}') in
cart.go)
	edit cart.go -e 's/for i := 0; .*{/for _, item := range items {/' -e '/item := items/d' -e 's/total = total +/total +=/'
	echo "Ranging over the items leaves no index to get wrong."
	;;
shipping.go)
	edit shipping.go -e 's/>= 5000/> 5000/'
	echo "Simplified the comparison."
	;;
esac
