package agent

import "context"

// Health is what a CLI says of itself, without a model being called.
type Health struct {
	Version string
	// LoggedIn is false also for a codex that works through a custom provider.
	LoggedIn bool
	// ReadOnlyWorks is false for a codex whose sandbox cannot start here.
	ReadOnlyWorks bool
}

// Diagnose asks the CLI about itself. A plain command is not run.
func (c *CLI) Diagnose(ctx context.Context) (Health, error) {
	health := Health{LoggedIn: true, ReadOnlyWorks: true}
	if c.options.Name == "command" {
		return health, nil
	}
	var err error
	if health.Version, err = c.ask(ctx, "--version"); err != nil {
		return health, err
	}
	if c.options.Name == "opencode" {
		health.LoggedIn = c.opencodeHasProvider(ctx)
		return health, nil
	}
	login := "auth"
	if c.options.Name == "codex" {
		login, health.ReadOnlyWorks = "login", c.sandboxWorks(ctx)
	}
	_, loggedOut := c.ask(ctx, login, "status")
	health.LoggedIn = loggedOut == nil
	return health, nil
}
