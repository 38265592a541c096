package findings

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Suppressions are rules for the findings and notes that the user does not want to hear of.
type Suppressions []rule

// A rule holds if all its conditions do.
type rule []condition

type condition struct {
	values  func(*Finding) []string
	pattern *regexp.Regexp
}

const conditionNames = "kernel, file, line, function, object or call"

// A file may begin with this word and the version of its format. One that does not is of version 1.
const (
	suppressionsWord    = "vitro-suppressions"
	suppressionsVersion = 1
)

// ParseSuppressions reads a rule from each line: a kind or *, then any number of NAME=PATTERN. Its
// errors begin with the file's name and the line.
func ParseSuppressions(file, text string) (s Suppressions, err error) {
	for i, line := range strings.Split(strings.TrimPrefix(text, "\uFEFF"), "\n") {
		switch words := wordsBeforeComment(line); {
		case len(words) == 0:
		case words[0] == suppressionsWord:
			if version := strings.Join(words[1:], " "); version != strconv.Itoa(suppressionsVersion) {
				return nil, fmt.Errorf("%s:%d: the format version is %q, and this Vitro reads %d", file, i+1, version, suppressionsVersion)
			}
		default:
			if r, lineErr := parseRule(words); lineErr == nil {
				s = append(s, r)
			} else {
				err = errors.Join(err, fmt.Errorf("%s:%d: %w", file, i+1, lineErr))
			}
		}
	}
	return s, err
}

func wordsBeforeComment(line string) []string {
	words := strings.Fields(line)
	if i := slices.IndexFunc(words, func(word string) bool { return word[0] == '#' }); i >= 0 {
		return words[:i]
	}
	return words
}

func parseRule(words []string) (rule, error) {
	if words[0] != "*" && Kind(words[0]).row() < 0 {
		return nil, fmt.Errorf("%q is not * or a kind, such as %s", words[0], DataRace)
	}
	r := rule{{func(f *Finding) []string { return []string{string(f.Kind)} }, glob("", words[0])}}
	for _, word := range words[1:] {
		name, pattern, _ := strings.Cut(word, "=")
		values, folders := valuesOf(name), ""
		if values == nil || pattern == "" {
			return nil, fmt.Errorf("%q is not NAME=PATTERN, where NAME is %s", word, conditionNames)
		}
		if name == "file" {
			folders = "(.*/)?"
		}
		r = append(r, condition{values, glob(folders, pattern)})
	}
	return r, nil
}

// glob compiles a pattern in which * stands for any text.
func glob(prefix, pattern string) *regexp.Regexp {
	literal := regexp.QuoteMeta(strings.ToValidUTF8(pattern, "\uFFFD"))
	return regexp.MustCompile("^(?s)" + prefix + strings.ReplaceAll(literal, `\*`, ".*") + "$")
}

// valuesOf returns the function that lists what a condition's pattern is tried on, or nil.
func valuesOf(name string) func(*Finding) []string {
	switch name {
	case "kernel":
		return func(f *Finding) []string { return []string{f.Kernel} }
	case "object":
		return func(f *Finding) []string { return []string{f.objectName()} }
	case "call":
		return func(f *Finding) []string { return []string{f.Call} }
	case "line":
		return (*Finding).lines
	case "file":
		return (*Finding).files
	case "function":
		return (*Finding).functions
	}
	return nil
}

// lines has the line that the finding is shown at, even if that is the host's, and the other side's.
func (f *Finding) lines() []string {
	numbers := []string{strconv.Itoa(f.location().Line)}
	if f.Other != nil {
		numbers = append(numbers, strconv.Itoa(f.Other.Line))
	}
	return numbers
}

func (f *Finding) files() (names []string) {
	for place := range f.Places() {
		names = append(names, place.File)
	}
	for _, frame := range f.Host {
		names = append(names, frame.File, frame.Module)
	}
	return names
}

func (f *Finding) functions() (names []string) {
	for _, site := range f.sites() {
		for _, frame := range site.Calls {
			names = append(names, frame.Function)
		}
	}
	for _, frame := range f.Host {
		names = append(names, frame.Function)
	}
	return names
}

func (s Suppressions) match(f Finding) bool {
	return slices.ContainsFunc(s, func(r rule) bool {
		return !slices.ContainsFunc(r, func(c condition) bool { return !slices.ContainsFunc(c.values(&f), c.pattern.MatchString) })
	})
}

// Apply moves the findings that a rule matches to the suppressed ones, and drops such notes.
func (s Suppressions) Apply(r *Report) {
	for _, f := range r.Findings {
		if s.match(f) {
			r.Suppressed = append(r.Suppressed, f)
		}
	}
	r.Findings, r.Notes = slices.DeleteFunc(r.Findings, s.match), slices.DeleteFunc(r.Notes, s.match)
}
