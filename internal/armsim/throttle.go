package armsim

import (
	"net/http"
	"strings"

	"golang.org/x/time/rate"
)

// throttle charges a read to the gateway's bucket, then to AKS's.
func (s *Server) throttle(c call) (reply, bool) {
	if !s.options.Throttle || c.method != http.MethodGet {
		return reply{}, false
	}
	subscription := strings.ToLower(c.subscription)
	var answer reply
	switch {
	case !s.take(subscription, 250, 25):
		answer = gatewayError(http.StatusTooManyRequests, "SubscriptionRequestsThrottled", c.target)
	case c.child == "agentpools" && !s.take(subscription+" pools", 60, 1),
		c.child == "" && c.cluster != "" && !s.take(c.clusterKey(), 60, 1):
		answer = aksError(http.StatusTooManyRequests, "Throttled", "",
			"The request limit has been exceeded, please try again in 1 seconds.")
	default:
		return reply{}, false
	}
	answer.header = map[string]string{"Retry-After": "1"} // every bucket gains a token within a second
	return answer, true
}

func (s *Server) take(bucket string, burst int, perSecond rate.Limit) bool {
	if s.buckets[bucket] == nil {
		s.buckets[bucket] = rate.NewLimiter(perSecond, burst)
	}
	return s.buckets[bucket].Allow()
}
