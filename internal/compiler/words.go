package compiler

import "strings"

// splitWords splits options at white space, and reports whether every double
// quote is closed. Programs write them for a shell or for drivers that know only
// double quotes, so it takes both where they do not conflict:
//
//   - Quotes of either kind group, and are removed.
//   - Single quotes stay in a character constant (-DC='a') and where they have no partner (-I/home/o'brien).
//   - A backslash escapes a quote, a space or itself, and stays before anything else.
func splitWords(text string) (words []string, ok bool) {
	for text = strings.TrimLeft(text, blanks); text != ""; text = strings.TrimLeft(text, blanks) {
		var word string
		if word, text, ok = cutWord(text); !ok {
			return nil, false
		}
		words = append(words, word)
	}
	return words, true
}

const blanks = " \t\r\n\v\f"

// cutWord returns the word with which text begins, and what follows it.
func cutWord(text string) (word, rest string, ok bool) {
	var w []byte
	quoted := false
	for text != "" && (quoted || strings.IndexByte(blanks, text[0]) < 0) {
		keep, taken := text[:1], 1
		switch {
		case text[0] == '"':
			keep, quoted = "", !quoted
		case text[0] == '\\' && len(text) > 1 && strings.IndexByte(`"'\ `, text[1]) >= 0:
			keep, taken = text[1:2], 2
		case text[0] == '\'' && !quoted:
			keep, taken = singleQuoted(w, text)
		}
		w, text = append(w, keep...), text[taken:]
	}
	return string(w), text, !quoted
}

// singleQuoted reads from a single quote that follows the start of a word, and
// returns what to keep of how many bytes.
func singleQuoted(start []byte, text string) (keep string, taken int) {
	inside, _, closed := strings.Cut(text[1:], "'")
	isValue := len(start) > 0 && start[len(start)-1] == '='
	opens := isValue || len(start) == 0 || len(start) == len("-I") && start[0] == '-'
	switch {
	case closed && isValue && (len(inside) == 1 || len(inside) <= len(`\x00`) && strings.HasPrefix(inside, `\`)):
		return text[:len(inside)+2], len(inside) + 2
	case closed && opens:
		return inside, len(inside) + 2
	}
	return "'", 1
}
