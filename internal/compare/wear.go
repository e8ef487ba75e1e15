package compare

import (
	"slices"
	"time"
)

// This file tells when the drivers should make way for new ones. One thing that a program leaves behind,
// such as a broken pattern or table, can make all later calls fail alike.

// noteSound takes a program on which the sides agreed, and keeps a short one that a test makes and that works.
func (s *search) noteSound(p program, old []reply) {
	const kept, longest = 4, 4
	isNew := !slices.ContainsFunc(s.sound, func(known program) bool { return len(p) > 0 && known[0].entry == p[0].entry })
	if len(p) > 0 && len(p) <= longest && len(s.sound) < kept && p[0].isTests && isNew && !slices.ContainsFunc(old[:len(p)], reply.fails) {
		s.sound = append(s.sound, p)
	}
}

func (r reply) fails() bool { return r.Failed || r.Misuse || r.died }

// isWornOut is asked after each batch. It says no for as long as a new start would cost much.
func (s *search) isWornOut(b *batch) bool {
	const share = 8
	d := s.drivers[oldSide]
	d.isConfigured = d.isConfigured || slices.ContainsFunc(b.programs, func(p program) bool {
		return slices.ContainsFunc(p, func(s step) bool {
			return s.entry != nil && !s.entry.Borrowed && s.Op != setOp && (s.entry.mayConfigure() || len(s.Args) > 0 && p.usesVariable(s))
		})
	})
	if d.stop == nil || time.Since(d.ready) < share*d.startTook {
		return false
	}
	if s.soundTurn++; d.isConfigured || len(s.sound) == 0 {
		return d.isConfigured
	}
	replies := s.repliesOfBoth(s.sound[s.soundTurn%len(s.sound)])
	return slices.ContainsFunc(replies[oldSide], reply.fails) || s.drivers[newSide].stop == nil
}
