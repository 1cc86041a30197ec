package egress

import (
	"bytes"
	"encoding/pem"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/pavlo-v-chernykh/keystore-go/v4"

	"github.com/wombat/wombat/permission/resolve"
)

// javaHomes are where a build tool looks for a Java other than the one on PATH.
const javaHomes = "/usr/lib/jvm/* ~/.sdkman/candidates/java/* ~/.gradle/jdks/* ~/.jdks/* " +
	"~/.asdf/installs/java/* ~/.local/share/mise/installs/java/*"

// trustInJava replaces each Java's own store of authorities with the sandbox's bundle. Java could be told of another
// store by a variable, but then says so on every program's standard error.
func (s *Setup) trustInJava(home string, env resolve.Env) error {
	stores := javaStores(home, env)
	if len(stores) == 0 {
		return nil
	}
	store, err := javaStoreOf(s.Files[bundleFile])
	for _, path := range stores {
		s.Files[path] = store
	}
	return err
}

// javaStores returns the real path of each installed Java's store.
func javaStores(home string, env resolve.Env) (stores []string) {
	installed := []string{env.Get("JAVA_HOME")}
	for _, dir := range filepath.SplitList(env.Get("PATH")) {
		if program, err := filepath.EvalSymlinks(dir + "/java"); err == nil {
			installed = append(installed, filepath.Dir(filepath.Dir(program)))
		}
	}
	for pattern := range strings.FieldsSeq(javaHomes) {
		found, _ := filepath.Glob(strings.Replace(pattern, "~", home, 1)) // a home with "[" in its name finds none
		installed = append(installed, found...)
	}
	for _, top := range installed {
		for _, name := range []string{"/lib/security/cacerts", "/jre/lib/security/cacerts"} {
			if store, err := filepath.EvalSymlinks(top + name); err == nil && filepath.IsAbs(top) {
				stores = append(stores, store)
			}
		}
	}
	return stores
}

// javaStoreOf writes certificates in the format JKS, which every Java reads, under Java's usual password.
func javaStoreOf(bundle []byte) ([]byte, error) {
	store, count := keystore.New(), 0
	for block, rest := pem.Decode(bundle); block != nil; block, rest = pem.Decode(rest) {
		count++
		entry := keystore.TrustedCertificateEntry{Certificate: keystore.Certificate{Type: "X.509", Content: block.Bytes}}
		if err := store.SetTrustedCertificateEntry(strconv.Itoa(count), entry); err != nil {
			return nil, err
		}
	}
	var file bytes.Buffer
	err := store.Store(&file, []byte("changeit"))
	return file.Bytes(), err
}
