package compare

import "slices"

// This file lets the parameters of Python and JavaScript learn from one another. Tests give a function
// only the few keys that it looks at, where callers give it whole records.

// shareFields adds to the maps that an entry takes the keys that maps much like them have elsewhere.
func (c *catalogue) shareFields(e *entry) {
	for _, own := range e.maps() {
		known := slices.Clone(own.Fields)
		for _, kin := range c.maps {
			for _, f := range either(kin.hasMostOf(known), kin.Fields, nil) {
				if own.field(f.Name) == nil && len(own.Fields) < mostKnownFields {
					own.Fields = append(own.Fields, &field{Name: f.Name, shape: f.shape})
				}
			}
		}
	}
}

// hasMostOf asks for a key that is a real name too, since any test may make up an `a` or a `foo`.
func (s *shape) hasMostOf(fields []*field) bool {
	const shortestName = 4
	shared := slices.DeleteFunc(slices.Clone(fields), func(f *field) bool { return s.field(f.Name) == nil })
	return 2*len(shared) > len(fields) && slices.ContainsFunc(shared, func(f *field) bool { return len(f.Name) >= shortestName })
}

// maps gives those that an entry takes, by themselves or in a list. Options are each function's own.
func (e *entry) maps() (all []*shape) {
	for _, p := range e.Parameters {
		if p.Keywords || holdsOptions().MatchString(p.Name) {
			continue
		}
		for _, s := range []*shape{p.shape, p.shape.itemsFor("")} {
			if option := s.optionFor(value{Kind: mapKind}); option != nil && len(option.Samples) > 0 {
				all = append(all, option)
			}
		}
	}
	return all
}
