package model

import "pgregory.net/rapid"

func (w *world) tryAsReadOnlyClient(t *rapid.T) {}
func (w *world) readAndForget(t *rapid.T)       {}
func (w *world) backUp()                        {}
