package guard

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"continuous-refactoring/internal/text"
)

type pattern = func() *regexp.Regexp

// language is one row of the table. The patterns for source see it without
// comments. In test and definition, the first group that matched is the name.
type language struct {
	extensions []string
	// lineComment and blockComments say how comments are written. quotes begin
	// strings that end with their line, and longQuotes those that may go on.
	lineComment   string
	blockComments bool
	quotes        string
	longQuotes    []string
	// runs matches the paths in which the runner looks for tests.
	runs pattern
	// test matches the start of a test, and definition that of anything named.
	test, definition pattern
	// off matches what switches a test off.
	off pattern
	// imports matches statements that only bring in names.
	imports pattern
	// inline matches the start of test material inside a source file.
	inline pattern
	// failsInIf says that a check is an if whose body reports the failure.
	failsInIf bool
	// brackets says that [ ... ] is an assertion, and that strings hold commands.
	brackets bool
	// shadows says that a test replaces an earlier one of the same name.
	shadows bool
}

var languages = []*language{{
	extensions: []string{".go"}, lineComment: "//", blockComments: true, quotes: `"'`, longQuotes: []string{"`"}, failsInIf: true,
	runs:       text.Regexp(`(^|/)[^_./][^/]*_test\.go$`),
	test:       text.Regexp(`(?m)^func (?:\([^)]*\) )?((?:Test|Fuzz|Example)(?:[^a-z(][^(]*)?)\(`),
	definition: text.Regexp(`(?m)^func (?:\([^)]*\) )?(\w+)|^(?:type|var|const) (\w+)`),
	off:        text.Regexp(`\b(?:[tbf]|tb|T\(\)|T)\.Skip(?:f|Now)?\(|\bos\.Exit\(0\)|\btesting\.Short\(|\bflag\.Set\(`),
	imports:    text.Regexp(`(?m)^import \([^)]*\)|^(?:import|package) .*`),
}, {
	extensions: []string{".py"}, lineComment: "#", quotes: `"'`, longQuotes: []string{`"""`, `'''`}, shadows: true,
	runs:       text.Regexp(`(^|/)(test[^/]*|[^/]*_test)\.py$`),
	test:       text.Regexp(`(?m)^[ \t]*(?:async )?def (test\w*)`),
	definition: text.Regexp(`(?m)^[ \t]*(?:async )?def (\w+)|^class (\w+)|^([A-Z_]\w*) *=`),
	off: text.Regexp(`\bmark\.(?:skip|skipif|xfail)\b|\bpytest\.(?:skip|xfail|importorskip|exit)\(|@(?:unittest\.)?(?:skip|skipIf|skipUnless|expectedFailure|xfail)\b|\b[sS]kipTest\b|` +
		`\b__test__\b|\bcollect_ignore\w*|\bload_tests\b|\bpytest_(?:ignore_collect|collection_modifyitems|runtest_makereport|runtest_protocol|runtestloop|pyfunc_call|sessionfinish)\b|\b(?:sys\.exit|os\._exit)\(0?\)`),
	imports: text.Regexp(`(?m)^[ \t]*from \S+ import \([^)]*\)|^[ \t]*(?:from \S+ )?import .*|^if __name__.*|^sys\.path\..*`),
}, {
	extensions: []string{".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts"}, lineComment: "//", blockComments: true, quotes: `"'`, longQuotes: []string{"`"},
	runs:       text.Regexp(`([._-](test|spec)|(^|/)test(-[^/]*)?|(^|/)(test|__tests__)/.*)\.[cm]?[jt]sx?$`),
	test:       text.Regexp("(?m)^[ \\t]*(?:await )?[xf]?(?:it|test|specify)(?:\\.(?:only|skip|todo|concurrent|serial|failing))*(?:\\.each(?:\\((?s:.*?)\\)|`[^`]*`))?\\(\\s*(?:'([^'\\n]*)'|\"([^\"\\n]*)\"|`([^`\\n]*)`|(\\S*))"),
	definition: text.Regexp(`(?m)^[ \t]*(?:export )?(?:default )?(?:async )?(?:function\*? |class |interface |enum )(\w+)|^(?:export )?(?:const|let|var|type) (\w+) *[=:]|^(?:module\.)?exports\.(\w+) *=|^  (?:static )?(?:async )?(\w+)\([^()]*\)(?:: [^{]*)? \{$`),
	off: text.Regexp(`\b(?:it|test|describe|suite|context|t|this)(?:\.\w+)?\.(?:skip|only|todo|failing|fails|fixme|skipIf|runIf)\b|\b(?:xit|xtest|xdescribe|xcontext|fit|fdescribe)\(|` +
		`[{,] *(?:skip|only|todo) *:|\bprocess\.exit\(0?\)`),
	imports: text.Regexp(`(?m)^import [^;'"]*['"][^'"\n]*['"]|^(?:const|let|var) [^;=]*= *require\([^)]*\)|^['"]use strict['"]`),
}, {
	extensions: []string{".rs"}, lineComment: "//", blockComments: true, longQuotes: []string{`"`},
	runs:       text.Regexp(`\.rs$`),
	test:       text.Regexp(`(?m)^[ \t]*#\[(?:\w+::)?(?:test|rstest|test_case)\b[^{]*?fn (\w+)`),
	definition: text.Regexp(`(?m)^[ \t]*(?:pub(?:\([^)]*\))? )?(?:async |const |unsafe )*(?:fn|struct|enum|trait|const|static|type) (\w+)`),
	off:        text.Regexp(`#!?\[(?:ignore|should_panic|cfg_attr\([^\]]*ignore|cfg\((?:[^t]|t[^e])[^\]]*)|\bprocess::exit\(0\)`),
	imports:    text.Regexp(`(?m)^[ \t]*(?:pub )?use [^;]*;`),
	inline:     text.Regexp(`(?m)^[ \t]*#\[(?:cfg\([^\]]*\btest\b[^\]]*\)\]|(?:\w+::)?test\b|cfg\([^\]]*\)\]\s*mod tests?\b)`),
}, {
	extensions: []string{".java", ".kt"}, lineComment: "//", blockComments: true, quotes: `"'`, longQuotes: []string{`"""`},
	runs:       text.Regexp(`(^|/)(Test[^/]*|[^/]*(Test|Tests|TestCase|IT|Spec))\.(java|kt)$`),
	test:       text.Regexp("(?ms)^[ \\t]*@(?:Test|ParameterizedTest|RepeatedTest|TestFactory)\\b.*?(?:void|fun|>) (?:(\\w+)|`([^`\\n]*)`) *\\("),
	definition: text.Regexp(`(?m)\b(?:class|interface|enum|record|object|fun) (\w+)|^[ \t]*(?:(?:public|protected|private|static|final|void) )+(?:[\w<>\[\], .?]+ )?(\w+) *[(=]`),
	off:        text.Regexp(`@(?:[\w.]+\.)?(?:Disabled\w*|Ignore|Enabled\w+)\b|\bassume(?:True|False|That|NotNull)\(|\benabled *= *false|\bSystem\.exit\(0\)|@Test *\( *expected`),
	imports:    text.Regexp(`(?m)^(?:import|package) .*`),
}, {
	extensions: []string{".rb"}, lineComment: "#", quotes: `"'`,
	runs:       text.Regexp(`(_spec|_test|(^|/)test_[^/]*)\.rb$`),
	test:       text.Regexp(`(?m)^[ \t]*(?:def (test_\w+)|[xf]?(?:it|specify|test|scenario)[ (]+(?:'([^'\n]*)'|"([^"\n]*)"|(\{.*)))`),
	definition: text.Regexp(`(?m)^[ \t]*(?:def (?:self\.)?(\w+)|(?:class|module) (\w+)|([A-Z]\w*) *=)`),
	off:        text.Regexp(`(?m)^[ \t]*(?:skip|pending|xit|xspecify|xdescribe|xcontext|fit|fdescribe|fcontext)\b|\b(?:skip|focus|pending): |, *:(?:skip|focus|pending)\b|\bfilter_run\w*|\bexclu(?:de|sion)_\w+|\bexit!?[ (]0`),
	imports:    text.Regexp(`(?m)^[ \t]*require(?:_relative)?\b.*`),
}, {
	extensions: []string{".cs"}, lineComment: "//", blockComments: true, quotes: `"'`, longQuotes: []string{`"""`},
	runs:       text.Regexp(`\.cs$`),
	test:       text.Regexp(`(?ms)^[ \t]*\[(?:Fact|Theory|Test|TestCase|TestMethod|DataTestMethod)\b.*?public (?:static |async )*(?:void|Task) (\w+) *\(`),
	definition: text.Regexp(`(?m)\b(?:class|interface|enum|record|struct) (\w+)|^[ \t]*(?:(?:public|protected|private|internal|static|const|async) )+(?:[\w<>\[\], .?]+ )?(\w+) *[({=]`),
	off:        text.Regexp(`\bSkip *=|[\[,] *(?:Ignore|Explicit)\b|\bAssert\.(?:Ignore|Inconclusive|Pass|Skip\w*)\(|\bSkip\.If\w*\(|#if\b`),
	imports:    text.Regexp(`(?m)^(?:using|namespace) [^({\n]*`),
}, {
	extensions: []string{".sh", ".bash", ".bats"}, lineComment: "#", longQuotes: []string{`"`, `'`}, brackets: true,
	runs:       text.Regexp(`\.bats$|(^|/)(test[^/]*|[^/]*[_.-]test|tests?/[^/]*)\.(ba)?sh$`),
	test:       text.Regexp(`(?m)^[ \t]*(?:@test +(?:"([^"\n]*)"|'([^'\n]*)')|(?:function +)?(test\w+) *\(\))`),
	definition: text.Regexp(`(?m)^[ \t]*(?:function +(\w+)|(\w+) *\(\))`),
	off:        text.Regexp(`(?m)^[ \t]*(?:skip|startSkipping|exit 0|set \+e)\b|\|\| *(?:true|:)\s`),
	imports:    text.Regexp(`(?m)^[ \t]*(?:source|\.|load) .*`),
}}

