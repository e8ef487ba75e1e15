package loop

import (
	"path/filepath"

	"continuous-refactoring/internal/disk"
	"continuous-refactoring/internal/target"
	"continuous-refactoring/prompt"
)

// variants is variants.json, which shows how a scope was chosen.
type variants struct {
	Target struct {
		Description string            `json:"description"`
		Files       []string          `json:"files"`
		Provenance  target.Provenance `json:"provenance"`
	} `json:"target"`
	BypassReason *string            `json:"bypass_reason"`
	Candidates   []prompt.Candidate `json:"candidates"`
	Selection    *variantsSelection `json:"selection,omitempty"`
}

type variantsSelection struct {
	Kind   string `json:"kind"`
	Reason string `json:"reason"`
}

func saveVariants(dir string, t target.Target, candidates []prompt.Candidate, chosen prompt.Verdict) error {
	v := variants{Candidates: candidates, Selection: &variantsSelection{chosen.Word, chosen.Reason}}
	v.Target.Description, v.Target.Files, v.Target.Provenance = t.Description, append([]string{}, t.Files...), t.Provenance
	if len(t.Files) != 1 {
		v.BypassReason, v.Selection = disk.Nullable("only a target of one file is widened"), nil
	}
	return disk.WriteJSON(filepath.Join(dir, "variants.json"), v)
}
