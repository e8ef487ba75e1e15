package compare

import "slices"

// This file finds the parameters that take only a few names, such as that of a mode. Any other text makes
// the call fail, and with it all that the program does after it.

// trials are how the calls went that passed a parameter a text which no test does.
type trials struct {
	tried int
	// worked has those texts with which one did not fail, until there are too many for names.
	worked []string
}

const mostNames, longestName = 8, 24

// noteNames takes a step of Python's or JavaScript's. One with several new texts does not tell which is to blame.
func noteNames(s step, failed bool) {
	var only *argument
	for i, a := range s.Args {
		if a.Value.Kind != textKind || a.parameter.shape == nil || a.parameter.Rest || a.parameter.Keywords || slices.Contains(a.parameter.names(), a.Value.Text) {
			continue
		} else if only != nil {
			return
		}
		only = &s.Args[i]
	}
	if only == nil {
		return
	}
	t := &only.parameter.trials
	if t.tried++; !failed && len(t.worked) <= mostNames {
		t.worked = append(t.worked, only.Value.Text)
	}
}

// names gives the texts that are known to do for it, or nil if they are no short words.
func (p *parameter) names() []string {
	option := p.shape.optionFor(textValue(""))
	if option == nil || len(option.Samples) > 4*mostNames || len(p.trials.worked) > mostNames {
		return nil
	}
	names := slices.Clone(p.trials.worked)
	for _, sample := range option.Samples {
		if len(sample.Text) > longestName {
			return nil
		}
		names = append(names, sample.Text)
	}
	return names
}

// withKnownNames mostly puts a name that works in the place of one that will not.
func (g *generator) withKnownNames(p program) program {
	const fewestTries = 60
	for at, s := range p {
		for i, a := range s.Args {
			if a.Value.Kind != textKind || a.parameter.trials.tried < fewestTries || g.chance(12) {
				continue
			}
			if names := a.parameter.names(); len(names) > 0 && !slices.Contains(names, a.Value.Text) {
				p = p.clone()
				p[at].Args[i].Value.Text = pick(g.dice, names)
			}
		}
	}
	return p
}
