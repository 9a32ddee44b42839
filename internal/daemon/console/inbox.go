package console

import "net/http"

func (c *Console) inboxRoutes() map[string]http.HandlerFunc { return nil }
