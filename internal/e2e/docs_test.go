package e2e_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"vitro/internal/e2e"
)

// pages returns the text of each Markdown page, by its absolute path.
func pages(t *testing.T) map[string]string {
	t.Helper()
	texts := map[string]string{}
	for _, path := range slices.Concat(glob(t, "*.md"), glob(t, "*/*.md")) {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		texts[path] = string(text)
	}
	return texts
}

var (
	fencedCode = regexp.MustCompile("(?ms)^```.*?^```")
	anyCode    = regexp.MustCompile("(?m)^    .*|`[^`\n]*`")
	link       = regexp.MustCompile(`\]\(([^)\s]+)\)|src="([^"]+)"`)
	heading    = regexp.MustCompile(`(?m)^#+ (.*)`)
	notInSlug  = regexp.MustCompile(`[^\pL\pN_ -]`)
)

// linksOf returns the targets of a page's links to files of the checkout.
func linksOf(page string) (targets []string) {
	for _, m := range link.FindAllStringSubmatch(anyCode.ReplaceAllString(fencedCode.ReplaceAllString(page, ""), ""), -1) {
		if target := m[1] + m[2]; !strings.Contains(target, "://") {
			targets = append(targets, target)
		}
	}
	return targets
}

// anchorsOf names a page's headings as GitHub does.
func anchorsOf(page string) (anchors []string) {
	for _, m := range heading.FindAllStringSubmatch(fencedCode.ReplaceAllString(page, ""), -1) {
		anchors = append(anchors, strings.ReplaceAll(notInSlug.ReplaceAllString(strings.ToLower(m[1]), ""), " ", "-"))
	}
	return anchors
}

func TestLinksResolve(t *testing.T) {
	t.Parallel()
	all := pages(t)
	for path, page := range all {
		for _, target := range linksOf(page) {
			name, anchor, _ := strings.Cut(target, "#")
			file := path
			if name != "" {
				file = filepath.Join(filepath.Dir(path), name)
			}
			if _, err := os.Stat(file); err != nil || anchor != "" && !slices.Contains(anchorsOf(all[file]), anchor) {
				t.Errorf("%s links to %s, which is not there", path, target)
			}
		}
	}
}

func TestIndexHasEveryPage(t *testing.T) {
	t.Parallel()
	index := e2e.Source(t, "docs/README.md")
	listed := linksOf(pages(t)[index])
	for _, path := range glob(t, "docs/*.md") {
		if path != index && !slices.Contains(listed, filepath.Base(path)) {
			t.Errorf("%s does not link to %s", index, filepath.Base(path))
		}
	}
}

func TestPagesAndCommandsHaveTheSameFlags(t *testing.T) {
	t.Parallel()
	d, all := newDesk(t), pages(t)
	var manual strings.Builder
	for _, page := range all {
		manual.WriteString(page)
	}
	longFlag := regexp.MustCompile(`--[a-z][a-z-]*`)
	for _, command := range d.commands() {
		flags := d.completions(command, "--")
		for _, flag := range flags {
			if !regexp.MustCompile(flag + `[^a-z-]`).MatchString(manual.String()) {
				t.Errorf("no page tells of %s, of vitro %s", flag, command)
			}
		}
		// A command's own flags end where a program is named.
		uses := regexp.MustCompile(fmt.Sprintf("vitro %s\\b(.*?)(?: \\./| build/| vitro | -- |[`'|\n])", command))
		for _, use := range uses.FindAllStringSubmatch(manual.String(), -1) {
			for _, flag := range longFlag.FindAllString(use[1], -1) {
				if !slices.Contains(flags, flag) {
					t.Errorf("a page has %q, but the command has no %s", use[0], flag)
				}
			}
		}
	}
}
