package agent

import (
	"errors"
	"testing"
	"time"
)

func TestWhomCodexsWordsBlame(t *testing.T) {
	for message, want := range map[string]FailureKind{
		"stream disconnected before completion: Incomplete response returned, reason: content_filter": Failed,
		"rate limit exceeded: Request too large for the model on tokens per min (TPM)":                Transient,
		"unexpected status 431 Request Header Fields Too Large":                                       Transient,
	} {
		if got := codexFailure(nil, message, time.Time{}).Kind; got != want {
			t.Errorf("%q is %v", message, got)
		}
	}
}

func TestCodexThatCannotStartBlamesNoTarget(t *testing.T) {
	for started, want := range map[bool]FailureKind{false: Unavailable, true: Failed} {
		var failure *Failure
		_, err := (&codexTranscript{started: started}).result(&Failure{Kind: Failed, ExitCode: 1, Reason: "timed out waiting for cloud requirements"})
		if !errors.As(err, &failure) || failure.Kind != want {
			t.Error(started, err)
		}
	}
}
