package heif

import (
	"bytes"
	"compress/gzip"
	"context"
	"io"
	"runtime"
	"slices"
	"sync"

	"xhs-mcp/internal/base/messages"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
	"github.com/tetratelabs/wazero/imports/emscripten"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"
)

// program is a WebAssembly decoder, compiled on first use. It has no access to files, streams or the network.
type program struct {
	gzipped *[]byte

	once     sync.Once
	runtime  wazero.Runtime
	compiled wazero.CompiledModule
	err      error
}

func (p *program) compile(ctx context.Context) error {
	unzipped, err := gzip.NewReader(bytes.NewReader(*p.gzipped))
	if err != nil {
		return err
	}
	code, err := io.ReadAll(unzipped)
	if err != nil {
		return err
	}
	p.runtime = wazero.NewRuntime(ctx)
	if _, err := wasi_snapshot_preview1.Instantiate(ctx, p.runtime); err != nil {
		return err
	}
	p.compiled, err = p.runtime.CompileModule(experimental.WithCompilationWorkers(ctx, runtime.GOMAXPROCS(0)), code)
	if err != nil {
		return err
	}
	_, err = emscripten.InstantiateForModule(ctx, p.runtime, p.compiled)
	// Compiling leaves about 100 MB of garbage. Collect it now, since the collector cannot interrupt a running decoder.
	runtime.GC()
	return err
}

// maxReusedBytes is the memory size at which an instance is replaced. The AV1 decoder leaks one tile's worth of memory per tile.
const maxReusedBytes = 20 << 20

// worker decodes one tile at a time. It reuses its instance, since starting an instance takes a sixth as long as decoding a tile.
type worker struct {
	memory   memory
	program  *program
	instance *instance
}

// instanceOf returns an instance of p for a tile that usually needs usualBytes of memory. A new instance is limited to twice that.
func (w *worker) instanceOf(ctx context.Context, p *program, usualBytes int) (*instance, error) {
	m := &w.memory
	hasRoom := len(m.bytes) < maxReusedBytes && 2*usualBytes <= m.limit
	if w.program == p && !w.instance.failed && hasRoom {
		return w.instance, nil
	}
	w.close(ctx)
	p.once.Do(func() { p.err = p.compile(context.WithoutCancel(ctx)) })
	if p.err != nil {
		return nil, messages.Errorf("the decoder cannot run on this machine: %v", p.err)
	}
	clear(m.bytes)
	m.bytes, m.limit = slices.Grow(m.bytes[:0], usualBytes), 2*usualBytes
	module, err := p.runtime.InstantiateModule(experimental.WithMemoryAllocator(ctx, m), p.compiled,
		wazero.NewModuleConfig().WithName("").WithStartFunctions("_initialize"))
	if err != nil {
		return nil, err
	}
	w.program, w.instance = p, &instance{Module: module, functions: map[string]api.Function{}}
	w.instance.scratch = w.instance.allocate(ctx, 4)
	return w.instance, nil
}

func (w *worker) close(ctx context.Context) {
	if w.instance != nil {
		w.instance.Close(ctx)
	}
	w.program, w.instance = nil, nil
}

// memory is a buffer that successive instances reuse, so that decoding a photo's tiles creates no garbage.
type memory struct {
	bytes []byte
	limit int
}

// Allocate, Reallocate and Free implement the interfaces of wazero's memory allocator.
func (m *memory) Allocate(_, _ uint64) experimental.LinearMemory { return m }

func (m *memory) Reallocate(size uint64) []byte {
	if size > uint64(m.limit) {
		return nil
	}
	m.bytes = slices.Grow(m.bytes, int(size)-len(m.bytes))[:size]
	return m.bytes
}

func (m *memory) Free() {}

// instance is a running decoder. An address is an offset in its memory.
type instance struct {
	api.Module
	// functions caches the exported functions, because wazero allocates a stack for each lookup.
	functions map[string]api.Function
	// failed is set once a call has crashed or run out of memory. Later calls do nothing and return zero.
	failed bool
	// scratch is the address of four bytes, for a function that returns a number through a pointer.
	scratch uint64
	// lastDecoder is the libde265 decoder that owns the pixels of the latest tile, or zero.
	lastDecoder uint64
}

// call runs an exported function and returns its result. It returns zero if the function has no result or the instance has failed.
func (in *instance) call(ctx context.Context, name string, arguments ...uint64) uint64 {
	if in.failed {
		return 0
	}
	if in.functions[name] == nil {
		in.functions[name] = in.ExportedFunction(name)
	}
	results, err := in.functions[name].Call(ctx, arguments...)
	in.failed = err != nil
	if len(results) == 0 {
		return 0
	}
	return uint64(api.DecodeU32(results[0]))
}

func (in *instance) allocate(ctx context.Context, size int) (address uint64) {
	address = in.call(ctx, "malloc", uint64(size))
	in.failed = address == 0
	return address
}

// put copies data into newly allocated memory.
func (in *instance) put(ctx context.Context, data []byte) (address uint64) {
	address = in.allocate(ctx, len(data))
	copy(in.bytesAt(address, len(data)), data)
	return address
}

// bytesAt returns a part of the instance's memory, not a copy. If that part does not exist, it sets in.failed.
func (in *instance) bytesAt(address uint64, size int) []byte {
	data, ok := in.Memory().Read(uint32(address), uint32(size))
	in.failed = in.failed || !ok || len(data) != size
	if in.failed {
		return nil
	}
	return data
}

func (in *instance) uint32At(address uint64) uint32 {
	value, _ := in.Memory().ReadUint32Le(uint32(address)) // Callers pass an address from allocate, so it is in range.
	return value
}
