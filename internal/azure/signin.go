package azure

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azidentity"

	"github.com/statemend/statemend/internal/shell"
)

const (
	tokenVariable = "STATEMEND_ARM_TOKEN"
	signInTimeout = time.Minute
	orUseFiles    = "or pass saved replies as --live"
)

// A signIn gets tokens for the one identity that the options name. It never
// falls back from an identity that fails to another, and its errors quote
// neither a credential nor a server.
type signIn struct {
	Options
	env environment
}

// An application is a service principal, as one family of variables names it.
type application struct {
	signIn
	prefix, tenant, client string
}

// A method is one way to sign in, set off by a variable.
type method struct {
	variable   string
	credential credentialFrom
}

// credentialFrom makes a credential of a variable's value.
type credentialFrom func(ctx context.Context, value string) (azcore.TokenCredential, error)

// choose returns the first method that is set up, or false for the Azure CLI.
func (s signIn) choose() (method, bool) {
	managed := func(context.Context, string) (azcore.TokenCredential, error) { return s.managedIdentity() }
	if s.ManagedIdentity {
		return method{"the managed identity", managed}, true
	}
	arm, azure := s.application("ARM", "AZURE"), s.application("AZURE", "ARM")
	methods := []method{
		{"ARM_CLIENT_SECRET", arm.secret},
		{"ARM_CLIENT_SECRET_FILE_PATH", fromFile(arm.secret)},
		{"ARM_CLIENT_CERTIFICATE_PATH", fromFile(arm.certificate)},
		{"ARM_CLIENT_CERTIFICATE", arm.encodedCertificate},
		{"ARM_OIDC_TOKEN", arm.assertion},
		{"ARM_OIDC_TOKEN_FILE_PATH", fromFile(arm.assertion)},
	}
	pipelines := []method{
		{"ARM_OIDC_REQUEST_URL", arm.pipeline},
		{"ACTIONS_ID_TOKEN_REQUEST_URL", arm.pipeline},
	}
	if s.serviceConnection() != "" { // every Azure Pipelines job has this address
		pipelines = append(pipelines, method{"SYSTEM_OIDCREQUESTURI", arm.pipeline})
	}
	if s.is("ARM_USE_OIDC", true) {
		methods = append(methods, pipelines...)
	}
	if s.is("ARM_USE_MSI", true) {
		methods = append(methods, method{"ARM_USE_MSI", managed})
	}
	methods = append(methods,
		method{"AZURE_CLIENT_SECRET", azure.secret},
		method{"AZURE_CLIENT_CERTIFICATE_PATH", fromFile(azure.certificate)},
		method{"AZURE_FEDERATED_TOKEN_FILE", fromFile(azure.assertion)})
	if arm.named() == nil && !s.is("ARM_USE_OIDC", false) {
		methods = append(methods, pipelines...)
	}
	for _, m := range methods {
		if s.first(m.variable) != "" {
			return m, true
		}
	}
	return method{}, false
}

// account tells apart the tokens that are needed. Only the Azure CLI holds an
// account, perhaps in another tenant, for each subscription.
func (s signIn) account(subscription string) string {
	if _, chosen := s.choose(); chosen || s.tenantID() != "" {
		return ""
	}
	return strings.ToLower(subscription)
}

func (s signIn) token(ctx context.Context, account string) (azcore.AccessToken, error) {
	if ready := s.first(tokenVariable); ready != "" {
		return azcore.AccessToken{Token: strings.TrimPrefix(ready, "Bearer "), ExpiresOn: time.Now().Add(time.Hour)}, nil
	}
	ctx, cancel := context.WithTimeout(ctx, signInTimeout)
	defer cancel()
	request := policy.TokenRequestOptions{Scopes: []string{s.env.audience + "/.default"}}
	m, chosen := s.choose()
	if !chosen {
		return s.cliToken(ctx, account, request)
	}
	credential, err := m.credential(ctx, s.first(m.variable))
	if err != nil {
		return azcore.AccessToken{}, fmt.Errorf("cannot sign in with %s: %w", m.variable, err)
	}
	token, err := credential.GetToken(ctx, request)
	if err != nil {
		return token, fmt.Errorf("cannot sign in with %s%s; check the credential, its client and tenant ids and the cloud, %s",
			m.variable, entraCode(err), orUseFiles)
	}
	return token, nil
}

