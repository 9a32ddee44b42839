package media

import (
	"context"
	"runtime"
	"runtime/debug"
	"sync"

	"golang.org/x/sync/semaphore"
)

// decodingBudget is the memory that the pictures being decoded may take together. It is enough for two 12-megapixel photos
// without tiles, since each such photo can use only one core.
const decodingBudget = 440 << 20

// decoding counts the bytes of [decodingBudget] that are reserved.
var decoding = semaphore.NewWeighted(decodingBudget)

// reserveMemory waits until there is room to decode and convert the photo. A very large photo waits until it is alone.
func (p photo) reserveMemory(ctx context.Context) (release func(), err error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	// These are bytes per pixel. The figure for decoding is that of the worst case, a progressive JPEG.
	const decodedPerPixel, convertedPerPixel = 15, 5
	needed := decodedPerPixel * area(p.size)
	if p.heif != nil {
		needed = p.heif.MemoryNeeded()
	}
	needed = min(needed+convertedPerPixel*min(area(p.size), uploadPixels), decodingBudget)
	if err := decoding.Acquire(ctx, needed); err != nil {
		return nil, err
	}
	return func() { gcDelay.release(needed) }, nil
}

// heapLimit is the heap size at which garbage is collected during a conversion. It adds room for the rest of the process.
const heapLimit = decodingBudget + 40<<20

// gcDelayer delays garbage collection until no conversion is running, or the heap reaches [heapLimit].
// A collection cannot interrupt a WebAssembly decoder, so it would stop every other goroutine until the tile is decoded.
type gcDelayer struct {
	mu      sync.Mutex
	running int
	// uncollected is the memory of the pictures that finished during the delay. It is not free until it has been collected.
	uncollected int64
	// savedGCPercent and savedMemoryLimit are the runtime's settings, which are restored when the last conversion ends.
	savedGCPercent   int
	savedMemoryLimit int64
}

var gcDelay gcDelayer

// begin counts a conversion as running until end is called.
func (d *gcDelayer) begin() (end func()) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.running++
	if d.running == 1 {
		d.savedMemoryLimit = debug.SetMemoryLimit(-1)
		debug.SetMemoryLimit(min(d.savedMemoryLimit, heapLimit))
		d.savedGCPercent = debug.SetGCPercent(-1)
	}
	return d.end
}

func (d *gcDelayer) end() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.running--
	if d.running > 0 {
		return
	}
	// Return the freed memory to the system, unless another picture is waiting to use it.
	noneIsWaiting := decoding.TryAcquire(0)
	if noneIsWaiting {
		debug.FreeOSMemory()
	} else {
		runtime.GC()
	}
	debug.SetGCPercent(d.savedGCPercent)
	debug.SetMemoryLimit(d.savedMemoryLimit)
	decoding.Release(d.uncollected)
	d.uncollected = 0
}

// release gives reserved bytes back to the budget. If a conversion is running, they are given back when the last one ends.
func (d *gcDelayer) release(bytes int64) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.running > 0 {
		d.uncollected += bytes
	} else {
		decoding.Release(bytes)
	}
}
