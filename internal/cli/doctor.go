package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"vitro/internal/doctor"
	"vitro/internal/doctor/loaders"
	"vitro/internal/report"
)

func doctorCommand() *cobra.Command {
	var loader string
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Try what Vitro needs of this machine, and say how to mend it",
		Long: `Reaches the driver through the OpenCL and Level Zero loaders, builds and runs a kernel, and tries
the cache, the GPU and CUPTI. A note marks what only some uses need. After an error, it exits with 1.`,
		Example: `  vitro doctor
  VITRO_CLANG=/opt/llvm/bin/clang vitro doctor`,
		RunE: func(_ *cobra.Command, args []string) error {
			switch {
			case len(args) > 0:
				return usagef("doctor takes no argument")
			case loader != "":
				return answerFor(loaders.API(loader))
			}
			return runDoctor()
		},
	}
	cmd.Flags().StringVar(&loader, askFlag, "", "")
	cmd.Flag(askFlag).Hidden = true
	return cmd
}

// grades says how each doctor.Grade is shown.
var grades = [...]struct {
	word  string
	style report.Style
}{doctor.Fine: {"ok", report.Good}, doctor.Limited: {"note", report.Alert}, doctor.Broken: {"error", report.Error}}

func runDoctor() error {
	const gradeWidth, subjectWidth = 7, 17
	page, broken := report.NewPage(os.Stdout), 0
	fmt.Println("Vitro", version())
	for subject, f := range doctor.Examine(allDevices(), askInChild) {
		page.Put(grades[f.Grade].style, fmt.Sprintf("%-*s", gradeWidth, grades[f.Grade].word))
		margin := fmt.Sprintf("%-*s", subjectWidth, subject)
		for line := range strings.FieldsFuncSeq(f.Text+"\n"+f.Remedy, func(r rune) bool { return r == '\n' }) {
			page.Line(report.Plain, margin+line)
			margin = strings.Repeat(" ", gradeWidth+subjectWidth)
		}
		if err := page.Flush(); err != nil {
			return err
		}
		if f.Grade == doctor.Broken {
			broken++
		}
	}
	if broken > 0 {
		return fmt.Errorf("the doctor found %s", report.Plural(broken, "error"))
	}
	return nil
}

// askFlag makes the command the child of askInChild.
const askFlag = "ask-loader"

// askInChild is a doctor.Asker. The answer is the last line of the child's output, since drivers may print too.
func askInChild(api loaders.API, environment []string) (answer loaders.Answer, said string, err error) {
	const patience = time.Minute
	self, err := os.Executable()
	if err != nil {
		return answer, "", err
	}
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	var stderr strings.Builder
	child := exec.CommandContext(ctx, self, "doctor", "--"+askFlag, string(api))
	child.Env, child.Stderr, child.WaitDelay = environment, &stderr, time.Second
	out, err := child.Output()
	said, _, _ = strings.Cut(stderr.String(), "\n") // after a crash, the rest is a trace
	if ctx.Err() != nil {
		return answer, said, fmt.Errorf("no answer within %v", patience)
	}
	if err == nil {
		err = json.Unmarshal(out[strings.LastIndex(string(out), "\n{")+1:], &answer)
	}
	return answer, said, err
}

func answerFor(api loaders.API) error {
	answer, err := loaders.Ask(api)
	if err != nil {
		return err
	}
	fmt.Println()
	return json.NewEncoder(os.Stdout).Encode(answer)
}
