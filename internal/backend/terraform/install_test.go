package terraform

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/ProtonMail/go-crypto/openpgp"
	"github.com/ProtonMail/go-crypto/openpgp/armor"
	"github.com/ProtonMail/go-crypto/openpgp/packet"
	"github.com/hashicorp/hc-install/product"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newKey(t *testing.T) (signer *openpgp.Entity, public string) {
	signer, err := openpgp.NewEntity("test", "", "", &packet.Config{Algorithm: packet.PubKeyAlgoEdDSA})
	must(t, err)
	var text strings.Builder
	w, err := armor.Encode(&text, openpgp.PublicKeyType, nil)
	must(t, err)
	must(t, signer.Serialize(w))
	must(t, w.Close())
	return signer, text.String()
}

func archive(t *testing.T, content string) []byte {
	var out bytes.Buffer
	z := zip.NewWriter(&out)
	w, err := z.Create(product.Terraform.BinaryName())
	must(t, err)
	_, err = w.Write([]byte(content))
	must(t, err)
	must(t, z.Close())
	return out.Bytes()
}

// releaseSite serves Terraform 1.9.8 as served, under the signed checksum of signed.
func releaseSite(t *testing.T, signer *openpgp.Entity, signed, served []byte) *httptest.Server {
	sums := fmt.Appendf(nil, "%x  terraform.zip\n", sha256.Sum256(signed))
	var signature bytes.Buffer
	must(t, openpgp.DetachSign(&signature, signer, bytes.NewReader(sums), nil))

	mux := http.NewServeMux()
	serve := func(name, kind string, body []byte) {
		mux.HandleFunc("/terraform/1.9.8/"+name, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", kind)
			_, _ = w.Write(body)
		})
	}
	serve("index.json", "application/json", fmt.Appendf(nil, `{"name": "terraform", "version": "1.9.8",
		"shasums": "terraform_SHA256SUMS", "shasums_signature": "terraform_SHA256SUMS.sig",
		"builds": [{"os": %q, "arch": %q, "filename": "terraform.zip", "url": "/terraform/1.9.8/terraform.zip"}]}`, runtime.GOOS, runtime.GOARCH))
	serve("terraform_SHA256SUMS", "text/plain", sums)
	serve("terraform_SHA256SUMS.sig", "application/octet-stream", signature.Bytes())
	serve("terraform.zip", "application/zip", served)
	site := httptest.NewServer(mux)
	t.Cleanup(site.Close)
	return site
}

// writtenBy198 is a directory whose state Terraform 1.9.8 wrote, though another ran init.
func writtenBy198(t *testing.T, releases Releases) *Workspace {
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, stateFileName), []byte(`{"version": 4, "terraform_version": "1.9.8"}`), 0o600))
	return &Workspace{
		name:    defaultWorkspace,
		options: Options{Dir: dir, Tool: Terraform, Fetch: WriterVersion, Releases: releases},
		data:    dataDir{workDir: dir, backend: backendRecord{Type: "local"}, initVersion: "1.2.3"},
	}
}

func TestFetchesTheWriterOnceAndVerifiesIt(t *testing.T) {
	signer, public := newKey(t)
	genuine := archive(t, "genuine")
	site := releaseSite(t, signer, genuine, genuine)
	w := writtenBy198(t, Releases{URL: site.URL, PublicKey: public, Cache: t.TempDir()})

	for range 2 {
		path, err := w.binary(t.Context())
		must(t, err)
		if content, _ := os.ReadFile(path); string(content) != "genuine" {
			t.Fatalf("%s holds %q", path, content)
		}
		site.Close()
	}
}

func TestFetchKeepsNothingThatFailsVerification(t *testing.T) {
	signer, public := newKey(t)
	stranger, _ := newKey(t)
	genuine, other := archive(t, "genuine"), archive(t, "other")
	for want, site := range map[string]*httptest.Server{
		"does not match its signed checksum": releaseSite(t, signer, genuine, other),
		"verify checksums signature":         releaseSite(t, stranger, other, other),
	} {
		cache := t.TempDir()
		_, err := writtenBy198(t, Releases{URL: site.URL, PublicKey: public, Cache: cache}).binary(t.Context())
		if kept, _ := os.ReadDir(cache); err == nil || !strings.Contains(err.Error(), want) || len(kept) > 0 {
			t.Errorf("want %q and an empty cache, got %v and %v", want, err, kept)
		}
	}
}
