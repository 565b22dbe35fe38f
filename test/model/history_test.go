package model

import (
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
)

const platform = "platform"

// haste says how soon the next step follows.
type haste string

const (
	onceAtRest  haste = ""
	afterARound haste = ", and a moment later"
	atOnce      haste = ", and at once"
)

// step is one request, or one other deed.
type step struct {
	// who is a cluster's name, or the platform.
	who   string
	edits []*edit
	then  haste
}

// history is what happens to a new world. It is written a step to a line.
type history []step

func (s step) String() string {
	texts := make([]string, len(s.edits))
	for i, e := range s.edits {
		texts[i] = e.text
	}
	return s.who + " " + strings.Join(texts, " + ") + string(s.then)
}

func (h history) String() string {
	lines := make([]string, len(h))
	for i, s := range h {
		lines[i] = s.String()
	}
	return strings.Join(lines, "\n")
}

// parseHistory reads what String writes. A semicolon ends a step too.
func parseHistory(text string) history {
	var h history
	for line := range strings.Lines(strings.ReplaceAll(strings.TrimSpace(text), ";", "\n")) {
		who, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
		s := step{who: who}
		for _, then := range []haste{afterARound, atOnce} {
			if before, found := strings.CutSuffix(rest, string(then)); found {
				rest = before
				s.then = then
			}
		}
		for text := range strings.SplitSeq(rest, " + ") {
			s.edits = append(s.edits, editNamed(text))
		}
		h = append(h, s)
	}
	return h
}

// take reports false if the step was refused, or did nothing.
func (w *world) take(s step) (isTaken bool) {
	if w.log != nil {
		fmt.Fprintln(w.log, s)
	}
	switch first := s.edits[0]; {
	case first.ofTenant != nil:
		isTaken = w.editTenant(s.who, s.edits)
	case first.ofProfile != nil:
		isTaken = w.editProfile(s.edits)
	case first.inCluster != nil:
		isTaken = first.inCluster(w, s.who)
	default:
		isTaken = first.inWorld(w)
	}
	if isTaken && s.then == afterARound {
		w.round()
	} else if isTaken && s.then == onceAtRest {
		w.settle()
	}
	return isTaken
}

// run returns the world after the history. log may be nil.
func (h history) run(log io.Writer) *world {
	w := newWorld(log)
	for _, s := range h {
		if !w.isDamaged() {
			w.take(s)
		}
	}
	w.settle()
	return w
}

// author makes up a history while it runs, so that few steps are spent on edits that do nothing.
type author struct {
	*rand.Rand
	world   *world
	history history
	// favourites are the edits of the history's subjects.
	favourites []*edit
}

// explore runs the history of a seed.
func explore(seed uint64) (history, *world) {
	const steps, attempts = 8, 40
	a := &author{Rand: rand.New(rand.NewPCG(seed, 0)), world: newWorld(nil)}
	subjects := subject(1) << (seed % subjectCount)
	if a.sometimes() {
		subjects |= 1 << a.IntN(subjectCount)
	}
	a.favourites = slices.DeleteFunc(slices.Clone(edits), func(e *edit) bool { return e.subjects&subjects == 0 })

	if seed%3 == 0 {
		a.try(step{who: platform, edits: []*edit{editNamed(machinePools)}})
	}
	// What the platform does before there is a cluster costs little.
	for range a.IntN(4) {
		if e := a.edit(); !e.needsCluster() {
			a.try(step{who: platform, edits: []*edit{e}})
		}
	}
	a.try(a.stepFrom("a", editNamed(creation)))
	if subjects&rollouts != 0 || a.sometimes() {
		a.try(step{who: "b", edits: []*edit{editNamed(creation)}})
	}
	last := len(a.history) + steps
	for i := 0; i < attempts && len(a.history) < last; i++ {
		a.try(a.step())
	}
	a.try(step{who: platform, edits: []*edit{editNamed(twoHours)}})
	return a.history, a.world
}

func (a *author) sometimes() bool { return a.IntN(4) == 0 }

func (a *author) try(s step) {
	if !a.world.isDamaged() && a.world.take(s) {
		a.history = append(a.history, s)
	}
}

func (a *author) edit() *edit {
	if a.sometimes() {
		return edits[a.IntN(len(edits))]
	}
	return a.favourites[a.IntN(len(a.favourites))]
}

func (a *author) step() step {
	e, who := a.edit(), platform
	if e.needsCluster() {
		who = []string{"a", "a", "a", "a", "b", "c"}[a.IntN(6)]
	}
	return a.stepFrom(who, e)
}

// stepFrom may add more edits to the first.
func (a *author) stepFrom(who string, first *edit) step {
	s := step{who: who, edits: []*edit{first}}
	for range a.IntN(5) {
		if e := a.edit(); first.combinesWith(e) && e.text != creation && !slices.Contains(s.edits, e) {
			s.edits = append(s.edits, e)
		}
	}
	if a.sometimes() {
		s.then = []haste{afterARound, atOnce}[a.IntN(2)]
	}
	return s
}

// shrink returns a history that has the same breach, and from which no step, edit or haste can be taken.
func (h history) shrink(b breach) history {
	for isShorter := true; isShorter; {
		isShorter = false
		for i := len(h) - 1; i >= 0; i-- {
			for _, simpler := range h[i].simplifications() {
				if candidate := slices.Concat(h[:i], simpler, h[i+1:]); candidate.run(nil).hasFound(b) {
					h = candidate
					isShorter = true
					break
				}
			}
		}
	}
	return h
}

// simplifications are what might take the step's place.
func (s step) simplifications() []history {
	all := []history{nil}
	for i := 0; i < len(s.edits) && len(s.edits) > 1; i++ {
		all = append(all, history{{who: s.who, edits: slices.Delete(slices.Clone(s.edits), i, i+1), then: s.then}})
	}
	if s.then != onceAtRest {
		all = append(all, history{{who: s.who, edits: s.edits}})
	}
	return all
}
