"""The parts of the probe, under a name that no project has for a module of its own."""
