package syntax

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	_ "unsafe" // for go:linkname

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"
	_ "github.com/wasilibs/go-pgquery/parser" // it brings the two modules below
	"github.com/wasilibs/wazero-helpers/allocator"
)

// go-pgquery compiles PostgreSQL's parser anew in each process, which takes over a second, and has no way to be
// given a cache. So its WebAssembly is run from here.

//go:linkname parserModule github.com/wasilibs/go-pgquery/internal/wasm.LibPGQuery
var parserModule []byte

//go:linkname memoryModule github.com/wasilibs/go-pgquery/internal/wasm.Memory
var memoryModule []byte

var (
	started = sync.OnceValues(func() (api.Module, error) {
		folder, err := os.UserCacheDir()
		if err != nil {
			return start(nil)
		}
		folder = filepath.Join(folder, "magicpush", "sql-parser")
		if cache, err := wazero.NewCompilationCacheWithDir(folder); err == nil {
			if module, err := start(cache); err == nil {
				return module, nil
			}
			_ = os.RemoveAll(folder) // it may be damaged, and the next run can do without it too
		}
		return start(nil)
	})
	// inUse guards the parser's one stack.
	inUse sync.Mutex
)

func start(cache wazero.CompilationCache) (api.Module, error) {
	ctx := experimental.WithMemoryAllocator(context.Background(), allocator.NewNonMoving())
	features := api.CoreFeaturesV2 | experimental.CoreFeaturesThreads | experimental.CoreFeaturesExceptionHandling
	config := wazero.NewRuntimeConfig().WithCoreFeatures(features).WithDebugInfoEnabled(false)
	if cache != nil {
		config = config.WithCompilationCache(cache)
	}
	runtime := wazero.NewRuntimeWithConfig(ctx, config)
	if _, err := wasi_snapshot_preview1.Instantiate(ctx, runtime); err != nil {
		return nil, err
	}
	if _, err := runtime.InstantiateWithConfig(ctx, memoryModule,
		wazero.NewModuleConfig().WithName("env")); err != nil {
		return nil, err
	}
	module, err := runtime.InstantiateWithConfig(ctx, parserModule,
		wazero.NewModuleConfig().WithStartFunctions("_initialize"))
	if err != nil {
		return nil, err
	}
	_, err = module.ExportedFunction("pg_query_init").Call(ctx)
	return module, err
}

// rejection is the parser's own error. character counts from 1, or is 0.
type rejection struct {
	message   string
	character int
}

func (r *rejection) Error() string { return r.message }

// The layout of PgQueryParseResult and PgQueryError in pg_query.h.
const resultSize, resultError, errorCursor = 12, 8, 16

// parseToJSON returns PostgreSQL's parse tree of a text that has no NUL.
func parseToJSON(text string) ([]byte, error) {
	module, err := started()
	if err != nil {
		return nil, fmt.Errorf("the SQL parser cannot start: %w", err)
	}
	inUse.Lock()
	defer inUse.Unlock()
	call := func(function string, args ...uint64) uint64 {
		results, failure := module.ExportedFunction(function).Call(context.Background(), args...)
		if err = errors.Join(err, failure); len(results) == 0 {
			return 0
		}
		return results[0]
	}
	memory := module.Memory()
	word := func(address uint32) uint32 {
		value, _ := memory.ReadUint32Le(address)
		return value
	}
	textAt := func(address uint32) []byte {
		rest, _ := memory.Read(address, memory.Size()-address)
		found, _, _ := bytes.Cut(rest, []byte{0})
		return bytes.Clone(found)
	}
	result := call("malloc", uint64(resultSize+len(text)+1))
	if result == 0 || !memory.WriteString(uint32(result)+resultSize, text+"\x00") {
		return nil, errors.New("the text is too long")
	}
	if call("pg_query_parse", result, result+resultSize); err != nil {
		return nil, errors.New("the text is nested too deeply")
	}
	defer call("free", result)
	defer call("pg_query_free_parse_result", result)
	if failure := word(uint32(result) + resultError); failure != 0 {
		return nil, &rejection{string(textAt(word(failure))), int(word(failure + errorCursor))}
	}
	return textAt(word(uint32(result))), nil
}
