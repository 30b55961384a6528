package remedy

import (
	"errors"
	"fmt"
	"strings"
)

// A Text is a message, or a part of one, that can be worded again.
type Text struct {
	format    string
	args      []any
	otherwise string
}

// Clause returns a part of a message. Its args may be of type [Remedy] or Text, and must not
// change afterwards. [Reword] leaves it out for a caller that does not offer one of its remedies.
func Clause(format string, args ...any) Text { return Text{format: format, args: args} }

// Or returns t with words that take its place where it would be left out.
func (t Text) Or(words string) Text {
	t.otherwise = words
	return t
}

// IsEmpty reports whether t is the zero Text.
func (t Text) IsEmpty() bool { return t.format == "" }

// String returns t in the library's words.
func (t Text) String() string { return fmt.Sprintf(t.format, t.args...) }

// Errorf is fmt.Errorf, with at most one %w, for a message that has remedies among its args. Put a
// remedy that not every caller offers in a [Clause].
func Errorf(format string, args ...any) error {
	err := fmt.Errorf(format, args...)
	return &failure{Text{format, args, err.Error()}, errors.Unwrap(err)}
}

type failure struct {
	text  Text // which falls back on the library's words
	cause error
}

func (f *failure) Error() string { return f.text.otherwise }
func (f *failure) Unwrap() error { return f.cause }

// A Wording returns a caller's words for a remedy, or "" if that caller does not offer it.
type Wording = func(kind string, args []string) string

// Reword returns the message of err, with each remedy in it worded by word.
func Reword(err error, word Wording) string {
	var causes []error
	switch err := err.(type) {
	case *failure:
		return err.text.reword(word)
	case interface{ Unwrap() error }:
		causes = []error{err.Unwrap()}
	case interface{ Unwrap() []error }:
		causes = err.Unwrap()
	}
	// A wrapper quotes its causes in order, after its own words, such as the name of a file.
	before, after := err.Error(), ""
	for i := len(causes) - 1; i >= 0; i-- {
		if causes[i] == nil {
			continue
		}
		quoted := causes[i].Error()
		if at := strings.LastIndex(before, quoted); at >= 0 {
			before, after = before[:at], Reword(causes[i], word)+before[at+len(quoted):]+after
		}
	}
	return before + after
}

func (t Text) reword(word Wording) string {
	args := make([]any, len(t.args))
	for i, arg := range t.args {
		switch arg := arg.(type) {
		case Remedy:
			if args[i] = word(string(arg.Kind), arg.Args); args[i] == "" {
				return t.otherwise
			}
		case Text:
			args[i] = arg.reword(word)
		case error:
			args[i] = errors.New(Reword(arg, word))
		default:
			args[i] = arg
		}
	}
	return fmt.Errorf(t.format, args...).Error() // since the format may have a %w
}
