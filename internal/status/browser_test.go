package status

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-rod/rod"
	"github.com/go-rod/rod/lib/input"
	"github.com/go-rod/rod/lib/launcher"
	"github.com/go-rod/rod/lib/proto"

	"forewarn/test/testenv"
)

// The tests share one Chromium, since it is slow to start.
var (
	chromium     *rod.Browser
	stopChromium = func() {}
)

func TestMain(m *testing.M) {
	m.Run()
	stopChromium()
}

// startBrowser returns a window with no cookies.
func startBrowser(t *testing.T) *rod.Browser {
	if chromium == nil {
		process := launcher.New().Bin(string(testenv.Chromium(t))).Leakless(false).NoSandbox(os.Geteuid() == 0).
			Set("disable-gpu").Set("disable-quic").Set("disable-component-update").Set("hide-scrollbars")
		address, err := process.Launch()
		must(t, err)
		stopChromium = func() {
			process.Kill()
			process.Cleanup()
		}
		chromium = rod.New().ControlURL(address).NoDefaultDevice()
		must(t, chromium.Connect())
	}
	window, err := chromium.Incognito()
	must(t, err)
	t.Cleanup(func() { _ = window.Close() }) // it ends with the browser anyway
	return window
}

// tab is the status page in Chromium. An error in a script, or anything that the page's policy blocks, fails the test.
type tab struct {
	*rod.Page
	t *testing.T
}

func openTab(t *testing.T, browser *rod.Browser, url string) tab {
	page, err := browser.Page(proto.TargetCreateTarget{})
	must(t, err)
	page = page.Context(t.Context()).Timeout(40 * time.Second)
	must(t, page.SetViewport(&proto.EmulationSetDeviceMetricsOverride{Width: 1440, Height: 900, DeviceScaleFactor: 1}))
	listen := page.EachEvent(
		func(e *proto.RuntimeExceptionThrown) {
			t.Errorf("the page threw %s", e.ExceptionDetails.Exception.Description)
		},
		func(e *proto.LogEntryAdded) {
			if e.Entry.Level == proto.LogLogEntryLevelError && e.Entry.Source != proto.LogLogEntrySourceNetwork {
				t.Errorf("Chromium says: %s", e.Entry.Text)
			}
		},
		func(e *proto.NetworkRequestWillBeSent) {
			if origin, _, _ := strings.Cut(url, "/#"); !strings.HasPrefix(e.Request.URL, origin) {
				t.Errorf("the page asked for %s", e.Request.URL)
			}
		})
	var listening sync.WaitGroup
	listening.Go(listen)
	t.Cleanup(func() {
		listening.Wait()
		_, _ = proto.TargetCloseTarget{TargetID: page.TargetID}.Call(browser) // it ends with the browser anyway
	})
	must(t, proto.EmulationSetFocusEmulationEnabled{Enabled: true}.Call(page))
	must(t, page.Navigate(url))
	opened := tab{page, t}
	opened.find("body.current")
	return opened
}

// find waits for an element.
// acrossPages waits again when the browser leaves the page that was being watched, as signing in makes it do.
func (p tab) acrossPages(wait func() error) error {
	for tries := 0; ; tries++ {
		if err := wait(); err == nil || tries == 50 || p.GetContext().Err() != nil {
			return err
		}
		time.Sleep(100 * time.Millisecond)
	}
}

func (p tab) find(selector string) (element *rod.Element) {
	p.t.Helper()
	err := p.acrossPages(func() (err error) {
		element, err = p.Element(selector)
		return err
	})
	if err != nil {
		p.t.Fatalf("found no %s (%v) in:\n%s", selector, err, p.eval("document.body.innerText"))
	}
	return element
}

func (p tab) eval(expression string) string {
	p.t.Helper()
	result, err := p.Context(p.t.Context()).Eval("async () => String(await (" + expression + "))")
	must(p.t, err)
	return result.Value.Str()
}

// expect waits until an element's text holds what is wanted.
func (p tab) expect(selector, want string) {
	p.t.Helper()
	says := rod.Eval("(selector, want) => document.querySelector(selector)?.textContent.includes(want) ?? false", selector, want)
	if p.acrossPages(func() error { return p.Wait(says) }) != nil {
		p.t.Fatalf("%s does not say %q in:\n%s", selector, want, p.eval("document.body.innerText"))
	}
}

// holds waits until an expression is true.
func (p tab) holds(what, expression string) {
	p.t.Helper()
	if p.Timeout(15*time.Second).Wait(rod.Eval("() => Boolean("+expression+")")) != nil {
		p.photograph("failure")
		p.t.Fatalf("not so: %s. The focus is on %.200s in:\n%s", what, p.eval("document.activeElement.outerHTML"), p.eval("document.body.innerText"))
	}
}

func (p tab) expectFocus(selector string) {
	p.t.Helper()
	p.holds("the focus is on "+selector, fmt.Sprintf("document.activeElement.matches(%q)", selector))
}

func (p tab) expectOnScreen(selector string) {
	p.t.Helper()
	p.holds(selector+" is on screen", fmt.Sprintf(
		"((box) => box?.height > 0 && box.top >= 0 && box.bottom <= innerHeight)(document.querySelector(%q)?.getBoundingClientRect())", selector))
}

func (p tab) click(selector string) {
	p.t.Helper()
	must(p.t, p.find(selector).Click(proto.InputMouseButtonLeft, 1))
}

func (p tab) press(keys ...input.Key) {
	p.t.Helper()
	must(p.t, p.Keyboard.Type(keys...))
}

// write presses the key of each character.
func (p tab) write(text string) {
	p.t.Helper()
	for _, character := range text {
		p.press(input.Key(character))
	}
}

// tabTo fails unless the Tab key reaches an element.
func (p tab) tabTo(selector string) {
	p.t.Helper()
	for range 60 {
		if p.press(input.Tab); p.eval(fmt.Sprintf("document.activeElement.matches(%q)", selector)) == "true" {
			return
		}
	}
	p.t.Fatalf("Tab does not reach %s", selector)
}

// hurry spares the wait for the next poll.
func (p tab) hurry() { p.eval(`dispatchEvent(new Event("hashchange"))`) }

// photograph saves a picture in the folder that SCREENSHOTS names, if any.
func (p tab) photograph(name string) {
	if folder := os.Getenv("SCREENSHOTS"); folder != "" {
		picture, err := p.Context(p.t.Context()).Screenshot(true, nil)
		must(p.t, err)
		must(p.t, os.WriteFile(filepath.Join(folder, name+".png"), picture, 0o644))
	}
}
