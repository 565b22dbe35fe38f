package programs

import (
	"archive/zip"
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
)

// ReleasedCommit is the last release: the one that this clone must stay compatible with.
const ReleasedCommit = "6f36806895c69450d60329c34856f3238ccf68cd"

// Release is a commit of Tenantry, built in the user's cache folder.
type Release struct {
	// Source holds the commit's files.
	Source string
	// Manager and CLI are the paths of its programs.
	Manager, CLI string
}

// BuildRelease builds ReleasedCommit from this clone's Git history, unless the cache has it.
func BuildRelease(ctx context.Context, progress io.Writer) (Release, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return Release{}, fmt.Errorf("finding a folder for the release: %w", err)
	}
	dir := filepath.Join(cache, "tenantry", "release-"+ReleasedCommit[:12])
	release := Release{Source: filepath.Join(dir, "source"), Manager: filepath.Join(dir, "manager"), CLI: filepath.Join(dir, "tenantry")}
	if err := fill(release.Source, func(draft string) error { return export(ctx, Root(), ReleasedCommit, draft) }); err != nil {
		return Release{}, err
	}
	for path, pkg := range map[string]string{release.Manager: ".", release.CLI: "./cmd/tenantry"} {
		err := fill(path, func(draft string) error {
			fmt.Fprintf(progress, "Building %s. This happens once.\n", path)
			_, err := run(ctx, release.Source, nil, "go", "build", "-buildvcs=false", "-ldflags", "-s -w", "-o", draft, pkg)
			return err
		})
		if err != nil {
			return Release{}, err
		}
	}
	return release, nil
}

// export writes the files of one of a repository's commits into dir.
func export(ctx context.Context, repository, commit, dir string) error {
	archive, err := run(ctx, repository, nil, "git", "archive", "--format=zip", "-0", commit)
	if err != nil {
		return fmt.Errorf("the released commit %.7s is not in the Git history of %s: in a shallow clone, run `git fetch --unshallow`\n%w", commit, repository, err)
	}
	files, err := zip.NewReader(bytes.NewReader(archive), int64(len(archive)))
	if err != nil {
		return fmt.Errorf("reading the archive of commit %.7s: %w", commit, err)
	}
	return os.CopyFS(dir, files)
}
