package media

import (
	"context"
	"runtime"
	"runtime/debug"
	"sync"

	"golang.org/x/sync/semaphore"
)

// decodingLimit is the bytes of memory for all the pictures that are being decoded. A HEIF photo that is not split into tiles can use
// only one core, so the limit leaves room to decode two such 12-megapixel photos in parallel.
const decodingLimit = 440 << 20

var decodingMemory = semaphore.NewWeighted(decodingLimit)

// reserveMemory waits until there is room to decode and convert the photo. A very large photo waits until no other is being decoded.
func (p photo) reserveMemory(ctx context.Context) (release func(), err error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	// These are in bytes. decodedPerPixel is for the worst case, a progressive JPEG.
	const decodedPerPixel, convertedPerPixel = 15, 5
	needed := decodedPerPixel * area(p.size)
	if p.heif != nil {
		needed = p.heif.MemoryNeeded()
	}
	needed = min(needed+convertedPerPixel*min(area(p.size), maxUploadPixels), decodingLimit)
	if err := decodingMemory.Acquire(ctx, needed); err != nil {
		return nil, err
	}
	return func() { gcDelay.release(needed) }, nil
}

// heapLimit is the heap size at which garbage is collected during a conversion. 40 MiB is for the rest of the process.
const heapLimit = decodingLimit + 40<<20

// gcDelayer delays garbage collection until no conversion is running, or the heap reaches [heapLimit].
// A collection must pause every goroutine, but it cannot interrupt the HEIF decoders, which run as WebAssembly.
// The goroutines that it had already paused would have to wait for those decoders.
type gcDelayer struct {
	mu      sync.Mutex
	running int
	// uncollected is the memory of the pictures that finished during the delay. Only a collection frees it.
	uncollected int64
	// savedGCPercent and savedMemoryLimit are the runtime's settings, which are restored when the last conversion ends.
	savedGCPercent   int
	savedMemoryLimit int64
}

var gcDelay gcDelayer

func (d *gcDelayer) startConversion() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.running++
	if d.running == 1 {
		d.savedMemoryLimit = debug.SetMemoryLimit(-1) // -1 only reads the limit.
		debug.SetMemoryLimit(min(d.savedMemoryLimit, heapLimit))
		d.savedGCPercent = debug.SetGCPercent(-1) // -1 turns collection off.
	}
}

func (d *gcDelayer) endConversion() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.running--
	if d.running > 0 {
		return
	}
	// Return the freed memory to the system, unless another picture is waiting to use it.
	noneIsWaiting := decodingMemory.TryAcquire(0) // TryAcquire fails whenever there is a waiter.
	if noneIsWaiting {
		debug.FreeOSMemory()
	} else {
		runtime.GC()
	}
	debug.SetGCPercent(d.savedGCPercent)
	debug.SetMemoryLimit(d.savedMemoryLimit)
	decodingMemory.Release(d.uncollected)
	d.uncollected = 0
}

// release gives reserved bytes back to [decodingMemory]. While a conversion is running, it leaves that to endConversion.
func (d *gcDelayer) release(bytes int64) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.running > 0 {
		d.uncollected += bytes
	} else {
		decodingMemory.Release(bytes)
	}
}
