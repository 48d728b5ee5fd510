package console_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"
)

// hostile would run a script, or reverse what follows it, if a page obeyed it.
const hostile = `<img src=x onerror=alert(1)><i>` + "\u2069\u202e" + `evil`

var anyKey = regexp.MustCompile(`parley_key_|fs_peer_|fs_view_|token=`)

// tab is a page in its own Chromium. A console error, or a key in a URL, fails its test.
type tab struct {
	t   *testing.T
	ctx context.Context //nolint:containedctx // chromedp names a tab by its context

	mu       sync.Mutex
	requests []string
}

// newTab lets pass the browser's own log lines for the HTTP statuses that the test provokes.
func newTab(t *testing.T, provoked ...int) *tab {
	t.Helper()
	path, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("chromium is not on PATH")
	}
	ctx, stop := context.WithTimeout(context.Background(), 4*time.Minute)
	ctx, stopBrowser := chromedp.NewExecAllocator(ctx,
		chromedp.ExecPath(path), chromedp.Headless, chromedp.DisableGPU, chromedp.NoFirstRun, chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-background-networking", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("disable-sync", true), chromedp.Flag("disable-dev-shm-usage", true), chromedp.WindowSize(1280, 900), chromedp.StartTimeout(time.Minute))
	ctx, closeTab := chromedp.NewContext(ctx)
	b := &tab{t: t, ctx: ctx}
	var listening sync.WaitGroup
	t.Cleanup(func() { closeTab(); stopBrowser(); stop(); listening.Wait() })
	b.do(chromedp.Navigate("about:blank"))

	messages, requests := chromedp.Console(ctx), chromedp.Events(ctx, network.RequestWillBeSent)
	listening.Go(func() {
		for m, err := range messages {
			if err != nil {
				return
			}
			expected := false
			for _, status := range provoked {
				expected = expected || m.Source == "network" && strings.Contains(m.Text, fmt.Sprint("status of ", status))
			}
			if !expected && (m.Type == "error" || m.IsException()) {
				t.Errorf("console: %s (%s)", m.Text, m.URL)
			}
		}
	})
	listening.Go(func() {
		for sent, err := range requests {
			if err != nil {
				return
			}
			if anyKey.MatchString(sent.Request.URL) {
				t.Errorf("a key is in the URL %s", sent.Request.URL)
			}
			b.mu.Lock()
			b.requests = append(b.requests, sent.Request.URL)
			b.mu.Unlock()
		}
	})
	return b
}

func (b *tab) check(err error) {
	b.t.Helper()
	if err != nil {
		b.t.Fatal(err)
	}
}

func (b *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	b.check(chromedp.Do(b.ctx, steps...))
}

func (b *tab) open(url string) { b.t.Helper(); b.do(chromedp.Navigate(url)) }

// requested counts the requests whose URL holds a text.
func (b *tab) requested(part string) int {
	b.mu.Lock()
	defer b.mu.Unlock()
	return strings.Count(strings.Join(b.requests, "\n"), part)
}

func evaluate[T any](b *tab, script string) T {
	b.t.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](script, chromedp.EvalAwaitPromise))
	b.check(err)
	return value
}

// until repeats a script, across page loads, until it is true. Its %s are filled with the texts as literals.
func (b *tab) until(script string, texts ...string) {
	b.t.Helper()
	literals := make([]any, len(texts))
	for i, text := range texts {
		literals[i], _ = json.Marshal(text)
	}
	script = fmt.Sprintf(script, literals...)
	for deadline := time.Now().Add(20 * time.Second); ; time.Sleep(25 * time.Millisecond) {
		done, err := chromedp.Run(b.ctx, chromedp.Evaluate[bool]("{"+script+"}"))
		if done {
			return
		}
		if time.Now().After(deadline) {
			b.t.Fatalf("never true (%v): %s\nThe page says:\n%.3000s", err, script, evaluate[string](b, "document.body.innerText"))
		}
	}
}

func (b *tab) sees(selector, text string) {
	b.t.Helper()
	b.until(`[...document.querySelectorAll(%s)].some(e => e.checkVisibility() && e.textContent.includes(%s))`, selector, text)
}

