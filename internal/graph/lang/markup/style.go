package markup

import (
	"strings"
	"unicode"
)

const cssBind = "v-bind"

// style finds the expressions in v-bind(). Vue takes the comments out first, and
// its versions differ on what one is, so any that may matter is a doubt.
func (v *vue) style(css piece) {
	v.Doubtful = v.Doubtful || commentSplitsBind(css.text)
	for i := strings.Index(css.text, cssBind); i >= 0; i = strings.Index(css.text, cssBind) {
		css = css.from(i + len(cssBind))
		rest := strings.TrimLeftFunc(css.text, func(r rune) bool { return unicode.IsSpace(r) || r == '\ufeff' })
		css = css.from(len(css.text) - len(rest))
		if !strings.HasPrefix(rest, "(") {
			v.Doubtful = v.Doubtful || strings.HasPrefix(rest, "/")
			continue
		}
		end := closingParenthesis(rest)
		code := css.to(end).from(1).trimmed()
		for _, trouble := range [...]string{"/*", "//", cssBind} {
			v.Doubtful = v.Doubtful || strings.Contains(code.text, trouble)
		}
		v.evaluate(unquoted(code))
		css = css.from(end)
	}
}

// commentSplitsBind reports whether a comment follows some first letters of v-bind.
func commentSplitsBind(css string) bool {
	for length := 1; length < len(cssBind); length++ {
		if strings.Contains(css, cssBind[:length]+"/*") {
			return true
		}
	}
	return false
}

// closingParenthesis returns the offset of the one that closes the first, or the
// length of css. Vue heeds quotes here, and nothing else.
func closingParenthesis(css string) int {
	var quote byte
	depth := 0
	for i := range len(css) {
		switch b := css[i]; {
		case b == quote:
			quote = 0
		case quote != 0:
		case b == '"', b == '\'':
			quote = b
		case b == '(':
			depth++
		case b == ')' && depth == 1:
			return i
		case b == ')':
			depth--
		}
	}
	return len(css)
}

func unquoted(p piece) piece {
	last := len(p.text) - 1
	if last > 0 && p.text[0] == p.text[last] && (p.text[0] == '"' || p.text[0] == '\'') {
		return p.to(last).from(1)
	}
	return p
}
