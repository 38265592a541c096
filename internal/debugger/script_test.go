package debugger_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
)

// A transcript is a script in which a line that starts with ">" is one that the program or the
// debugger must write on standard output, and one with "!" must be part of standard error.
type transcript struct{ name, launch, text string }

var transcripts = []transcript{
	{"reduction", "reduce 16 1 8 1", `
break reduce:@barrier if get_group_id(0) == 1
run
! Breakpoint 1, reduce at kernels.cl:@barrier, item 0 of group 1 (global id 8)
print scratch[0]
> scratch[0] = 8
delete
next
print *scratch@8
> *scratch@8 = {8, 9, 10, 11, 12, 13, 14, 15}
item 5
print lid
> lid = 5
print get_global_id(0)
> get_global_id(0) = 13
tbreak @add if active == 2
continue
print *scratch@4
> *scratch@4 = {20, 22, 24, 26}
info locals
> active = 2
> lid = 0
break kernels.cl:@store
c
p scratch[0]
> scratch[0] = 92
set var scratch[0] = scratch[0] * 10 + 1
> result 28 921`},

	{"lowest first", "reduce 16 1 8 1", `
break reduce
run
! reduce at kernels.cl:@first, item 0 of group 0
ignore 1 8
continue
print get_global_id(0)
> get_global_id(0) = 9
continue 3
print get_global_id(0)
> get_global_id(0) = 12
info breakpoints
> Breakpoint 1: reduce at kernels.cl:@first; hits: 13
disable 1
continue
> result 28 92
! The program exited with status 3.`},

	{"divergent loop", "collatz 4 2 4 2", `
break collatz:@count if id == 6 && n > 50
run
! item 2,1 of group 0,0 (global id 2,1)
print n
> n = 52
print steps
> steps = 4
delete 1
watch steps if steps % 4 == 0
continue
! Old value: 7
! New value: 8
print n
> n = 40
delete
break @steps
continue
across steps
> steps in group 0,0:
>   item 0,0: 0 (finished)
>   item 1,0: 1 (finished)
>   item 2,0: 7 (finished)
>   item 3,0: 2 (finished)
>   item 0,1: 5 (finished)
>   item 1,1: 8 (finished)
> * item 2,1: 16
>   item 3,1: 3
info items
> Kernel collatz, global size 4,2, group 0,0 of 1,1, local size 4,2
>   items 0,0 to 1,1: finished
> * items 2,1 to 3,1: in collatz at kernels.cl:@steps
item 3,1
print id
> id = 7
> result 0 1`},

	{"calls", "calls 2 1 2 1", `
break calls:@outer if x == 4
run
step
step
backtrace
> #0  square (x=4) at kernels.cl:@square
> #1  norm (x=4, y=6) at kernels.cl:@inner
> #2  calls (data=0x, scratch=0x, s={count = 6, scale = 0.5}) at kernels.cl:@outer
set var x = 10
up
> #1  norm (x=4, y=6) at kernels.cl:@inner
> @inner	    int sum = square(x); // mark
print x
> x = 4
down
> #0  square (x=10) at kernels.cl:@square
> @square	    int product = x * x; // mark
finish
! Value returned: 100
finish
! Value returned: 136
next
print length
> length = 136
list @length,@length
> @length >	    data[get_global_id(0)] = length; // mark
> result 45 136`},

	{"types", "types 4 1 4 1", `
break types:@types if v.w == 3 && own->phase == LIQUID
run
info locals
> id = 77
> id (hidden) = 3
> byte = 200
> big = -5000000000
> odd = true
> third = 0.3333333333333333
> v = {1.5, 2, 3, 3}
> b = {at = {1, 2, 3}, mass = 2.5, phase = LIQUID, grid = {{1, 2}, {3, 4}}, both = {bits = 1065353216, f = 1}}
> own = (private struct body *) 0x
> prime = (constant int *) 0x
> corner = (local float *) 0x
> any = (int *) 0x
> tile = {{0, 0.5}, {1, 1.5}}
info args
> data = (global int *) 0x
> scratch = (local int *) 0x
> s = {count = 6, scale = 0.5}
info globals
> primes = {2, 3, 5, 7}
print (float4)(*prime, *corner, *any, scratch[2])
> (float4)(*prime, *corner, *any, scratch[2]) = {7, 1.5, 9, -2}
print/x own->grid[1]
> own->grid[1] = {0x3, 0x4}
whatis b.mass
> type = real
whatis s
> type = settings
ptype s
> type = struct {
>     int count;
>     float scale;
> }
set var v.zx = b.at.xy * 10
print v
> v = {20, 2, 10, 3}
quit`},

	{"fault", "fault 8 1 4 1", `
run
! Fault, fault at kernels.cl:@fault, item 1 of group 1 (global id 5)
print target
> target = (global int *) 0x
print *target
! cannot access memory
print id
> id = 5
across id * 2
> id * 2 in group 1:
>   item 0: 8 (finished)
> * item 1: 10
>   item 2: 12
>   item 3: 14
continue
> failed`},

	{"called kernel", "relay 1 1 1 1", `
break calls
break calls:@length
run
! Breakpoint 1, calls at
continue
! Breakpoint 2, calls at kernels.cl:@length
quit`},

	{"unsigned", "calls 1 1 1 1", `
tbreak square
run
set var x = 50000
finish
! Value returned: -1794967296, or if unsigned 2500000000
quit`},

	{"mistakes", "calls 2 1 2 1", `
print 1
! script:2: error: the program is not running
frobnicate
! there is no command "frobnicate"
break calls:x
! is not a place
break calls if x ==
! the expression ends
break nowhere:3
tbreak square if nope
run
! its condition is wrong: there is no variable "nope" here
break square if x = 1
! a condition cannot assign
print x +* 2
! cannot read through
print 1 / (x - 3)
! division by zero
set var *(global int *)16 = 1
! cannot access memory
item 2
! there is no local id 2
up 5
! the outermost frame is number 2
delete 9
! there is no breakpoint 9
info
! could be: info locals
print x
> x = 3
continue
! Breakpoint 1 was never set: no code is at nowhere:3. The kernels were: reduce, collatz
> result 45 52`},
}

