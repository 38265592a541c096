package cli

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"vitro/internal/capture/replay"
	"vitro/internal/compiler/ptx"
	"vitro/internal/compiler/x86"
	"vitro/internal/report/findings"
)

// addCompletion adds cobra's commands for shells, and teaches them every flag's values.
func addCompletion(root *cobra.Command) {
	for _, c := range root.Commands() {
		c.Flags().VisitAll(func(f *pflag.Flag) {
			// It fails only for a flag that is unknown, or has a function already.
			_ = c.RegisterFlagCompletionFunc(f.Name, func(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
				return completeValue(f, typed)
			})
		})
		if c.DisableFlagParsing {
			c.ValidArgsFunction = completeUnparsed
		} else if c.Use == c.Name() {
			c.ValidArgsFunction = cobra.NoFileCompletions
		}
	}
	addScriptCommand(root)
}

func addScriptCommand(root *cobra.Command) {
	root.InitDefaultCompletionCmd()
	completion, _, _ := root.Find([]string{"completion"}) // it has just been added
	completion.Short = "Write the script with which a shell completes commands, flags and their values"
	completion.Long = "Writes a shell's completion script to standard output. 'make install' and the packages install\nthose for bash, zsh and fish."
	// Cobra would write its help, for a shell to run.
	completion.Args = cobra.ArbitraryArgs
	completion.RunE = func(*cobra.Command, []string) error { return usagef("name a shell: bash, zsh, fish or powershell") }
	for _, row := range [][2]string{
		{"bash", "  source <(vitro completion bash)"},
		{"zsh", "  source <(vitro completion zsh)"},
		{"fish", "  vitro completion fish | source"},
		{"powershell", "  vitro completion powershell | Out-String | Invoke-Expression"},
	} {
		shell, _, _ := completion.Find(row[:1])
		shell.Example = row[1]
		completion.Example = strings.TrimPrefix(completion.Example+"\n"+row[1], "\n")
	}
}

// completeValue goes by the word that stands for the value in the flag's help.
func completeValue(f *pflag.Flag, typed string) ([]string, cobra.ShellCompDirective) {
	var values []string
	switch word, _ := pflag.UnquoteUsage(f); word {
	case "FILE":
		return nil, cobra.ShellCompDirectiveDefault
	case "DIR":
		return nil, cobra.ShellCompDirectiveFilterDirs
	case "DEVICE":
		values = deviceNames()
	case "TARGET":
		values = targetNames()
	case "FORM":
		values = slices.Sorted(maps.Keys(forms))
	case "TYPE":
		values = replay.ElementNames()
	case "COUNTERS":
		values = continueList(typed, counterNames())
	case "KINDS":
		values = continueList(typed, checkWords())
	}
	return slices.DeleteFunc(values, func(v string) bool { return !strings.HasPrefix(v, typed) }), cobra.ShellCompDirectiveNoFileComp
}

// completeUnparsed finds the flag whose value is being typed, for a command that parses its own.
func completeUnparsed(c *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	before, value, joined := strings.Cut(typed, "=")
	if !joined && len(args) > 0 {
		before, value = args[len(args)-1], typed
	}
	if name, ok := strings.CutPrefix(before, "--"); ok {
		if f := c.Flags().Lookup(name); f != nil && f.NoOptDefVal == "" {
			return completeValue(f, value)
		}
	}
	return nil, cobra.ShellCompDirectiveDefault
}

// continueList returns the ways to end the last item of a list that is joined by commas.
func continueList(typed string, items []string) (lists []string) {
	done := typed[:strings.LastIndex(typed, ",")+1]
	for _, item := range items {
		if !slices.Contains(strings.Split(done, ","), item) {
			lists = append(lists, done+item)
		}
	}
	return lists
}

func deviceNames() []string {
	names := []string{cobra.CompletionWithDesc("cpu", cpuDevice().Info().Name)}
	for i, d := range allDevices().GPUs() {
		if i == 0 {
			names = append(names, cobra.CompletionWithDesc("gpu", d.Info().Name))
		}
		names = append(names, cobra.CompletionWithDesc(fmt.Sprint("gpu:", i), d.Info().Name))
	}
	return names
}

func targetNames() []string {
	names := []string{"cpu"}
	for isa := x86.SSE2; isa <= x86.AVX512; isa++ {
		names = append(names, strings.ToLower(isa.String()))
	}
	for _, arch := range ptx.Archs() {
		names = append(names, arch.String())
	}
	return names
}

func checkWords() []string {
	words := []string{"all"}
	for _, name := range findings.CheckNames() {
		words = append(words, name, "no-"+name)
	}
	return words
}
