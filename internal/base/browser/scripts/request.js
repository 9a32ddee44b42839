// Starts a request whose response the browser passes to us before the page can see it.
(address) => void fetch(address, { mode: "no-cors", credentials: "omit", cache: "no-store" }).catch(() => {})
