package cli

import "testing"

func TestASwitchIsSavedAsItsFlagReadsIt(t *testing.T) {
	for typed, want := range map[string]string{"true": "true", "yes": "true", "On": "true", "1": "true", "false": "false", "no": "false", "off": "false"} {
		dir := t.TempDir()
		if err := saveSettings(dir, map[string]string{"sandbox": typed}); err != nil {
			t.Fatal(err)
		}
		saved, err := new(invocation).settingsAt(dir)
		if err != nil {
			t.Fatal(err)
		}
		if got := saved["sandbox"].values[0]; got != want {
			t.Errorf("--sandbox=%s is saved as %s", typed, got)
		}
	}
}
