package text

// Tail is a writer that keeps only the last Limit bytes it was given.
type Tail struct {
	Limit int
	kept  []byte
}

func (t *Tail) Write(p []byte) (int, error) {
	t.kept = append(t.kept, p[max(0, len(p)-t.Limit):]...)
	if len(t.kept) > 2*t.Limit {
		t.kept = t.kept[:copy(t.kept, t.kept[len(t.kept)-t.Limit:])]
	}
	return len(p), nil
}

func (t *Tail) String() string {
	return string(t.kept[max(0, len(t.kept)-t.Limit):])
}
