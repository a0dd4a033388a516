package shell

import (
	"slices"
	"strings"
)

func (r *reader) sed(c call) {
	args := slices.Clone(c.args)
	for i := 0; i < len(args); i++ {
		switch name, _, _ := strings.Cut(args[i], "="); {
		case len(name) > 2 && strings.HasPrefix("--in-place", name): // GNU takes any prefix
			args[i] = "--in-place" + args[i][len(name):]
		case i+1 < len(args) && bsdInPlace(args[i], args[i+1]):
			args = slices.Replace(args, i, i+2, args[i]+args[i+1])
		}
	}
	o := parseOptions(args, "-e --expression -f --file -l --line-length -i? -I?")
	scripts := o.values("-e", "--expression")
	files := o.operands
	for _, name := range o.values("-f", "--file") {
		scripts = append(scripts, r.source(c, name))
	}
	if len(scripts) == 0 && len(files) > 0 {
		scripts = files[:1]
		files = files[1:]
	}
	script := readSed(strings.Join(scripts, "\n"))
	if script.opaque || !lacks(args) {
		r.unknown()
	}
	for _, name := range script.writes {
		r.put(c.resolve(name), Modify, "")
	}
	if suffix, ok := o.value("-i", "-I", "--in-place"); ok {
		r.editInPlace(c, files, suffix, strings.Join(script.adds, hole))
	}
}

// bsdInPlace reports whether next is the backup suffix that BSD's -i takes as a
// separate argument. No script is empty or starts with a dot.
func bsdInPlace(arg, next string) bool {
	flags := strings.TrimRight(arg, "iI")
	return len(arg) == len(flags)+1 && strings.TrimRight(flags, "Enru") == "-" &&
		(next == "" || slices.Contains([]string{".bak", ".backup", ".orig", ".old", ".tmp", "~"}, next))
}

func (r *reader) editInPlace(c call, files []string, backup, added string) {
	r.ReadOnly = false
	for _, name := range files {
		path := c.resolve(name)
		if r.stat(path) == directory || !r.spend(len(added)) {
			continue
		}
		if backup != "" && !strings.ContainsAny(backup, "*/") {
			r.copy(path, path+backup)
		}
		r.put(path, Modify, added)
	}
}

// A sedScript is what a script does besides select and delete lines.
type sedScript struct {
	adds   []string // the text of s, a, i and c
	writes []string // the files of w
	opaque bool     // it runs a command, or could not be read to its end
}

func readSed(text string) sedScript {
	script := sedScript{opaque: !known(text)}
	for {
		text = strings.TrimLeft(text, " \t\n;{}!,$~+0123456789IM")
		if text == "" {
			return script
		}
		command := text[0]
		rest := text[1:]
		line, next, _ := strings.Cut(rest, "\n")
		switch command {
		case '/':
			_, text = delimited(rest, '/')
		case 's', 'y':
			var replacement string
			replacement, text = replacementOf(rest)
			text = strings.TrimLeft(text, "gpiImM0123456789")
			if command == 's' {
				script.adds = append(script.adds, literalText(replacement, "&"))
			}
		case 'a', 'i', 'c':
			var added string
			added, text = delimited(strings.TrimPrefix(strings.TrimPrefix(strings.TrimLeft(rest, " "), `\`), "\n"), '\n')
			script.adds = append(script.adds, literalText(added, ""))
		case 'w', 'W':
			script.writes = append(script.writes, strings.TrimSpace(line))
			text = next
		case '#', 'r', 'R':
			text = next
		case ':', 'b', 't', 'T':
			text = rest[strings.IndexAny(line+";", ";}"):]
		case 'p', 'P', 'd', 'D', 'n', 'N', 'g', 'G', 'h', 'H', 'x', 'q', 'Q', 'l', 'z', '=':
			text = rest
		default:
			script.opaque = true
			return script
		}
	}
}

// replacementOf splits "/pattern/replacement/rest", whatever its delimiter.
func replacementOf(text string) (replacement, rest string) {
	if text == "" {
		return "", ""
	}
	_, rest = delimited(text[1:], text[0])
	return delimited(rest, text[0])
}

// delimited cuts text at the first delimiter that has no backslash before it.
func delimited(text string, delimiter byte) (before, after string) {
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case delimiter:
			return text[:i], text[i+1:]
		}
	}
	return text, ""
}

// literalText reads a replacement. What refers to the match is a hole: a backslash
// before a letter or digit, and each of the special characters with the name after it.
func literalText(text, special string) string {
	var out strings.Builder
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\' && i+1 < len(text):
			i++
			if n := strings.IndexByte("nt", text[i]); n >= 0 {
				out.WriteByte("\n\t"[n])
			} else if isNamePart(text[i]) {
				out.WriteString(hole)
			} else {
				out.WriteByte(text[i])
			}
		case strings.IndexByte(special, c) >= 0:
			out.WriteString(hole)
			for c != '&' && i+1 < len(text) && (isNamePart(text[i+1]) || strings.IndexByte("&{}", text[i+1]) >= 0) {
				i++
			}
		default:
			out.WriteByte(c)
		}
	}
	return out.String()
}

func isNamePart(c byte) bool {
	return c == '_' || '0' <= c && c <= '9' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
}

// perl reads perl -i. Of the program it knows only plain substitutions at its start.
func (r *reader) perl(c call) {
	o := parseOptions(c.args, "+ -e -E -I -i? -M? -m? -F? -C? -x? -d? -D?")
	programs := o.values("-e", "-E")
	files := o.operands
	if len(programs) == 0 && len(files) > 0 {
		files = files[1:]
	}
	var adds []string
	for text := strings.Join(programs, "\n"); ; {
		text = strings.TrimLeft(text, " \t\n;")
		if len(text) < 2 || text[0] != 's' || !strings.Contains("/|#!,~", text[1:2]) {
			break
		}
		replacement, rest := replacementOf(text[1:])
		text = strings.TrimLeft(rest, "gimsx")
		if !strings.HasPrefix(text, "e") {
			adds = append(adds, literalText(replacement, "$@"))
		}
	}
	if suffix, ok := o.value("-i"); ok {
		r.editInPlace(c, files, suffix, strings.Join(adds, hole))
	}
	r.unknown()
}
