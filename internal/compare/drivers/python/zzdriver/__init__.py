"""The parts of the driver, under a name that no project has for a module of its own."""
