package metrics

import (
	"context"
	"errors"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/parley/parley/internal/agent"
)

type meteredDriver struct {
	agent.Driver
	requests, tokens *prometheus.CounterVec
	latency          prometheus.Histogram
}

// Meter counts a driver's requests and tokens. With metrics off, or no driver, it changes nothing.
func (m *Metrics) Meter(driver agent.Driver) agent.Driver {
	if m == nil || driver == nil {
		return driver
	}
	d := meteredDriver{
		Driver:   driver,
		requests: m.counters("model_requests_total", "Turns put to the model. A refused one cost nothing; a failed one may have.", "result"),
		tokens:   m.counters("model_tokens_total", "Tokens, as the provider reported them.", "kind"),
		latency: m.add.NewHistogram(prometheus.HistogramOpts{
			Name: "model_request_duration_seconds", Help: "Time that the model took.", Buckets: []float64{1, 2.5, 5, 10, 20, 40, 80, 160},
		}),
	}
	startAtZero(d.requests, "answered", "refused", "failed", "cancelled")
	startAtZero(d.tokens, "fresh", "cache_read")
	return d
}

func (d meteredDriver) Respond(ctx context.Context, request agent.Request) (agent.Response, error) {
	began := time.Now()
	response, err := d.Driver.Respond(ctx, request)
	result := "failed"
	switch _, refused := errors.AsType[*agent.Refusal](err); {
	case err == nil:
		result = "answered"
	case refused:
		result = "refused"
	case errors.Is(ctx.Err(), context.Canceled):
		result = "cancelled"
	}
	d.requests.WithLabelValues(result).Inc()
	d.latency.Observe(time.Since(began).Seconds())
	d.tokens.WithLabelValues("fresh").Add(float64(max(response.Usage.Fresh, 0)))
	d.tokens.WithLabelValues("cache_read").Add(float64(max(response.Usage.CacheRead, 0)))
	return response, err
}
