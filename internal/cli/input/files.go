// Package input reads Kubernetes objects from files, folders and standard input, as kubectl's -f does.
// Of this module it imports only documents and quantities.
package input

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Reader reads objects up to a total size.
type Reader struct {
	Stdin io.Reader
	// Recursive reads the folders within a folder too.
	Recursive bool
	// MaxMiB limits the total size of all input.
	MaxMiB int64
	// AllowsEmptyFolders is for a change that may add the first file, or remove the last.
	AllowsEmptyFolders bool
	// Empty lists the files in which Read found no object, such as the result of a failed export.
	Empty []string

	bytesRead int64
}

// Read returns the objects in the paths, in order. The path - is standard input.
func (r *Reader) Read(paths []string) ([]Object, error) {
	var objects []Object
	for _, path := range paths {
		files, err := r.expand(path)
		if err != nil {
			return nil, err
		}
		for _, file := range files {
			found, err := r.readFile(file)
			if err != nil {
				return nil, err
			}
			objects = append(objects, found...)
		}
	}
	return objects, nil
}

func (r *Reader) expand(root string) ([]string, error) {
	if info, err := os.Stat(root); root == "-" || err != nil || !info.IsDir() {
		return []string{root}, nil // Opening it reports the error.
	}
	var files []string
	err := fs.WalkDir(os.DirFS(root), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || path == "." {
			return err
		}
		// Hidden files are tools' settings, and a kustomization is not a Kubernetes object.
		name := strings.ToLower(entry.Name())
		skip := strings.HasPrefix(name, ".") || strings.HasPrefix(name, "kustomization.")
		switch {
		case entry.IsDir() && (skip || !r.Recursive):
			return fs.SkipDir
		case !entry.IsDir() && !skip && slices.Contains([]string{".yaml", ".yml", ".json"}, filepath.Ext(name)):
			files = append(files, filepath.Join(root, path))
		}
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", root, err)
	}
	if len(files) == 0 && !r.AllowsEmptyFolders {
		return nil, fmt.Errorf("%s contains no .yaml, .yml or .json file: name a file, or a folder that has one", root)
	}
	return files, nil
}

func (r *Reader) readFile(path string) ([]Object, error) {
	name := path
	if path == "-" {
		name = "standard input"
	}
	data, err := r.readBytes(path)
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	objects, err := parse(name, data)
	if len(objects) == 0 {
		r.Empty = append(r.Empty, name)
	}
	return objects, err
}

func (r *Reader) readBytes(path string) ([]byte, error) {
	room := r.MaxMiB<<20 - r.bytesRead
	tooLarge := fmt.Errorf("the input is larger than %d MiB: pass less of it at a time", r.MaxMiB)

	var data bytes.Buffer
	source := r.Stdin
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		info, err := file.Stat()
		if err != nil {
			return nil, err
		}
		if info.Size() > room {
			return nil, tooLarge
		}
		data.Grow(int(info.Size()) + bytes.MinRead)
		source = file
	}
	// A pipe's size is not known in advance.
	count, err := data.ReadFrom(io.LimitReader(source, room+1))
	if count > room {
		return nil, tooLarge
	}
	r.bytesRead += count
	return data.Bytes(), err
}