func (c transcript) check(t *testing.T, b *bench, file string) {
	var script, stdout, stderr []string
	for line := range strings.SplitSeq(c.text, "\n") {
		if text, ok := strings.CutPrefix(line, "> "); ok {
			stdout = append(stdout, text+"\n")
		} else if text, ok := strings.CutPrefix(line, "! "); ok {
			stderr = append(stderr, text)
		} else {
			script = append(script, line)
		}
	}
	r := b.debug(strings.Join(script, "\n"), b.launch(file, c.launch)...)
	got := regexp.MustCompile(`0x(0\b|[0-9a-f]{8,})`).ReplaceAllString(r.Stdout, "0x")
	got = regexp.MustCompile(`// @[a-z]+`).ReplaceAllString(got, "// mark")
	if want := withLines(strings.Join(stdout, "")); got != want {
		t.Fatalf("got:\n%s\nwant:\n%s\nstandard error:\n%s", got, want, r.Stderr)
	}
	wantInOrder(t, r.Stderr, stderr...)
	if quits := script[len(script)-1] == "quit"; quits && r.Code != 0 || !quits && r.Code != hostStatus {
		t.Errorf("status %d", r.Code)
	}
	if c.name != "mistakes" && c.name != "fault" && strings.Contains(r.Stderr, "error:") {
		t.Error(r.Stderr)
	}
}

func TestMacros(t *testing.T) {
	transcript{"macros", "calls 4 1 4 1", `
break calls:@length if IS_LAST(get_global_id(0))
run
print x * WIDTH
> x * WIDTH = 12
quit`}.check(t, newBench(t), "kernels.cl")
}

func TestScripts(t *testing.T) {
	b := newBench(t)
	for _, c := range transcripts {
		t.Run(c.name, func(t *testing.T) { c.check(t, b, "kernels.cl") })
	}
}

func TestFileWithinALongerSource(t *testing.T) {
	b := newBench(t)
	for before, place := range map[string]string{"": "kernels.cl:@length", "\n\n": fmt.Sprint("program.cl:", lineOf("length")+2)} {
		joined := b.WriteFile(".hidden", before+kernels+"// more\n")
		r := b.debug("break kernels.cl:@length\nrun\nbacktrace", b.launch(joined, "calls 1 1 1 1")...)
		wantInOrder(t, r.Stdout, " at "+place+"\n")
	}
}

func TestProgramKeepsItsFiles(t *testing.T) {
	b := newBench(t)
	b.Stdin = "again\n"
	if r := b.debug("", b.launch("kernels.cl", "reduce 2 1 2 1")...); r.Stdout != "result 1 1\nresult 2 1\n" || r.Stderr != "" || r.Code != hostStatus {
		t.Errorf("with an empty script: %+v", r)
	}
}

func TestFiltersAndChildren(t *testing.T) {
	b := newBench(t)
	host := strings.Join(b.launch("kernels.cl", "reduce 2 1 2 1"), " ")
	program := b.WriteFile("twice", "echo again | "+host+"\necho again | "+host+"\nexit 0\n")
	r := b.debug("break reduce:@store\nrun\nprint scratch[0]\ncontinue\nprint scratch[0]\ncontinue", "--launch-skip", "1", program)
	if once := "result 1 1\nscratch[0] = 2\nresult 2 1\n"; r.Stdout != once+once {
		t.Errorf("%+v", r)
	}
}

func TestBadCommandLines(t *testing.T) {
	b := newBench(t)
	for args, want := range map[string]string{
		"--device gpu true": "vitro capture", "": "name a program", "--script missing true": "missing",
		"--pid 2147483647": "no such process", "--pid 1 true": "--pid", "--dap --script x": "exclude", "./absent": "cannot run",
	} {
		if r := b.Run(b.vitro, append([]string{"debug"}, strings.Fields(args)...)...); r.Code == 0 || !strings.Contains(r.Stderr, want) {
			t.Errorf("%s: status %d, %s", args, r.Code, r.Stderr)
		}
	}
}
