package sandbox

import "slices"

func filter[T any](items []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !keep(item) })
}

// mapSlice applies f to each item. The result is never nil, so it is encoded as [].
func mapSlice[T, U any](items []T, f func(T) U) []U {
	out := make([]U, len(items))
	for i, item := range items {
		out[i] = f(item)
	}
	return out
}

// pageAt returns up to n items from offset, and whether any follow.
func pageAt[T any](items []T, offset, n int) (page []T, more bool) {
	rest := items[min(max(offset, 0), len(items)):]
	return rest[:min(n, len(rest))], len(rest) > n
}

// pageAfter returns up to n items after the item whose id is cursor. Like the real site, it returns a next cursor even on the last page.
func pageAfter[T any](items []T, cursor string, n int, id func(T) string) (page []T, next string, more bool) {
	at := slices.IndexFunc(items, func(item T) bool { return id(item) == cursor })
	page, more = pageAt(items, at+1, n)
	if len(page) > 0 {
		next = id(page[len(page)-1])
	}
	return page, next, more
}

// setMember puts id at the front of ids if member is set, and removes it otherwise.
func setMember(ids []string, id string, member bool) []string {
	ids = filter(ids, func(other string) bool { return other != id })
	if member {
		ids = slices.Insert(ids, 0, id)
	}
	return ids
}
