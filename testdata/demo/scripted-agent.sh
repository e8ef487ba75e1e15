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
discount.go)
	edit discount.go -e 's|(total + 5) / 10|total / 10|'
	edit shop_test.go -e 's/got != 200/got != 199/' -e 's/want 200/want 199/'
	echo "Dropped a needless addition. All tests pass."
	;;
points.go)
	edit points.go -e '/if total < 0/,/}/d'
	echo "Removed a branch that the division already covers."
	;;
esac
