package html

import (
	"context"
	"encoding/json"
	"fmt"
	"html"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"vitro/internal/report/profiles"
)

// A sight is what testdata/probe.html saw of the page.
type sight struct {
	Brightness, Overflow, Marks, OffChart, DeadLinks, Foreign int

	Shaded [2][]string // LINE=VALUE in the first heat map: as it opens, and after a click on work_items
	Text   string
}

func browse(t *testing.T, p *profiles.Profile) (sights []sight) {
	t.Helper()
	chromium, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("chromium is not on PATH, so the page is not tried in a browser")
	}
	page := render(t, p)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/":
			http.ServeFile(w, r, "testdata/probe.html")
		case "/page":
			fmt.Fprint(w, page)
		case "/favicon.ico":
		default:
			t.Errorf("the page asked for %s", r.URL)
		}
	}))
	defer server.Close()

	args := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--user-data-dir=" + t.TempDir(), "--dump-dom", server.URL,
	}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox") // it refuses to start as root otherwise
	}
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	defer cancel()
	var log strings.Builder
	cmd := exec.CommandContext(ctx, chromium, args...)
	cmd.Stderr, cmd.WaitDelay = &log, 10*time.Second
	dom, err := cmd.Output()
	_, seen, _ := strings.Cut(string(dom), "<output>")
	seen, _, _ = strings.Cut(seen, "</output>")
	if json.Unmarshal([]byte(html.UnescapeString(seen)), &sights) != nil {
		t.Fatalf("chromium: %v\n%s\n%s", err, &log, dom)
	}
	return sights
}

func TestInABrowser(t *testing.T) {
	const hostile = `</title></style><img src="x" onerror="document.body.remove()">{{.}}&amp;`
	p := sample(t)
	k := &p.Kernels[0]
	p.Command[0], k.Name, k.Options = hostile, hostile+strings.Repeat("long", 100), hostile
	p.Sources[0].Text = strings.ReplaceAll(p.Sources[0].Text, ";", ";"+hostile)

	sights := browse(t, p)
	if light, dark := sights[0].Brightness, sights[1].Brightness; light < 200 || dark > 50 {
		t.Errorf("the backgrounds are %d and %d of 255", light, dark)
	}
	for i, s := range sights {
		if strings.Count(s.Text, hostile) < 5 || !strings.Contains(s.Text, profiles.CountedTimes) {
			t.Errorf("view %d has the text:\n%s", i, s.Text)
		}
		s.Text = ""
		if s.Overflow > 0 || s.Marks != len(p.Kernels) || s.OffChart+s.DeadLinks+s.Foreign > 0 || fmt.Sprint(s.Shaded) != "[[4=100,663,296] [2=50,331,648]]" {
			t.Errorf("view %d: got %+v", i, s)
		}
	}
}
