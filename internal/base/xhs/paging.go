package xhs

// SizeBudget tracks how much of [PageRequest.MaxBytes] remains while a page is being filled.
type SizeBudget struct {
	bytesLeft int
	unbounded bool
	raw       bool
	hasItems  bool
}

func (r PageRequest) SizeBudget() *SizeBudget {
	return &SizeBudget{bytesLeft: r.MaxBytes, unbounded: r.MaxBytes == 0, raw: r.Raw}
}

// Take reports whether the item fits, and if so subtracts its size. The first item always fits, so that paging makes progress.
func (b *SizeBudget) Take(item any) bool {
	if b.unbounded {
		return true
	}
	if card, ok := item.(FeedCard); ok && b.raw {
		item = card.Raw
	}
	size := JSONSize(item) + len(",")
	if b.hasItems && size > b.bytesLeft {
		return false
	}
	b.bytesLeft -= size
	b.hasItems = true
	return true
}

// FirstPage returns as many leading items as the request allows. Page.Items is never nil. The caller sets the next cursor.
func FirstPage[T any](items []T, r PageRequest) Page[T] {
	n, sizeBudget := 0, r.SizeBudget()
	for n < min(len(items), r.Limit) && sizeBudget.Take(items[n]) {
		n++
	}
	return Page[T]{Items: append([]T{}, items[:n]...), HasMore: n < len(items)}
}

// JSONSize is the length of a value as JSON.
func JSONSize(value any) int {
	encoded, _ := EncodeJSON(value) // Results are plain structs, which always encode.
	return len(encoded)
}

// ErrPageFull returns the error for [Page.CutShort] when a page has reached [PageRequest.MaxBytes].
func ErrPageFull() error {
	return Errorf(Unavailable, "one result holds at most 40 KB, or 350 KB with raw").Then("Pass nextCursor to get the remaining items.")
}
