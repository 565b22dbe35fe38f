package cli

import (
	"errors"

	"github.com/spf13/cobra"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"

	"github.com/tenantry-io/tenantry/internal/cli/input"
	"github.com/tenantry-io/tenantry/internal/cli/preview"
	"github.com/tenantry-io/tenantry/internal/pipeline/stall"
)

// maxManifestsMiB is enough for thousands of clusters, and several add-ons of the largest size.
const maxManifestsMiB = 64

// files is the flags -f and -R.
type files struct {
	paths     []string
	recursive bool
	// base are the files before the change. Only plan has that flag.
	base []string
}

func addFiles(cmd *cobra.Command) *files {
	f := &files{}
	cmd.Flags().StringSliceVarP(&f.paths, "filename", "f", nil, "file or folder to read, or - for standard input; repeat for more")
	cmd.Flags().BoolVarP(&f.recursive, "recursive", "R", false, "read the folders within a folder too")
	utilruntime.Must(cmd.MarkFlagFilename("filename", "yaml", "yml", "json"))
	return f
}

// read also treats positional arguments as files: the shell expands -f *.yaml into one flag value and several arguments.
func (f *files) read(cmd *cobra.Command, args []string) ([]input.Object, error) {
	if len(f.paths) == 0 {
		return nil, errors.New("there is nothing to read: pass -f with a file, a folder, or - for standard input")
	}
	return readObjects(cmd, f.reader(), append(f.paths, args...))
}

func (f *files) reader() input.Reader {
	return input.Reader{Recursive: f.recursive, MaxMiB: maxManifestsMiB, AllowsEmptyFolders: len(f.base) > 0}
}

func readObjects(cmd *cobra.Command, reader input.Reader, paths []string) ([]input.Object, error) {
	reader.Stdin = cmd.InOrStdin()
	objects, err := reader.Read(paths)
	if len(objects) > 0 && len(reader.Empty) > 0 {
		warn(cmd, "there is no object in %s", stall.FirstFew(reader.Empty, ", "))
	}
	return objects, err
}

func printWarnings(cmd *cobra.Command, p *preview.Preview) {
	for _, warning := range p.Warnings {
		warn(cmd, "%s", warning)
	}
}
