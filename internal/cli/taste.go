package cli

import "fmt"

func taste(in *invocation) error {
	w, err := in.workplace()
	if err != nil {
		return err
	}
	path, err := in.tasteFile(w)
	if err != nil {
		return err
	}
	in.loadTaste(w) // Only for its warning.
	if err := ensureTaste(path); err != nil {
		return err
	}
	in.say(in.Stdout, "%s", path)
	return nil
}

func (in *invocation) tasteFile(w *workplace) (string, error) {
	if in.global {
		return w.home.GlobalTaste(), nil
	}
	path, err := in.projectTaste(w)
	if err == nil && path == "" {
		err = fmt.Errorf("%s is not a registered project; run `%s init` there, or use --global", w.dir, program)
	}
	return path, err
}
