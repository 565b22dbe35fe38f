// Command release writes Tenantry's release files: what clusterctl installs, the templates, the command line and
// the manager's image. It needs Go alone: no daemon and no base image. It imports nothing of Tenantry's.
package main

import (
	"flag"
	"fmt"
	"os"
	"strings"
)

// options are what a release is made from.
type options struct {
	root      string
	version   string
	image     string
	platforms []string
	trimPath  bool
}

func main() {
	var o options
	flag.StringVar(&o.root, "root", "..", "the checkout")
	flag.StringVar(&o.version, "version", "", "the version, such as v0.2.0")
	flag.StringVar(&o.image, "image", "", "the manager's image, without a tag")
	flag.BoolVar(&o.trimPath, "trimpath", true, "keep this machine's paths out of the programs")
	platforms := flag.String("platforms", "", "OS/ARCH pairs, separated by spaces; the image is built for those of Linux")
	out := flag.String("out", "", "the folder to write to")
	flag.Parse()
	o.platforms = strings.Fields(*platforms)

	if err := run(o, *out); err != nil {
		fmt.Fprintln(os.Stderr, "release:", err)
		os.Exit(1)
	}
}

// run makes everything before it writes anything, so that a failed build leaves no half of a release.
func run(o options, out string) error {
	if err := o.validate(); err != nil {
		return err
	}
	release := files{}
	for _, add := range []func(options, files) error{addManifests, addCommandLine, addImage} {
		if err := add(o, release); err != nil {
			return err
		}
	}
	release.addChecksums()
	// clusterctl reads a repository on disk only in this layout.
	for _, name := range []string{componentsFile, metadataFile} {
		release["addon-tenantry/"+o.version+"/"+name] = release[name]
	}
	return release.write(out)
}
