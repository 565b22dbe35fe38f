package main

import (
	"archive/tar"
	"bytes"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
)

type file struct {
	content []byte
	mode    fs.FileMode
}

// files are a release's files by their path in it.
type files map[string]file

// addChecksums lists the files that are there so far, in the form that sha256sum --check reads.
func (f files) addChecksums() {
	var sums []byte
	for _, name := range slices.Sorted(maps.Keys(f)) {
		sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(f[name].content), name)
	}
	f["checksums.txt"] = file{sums, 0o644}
}

func (f files) write(dir string) error {
	for _, name := range slices.Sorted(maps.Keys(f)) {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(path, f[name].content, f[name].mode); err != nil {
			return err
		}
		fmt.Println(path)
	}
	return nil
}

// tar archives the files with no owner and no time, so that equal input gives an equal digest.
func (f files) tar() ([]byte, error) {
	var archive bytes.Buffer
	w := tar.NewWriter(&archive)
	for _, name := range slices.Sorted(maps.Keys(f)) {
		if err := w.WriteHeader(&tar.Header{Name: name, Mode: int64(f[name].mode), Size: int64(len(f[name].content))}); err != nil {
			return nil, err
		}
		if _, err := w.Write(f[name].content); err != nil {
			return nil, err
		}
	}
	err := w.Close()
	return archive.Bytes(), err
}
