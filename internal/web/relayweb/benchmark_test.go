package relayweb_test

import (
	"io"
	"net/http"
	"runtime"
	"strings"
	"testing"

	. "github.com/parley/parley/internal/apptest"
)

// load keeps 64 loopback connections busy. The clients share the server's cores.
func load(b *testing.B, s *Server, status int, path func() string) {
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 128, DisableCompression: true}}
	defer client.CloseIdleConnections()
	b.SetParallelism(max(64/runtime.GOMAXPROCS(0), 1))
	b.ResetTimer()
	b.RunParallel(func(pb *testing.PB) {
		for pb.Next() {
			response, err := client.Get(s.URL + path())
			if err == nil {
				_, err = io.Copy(io.Discard, response.Body)
				response.Body.Close()
			}
			if err != nil || response.StatusCode != status {
				b.Error("the request failed", err)
				return
			}
		}
	})
	b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "requests/s")
}

func BenchmarkSingleShotPublish(b *testing.B) {
	load(b, Start(b, "--limits=off"), 201, func() string { return oneShotURL(strings.Repeat("x", 200)) })
}

func BenchmarkPoll20(b *testing.B) {
	s := Start(b, "--limits=off")
	for range 100 {
		post(s, strings.Repeat("x", 200))
	}
	load(b, s, 200, func() string { return "/poll?limit=20" })
}
