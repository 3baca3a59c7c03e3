package armsim

import (
	"cmp"
	"net/http"
	"regexp"
	"strconv"
)

// Fault makes matching ARM requests go wrong. Set one kind of failure.
type Fault struct {
	Method string // empty matches every method
	Path   string // a regular expression, ignoring case; empty matches every path
	Count  int    // how many requests it hits; zero means all

	// Status answers with an error and changes nothing. The error is nested as
	// the gateway's are, in ARM's wording for Code, or else Flat as AKS's are.
	Status     int
	Code       string
	Flat       bool
	RetryAfter int // seconds

	// Body answers with these bytes, and with Status or else 200.
	Body string
	// Hang never answers, and changes nothing.
	Hang bool
	// Redirect answers 307, to the same path at this base URL.
	Redirect string
	// NextLink makes a list name a further page at this base URL.
	NextLink string
	// FailOperation accepts a write and ends it as Failed, with Code. A PUT
	// leaves the resource Failed; a DELETE leaves it in place.
	FailOperation bool
	// NeverFinish accepts a write and leaves it Creating, Updating or Deleting.
	NeverFinish bool
}

type fault struct {
	Fault
	path *regexp.Regexp
	hits int
}

// Inject adds a fault. Of several that match a request, the oldest applies.
func (s *Server) Inject(f Fault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.faults = append(s.faults, &fault{Fault: f, path: regexp.MustCompile("(?i)" + f.Path)})
}

// ClearFaults removes every fault.
func (s *Server) ClearFaults() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.faults = nil
}

func (s *Server) takeFault(r *Request) Fault {
	for _, f := range s.faults {
		spent := f.Count > 0 && f.hits == f.Count
		if !spent && (f.Method == "" || f.Method == r.Method) && f.path.MatchString(r.Path) {
			f.hits++
			return f.Fault
		}
	}
	return Fault{}
}

// reply reports whether the fault answers in ARM's place.
func (f Fault) reply(r *http.Request, t target) (reply, bool) {
	var answer reply
	code := cmp.Or(f.Code, "InternalServerError")
	switch {
	case f.Redirect != "":
		return reply{status: http.StatusTemporaryRedirect, header: map[string]string{"Location": f.Redirect + r.URL.RequestURI()}}, true
	case f.Body != "":
		answer = reply{status: cmp.Or(f.Status, http.StatusOK), raw: f.Body}
	case f.Status == 0:
		return reply{}, false
	case f.Flat:
		answer = aksError(f.Status, code, "", gatewayMessage(code, t))
	default:
		answer = gatewayError(f.Status, code, t)
	}
	if f.RetryAfter > 0 {
		answer.header = map[string]string{"Retry-After": strconv.Itoa(f.RetryAfter)}
	}
	return answer, true
}

func (f Fault) outcome() string {
	switch {
	case f.FailOperation:
		return failed
	case f.NeverFinish:
		return inProgress
	}
	return succeeded
}
