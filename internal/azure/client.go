package azure

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/arm"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/runtime"
	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/containerservice/armcontainerservice/v6"
	"golang.org/x/time/rate"

	"github.com/statemend/statemend/aks"
	"github.com/statemend/statemend/state"
)

const (
	parallelReads = 32
	// A failed sign-in is remembered this long, so that many clusters do not repeat it.
	signInPause = 30 * time.Second
	// A token is renewed while it still outlasts the retries of one read.
	tokenMargin = 4 * time.Minute
)

// Options set a Client up. The zero value follows the process's environment.
type Options struct {
	Getenv func(string) string
	// Cloud is public, usgovernment or china, and overrides the environment.
	Cloud string
	// ManagedIdentity signs in as the machine's identity, whatever else is set.
	ManagedIdentity bool

	HTTPClient *http.Client  // its redirects are never followed
	Timeout    time.Duration // of one try of one request
	RetryDelay time.Duration // before the first retry, unless Azure names one
}

// first returns the first of the variables that is set.
func (o Options) first(variables ...string) string {
	for _, variable := range variables {
		if value := strings.TrimSpace(o.Getenv(variable)); value != "" {
			return value
		}
	}
	return ""
}

// retries honours Retry-After up to a minute, and gives up on a longer one.
func (o Options) retries() policy.RetryOptions {
	return policy.RetryOptions{MaxRetries: 4, TryTimeout: o.Timeout, RetryDelay: o.RetryDelay, MaxRetryDelay: time.Minute}
}

// A Client reads Azure. It is safe for concurrent use, and all its callers
// share one sign-in and one budget of reads.
type Client struct {
	options Options
	slots   chan struct{}
	cloud   memo[struct{}, outcome[environment]]
	tokens  memo[string, outcome[azcore.AccessToken]] // by account
	budgets memo[string, budget]                      // by subscription
}

type outcome[T any] struct {
	value T
	err   error
}

// A budget stays a little under Azure's limits for one subscription: 250 reads
// and then 25 a second, of which 60 and then one a second may be of pools.
type budget struct{ reads, poolReads *rate.Limiter }

func newBudget() (budget, time.Duration) {
	return budget{reads: rate.NewLimiter(24, 240), poolReads: rate.NewLimiter(0.9, 50)}, forever
}

// NewClient returns a Client, which signs in only once it has something to read.
func NewClient(options Options) *Client {
	if options.Getenv == nil {
		options.Getenv = os.Getenv
	}
	options.HTTPClient = withoutRedirects(options.HTTPClient)
	options.Timeout = cmp.Or(options.Timeout, 15*time.Second)
	options.RetryDelay = cmp.Or(options.RetryDelay, 250*time.Millisecond)
	return &Client{options: options, slots: make(chan struct{}, parallelReads)}
}

func (c *Client) connect(ctx context.Context, subscription string) (environment, azcore.TokenCredential, error) {
	cloud, err := c.cloud.get(ctx, struct{}{}, func() (outcome[environment], time.Duration) {
		env, err := c.options.environment(ctx)
		if err != nil {
			return outcome[environment]{err: err}, signInPause
		}
		return outcome[environment]{value: env}, forever
	})
	if err := cmp.Or(err, cloud.err); err != nil {
		return environment{}, nil, err
	}
	identity := signIn{c.options, cloud.value}
	account := identity.account(subscription)
	token, err := c.tokens.get(ctx, account, func() (outcome[azcore.AccessToken], time.Duration) {
		token, err := identity.token(ctx, account)
		return outcome[azcore.AccessToken]{token, err}, max(time.Until(token.ExpiresOn.Add(-tokenMargin)), signInPause)
	})
	return cloud.value, readyToken(token.value), cmp.Or(err, token.err)
}

// A readyToken is a credential that has signed in already.
type readyToken azcore.AccessToken

func (t readyToken) GetToken(context.Context, policy.TokenRequestOptions) (azcore.AccessToken, error) {
	return azcore.AccessToken(t), nil
}

// A reply is ARM's last answer to one read, or why there was none.
type reply struct {
	host   string
	status int
	body   state.Value // absent unless it is JSON
	err    error
}

var errPoolBudget = errors.New("the budget of pool reads is spent")

// get reads a cluster or a pool at an API version, or at the SDK's own given "".
func (c *Client) get(ctx context.Context, id aks.ID, apiVersion string) reply {
	select {
	case c.slots <- struct{}{}:
		defer func() { <-c.slots }()
	case <-ctx.Done():
		return reply{err: ctx.Err()}
	}
	env, credential, err := c.connect(ctx, id.Subscription)
	if err != nil {
		return reply{err: err}
	}
	budget, err := c.budgets.get(ctx, strings.ToLower(id.Subscription), newBudget)
	if err != nil {
		return reply{err: err}
	}
	if id.Pool != "" && !budget.poolReads.Allow() {
		return reply{err: errPoolBudget}
	}
	host := hostOf(env.resourceManager)
	factory, err := armcontainerservice.NewClientFactory(id.Subscription, credential, &arm.ClientOptions{
		DisableRPRegistration: true, // or the SDK may register a provider, which is a write
		ClientOptions: policy.ClientOptions{
			APIVersion: apiVersion, Cloud: env.configuration(), Retry: c.options.retries(),
			Transport: readOnly{c.options.HTTPClient, host, budget.reads},
			Telemetry: policy.TelemetryOptions{ApplicationID: "statemend"},
		},
	})
	if err != nil {
		return reply{err: fmt.Errorf("cannot set up the Azure client: %w", err)}
	}

	// The SDK's models drop the fields that they do not know, so the body is taken raw.
	var response *http.Response
	ctx = policy.WithCaptureResponse(ctx, &response)
	if id.Pool == "" {
		_, err = factory.NewManagedClustersClient().Get(ctx, id.Group, id.Cluster, nil)
	} else {
		_, err = factory.NewAgentPoolsClient().Get(ctx, id.Group, id.Cluster, id.Pool, nil)
	}
	var data []byte
	if response != nil {
		data, err = runtime.Payload(response)
	}
	if err != nil {
		return reply{err: fmt.Errorf("cannot read from %s: %s; check the network and HTTPS_PROXY and run again, %s",
			host, networkTrouble(err), orUseFiles)}
	}
	body, _ := state.ParseValue(data)
	return reply{host: host, status: response.StatusCode, body: body}
}