func (s signIn) cliToken(ctx context.Context, subscription string, request policy.TokenRequestOptions) (azcore.AccessToken, error) {
	const orVariables = "set ARM_CLIENT_ID, ARM_TENANT_ID and a credential such as ARM_CLIENT_SECRET, " + orUseFiles
	if s.is("ARM_USE_CLI", false) {
		return azcore.AccessToken{}, errors.New("no Azure credential is set, and ARM_USE_CLI is false; " + orVariables)
	}
	credential, err := azidentity.NewAzureCLICredential(&azidentity.AzureCLICredentialOptions{TenantID: s.tenantID(), Subscription: subscription})
	var token azcore.AccessToken
	if err == nil {
		token, err = credential.GetToken(ctx, request)
	}
	switch {
	case err == nil:
		return token, nil
	case strings.Contains(err.Error(), "not found on path"):
		return token, errors.New("no Azure credential is set, and the Azure CLI is not installed; install it and run `az login`, " + orVariables)
	}
	login := "az login"
	if tenant := s.tenantID(); tenant != "" {
		login = shell.Join("az", "login", "--tenant", tenant)
	}
	return token, fmt.Errorf("the Azure CLI has no login for this subscription and cloud%s; run `%s`, %s", entraCode(err), login, orVariables)
}

var entraError = regexp.MustCompile(`AADSTS\d{1,10}`)

// entraCode is the one part of a sign-in error that is sure to hold no credential.
func entraCode(err error) string {
	if code := entraError.FindString(err.Error()); code != "" {
		return " (" + code + ")"
	}
	return ""
}

func (s signIn) is(variable string, want bool) bool {
	value, err := strconv.ParseBool(s.first(variable))
	return err == nil && value == want
}

func (s signIn) tenantID() string { return s.first("ARM_TENANT_ID", "AZURE_TENANT_ID") }

func (s signIn) serviceConnection() string {
	return s.first("ARM_ADO_PIPELINE_SERVICE_CONNECTION_ID", "ARM_OIDC_AZURE_SERVICE_CONNECTION_ID", "AZURESUBSCRIPTION_SERVICE_CONNECTION_ID")
}

func (s signIn) clientOptions() azcore.ClientOptions {
	return azcore.ClientOptions{Cloud: s.env.configuration(), Transport: s.HTTPClient, Retry: s.retries()}
}

// ownAuthority is whether sign-in happens at a host that Microsoft's discovery does not know.
func (s signIn) ownAuthority() bool {
	_, known := cloudOf(s.env.authority)
	return !known
}

func (s signIn) managedIdentity() (azcore.TokenCredential, error) {
	options := &azidentity.ManagedIdentityCredentialOptions{ClientOptions: s.clientOptions()}
	if client := s.application("ARM", "AZURE").client; client != "" {
		options.ID = azidentity.ClientID(client)
	}
	return azidentity.NewManagedIdentityCredential(options)
}

func (s signIn) application(prefix, otherwise string) application {
	a := application{s, prefix, s.first(prefix+"_TENANT_ID", otherwise+"_TENANT_ID"), s.first(prefix + "_CLIENT_ID")}
	if path := s.first("ARM_CLIENT_ID_FILE_PATH"); a.client == "" && path != "" {
		data, _ := os.ReadFile(path) // named reports the missing id
		a.client = strings.TrimSpace(string(data))
	}
	a.client = cmp.Or(a.client, s.first(otherwise+"_CLIENT_ID"))
	return a
}

func (a application) named() error {
	if a.tenant == "" || a.client == "" {
		return fmt.Errorf("set %[1]s_CLIENT_ID and %[1]s_TENANT_ID too", a.prefix)
	}
	return nil
}

