package sandbox

import "slices"

func filter[T any](items []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !keep(item) })
}

// mapSlice never returns nil, so an empty result is [] in JSON.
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

// pageAfter returns up to n items after the item whose id equals the cursor, or from the start if there is no such item.
// As on the real site, even the last page has a next cursor.
func pageAfter[T any](items []T, cursor string, n int, id func(T) string) (page []T, next string, more bool) {
	at := slices.IndexFunc(items, func(item T) bool { return id(item) == cursor })
	page, more = pageAt(items, at+1, n)
	if len(page) > 0 {
		next = id(page[len(page)-1])
	}
	return page, next, more
}

// setMembership puts id at the front of ids if isMember is true, and removes it otherwise.
func setMembership(ids []string, id string, isMember bool) []string {
	ids = filter(ids, func(other string) bool { return other != id })
	if isMember {
		ids = slices.Insert(ids, 0, id)
	}
	return ids
}
