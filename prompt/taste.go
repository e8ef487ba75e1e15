package prompt

// Taste asks an agent to write a taste file with a person. The answer is that
// file, and its digest in DoneFile.
type Taste struct {
	// Mode is "interview", "refine" or "upgrade".
	Mode           string
	File, DoneFile string
	// Text is the taste so far, and Version that of its header, or 0.
	Text    string
	Version int
	// Lessons are the project's changes that people reverted, with their reasons.
	Lessons []string
}

func (p Taste) String() string { return render("write-taste", p) }