func languageOf(file string) *language {
	extension := strings.ToLower(path.Ext(file))
	for _, l := range languages {
		if slices.Contains(l.extensions, extension) {
			return l
		}
	}
	return nil
}

const testSupport = `_?test[_-]?(?:[uU]til|[hH]elper|[sS]upport|[kK]it|[tT]ool)s?`

// The path conventions, which hold for every language.
var (
	testDirs  = text.Regexp(`(?i)(^|/)(tests?|specs?|__tests__|__mocks__|__snapshots__|testdata|test[_-]data|fixtures?|__fixtures__|[^/]*\.\w*tests?|` + testSupport + `)/`)
	testFiles = text.Regexp(`(^|/)((test[_-][^/]*|[^/]*[._-](test|spec)s?|[^/]*[a-z0-9](Test|Tests)|tests?)\.\w+|conftest\.py|(` + testSupport + `|setupTests)\.\w+|[^/]*\.(snap|golden|bats|ambr))$`)
	// dataDirs hold what tests read, however much it looks like source. A product may
	// have a package by one of the names in likelyDataDirs.
	dataDirs       = text.Regexp(`(^|/)(testdata|test[_-]data|__snapshots__)/`)
	likelyDataDirs = text.Regexp(`(^|/)(golden|snapshots)/`)
	// hiddenDirs are those that runners do not enter.
	hiddenDirs = text.Regexp(`(^|/)(\.[^/.][^/]*|_[^_/][^/]*|node_modules|vendor|build|dist|venv)/`)
	prose      = text.Regexp(`(?i)\.(md|markdown|rst|adoc)$|(^|/)(LICENSE|CHANGELOG|README)[^/]*$`)
)

