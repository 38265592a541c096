package e2e_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"
)

// completions returns what a shell is offered for the last word, without the descriptions.
func (d desk) completions(args ...string) []string {
	d.t.Helper()
	lines := strings.Split(strings.TrimSpace(d.mustRun("__completeNoDesc", args...).Stdout), "\n")
	return lines[:len(lines)-1] // the last is a directive
}

func (d desk) commands() []string {
	d.t.Helper()
	commands := d.completions("")
	if !slices.Contains(commands, "profile") {
		d.t.Fatalf("the commands are %q", commands)
	}
	return commands
}

func TestEachCommandHasExamplesWithItsOwnFlags(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	for _, command := range d.commands() {
		_, rest, _ := strings.Cut(d.mustRun(command+" --help").Stdout, "Examples:\n")
		examples, flags, _ := strings.Cut(rest, "\n\n")
		// A command's own flags end where a program is named.
		uses := regexp.MustCompile(`vitro `+command+`\b(.*?)(?: \./| -- |\n)`).FindAllStringSubmatch(examples+"\n", -1)
		if len(uses) == 0 {
			t.Errorf("%s has no example", command)
		}
		for _, use := range uses {
			for _, flag := range regexp.MustCompile(`--[a-z-]+`).FindAllString(use[1], -1) {
				wantText(t, flags, flag+" ")
			}
		}
	}
}

func TestManualPagesHaveEveryFlag(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.mustRun("manual .")
	render := func(page string) string {
		r := d.MustRun("groff", "-man", "-ww", "-Tascii", "-P-cbou", "-rLL=300n", page+".1")
		if r.Stderr != "" {
			t.Errorf("%s: %s", page, r.Stderr)
		}
		return r.Stdout
	}
	top := render("vitro")
	wantText(t, top, "--version", "VITRO_CACHE_DIR")
	for _, command := range slices.DeleteFunc(d.commands(), func(name string) bool { return name == "help" }) {
		wantText(t, top, "vitro-"+command+"(1)")
		wantText(t, render("vitro-"+command), append(d.completions(command, "--"), "EXAMPLES", "vitro "+command)...)
	}
	wantText(t, render("vitro-profile"), "vitro profile --kernel-name '^gemm' --launch-skip 10")
}

func TestFlagsCompleteTheirValues(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.MockGPU()
	for typed, want := range map[string]string{
		"profile --device ":                   "cpu gpu gpu:0",
		"replay --device g":                   "gpu gpu:0",
		"replay --type u":                     "uchar ushort uint ulong",
		"check --checks misaligned,no-l":      "misaligned,no-leak",
		"check --checks misaligned,m":         "",
		"report --only flops,global_s":        "flops,global_store_bytes flops,global_sectors",
		"compile k.cl -DN=1 --emit ":          "asm ir llvm ptx",
		"compile --target=avx":                "avx2 avx512",
		"compile --target sm_9":               "sm_90",
		"profile --cou":                       "--counters",
		"profile ./solver --cou":              "",
		"profile --counters ./solver --json ": "",
	} {
		if got := strings.Join(d.completions(strings.Split(typed, " ")...), " "); got != want {
			t.Errorf("%q is completed with %q, want %q", typed, got, want)
		}
	}
}

func TestBashCompletes(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	r := d.MustRun("bash", "-c", `. /usr/share/bash-completion/bash_completion; . <("$0" completion bash)
		COMP_WORDS=("$0" check --checks data); COMP_CWORD=3; COMP_LINE=${COMP_WORDS[*]}; COMP_POINT=${#COMP_LINE}
		__start_vitro; echo "${COMPREPLY[@]}"`, d.vitro)
	if r.Stdout != "data-race\n" {
		t.Errorf("got %+v", r)
	}
	if r := d.run("completion csh"); r.Code != 2 || r.Stdout != "" {
		t.Errorf("for an unknown shell, got %+v", r)
	}
}
