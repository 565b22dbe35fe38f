package injection

import (
	"regexp"
	"slices"
	"strings"
)

// rule is one way in which a provider would read a value as more, or less, than text.
type rule struct {
	appliesTo func(stringField) bool
	isBroken  func(text, value string) bool
	// alsoAlone repeats the check without the other values, where two bad ones could hide each other.
	alsoAlone bool
	// trustsEscaping skips the rule for a value that a patch has quoted or indented.
	trustsEscaping bool
	// advice continues the sentence "the profile puts it into FIELD, which ...".
	advice string
}

const (
	wordPattern             = `[A-Za-z0-9][\w./-]*`
	templateAdvice          = "is run as a Jinja or Go template: leave out {{, {% and {#, and all punctuation within the profile's own tags"
	trailingBlankLineAdvice = "cannot keep blank lines at the end of a value: remove them"

	// kubeadmSpec is the path to a KubeadmConfigSpec, in a control plane, a bootstrap template or a MachinePool's bootstrap config.
	kubeadmSpec = `^Kubeadm(ControlPlane spec\.kubeadmConfigSpec|ConfigTemplate spec\.template\.spec|Config spec)\.`
	// unquotedFields are pasted into YAML as they are, by Cluster API's templates for cloud-init and for Ignition.
	unquotedFields = kubeadmSpec + `(users\.\w+|ntp\.servers|mounts|diskSetup\..*|files\.(path|owner))$`
	// shellFields are lines of a shell script, or are joined into one.
	shellFields = `Commands$|^K0sWorkerConfig(Template)? .*\.args$|^K0smotronControlPlane spec\.controlPlaneFlags$`
)

var (
	word              = regexp.MustCompile(`^` + wordPattern + `$`)
	wordList          = regexp.MustCompile(`^` + wordPattern + `((, ?|:)` + wordPattern + `)*$`)
	trailingBlankLine = regexp.MustCompile(`(^|\n)\n$`)

	// notAString matches the plain scalars that YAML 1.1 reads as null, a boolean, a number, a date or a special key.
	notAString = regexp.MustCompile(`(?i)^(~|null|y|n|yes|no|on|off|true|false|=|<<|[-+]?(\.inf|\.nan|0[box][0-9a-f_]+|` +
		`[._]*\d[\d_]*(:[0-5]?\d)*(\.[\d_]*)?(e[-+]?[\d_]+)?)|\d{4}-\d\d?-\d\d?([t ].*)?)$`)
	tagOpenings = []string{"{{", "{%", "{#"}
	decimal     = regexp.MustCompile(`^(0|[1-9]\d{0,8})$`)

	isNumericField = in(kubeadmSpec + `(mounts|diskSetup\.filesystems\.partition|diskSetup\.partitions\.diskLayout\..*|users\.primaryGroup)$`)
	isUnquoted     = in(unquotedFields)
	isFileContent  = in(`\.files\.content$`)
	isHelmValues   = in(`\.valuesTemplate$`)
	isShellField   = in(shellFields)
	isDocument     = in(`\.(content|additionalConfig|valuesTemplate)$`)
)

