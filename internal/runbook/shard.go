package runbook

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"strconv"
	"strings"
)

// A Shard is part Index of Count, counted from 1. The zero Shard is the whole.
type Shard struct {
	Index int `json:"index"`
	Count int `json:"count"`
}

// ParseShard reads "2/4". "" is the whole.
func ParseShard(text string) (Shard, error) {
	if text == "" {
		return Shard{}, nil
	}
	left, right, _ := strings.Cut(text, "/")
	index, _ := strconv.Atoi(left)
	count, _ := strconv.Atoi(right)
	if index < 1 || index > count {
		return Shard{}, fmt.Errorf("--shard is I/N with I from 1 to N, as in 2/4, not %q", text)
	}
	return Shard{index, count}, nil
}

// Has goes by the name alone, so that adding a target moves no other.
func (s Shard) Has(target string) bool {
	sum := sha256.Sum256([]byte(target))
	return s.Count == 0 || binary.BigEndian.Uint64(sum[:])%uint64(s.Count) == uint64(s.Index-1)
}

// suffix keeps the files of one run's shards apart.
func (s Shard) suffix() string {
	if s.Count == 0 {
		return ""
	}
	return fmt.Sprintf("-%d-of-%d", s.Index, s.Count)
}
