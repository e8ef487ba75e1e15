package compare

import (
	"slices"
	"strings"

	"continuous-refactoring/internal/source"
	"continuous-refactoring/internal/text"
)

// This file finds the options and other keys that code reads, and no test passed.

var (
	// optionRead matches a read from any object that is named for its options.
	optionRead = text.Regexp(`(?i)\b_?(?:opts?|options|config|settings)\??\.([a-z]\w*)\b[^(]`)
	// optionList matches braces that have options in them: defaults, or a pattern that takes them apart.
	optionList   = text.Regexp(`(?i)(?:defaults?\w* *= *(?:Object\.freeze\()?|assign\((?:\{\}, *)?)\{([^{}]*)\}|\{([^{}]*)(?:\.\.\.(?:opts?|options)\b[^{}]*\}|\} *= *(?:this\._?)?(?:opts?|options|config|settings)\b)`)
	listedOption = text.Regexp(`(?m)(?:^|,)\s*['"]?([a-zA-Z]\w*)['"]? *(?:[:=] *('[^'\n]*'|"[^"\n]*"|[^,\n]*))?`)
	// fallback matches the last of a row of alternatives, or what a missing option is set to.
	fallback     = text.Regexp(`§(?: *(?:\|\||\?\?) *[\w$.§]+)* *(?:\|\||\?\?) *('[^'\n]*'|"[^"\n]*"|[\w.]+)|undefined['"]? *\? *('[^'\n]*'|"[^"\n]*"|[\w.]+) *: *§|§ *(?::|if [^\n]* else) *('[^'\n]*'|"[^"\n]*"|[\w.]+)`)
	keywordRead  = text.Regexp(`\b(kw(?:args|ds)?|opts|options)(?:\[|\.(?:get|pop)\()['"](\w+)['"]`)
	keyRead      = text.Regexp(`§\??\.([a-zA-Z]\w*)\b|§\[['"](\w+)['"]\]`)
	comparedText = text.Regexp(`§ *[=!]==? *['"]([\w-]*)['"]`)
	isFlag       = text.Regexp(`(if \( ?|&& |\|\| |!)§ *(\)|&&|\|\|)|\b(if|and|or|not) § *(:|and |or )|§ \? [^§]*$`)
)

// addOptions takes a map of them, and how its parameter is used.
func (in inference) addOptions(s *shape, u usage) {
	u = u.withKeysAsFields()
	code := strings.ReplaceAll(string(u), "§", "options")
	for _, m := range fieldRead().FindAllStringSubmatch(string(u), -1) {
		s.addOption(m[1], "", usageIn(code, "."+m[1]))
	}
	if in.language == source.Python && in.entry.weight > 0 {
		// They are handed on whole, and the changed code may be far from the function that took them.
		for _, m := range keywordRead().FindAllStringSubmatch(in.edits.before, -1) {
			far := usageIn(in.edits.before, m[1]).withKeysAsFields()
			s.addOption(m[2], "", usageIn(strings.ReplaceAll(string(far), "§", "options"), "."+m[2]))
		}
	}
	if in.language != source.JavaScript || in.entry.function == nil {
		return
	}
	// They are often merged with defaults, kept in a field, and read far from there.
	code = in.entry.function.File.Content
	const most = 200
	for _, list := range optionList().FindAllStringSubmatch(code, most) {
		for _, m := range listedOption().FindAllStringSubmatch(list[1]+list[2], most) {
			s.addOption(m[1], strings.TrimSpace(m[2]), usageIn(code, "."+m[1])+usageIn(code, m[1]))
		}
	}
	for _, m := range optionRead().FindAllStringSubmatch(code, most) {
		s.addOption(m[1], "", usageIn(code, "."+m[1]))
	}
}

var keyInBrackets, keyAskedFor = text.Regexp(`§\[['"](\w+)['"]\]|§\.(?:get|pop)\(['"](\w+)['"](?:, None)?\)`), text.Regexp(`§\.(?:get|pop|setdefault)\(['"](\w+)['"], *([^(),]+)\)`)

// withKeysAsFields writes each read of a key with a dot, and its default as an alternative.
func (u usage) withKeysAsFields() usage {
	return usage(keyAskedFor().ReplaceAllString(keyInBrackets().ReplaceAllString(string(u), "§.$1$2 "), "§.$1 || $2 "))
}

// addKeys takes a map that is no options, and the union that it is in. What the function hands on to
// itself from under a key is another such.
func (in inference) addKeys(s, whole *shape, u usage) {
	for _, m := range keyRead().FindAllStringSubmatch(string(u), -1) {
		name := m[1] + m[2]
		if in.language == source.Python && m[1] != "" || slices.Contains(s.keysRead, name) {
			continue
		}
		s.keysRead = append(s.keysRead, name)
		if again := nameOf(in.entry.function) + "(§" + m[0][len("§"):]; s.field(name) == nil && strings.Contains(string(u), again) {
			inner := either(strings.Contains(string(u), again+"["), union(&shape{Kind: listKind, elem: whole}), whole)
			s.Fields = append(s.Fields, &field{Name: name, shape: inner})
		} else if m[1] != "" && name != "length" {
			s.addOption(name, "", usageIn(strings.ReplaceAll(string(u), "§", "whole"), "."+name))
		}
	}
}

// addOption takes the code of its default, or "". It leaves out one whose type nothing shows.
func (s *shape) addOption(name, byDefault string, used usage) {
	if m := fallback().FindStringSubmatch(string(used)); m != nil && byDefault == "" {
		byDefault = m[1] + m[2] + m[3]
	}
	f, sample := s.field(name), literalValue(byDefault)
	if f != nil {
		if sample != nil {
			f.shape.learn(*sample)
		}
		return
	}
	f = &field{Name: name, shape: union()}
	switch needed, handled := used.needed(), used.handled(source.JavaScript); {
	case sample != nil:
		f.shape.learn(*sample)
	case needed != nil:
		needed.Orders = ordering().MatchString(name)
		for _, m := range either(needed.Kind == textKind, comparedText().FindAllStringSubmatch(string(used), -1), nil) {
			needed.Samples = append(needed.Samples, textValue(m[1]))
		}
		f.shape.allow(needed)
	case used.has(typeTest) && handled != nil:
		f.shape.options = handled
	case used.has(isFlag):
		f.shape.allow(&shape{Kind: boolKind})
	default:
		return
	}
	s.Fields = append(s.Fields, f)
}

// literalValue gives nil for code that is no plain boolean, number or text.
func literalValue(code string) *value {
	switch {
	case constants[code].Kind == boolKind:
		return &value{Kind: boolKind, Text: constants[code].Text}
	case numberText().MatchString(code):
		return &value{Kind: intKind, Text: code}
	case len(code) > 1 && strings.ContainsAny(code[:1], `"'`) && code[0] == code[len(code)-1]:
		if inner := strings.NewReplacer(`\n`, "\n", `\r`, "\r", `\t`, "\t").Replace(code[1 : len(code)-1]); !strings.Contains(inner, `\`) {
			return &value{Kind: textKind, Text: inner}
		}
	}
	return nil
}