var rules = []rule{
	{
		appliesTo: isTemplate,
		isBroken:  changesTemplate,
		advice:    templateAdvice,
	},
	{
		appliesTo: in(kubeadmSpec + `(files\.content|\w+Commands)$`),
		isBroken:  overlaps(`\r`),
		advice:    "cannot keep a carriage return: end the lines with \\n alone",
	},
	{
		appliesTo: in(kubeadmSpec + `files\.content$`),
		isBroken:  overlaps(`^\n*[ \t]`),
		advice:    "is written as a YAML block: do not start the file with a space or a tab",
	},
	{
		appliesTo: in(kubeadmSpec + `\w+Configuration\.`),
		isBroken:  overlaps(trailingBlankLine.String()),
		advice:    trailingBlankLineAdvice,
	},
	{
		appliesTo: isUnquoted,
		isBroken:  overlaps(`[\t\r\n]|^[-?:]( |$)|^[ ,\[\]{}#&*!|>'"%@` + "`" + `]|:( |$)| #| $`),
		advice:    `is written as YAML without quotes: use one line that starts with a letter, a digit or a slash, has no ": " or " #", and does not end in a colon or a space`,
	},
	{
		// The profile's author has put quotes or brackets around the placeholder.
		appliesTo: func(f stringField) bool { return isUnquoted(f) && strings.IndexAny(f.text, `'"[{`) == 0 },
		isBroken:  overlaps(`['"\\,?\[\]{}]`),
		advice:    "is written as YAML: leave out quotes, backslashes, commas, question marks and brackets",
	},
	{
		appliesTo: func(f stringField) bool { return isUnquoted(f) && (!isNumericField(f) || !decimal.MatchString(f.text)) },
		isBroken:  func(text, _ string) bool { return notAString.MatchString(text) },
		advice:    "is written as YAML without quotes, where it would be a number, a boolean, a date or null: use another value",
	},
	{
		// Ignition also pastes these into systemd units, sudoers and ntp.conf.
		appliesTo: in(kubeadmSpec + `(users\.name|ntp\.servers|mounts|diskSetup\..*)$`),
		isBroken:  overlaps(`[^\w./=:,+-]|^/\W`),
		advice:    "is written into configuration files without quotes: use letters, digits and . _ / = : , + -",
	},
	{
		appliesTo: in(kubeadmSpec + `(users\.groups|files\.(owner|permissions))$`),
		isBroken:  func(text, value string) bool { return text != value || !wordList.MatchString(value) },
		advice:    "is split into names: use letters, digits and . _ -",
	},
	{
		// kubeadm joins the kubelet's flags into one variable of an environment file, which systemd splits again.
		appliesTo: in(kubeadmSpec + `\w+Configuration\.nodeRegistration\.(name|criSocket|kubeletExtraArgs\.\w+)$`),
		isBroken:  overlaps(`[\s\pZ'"\\$` + "`]"),
		advice:    "becomes part of the kubelet's command line: leave out white space, quotes, backslashes and $",
	},
	{
		appliesTo: in(`(?i)(args|flags)(\.|$)`),
		isBroken:  addsPair,
		advice:    "is a flag with a list of key=value pairs: leave out commas",
	},
	{
		appliesTo: in(`^(Kubeadm|Kamaji|Steward)ControlPlane .*\.extra(Args|Envs)(\.value)?$`),
		isBroken:  overlaps(`\$[$(]`),
		advice:    "the kubelet searches for variables: leave out $( and $$",
	},
	{
		appliesTo: in(`^K0smotronControlPlane spec\.k0sConfig\.`),
		isBroken:  overlaps(`[\\[:cntrl:]]|K0SMOTRON_`),
		advice:    "k0smotron passes through a shell script: leave out backslashes, control characters and K0SMOTRON_",
	},
	{
		appliesTo: isShell,
		isBroken:  embedded(changesScript),
		advice:    "a shell runs, and the value would not be one literal there: leave out quotes, white space and the shell's operators",
	},
	{
		appliesTo: func(f stringField) bool {
			looksLikeDocument := strings.Contains(f.text, "\n") || strings.IndexAny(f.text, "{[") == 0
			return !isShell(f) && (isDocument(f) || looksLikeDocument)
		},
		isBroken:       embedded(changesYAML),
		alsoAlone:      true,
		trustsEscaping: true,
		advice:         "is YAML or JSON that the value would change: leave out line breaks, quotes and YAML's punctuation",
	},
	{
		appliesTo:      func(f stringField) bool { return (isFileContent(f) && !isShell(f)) || isHelmValues(f) },
		isBroken:       embedded(leavesLineOrQuotes),
		trustsEscaping: true,
		advice:         "has it within a line of a file: leave out line breaks, and between quotes also that quote and backslashes",
	},
}

// in selects the fields for which "KIND PATH" matches the pattern.
func in(pattern string) func(stringField) bool {
	re := regexp.MustCompile(pattern)
	return func(f stringField) bool { return re.MatchString(f.kind + " " + f.path) }
}

// isTemplate is true of bootstrap data, which cloud-init runs through Jinja, and of a field such as valuesTemplate.
func isTemplate(f stringField) bool {
	return f.isUserData || strings.HasSuffix(f.path, "Template")
}

func isShell(f stringField) bool {
	return isShellField(f) || (isFileContent(f) && shellShebang.MatchString(f.text))
}

// overlaps is broken where the value makes up any part of a match, so that two harmless halves cannot form one.
func overlaps(pattern string) func(text, value string) bool {
	re := regexp.MustCompile(pattern)
	return func(text, value string) bool {
		matches := re.FindAllStringIndex(text, -1)
		return anyOccurrence(text, value, func(start, end int) bool {
			return slices.ContainsFunc(matches, func(match []int) bool { return match[0] < end && start < match[1] })
		})
	}
}

// embedded passes a value that is the whole field: then the profile means the tenant to write that command or file.
func embedded(isBroken func(text, value string) bool) func(text, value string) bool {
	return func(text, value string) bool {
		return strings.TrimRight(text, "\n") != strings.TrimRight(value, "\n") && isBroken(text, value)
	}
}

// changesTemplate is true of a value that opens a Jinja tag, or stands within one.
var changesTemplate = overlaps(`(?s)\{+\{.*?(\}\}|$)|\{%.*?(%\}|$)|\{#.*?(#\}|$)`)

// flagName matches the start of "--name=value".
var flagName = regexp.MustCompile(`^--?[\w.-]+=`)

// addsPair is true of a value that would add a pair to a flag such as node-labels or feature-gates.
func addsPair(text, value string) bool {
	return strings.Contains(value, ",") && anyOccurrence(text, value, func(start, _ int) bool {
		before := flagName.ReplaceAllString(text[:start], "")
		return strings.Contains(before[strings.LastIndex(before, ",")+1:], "=")
	})
}

// leavesLineOrQuotes is the rule for a file of unknown format, such as TOML or a systemd unit. A value that starts a
// line, as a certificate does, may have several.
func leavesLineOrQuotes(text, value string) bool {
	return anyOccurrence(text, value, func(start, _ int) bool {
		before := text[strings.LastIndex(text[:start], "\n")+1 : start]
		for _, quote := range []string{`"`, `'`} {
			if strings.Count(before, quote)%2 == 1 && strings.ContainsAny(value, quote+`\`) {
				return true
			}
		}
		return before != "" && (strings.Contains(value, "\n") || strings.HasSuffix(value, `\`))
	})
}
