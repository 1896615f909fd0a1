package pi

import (
	"encoding/json"
	"net/http"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/harness"
)

// readFailure reads a message such as `529 {"error":{"type":"overloaded_error"}}`.
// Pi 0.86.1 gives the status of a failed request nowhere else.
func readFailure(message string, status int) *meanwhile.RetryError {
	if first, rest, _ := strings.Cut(message, " "); len(first) == 3 {
		if n, err := strconv.Atoi(first); err == nil {
			status, message = n, rest
		}
	}
	failure := &meanwhile.RetryError{Message: harness.Clip(message)}
	if status >= http.StatusBadRequest {
		failure.ProviderStatus = status
	}
	// Not gjson's own check, which recurses without a bound.
	if body := gjson.Get(message, "error"); json.Valid([]byte(message)) && body.IsObject() {
		failure.Code, failure.Message = body.Get("type").Str, harness.Clip(body.Get("message").Str)
	}
	return failure
}

// retry deduces a back-off, of which Pi tells extensions nothing. If Pi does
// not retry after all, it settles or compacts at once.
func (s *session) retry() {
	failure := s.turn.failure
	if failure == nil {
		return
	}
	status := failure.ProviderStatus
	refused := status/100 == 4 && status != http.StatusRequestTimeout && status != http.StatusTooManyRequests
	if delay, retries := s.settings.retryDelayMs(s.failures); retries && !refused {
		e := s.Add(meanwhile.KindRetry)
		e.Attempt, e.RetryDelayMs, e.Error, e.Inferred = s.failures+1, delay, failure, true
	}
}
