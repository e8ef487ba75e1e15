#!/usr/bin/env bash
# Checks the pull request title in $TITLE, from which Release Please writes the changelog.
export LC_ALL=C
rule='^(feat|chore|fix|refactor|migration)(\([a-z0-9][a-z0-9._/-]*\))?!?: [A-Z][^[:cntrl:]]*$'
release='^chore(\([A-Za-z0-9._/-]+\))?: release( [a-z0-9-]+)? v?[0-9]+\.[0-9]+\.[0-9]+[^[:space:]]*$'
if [[ ! ${TITLE-} =~ $rule && ! ${TITLE-} =~ $release ]]; then
	echo "The title must be '<type>(optional-scope)!: Capitalized Title', with the '!' optional."
	echo "The type is feat, chore, fix, refactor or migration."
	exit 1
fi
