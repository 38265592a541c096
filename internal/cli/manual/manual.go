// Package manual writes a manual page for each command, from its help. Cobra's own generator would
// read the help as Markdown, and bring two parsers into the command.
package manual

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"vitro/internal/settings"
)

// Write puts the pages of root and of its commands in a folder.
func Write(root *cobra.Command, folder string) (err error) {
	for _, c := range append(shownCommands(root), root) {
		err = errors.Join(err, os.WriteFile(filepath.Join(folder, pageName(c)+".1"), []byte(pageOf(c)), 0o666))
	}
	return err
}

func shownCommands(parent *cobra.Command) (shown []*cobra.Command) {
	for _, c := range parent.Commands() {
		if c.IsAvailableCommand() { // which "help" is not
			shown = append(shown, c)
		}
	}
	return shown
}

func pageName(c *cobra.Command) string { return strings.ReplaceAll(c.CommandPath(), " ", "-") }

func pageOf(c *cobra.Command) string {
	var p roff
	fmt.Fprintf(&p, ".TH %s 1 \"\" \"Vitro %s\"\n.nh\n.ad l\n", strings.ToUpper(pageName(c)), c.Root().Version)
	p.request(".SH", "NAME")
	p.text(pageName(c) + " - " + c.Short)
	p.request(".SH", "SYNOPSIS")
	if c.HasSubCommands() {
		p.text(c.CommandPath() + " COMMAND")
	} else {
		p.text(c.UseLine())
	}
	p.request(".SH", "DESCRIPTION")
	for i, paragraph := range strings.Split(strings.TrimSpace(c.Long), "\n\n") {
		if i > 0 {
			p.request(".PP")
		}
		p.text(paragraph)
	}
	if c.HasSubCommands() {
		p.request(".SH", "COMMANDS")
	}
	for _, sub := range shownCommands(c) {
		p.item(sub.Name(), sub.Short)
	}
	p.options(c)
	p.request(".SH", "EXAMPLES")
	p.request(".nf")
	p.text(strings.ReplaceAll("\n"+c.Example, "\n  ", "\n")[1:])
	p.request(".fi")
	if !c.HasParent() {
		p.environment()
	}
	p.seeAlso(c)
	return p.String()
}

// roff is a page in the language of man(7).
type roff struct{ strings.Builder }

func (p *roff) request(words ...string) { p.WriteString(strings.Join(words, " ") + "\n") }

// escape keeps the characters that a formatter would obey or beautify, so that commands can be copied from the page.
func escape(text string) string {
	return strings.NewReplacer(`\`, `\e`, "-", `\-`, "'", `\(aq`, `"`, `\(dq`, "`", `\(ga`, "^", `\(ha`, "~", `\(ti`).Replace(text)
}

func (p *roff) text(text string) {
	for line := range strings.SplitSeq(text, "\n") {
		if strings.HasPrefix(line, ".") {
			p.WriteString(`\&`)
		}
		p.WriteString(escape(line) + "\n")
	}
}

func (p *roff) item(term, meaning string) {
	p.request(".TP")
	p.request(".B", escape(term))
	p.text(meaning)
}

func (p *roff) options(c *cobra.Command) {
	c.InitDefaultHelpFlag()
	c.InitDefaultVersionFlag()
	p.request(".SH", "OPTIONS")
	c.Flags().VisitAll(func(f *pflag.Flag) {
		if f.Hidden {
			return
		}
		value, meaning := pflag.UnquoteUsage(f)
		term := strings.TrimSpace("--" + f.Name + " " + value)
		if f.Shorthand != "" {
			term = "-" + f.Shorthand + ", " + term
		}
		switch f.DefValue {
		case "", "0", "false", "[]":
		default:
			meaning += " (default " + f.DefValue + ")"
		}
		p.item(term, meaning)
	})
}

func (p *roff) environment() {
	markup := regexp.MustCompile("`|\\[|\\]\\([^)]*\\)") // of the code and the links in the table's Markdown
	p.request(".SH", "ENVIRONMENT")
	for _, row := range settings.Rows() {
		if !row.Internal {
			p.item(row.Name, markup.ReplaceAllString(row.Meaning+" Default: "+row.Default+".", ""))
		}
	}
	p.item("NO_COLOR", "Any value turns colour off. Only a terminal ever gets colour.")
}

func (p *roff) seeAlso(c *cobra.Command) {
	related := []*cobra.Command{c.Root()}
	if !c.HasParent() {
		related = shownCommands(c)
	}
	p.request(".SH", "SEE ALSO")
	for _, other := range related {
		p.request(".BR", escape(pageName(other)), "(1),")
	}
	p.text("and the guides in share/vitro/docs, where Vitro is installed.")
}
