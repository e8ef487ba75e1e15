package goal

import (
	"fmt"
	"slices"
	"testing"
)

func readRun(members string) (Sites, error) {
	return Read(Output{Stdout: `{"version":"2.1.0","runs":[{` + members + `}]}`}, "/project", func(file string) bool { return file == "a.js" })
}

func TestALinterThatSaysItFailedHasNotFoundZero(t *testing.T) {
	for _, succeeded := range []bool{false, true} {
		if _, err := readRun(fmt.Sprintf(`"invocations":[{"executionSuccessful":%t}],"results":[]`, succeeded)); (err == nil) != succeeded {
			t.Error(succeeded, err)
		}
	}
}

func TestResultsByColumnSubRuleAndDependency(t *testing.T) {
	const result = `{"ruleId":"R/sub","message":{"id":"m"},"locations":[{"physicalLocation":{"artifactLocation":{"uri":%q},"region":{"startLine":1,"startColumn":%d}}}]}`
	found, err := readRun(`"tool":{"driver":{"rules":[{"id":"R","messageStrings":{"m":{"text":"Odd"}}}]}},"results":[` +
		fmt.Sprintf(result+","+result+","+result, "a.js", 1, "a.js", 9, "file:///elsewhere/node_modules/x/a.js", 5) + "]")
	if err != nil || found.Unplaced != 1 || !slices.Equal(found.ByFile["a.js"], []string{"line 1: R/sub: Odd", "line 1: R/sub: Odd"}) {
		t.Error(found, err)
	}
}

func TestNullResultsAreNoZeroUnlessTheLinterSaysItRan(t *testing.T) {
	const ran = `"invocations":[{"executionSuccessful":true}]`
	for members, isZero := range map[string]bool{`"results":null`: false, `"results":null,` + ran: true, `"results":[]`: true, `"tool":{}`: true, ran: true} {
		if _, err := readRun(members); (err == nil) != isZero {
			t.Error(members, err)
		}
	}
}

func TestOnlyADeclaredBaseIdOutranksTheWorkingDirectory(t *testing.T) {
	const log = `{"version":"2.1.0","runs":[{"invocations":[{"workingDirectory":{"uri":"file:///project/sub"}}],"originalUriBaseIds":{"ROOT":{}},"results":[
		{"ruleId":"based","locations":[{"physicalLocation":{"artifactLocation":{"uri":"a.js","uriBaseId":"ROOT"}}}]},
		{"ruleId":"staticcheck","locations":[{"physicalLocation":{"artifactLocation":{"uri":"a.js","uriBaseId":"%SRCROOT%"}}}]},
		{"ruleId":"plain","locations":[{"physicalLocation":{"artifactLocation":{"uri":"a.js"}}}]}]}]}`
	found, err := Read(Output{Stdout: log}, "/project", func(file string) bool { return file == "a.js" || file == "sub/a.js" })
	if err != nil || !slices.Equal(found.ByFile["a.js"], []string{"based:"}) || !slices.Equal(found.ByFile["sub/a.js"], []string{"staticcheck:", "plain:"}) {
		t.Error(found, err)
	}
}
