package guard

import (
	"slices"
	"strings"
	"testing"

	"continuous-refactoring/internal/text"
)

func TestScriptsAreFoundHoweverTheirPathsAreQuoted(t *testing.T) {
	outer, inner := "sh \"$(dirname \"$0\")/run tests.sh\" # it's not 'notes.sh'\n", "exit 0\n"
	project := inMemory{base: map[string]*string{"my tools/check.sh": &outer, "my tools/run tests.sh": &inner, "my tools/run-tests.sh": &inner}}
	outer += "./run-tests.sh\n"
	for _, command := range []string{
		`sh "my tools/check.sh"`, `sh my\ tools/check.sh`, `cd 'my tools' && sh check.sh`, `"./my tools"/check.sh`,
		`bash -c 'cd "my tools"; ./check.sh'`, `X="a b" timeout 5 sh "$PWD/my tools/check.sh"`, `concurrently "sh 'my tools/check.sh'" true`,
	} {
		if found := scriptsOf(command, project); !found["my tools/check.sh"] || !found["my tools/run-tests.sh"] {
			t.Errorf("%s: found %v", command, found)
		}
	}
}

func FuzzShellWords(f *testing.F) {
	f.Add("my tools/it's", "a;b #c")
	f.Fuzz(func(t *testing.T, first, second string) {
		shellCommands(first + second)
		if first == "" || second == "" || strings.Contains(first+second, "\n") {
			t.Skip()
		}
		if got := shellCommands(text.ShellQuote(first, second)); len(got) != 1 || !slices.Equal(got[0], []string{first, second}) {
			t.Errorf("got %q", got)
		}
	})
}