func (b *tab) lacks(selector, text string) {
	b.t.Helper()
	b.until(`![...document.querySelectorAll(%s)].some(e => e.textContent.includes(%s))`, selector, text)
}

// The first visible element that matches, in the open dialog if there is one.
const reachable = `const find = (selector, matches) => [...(document.querySelector("dialog[open]") ?? document).querySelectorAll(selector)]
	.find(e => e.checkVisibility() && matches(e.textContent.trim()));`

// press works a control by keyboard, which shows that it can be.
func (b *tab) press(label string) {
	b.t.Helper()
	b.until(reachable+`const e = find("button, a, summary", text => text === %s); e.focus(); document.activeElement === e`, label)
	b.do(chromedp.KeyEvent("\r"))
}

// focusIn waits until the keyboard's focus is on something visible in a part of the page that holds the text.
func (b *tab) focusIn(selector, text string) {
	b.t.Helper()
	b.until(`document.activeElement.checkVisibility() && document.activeElement.closest(%s).textContent.includes(%s)`, selector, text)
}

func (b *tab) fill(label, value string) {
	b.t.Helper()
	b.until(reachable+`const e = find("label", text => text.startsWith(%s)).control, value = %s;
		if (e.type === "checkbox") e.checked = true; else e.value = value;
		for (const type of ["input", "change"]) e.dispatchEvent(new Event(type));
		e.type === "checkbox" || e.value === value`, label, value)
}

// inspect checks the page as it stands, on a light desktop and a dark phone.
// PARLEY_TEST_SCREENSHOTS names a folder for pictures of both.
func (b *tab) inspect(name string) {
	b.t.Helper()
	b.until(`document.readyState === "complete"`)
	if kept := evaluate[string](b, `(async () => location.href + JSON.stringify([history.state, localStorage, sessionStorage]) + document.documentElement.outerHTML +
		(document.cookie || (await indexedDB.databases()).length ? "token=" : ""))()`); regexp.MustCompile(`(parley_key_|fs_peer_|fs_view_)[\w-]{16}|token=`).MatchString(kept) {
		b.t.Errorf("%s: a key is in the address, the page or its storage", name)
	}
	b.sees("header.top a", "Commons")
	if evaluate[bool](b, `document.querySelector("main img, main i") !== null`) {
		b.t.Errorf("%s: someone's text became markup", name)
	}
	for _, look := range []struct {
		scheme string
		width  int64
	}{{"dark", 390}, {"light", 1280}} {
		_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: look.scheme}}})
		b.check(err)
		b.do(chromedp.EmulateViewport(look.width, 800))
		if over := evaluate[int](b, `document.documentElement.scrollWidth - document.documentElement.clientWidth`); over > 0 {
			b.t.Errorf("%s scrolls sideways by %d px at %d px", name, over, look.width)
		}
		if evaluate[bool](b, `[...document.querySelectorAll(".card")].some(card => card.scrollWidth > card.clientWidth)`) {
			b.t.Errorf("%s: a card scrolls sideways or overflows at %d px", name, look.width)
		}
		if folder := os.Getenv("PARLEY_TEST_SCREENSHOTS"); folder != "" {
			picture, err := chromedp.Run(b.ctx, chromedp.FullScreenshot(100))
			b.check(err)
			b.check(os.WriteFile(filepath.Join(folder, name+"-"+look.scheme+".png"), picture, 0o600))
		}
		b.axe(name + "-" + look.scheme)
	}
}

func (b *tab) axe(name string) {
	b.t.Run("axe-"+name, func(t *testing.T) {
		path := os.Getenv("PARLEY_TEST_AXE")
		if path == "" {
			t.Skip("PARLEY_TEST_AXE does not name axe.min.js")
		}
		source, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		inner := &tab{t: t, ctx: b.ctx}
		if !evaluate[bool](inner, `"axe" in window`) {
			evaluate[bool](inner, string(source)+";true")
		}
		for _, finding := range evaluate[[]string](inner, `axe.run({preload: false, resultTypes: ["violations"]}).then(r => r.violations
			.filter(v => ["serious", "critical"].includes(v.impact)).map(v => v.id + ": " + v.nodes[0].html + " " + v.nodes[0].failureSummary))`) {
			t.Error(finding)
		}
	})
}
