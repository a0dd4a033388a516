package markup

import (
	"iter"
	"strings"
	"unicode/utf8"
)

// A lexer knows enough JavaScript to tell where an expression ends.
type lexer struct {
	src string
	at  int
	// open holds the brackets that are not closed, with a backtick for a template's "${".
	open []byte
	// afterOperand is set where a slash divides and "<" compares.
	afterOperand bool
}

func (l *lexer) more() bool { return l.at < len(l.src) }

// atClosingBrace reports whether the lexer stands at a "}" that closes nothing of its own.
func (l *lexer) atClosingBrace() bool { return len(l.open) == 0 && l.src[l.at] == '}' }

// next passes over one token, space or comment.
func (l *lexer) next() {
	rest := l.src[l.at:]
	b := rest[0]
	l.at++
	switch {
	case strings.IndexByte(spaces, b) >= 0:
	case strings.HasPrefix(rest, "//"):
		l.past("\n")
	case strings.HasPrefix(rest, "/*"):
		l.at++
		l.past("*/")
	case b == '"', b == '\'', b == '/' && !l.afterOperand:
		l.literal(b)
	case b == '`':
		l.template()
	case b == '(', b == '[', b == '{':
		l.open = append(l.open, b)
		l.afterOperand = false
	case b == ')', b == ']', b == '}':
		l.close()
	case isWordByte(b):
		word := leadingWord(rest)
		l.at += len(word) - 1
		l.afterOperand = !listed(" await case delete do else in instanceof new return throw typeof void yield ", word)
	case strings.HasPrefix(rest, "++"), strings.HasPrefix(rest, "--"):
		l.at++
	case b != '!': // which may stand before an operand, or after one
		l.afterOperand = false
	}
}

func (l *lexer) past(delimiter string) {
	_, after, _ := strings.Cut(l.src[l.at:], delimiter)
	l.at = len(l.src) - len(after)
}

// literal passes over the rest of a string or a regular expression.
func (l *lexer) literal(quote byte) {
	l.afterOperand = true
	for inClass := false; l.more(); {
		b := l.src[l.at]
		l.at++
		switch {
		case b == '\\':
			l.at = min(l.at+1, len(l.src))
		case b == '\n', b == quote && !inClass:
			return
		case quote == '/' && (b == '[' || b == ']'):
			inClass = b == '['
		}
	}
}

// template passes over text up to a backtick or a substitution.
func (l *lexer) template() {
	l.afterOperand = true
	for l.more() {
		b := l.src[l.at]
		l.at++
		switch {
		case b == '\\':
			l.at = min(l.at+1, len(l.src))
		case b == '`':
			return
		case b == '$' && strings.HasPrefix(l.src[l.at:], "{"):
			l.at++
			l.open = append(l.open, '`')
			l.afterOperand = false
			return
		}
	}
}

func (l *lexer) close() {
	l.afterOperand = true
	if last := len(l.open) - 1; last >= 0 {
		opener := l.open[last]
		l.open = l.open[:last]
		if opener == '`' {
			l.template()
		}
	}
}

// outermost yields the tokens of some code that lie in no brackets, with their offsets.
func outermost(code string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for l := (lexer{src: code}); l.more(); {
			start := l.at
			outside := len(l.open) == 0
			l.next()
			if outside && !yield(start, code[start:l.at]) {
				return
			}
		}
	}
}

// cutLast cuts code around the last of its outermost tokens that is the given one.
func cutLast(code piece, token string) (before, after piece, found bool) {
	before = code
	after = code.from(len(code.text))
	for at, text := range outermost(code.text) {
		if text == token && !strings.HasSuffix(code.text[:at], ".") {
			before = code.to(at)
			after = code.from(at + len(token))
			found = true
		}
	}
	return before, after, found
}

// braces returns the code between the "{" at which the reader stands and its "}".
func (r *reader) braces() piece {
	r.at++
	l := lexer{src: r.src, at: r.at}
	for l.more() && !l.atClosingBrace() {
		l.next()
	}
	if !l.more() {
		r.fail(r.at, "an expression is not closed")
		return piece{at: r.at}
	}
	code := r.take(l.at - r.at)
	r.at++
	return code
}

func isDigit(b byte) bool { return '0' <= b && b <= '9' }

func isLetter(b byte) bool { return 'a' <= b && b <= 'z' || 'A' <= b && b <= 'Z' }

func isWordByte(b byte) bool {
	return isLetter(b) || isDigit(b) || b == '_' || b == '$' || b >= utf8.RuneSelf
}

func leadingWord(text string) string {
	end := 0
	for end < len(text) && isWordByte(text[end]) {
		end++
	}
	return text[:end]
}

func isName(text string) bool { return text != "" && leadingWord(text) == text && !isDigit(text[0]) }

// isPath reports whether text is names with dots between them.
func isPath(text string) bool {
	for name := range strings.SplitSeq(text, ".") {
		if !isName(name) {
			return false
		}
	}
	return true
}
