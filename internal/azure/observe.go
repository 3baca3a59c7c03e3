package azure

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/statemend/statemend/aks"
	"github.com/statemend/statemend/internal/azcli"
	"github.com/statemend/statemend/state"
)

// A Cache observes through a Client and makes each read once, however many
// ask for it. It is safe for concurrent use.
type Cache struct {
	client  *Client
	replies memo[read, reply]
}

type read struct{ key, apiVersion string }

// Cached returns a new, empty Cache that shares the client's sign-in and budget.
func (c *Client) Cached() *Cache { return &Cache{client: c} }

// Observe reads each cluster afresh. What cannot be read is Unknown, with its
// reason; Observe fails only if ctx has ended.
func (c *Client) Observe(ctx context.Context, requests []aks.Request) (aks.Observations, error) {
	return c.Cached().Observe(ctx, requests)
}

// Observe is Client.Observe without the reads that were made before.
func (c *Cache) Observe(ctx context.Context, requests []aks.Request) (aks.Observations, error) {
	byCluster := map[string][]aks.Request{}
	for _, request := range requests {
		request.ID = request.ID.WithPool("")
		byCluster[request.ID.Key()] = append(byCluster[request.ID.Key()], request)
	}
	var (
		observations = aks.Observations{}
		mu           sync.Mutex
		clusters     sync.WaitGroup
	)
	for key, requests := range byCluster {
		clusters.Go(func() {
			id := requests[0].ID
			seen := c.get(ctx, id, "").observation(id)
			for _, request := range requests {
				if seen.Presence == aks.Present && request.APIVersion != "" {
					seen = c.withVersioned(ctx, seen, request)
				}
			}
			mu.Lock()
			defer mu.Unlock()
			observations[key] = seen
		})
	}
	clusters.Wait()
	return observations, ctx.Err()
}

func (c *Cache) get(ctx context.Context, id aks.ID, apiVersion string) reply {
	answer, err := c.replies.get(ctx, read{id.Key(), apiVersion}, func() (reply, time.Duration) {
		return c.client.get(ctx, id, apiVersion), forever
	})
	if err != nil {
		return reply{err: err}
	}
	return answer
}

// withVersioned adds what the stack does not own, as the stack's provider would read it.
func (c *Cache) withVersioned(ctx context.Context, seen aks.Observation, request aks.Request) aks.Observation {
	var unread []*aks.Live
	for i := range seen.Pools {
		pool := &seen.Pools[i]
		name := pool.Text(aks.Name)
		if slices.ContainsFunc(request.Owned, func(owned string) bool { return strings.EqualFold(owned, name) }) {
			continue
		}
		answer := c.get(ctx, seen.ID.WithPool(name), request.APIVersion)
		if answer.retired() {
			return seen
		}
		if pool.Versioned = versioned(answer.observation(seen.ID.WithPool(name)), name); !pool.Versioned.Exists() {
			unread = append(unread, pool)
		}
	}
	if !request.Unowned && len(unread) == 0 {
		return seen
	}

	// The cluster's body holds its pools too, so it stands in when pool reads are denied or too many.
	answer := c.get(ctx, seen.ID, request.APIVersion)
	again := answer.observation(seen.ID)
	switch {
	case answer.retired():
		return seen
	case again.Presence == aks.Absent:
		return unknown(seen.ID, seen.ID.Describe()+" went away while it was being read; run again")
	case again.Presence == aks.Unknown:
		return again
	}
	for _, pool := range unread {
		pool.Versioned = versioned(again, pool.Text(aks.Name))
	}
	if request.Unowned {
		seen.Cluster.Versioned = again.Cluster.Value
	}
	return seen
}

func versioned(seen aks.Observation, name string) state.Value {
	pool, _ := seen.Pool(name)
	return pool.Value
}

// retired reports whether ARM does not serve the API version that was asked for.
func (r reply) retired() bool {
	f, _ := failureOf(r.body)
	return r.status == http.StatusBadRequest || r.status == http.StatusNotFound && f.code == "InvalidResourceType"
}

// observation is what the reply to a read of id proves.
func (r reply) observation(id aks.ID) aks.Observation {
	if r.err != nil {
		return unknown(id, r.err.Error())
	}
	if r.status == http.StatusOK {
		answered, _ := aks.ParseID(r.body.Get("id").Text())
		if seen, err := observeBody(r.body); err == nil && answered.Is(id) {
			return seen
		}
		return unknown(id, fmt.Sprintf("%s answered with something other than %s; check for a proxy in between, and compare `%s`",
			r.host, id.Describe(), azcli.Cluster("show", id)))
	}
	f, _ := failureOf(r.body)
	if r.status == http.StatusNotFound && f.provesDeletion() {
		return f.absent(id)
	}
	answer := strings.TrimSpace(fmt.Sprintf("%d %s", r.status, f.code))
	return unknown(id, fmt.Sprintf("%s answered %s for %s: %s", r.host, answer, id.Describe(), advice(r.status, f.code, id)))
}

func advice(status int, code string, id aks.ID) string {
	switch {
	case code == "SubscriptionNotFound" || code == "InvalidSubscriptionId":
		return "this tenant and cloud have no subscription " + id.Subscription + "; check ARM_TENANT_ID and ARM_ENVIRONMENT, or run `az account list`"
	case code == "InvalidAuthenticationTokenTenant":
		return "the sign-in belongs to another tenant than the subscription; set ARM_TENANT_ID, or run `az login --tenant TENANT`"
	case code == "NoRegisteredProviderFound" || code == "InvalidApiVersionParameter":
		return "this cloud does not serve the API version that statemend reads; upgrade statemend, or pass what `" + azcli.Cluster("show", id) + "` prints as --live"
	case status == http.StatusUnauthorized:
		return "the token has expired or is not for this cloud; run `az login`, or renew the credential or " + tokenVariable
	case status == http.StatusForbidden:
		return "this identity may not read it; give it the Reader role on resource group " + id.Group + ", or on the subscription if the group may be gone"
	case status == http.StatusTooManyRequests:
		return "reads are being throttled; wait a few minutes and run again"
	case status >= http.StatusInternalServerError:
		return "Azure kept failing; run again later"
	case status >= http.StatusMultipleChoices && status < http.StatusBadRequest:
		return "a redirect is never followed, so that the token stays with this host; check HTTPS_PROXY and STATEMEND_ARM_ENDPOINT"
	}
	return "that does not prove it gone; compare `" + azcli.Cluster("show", id) + "`"
}