func (a application) secret(_ context.Context, secret string) (azcore.TokenCredential, error) {
	credential, err := azidentity.NewClientSecretCredential(a.tenant, a.client, strings.TrimSpace(secret),
		&azidentity.ClientSecretCredentialOptions{ClientOptions: a.clientOptions(), DisableInstanceDiscovery: a.ownAuthority()})
	return credential, cmp.Or(a.named(), err)
}

func (a application) certificate(_ context.Context, data string) (azcore.TokenCredential, error) {
	password := a.prefix + "_CLIENT_CERTIFICATE_PASSWORD"
	chain, key, err := azidentity.ParseCertificates([]byte(data), []byte(a.Getenv(password)))
	if err != nil {
		return nil, fmt.Errorf("it must be a certificate with its RSA key, as PEM or as PKCS#12 that %s opens", password)
	}
	credential, err := azidentity.NewClientCertificateCredential(a.tenant, a.client, chain, key,
		&azidentity.ClientCertificateCredentialOptions{
			ClientOptions: a.clientOptions(), DisableInstanceDiscovery: a.ownAuthority(),
			SendCertificateChain: a.prefix == "ARM" || a.is("AZURE_CLIENT_SEND_CERTIFICATE_CHAIN", true),
		})
	return credential, cmp.Or(a.named(), err)
}

func (a application) encodedCertificate(ctx context.Context, encoded string) (azcore.TokenCredential, error) {
	data, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil {
		return nil, errors.New("it must be a certificate in base64")
	}
	return a.certificate(ctx, string(data))
}

func (a application) assertion(_ context.Context, token string) (azcore.TokenCredential, error) {
	credential, err := azidentity.NewClientAssertionCredential(a.tenant, a.client,
		func(context.Context) (string, error) { return strings.TrimSpace(token), nil },
		&azidentity.ClientAssertionCredentialOptions{ClientOptions: a.clientOptions(), DisableInstanceDiscovery: a.ownAuthority()})
	return credential, cmp.Or(a.named(), err)
}

// pipeline asks GitHub Actions or Azure Pipelines for the job's OIDC token.
func (a application) pipeline(ctx context.Context, address string) (azcore.TokenCredential, error) {
	target, err := url.Parse(address)
	if err != nil || notHTTPS(address) {
		return nil, errors.New("it must be an HTTPS address")
	}
	query, verb, member, bearer := target.Query(), http.MethodGet, "value", "ACTIONS_ID_TOKEN_REQUEST_TOKEN"
	if connection := a.serviceConnection(); connection != "" {
		verb, member, bearer = http.MethodPost, "oidcToken", "SYSTEM_ACCESSTOKEN"
		query.Set("api-version", "7.1")
		query.Set("serviceConnectionId", connection)
	} else if !query.Has("audience") {
		query.Set("audience", "api://AzureADTokenExchange")
	}
	target.RawQuery = query.Encode()
	requestToken := a.first("ARM_OIDC_REQUEST_TOKEN", bearer)
	if requestToken == "" {
		return nil, fmt.Errorf("pass %s or ARM_OIDC_REQUEST_TOKEN to this step too", bearer)
	}
	body, err := a.fetch(ctx, verb, target.String(), requestToken)
	if err != nil || body.Get(member).Text() == "" {
		return nil, fmt.Errorf("the pipeline gave no OIDC token: %w; check that the job may ask for one", cmp.Or(err, errGarbled))
	}
	return a.assertion(ctx, body.Get(member).Text())
}

func fromFile(use credentialFrom) credentialFrom {
	return func(ctx context.Context, path string) (azcore.TokenCredential, error) {
		data, err := os.ReadFile(path)
		if err != nil { // which would quote the path, and that may be the credential itself
			return nil, errors.New("it must name a file that can be read")
		}
		return use(ctx, string(data))
	}
}

// HasIdentity reports whether there is any way to sign in, without trying it.
func (c *Client) HasIdentity() bool {
	s := signIn{Options: c.options}
	_, isChosen := s.choose()
	_, err := exec.LookPath("az")
	return isChosen || s.first(tokenVariable) != "" || err == nil
}
