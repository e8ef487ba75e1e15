package migration

import (
	"time"

	"continuous-refactoring/agent"
	"continuous-refactoring/internal/disk"
)

const (
	deferral = 6 * time.Hour
	// longestSleep is how long wake_up_on can hold an untouched migration back.
	longestSleep = 7 * 24 * time.Hour
)

// NotBefore gives the time from which the timers let the migration run, or the
// zero time. maxEffort is the run's cap.
func (m *Manifest) NotBefore(maxEffort agent.Effort) time.Time {
	cooldown, _ := disk.ParseTimestamp(m.CooldownUntil)
	wake, _ := disk.ParseTimestamp(m.WakeUpOn)
	touched, _ := disk.ParseTimestamp(m.LastTouch)
	// The Python tool sets both timers when it defers, and by that gap they can
	// be told from a person's. It meant six hours, and it deferred for effort in
	// the same way, so such a phase gets one early check.
	if gap := wake.Sub(cooldown); !cooldown.IsZero() && (gap-(longestSleep-deferral)).Abs() < time.Minute {
		if phase := m.Current(); phase != nil && phase.RequiredEffort != "" && maxEffort != "" && !phase.RequiredEffort.Above(maxEffort) {
			return time.Time{}
		}
		return cooldown
	}
	if stale := touched.Add(longestSleep); stale.Before(wake) {
		wake = stale
	}
	if wake.After(cooldown) {
		return wake
	}
	return cooldown
}

// Defer holds the migration back for six hours.
//
// Deprecated: Only the driver should change a migration. Use loop.Amend.
func (m *Manifest) Defer(now time.Time) {
	m.Wake(now.UTC())
	m.CooldownUntil = disk.Timestamp(now.UTC().Add(deferral))
}

// Wake clears both timers.
//
// Deprecated: Only the driver should change a migration. Use loop.Amend.
func (m *Manifest) Wake(now time.Time) {
	m.LastTouch, m.WakeUpOn, m.CooldownUntil = disk.Timestamp(now), "", ""
}

// Release clears the review fields and both timers.
//
// Deprecated: Only the driver should change a migration. Use loop.Amend.
func (m *Manifest) Release(now time.Time) {
	m.Wake(now)
	m.AwaitingReview, m.ReviewReason = false, ""
}

// CompletePhase marks the current phase done, and moves on to the next that is not.
//
// Deprecated: Only the driver should change a migration. Use loop.Amend.
func (m *Manifest) CompletePhase(now time.Time) {
	m.Release(now)
	i := m.cursor()
	m.Phases[i].Done = true
	for _, next := range m.Phases[i:] {
		if !next.Done {
			m.CurrentPhase = next.Name
			return
		}
	}
	m.CurrentPhase, m.Status = "", Done
}
