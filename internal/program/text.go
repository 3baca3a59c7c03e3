package program

import (
	"bytes"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// A text is a file's content. Its methods return a changed copy that follows the
// file's indentation and line endings, with every other byte as it was.
type text []byte

func (t text) splice(start, end int, insert string) []byte {
	if bytes.Contains(t, []byte("\r\n")) {
		insert = strings.ReplaceAll(strings.ReplaceAll(insert, "\r\n", "\n"), "\n", "\r\n")
	}
	return slices.Concat(t[:start], []byte(insert), t[end:])
}

func (t text) replacing(at hcl.Range, with string) []byte {
	return t.splice(at.Start.Byte, at.End.Byte, with)
}

func (t text) lineStart(offset int) int { return bytes.LastIndexByte(t[:offset], '\n') + 1 }

// nextLine is the offset after the line that holds offset.
func (t text) nextLine(offset int) int {
	if i := bytes.IndexByte(t[offset:], '\n'); i >= 0 {
		return offset + i + 1
	}
	return len(t)
}

func (t text) indentation(at hcl.Range) string {
	line := t[t.lineStart(at.Start.Byte):]
	return string(line[:len(line)-len(bytes.TrimLeft(line, " \t"))])
}

func indented(lines, by string) string {
	return strings.ReplaceAll(by+strings.ReplaceAll(lines, "\n", "\n"+by), by+"\n", "\n")
}

// continued indents a value's further lines as the line where it starts.
func (t text) continued(value string, at hcl.Range) string {
	return strings.ReplaceAll(value, "\n", "\n"+t.indentation(at))
}

// ownsLines reports whether a range shares its lines with no more than a comma and a comment.
func (t text) ownsLines(at hcl.Range) bool {
	rest := string(bytes.TrimLeft(t[at.End.Byte:t.nextLine(at.End.Byte)], ", \t\r\n"))
	return len(bytes.TrimSpace(t[t.lineStart(at.Start.Byte):at.Start.Byte])) == 0 &&
		(rest == "" || strings.HasPrefix(rest, "#") || strings.HasPrefix(rest, "//"))
}

func (t text) hasComment(at hcl.Range) bool {
	tokens, _ := hclsyntax.LexConfig(at.SliceBytes(t), "", hcl.InitialPos)
	return slices.ContainsFunc(tokens, func(token hclsyntax.Token) bool { return token.Type == hclsyntax.TokenComment })
}

// without removes a range, and its lines if it has them to itself.
func (t text) without(at hcl.Range) []byte {
	if t.ownsLines(at) {
		return t.splice(t.lineStart(at.Start.Byte), t.nextLine(at.End.Byte), "")
	}
	return t.replacing(at, "")
}

// withoutBlock also removes the blank line that set the block apart.
func (t text) withoutBlock(block *hclsyntax.Block) []byte {
	if !t.ownsLines(block.Range()) {
		return t.without(block.Range())
	}
	start, end := t.lineStart(block.Range().Start.Byte), t.nextLine(block.Range().End.Byte)
	if previous := t.lineStart(max(start-1, 0)); start > 0 && len(bytes.TrimSpace(t[previous:start])) == 0 {
		start = previous
	} else if start == 0 && len(bytes.TrimSpace(t[end:t.nextLine(end)])) == 0 {
		end = t.nextLine(end)
	}
	return t.splice(start, end, "")
}

// withArgument adds a line after the arguments that open a block.
func (t text) withArgument(block *hclsyntax.Block, line string) []byte {
	var last hcl.Range
	for _, attribute := range block.Body.Attributes {
		opens := len(block.Body.Blocks) == 0 || attribute.Range().End.Byte < block.Body.Blocks[0].TypeRange.Start.Byte
		if opens && attribute.Range().End.Byte > last.End.Byte {
			last = attribute.Range()
		}
	}
	if last.Empty() || !t.ownsLines(last) {
		return t.withLastLines(block, line)
	}
	at := t.nextLine(last.End.Byte)
	return t.splice(at, at, indented(line, t.indentation(last))+"\n")
}

// withLastLines adds lines at the end of a block, and opens up one that is written on one line.
func (t text) withLastLines(block *hclsyntax.Block, lines string) []byte {
	outer := t.indentation(block.TypeRange)
	if block.OpenBraceRange.Start.Line < block.CloseBraceRange.Start.Line {
		at := t.lineStart(block.CloseBraceRange.Start.Byte)
		return t.splice(at, at, indented(lines, outer+"  ")+"\n")
	}
	start, end := block.OpenBraceRange.End.Byte, block.CloseBraceRange.Start.Byte
	lines = strings.TrimLeft(string(bytes.TrimSpace(t[start:end]))+"\n"+lines, "\n")
	return t.splice(start, end, "\n"+indented(lines, outer+"  ")+"\n"+outer)
}

// withItem puts an item at an index of the list or object that spans whole.
func (t text) withItem(whole hcl.Range, items []hcl.Range, index int, item string) []byte {
	isList := t[whole.Start.Byte] == '['
	if len(items) == 0 {
		return t.splice(whole.End.Byte-1, whole.End.Byte-1, item)
	}
	neighbour := items[min(index, len(items)-1)]
	hasComma := bytes.HasPrefix(bytes.TrimLeft(t[neighbour.End.Byte:], " \t"), []byte(","))
	line := t.indentation(neighbour) + item
	if hasComma {
		line += ","
	}
	switch end := neighbour.End.Byte; {
	case !t.ownsLines(neighbour) && index < len(items):
		return t.splice(neighbour.Start.Byte, neighbour.Start.Byte, item+", ")
	case !t.ownsLines(neighbour):
		return t.splice(end, end, ", "+item)
	case index < len(items):
		// Straight after the previous item, so that a comment above the next one stays with it.
		at := t.nextLine(whole.Start.Byte)
		if index > 0 {
			at = t.nextLine(items[index-1].End.Byte)
		}
		return t.splice(at, at, strings.TrimSuffix(line, ",")+",\n")
	case isList && !hasComma:
		return text(t.splice(t.nextLine(end), t.nextLine(end), line+"\n")).splice(end, end, ",")
	default:
		return t.splice(t.nextLine(end), t.nextLine(end), line+"\n")
	}
}

// withoutItem removes one item of a list or object, with its comma.
func (t text) withoutItem(items []hcl.Range, index int) []byte {
	at := items[index]
	switch {
	case t.ownsLines(at):
	case index+1 < len(items):
		return t.splice(at.Start.Byte, items[index+1].Start.Byte, "")
	case index > 0:
		return t.splice(items[index-1].End.Byte, at.End.Byte, "")
	}
	return t.without(at)
}
