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

const (
	// ReleasedCommit is the last release: the one that this clone must stay compatible with.
	ReleasedCommit = "00d7a103eca6699d2bca8092996cefca0deae674"
	// firstCommit is the first release. What it stored must still open.
	firstCommit = "6f36806895c69450d60329c34856f3238ccf68cd"
)

// Release is a commit of Tenantry, built in the user's cache folder.
type Release struct {
	// Source holds the commit's files.
	Source string
	// Manager and CLI are the paths of its programs.
	Manager, CLI string
}

// BuildRelease builds ReleasedCommit from this clone's Git history, unless the cache has it.
func BuildRelease(ctx context.Context, progress io.Writer) (Release, error) {
	release, err := buildManagerOf(ctx, ReleasedCommit, progress)
	if err != nil {
		return Release{}, err
	}
	release.CLI, err = release.build(ctx, "tenantry", "./cmd/tenantry", progress)
	return release, err
}

// BuildFirstRelease does the same for the first release, but leaves out its command line.
func BuildFirstRelease(ctx context.Context, progress io.Writer) (Release, error) {
	return buildManagerOf(ctx, firstCommit, progress)
}

func buildManagerOf(ctx context.Context, commit string, progress io.Writer) (Release, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return Release{}, fmt.Errorf("finding a folder for the release: %w", err)
	}
	release := Release{Source: filepath.Join(cache, "tenantry", "release-"+commit[:12], "source")}
	if err := fill(release.Source, func(draft string) error { return export(ctx, Root(), commit, draft) }); err != nil {
		return Release{}, err
	}
	release.Manager, err = release.build(ctx, "manager", ".", progress)
	return release, err
}

// build puts one of the release's programs beside its source, and returns the path.
func (r Release) build(ctx context.Context, name, pkg string, progress io.Writer) (string, error) {
	path := filepath.Join(filepath.Dir(r.Source), name)
	return path, fill(path, func(draft string) error {
		fmt.Fprintf(progress, "Building %s. This happens once.\n", path)
		_, err := run(ctx, r.Source, nil, "go", "build", "-buildvcs=false", "-ldflags", "-s -w", "-o", draft, pkg)
		return err
	})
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
