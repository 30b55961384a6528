package main

import (
	"os"
	"slices"
	"time"

	"github.com/samber/lo"
	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// progress is one bar over the bytes of all the inputs. It shows only on a
// terminal, and a failure to draw it is no reason to stop a load.
type progress struct {
	bar         *progressbar.ProgressBar
	read, total []int64 // for each input
}

func newProgress(inputs int) *progress {
	return &progress{
		read:  make([]int64, inputs),
		total: make([]int64, inputs),
		bar: progressbar.NewOptions64(-1,
			progressbar.OptionSetWriter(os.Stderr),
			progressbar.OptionSetVisibility(term.IsTerminal(int(os.Stderr.Fd()))),
			progressbar.OptionShowBytes(true),
			progressbar.OptionShowCount(),
			progressbar.OptionThrottle(100*time.Millisecond),
			progressbar.OptionSetSpinnerChangeInterval(0),
			progressbar.OptionClearOnFinish(),
		),
	}
}

// of returns the func that input i reports to.
func (p *progress) of(i int) func(read, total int64) {
	return func(read, total int64) {
		p.read[i], p.total[i] = read, total
		if all := lo.Sum(p.total); slices.Min(p.total) > 0 && all != p.bar.GetMax64() {
			p.bar.ChangeMax64(all)
		}
		_ = p.bar.Set64(lo.Sum(p.read))
	}
}

func (p *progress) close() { _ = p.bar.Finish() }
