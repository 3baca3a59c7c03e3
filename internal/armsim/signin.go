package armsim

import (
	"encoding/base64"
	"net/http"
	"strings"
	"time"
)

const principal = "00000000-0000-0000-0000-0000000000bb"

// signIn answers the requests that precede any ARM call.
func (s *Server) signIn(r *http.Request, path string) (reply, bool) {
	tenant, _, _ := strings.Cut(strings.TrimPrefix(path, "/"), "/")
	authority := s.URL + "/" + tenant
	switch {
	case path == "/metadata/endpoints":
		return s.cloud(r.URL.Query().Get("api-version")), true
	case strings.HasSuffix(path, "/.well-known/openid-configuration"):
		return ok(Object{
			"issuer":                 authority + "/v2.0",
			"authorization_endpoint": authority + "/oauth2/v2.0/authorize",
			"token_endpoint":         authority + "/oauth2/v2.0/token",
		}), true
	case strings.HasSuffix(path, "/oauth2/v2.0/token"), strings.HasSuffix(path, "/oauth2/token"):
		return ok(Object{"token_type": "Bearer", "expires_in": 3600, "access_token": token(tenant)}), true
	}
	return reply{}, false
}

func (s *Server) cloud(apiVersion string) reply {
	cloud := Object{
		"name":                     "AzureCloud",
		"resourceManager":          s.URL + "/",
		"microsoftGraphResourceId": s.URL + "/",
		"suffixes":                 Object{"storage": "storage.example.test", "keyVaultDns": "vault.example.test"},
		"authentication": Object{
			"loginEndpoint": s.URL, "audiences": []string{s.URL + "/"}, "tenant": "common", "identityProvider": "AAD",
		},
	}
	if apiVersion == "2020-06-01" { // azurerm 3 asks for the list of clouds
		return reply{status: http.StatusOK, raw: string(encode([]Object{cloud}))}
	}
	return ok(cloud)
}

// token is an unsigned JWT: azurerm reads its claims, and nobody verifies it.
func token(tenant string) string {
	part := func(o Object) string { return base64.RawURLEncoding.EncodeToString(encode(o)) }
	claims := Object{"tid": tenant, "oid": principal, "appid": ClientID, "exp": time.Now().Add(time.Hour).Unix()}
	return part(Object{"alg": "none"}) + "." + part(claims) + ".unsigned"
}