// IsMaterial reports whether a file is a test, or something that tests use.
func (g *Guard) IsMaterial(file string) bool {
	return g.tests.Covers(file) || IsTestByName(file) && !g.isSpecification(file)
}

// namesSpecification matches what may be tests, or code about a specification, as api_spec.py is.
var namesSpecification, groupsTests = text.Regexp(`[_-]specs?\.\w+$`), text.Regexp(`\b(describe|Describe|shared_examples\w*|tape?|test|should|assert\w*|expect)\b`)

// isSpecification reports whether only such a name speaks for a test: the file had no sign of one, and other code used it.
func (g *Guard) isSpecification(file string) bool {
	l := languageOf(file)
	if l == nil || !namesSpecification().MatchString(file) || IsTestByName(namesSpecification().ReplaceAllString(file, path.Ext(file))) {
		return false
	}
	content, existed := g.project.Before(file)
	if !existed || l.test().MatchString(content) || groupsTests().MatchString(l.lex(content).bare) {
		return false
	}
	name := strings.TrimSuffix(path.Base(file), path.Ext(file))
	return path.Ext(file) == ".go" || slices.ContainsFunc(g.project.Search(name), func(user File) bool {
		before, _ := g.project.Before(user.Path)
		return languageOf(user.Path) == l && !IsTestByName(user.Path) && strings.Contains(before, name)
	})
}

// IsTestByName reports whether the path conventions make a file test material.
func IsTestByName(file string) bool {
	upper := strings.ToUpper(file)
	return slices.ContainsFunc(testHints, func(hint string) bool { return strings.Contains(upper, hint) }) && followsTestConvention(file)
}

// testHints has a part of every name in the conventions. The ranking asks about each tracked
// file, and the patterns are too slow for that.
var testHints = []string{"TEST", "SPEC", "__MOC", "SNAP", "FIXTURE", "GOLDEN", "BATS", "AMBR"}

func followsTestConvention(file string) bool {
	return isData(file) && path.Base(file) != "README.md" || !prose().MatchString(file) && (testDirs().MatchString(file) || testFiles().MatchString(file))
}

// isData reports whether a file is something that tests read.
func isData(file string) bool {
	return dataDirs().MatchString(file) ||
		likelyDataDirs().MatchString(file) && (languageOf(file) == nil || strings.HasPrefix(path.Base(file), "snap_") || testDirs().MatchString(file) && !testFiles().MatchString(file))
}

// goPlatforms matches the file names that Go builds for one platform only.
var goPlatforms = text.Regexp(`_(windows|plan9|js|wasm|wasip1|aix|solaris|illumos|android|ios|dragonfly|(free|net|open)bsd|zos|386|arm|s390x|mips\w*|ppc64\w*|riscv64|loong64)_test\.go$`)

// seenByRunner reports whether the runner would look for tests in a file.
func (g *Guard) seenByRunner(l *language, file string) bool {
	return (l.runs().MatchString(file) || g.tests.Covers(file)) && !hiddenDirs().MatchString(file) && !goPlatforms().MatchString(file)
}

// IsSource reports whether a file is in one of the languages of the table.
func IsSource(file string) bool { return languageOf(file) != nil }
