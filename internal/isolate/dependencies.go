package isolate

import (
	"path/filepath"
	"slices"
	"strings"

	"continuous-refactoring/internal/disk"
	"continuous-refactoring/internal/git"
)

// isDependency reports whether something that git ignores was put there by an
// installer. The rest, such as .env, stays with the user.
func isDependency(path string) bool {
	has := func(name string) bool { return disk.Exists(filepath.Join(path, name)) }
	switch name := filepath.Base(path); {
	case name == "node_modules", strings.HasPrefix(name, ".pnp."), filepath.Base(filepath.Dir(path)) == ".yarn":
		return true
	case name == "vendor":
		return has("modules.txt") || has("autoload.php")
	case strings.HasSuffix(name, ".egg-info"): // An editable install leaves these beside the code.
		return true
	case name == "_version.py", name == "version.py", strings.HasSuffix(name, ".so") && (strings.Contains(name, ".cpython-") || strings.Contains(name, ".abi3.")):
		return true
	}
	return has("pyvenv.cfg")
}

// Dependencies picks those that are installed in a checkout out of what git ignores there.
func Dependencies(c *git.Checkout, ignored []string) (paths []string) {
	for _, path := range ignored {
		// One is listed by its content if only that is ignored, as by a virtual environment itself or by node_modules/*.
		if path = filepath.Clean(path); filepath.Base(path) == "pyvenv.cfg" || filepath.Base(filepath.Dir(path)) == "node_modules" {
			path = filepath.Dir(path)
		}
		if path != "." && !slices.Contains(paths, path) && isDependency(c.Path(path)) {
			paths = append(paths, path)
		}
	}
	return paths
}

// bringDependencies copies them to the checkout at root. A link would make the tests
// run the user's code, and a hard link would let writes through.
func bringDependencies(users *git.Checkout, root string) ([]string, error) {
	ignored, err := users.Index.Ignored()
	if err != nil {
		return nil, err
	}
	paths := slices.DeleteFunc(Dependencies(users, ignored), func(path string) bool {
		return disk.Exists(filepath.Join(root, path)) || !disk.IsDir(filepath.Join(root, filepath.Dir(path)))
	})
	c := newCopier(users.Root, root)
	for _, path := range paths {
		c.copy(path)
	}
	return paths, c.wait()
}
