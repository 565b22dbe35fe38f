package manual

import (
	"fmt"
	"regexp"
	"strings"
)

// The roles that a block of commands may name, in a comment such as "# Role: tenantry-tenant".
const (
	RoleViewer       = "tenantry-viewer"
	RoleTenant       = "tenantry-tenant"
	RoleAdmin        = "tenantry-admin"
	RoleClusterAdmin = "cluster-admin"
	// RoleNone is for a command that does not use the management cluster.
	RoleNone = "none"
)

var (
	shellBlock  = regexp.MustCompile("(?ms)^( *)```(sh|console)\n(.*?)^ *```$")
	roleComment = regexp.MustCompile(`^# Role: ([a-z-]+)`)
	clusterTool = regexp.MustCompile(`(^|[|(] *)(kubectl|clusterctl|tenantry) `)
)

// Command is one command of a fenced block of type sh or console.
type Command struct {
	Page string
	Line int
	// Role is the last one that the block named before the command, or empty.
	Role string
	Text string
	// Output is what a console block shows below the command.
	Output string
}

func (c Command) String() string { return fmt.Sprintf("%s:%d", c.Page, c.Line) }

// UsesClusterTool reports whether the command runs kubectl, clusterctl or tenantry.
func (c Command) UsesClusterTool() bool { return clusterTool.MatchString(c.Text) }

// Blocks returns the commands of some pages, block by block.
func Blocks(pages ...string) [][]Command {
	var blocks [][]Command
	for _, page := range pages {
		text := Text(page)
		for _, at := range shellBlock.FindAllStringSubmatchIndex(text, -1) {
			indent, isConsole := text[at[2]:at[3]], text[at[4]:at[5]] == "console"
			next := Command{Page: page, Line: strings.Count(text[:at[0]], "\n") + 1}
			var block []Command
			isContinued := false
			for line := range strings.Lines(text[at[6]:at[7]]) {
				line = strings.TrimPrefix(line, indent)
				next.Line++
				command, hasPrompt := strings.CutPrefix(line, "$ ")
				switch role := roleComment.FindStringSubmatch(line); {
				case role != nil:
					next.Role = role[1]
				case isContinued:
					block[len(block)-1].Text += line
				case hasPrompt, !isConsole && !strings.HasPrefix(line, "#") && line != "\n":
					next.Text = command
					block = append(block, next)
				case isConsole && len(block) > 0:
					block[len(block)-1].Output += line
				}
				isContinued = strings.HasSuffix(line, "\\\n")
			}
			blocks = append(blocks, block)
		}
	}
	return blocks
}
