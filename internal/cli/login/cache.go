package login

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	clientauthv1 "k8s.io/client-go/pkg/apis/clientauthentication/v1"
)

// Cache is the file that holds one login's key and certificate. Like an SSH key, only its owner may read it.
type Cache string

// CacheFor gives each combination of the parts a file of its own, in the user's cache folder.
func CacheFor(parts ...string) (Cache, error) {
	dir, err := os.UserCacheDir()
	name := fmt.Sprintf("%.16x.json", sha256.Sum256(fmt.Appendf(nil, "%q", parts)))
	return Cache(filepath.Join(dir, "tenantry", "logins", name)), err
}

// Read returns nil unless the file has a credential that is still valid, and that nobody else could have read.
func (c Cache) Read() *clientauthv1.ExecCredential {
	info, errStat := os.Stat(string(c))
	text, errRead := os.ReadFile(string(c))
	credential := &clientauthv1.ExecCredential{}
	if errors.Join(errStat, errRead, json.Unmarshal(text, credential)) != nil || info.Mode().Perm()&0o077 != 0 {
		return nil
	}
	if status := credential.Status; status == nil || status.ExpirationTimestamp == nil || !status.ExpirationTimestamp.After(time.Now()) {
		return nil
	}
	return credential
}

// Write replaces the file in one step, since several kubectl may renew at once.
func (c Cache) Write(credential *clientauthv1.ExecCredential) error {
	dir := filepath.Dir(string(c))
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	draft, err := os.CreateTemp(dir, "draft-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(draft.Name())
	if err := errors.Join(json.NewEncoder(draft).Encode(credential), draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), string(c))
}
