package addons

import (
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/provider/overrides"
)

var (
	shells        = []string{"sh", "ash", "bash", "dash", "zsh"}
	initProcesses = []string{"tini", "tini-static", "dumb-init", "catatonit"}
	// takesOptionName is true of a shell's flags before a word such as pipefail.
	takesOptionName = regexp.MustCompile(`^[-+][a-zA-Z]*[oO]$`)
	// scriptFlag is -c, alone or among other short flags.
	scriptFlag = regexp.MustCompile(`^-[a-z]*c[a-z]*$`)
	digits     = regexp.MustCompile(`\d+`)
	passesArgs = regexp.MustCompile(`\$\{?[@*]`)
	readsName  = regexp.MustCompile(`\$\{?0`)
)

func isShell(word string) bool { return slices.Contains(shells, path.Base(word)) }

func isWrapper(word string) bool {
	return isShell(word) || slices.Contains(initProcesses, path.Base(word))
}

// scriptIndex returns the place in a command line of the script that a shell runs by -c, or -1.
func scriptIndex(line []string) int {
	shell := slices.IndexFunc(line, isShell)
	if shell < 0 {
		return -1
	}
	hasScript := false
	for i := shell + 1; i < len(line); i++ {
		word := line[i]
		if !strings.HasPrefix(word, "-") && !strings.HasPrefix(word, "+") {
			if hasScript {
				return i
			}
			return -1 // It is a script's file, and what follows is not for the shell.
		}
		hasScript = hasScript || scriptFlag.MatchString(word)
		if takesOptionName.MatchString(word) {
			i++
		}
	}
	return -1
}

// runsScript reports whether the container is a shell whose script never looks at further args.
func runsScript(c *corev1.Container) bool {
	line := slices.Concat(c.Command, c.Args)
	return scriptIndex(line) >= 0 && !slices.ContainsFunc(line, passesArgs.MatchString)
}

// setFlag changes a flag where it stands, in command or in args, and otherwise adds it to args.
func setFlag(c *corev1.Container, arg v1alpha1.Arg) {
	isFlag := func(word string) bool {
		name, _, _ := strings.Cut(word, "=")
		return name == "-"+arg.Name || name == "--"+arg.Name
	}
	found := false
	for _, words := range []*[]string{&c.Command, &c.Args} {
		if i := slices.IndexFunc(*words, isFlag); i >= 0 {
			*words = slices.Concat((*words)[:i], overrides.Args((*words)[i:], []v1alpha1.Arg{arg}))
			found = true
		}
	}
	if !found {
		addFlag(c, arg)
	}
}

// addFlag gives a new flag to the program, and not to a shell or an init process that starts it.
func addFlag(c *corev1.Container, arg v1alpha1.Arg) {
	line := slices.Concat(c.Command, c.Args)
	// own is where the program's own words begin.
	own := 0
	if script := scriptIndex(line); script >= 0 {
		// The first word after a script is its $0, which "$@" leaves out.
		if script == len(line)-1 && !readsName.MatchString(line[script]) {
			c.Args = append(slices.Clip(c.Args), "sh")
		}
		own = script + 2
	} else if end := slices.Index(line, "--"); end >= 0 && slices.ContainsFunc(line[:end], isWrapper) {
		own = end + 1
	}
	start := min(max(0, own-len(c.Command)), len(c.Args))
	c.Args = slices.Concat(c.Args[:start], overrides.Args(c.Args[start:], []v1alpha1.Arg{arg}))
}

// setWholeFlag is setFlag for the platform's own "--name=value", which keeps its dashes and may use $(POD_IP).
func setWholeFlag(c *corev1.Container, flag string) {
	const marker = "\x00" // No real arg can contain it.
	setFlag(c, v1alpha1.Arg{Name: flagName(flag), Value: marker})
	for _, words := range [][]string{c.Command, c.Args} {
		for i, word := range words {
			if strings.HasSuffix(word, marker) {
				words[i] = flag
			}
		}
	}
}

// setsPort reports whether the container already has the port's flag or variable, with the port's number in its value.
func setsPort(c *corev1.Container, how v1alpha1.MovablePort) bool {
	hasNumber := func(value string) bool {
		return slices.Contains(digits.FindAllString(value, -1), strconv.Itoa(int(how.Port)))
	}
	if how.Arg == "" {
		return slices.ContainsFunc(c.Env, func(v corev1.EnvVar) bool { return v.Name == how.Env && hasNumber(v.Value) })
	}
	words := slices.Concat(c.Command, c.Args)
	for i, word := range words {
		if !strings.HasPrefix(word, "-") || flagName(word) != flagName(how.Arg) {
			continue
		}
		_, value, hasValue := strings.Cut(word, "=")
		if !hasValue && i+1 < len(words) {
			value = words[i+1]
		}
		for _, variable := range c.Env {
			value = strings.ReplaceAll(value, "$("+variable.Name+")", variable.Value)
		}
		if hasNumber(value) {
			return true
		}
	}
	return false
}

func flagName(flag string) string {
	name, _, _ := strings.Cut(strings.TrimLeft(flag, "-"), "=")
	return name
}
