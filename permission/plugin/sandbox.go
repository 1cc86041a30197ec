package plugin

import (
	"errors"
	"fmt"
	"runtime/metrics"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/grafana/sobek"
	"github.com/grafana/sobek/parser"
)

const (
	// timeLimit is thousands of times what naming a resource takes, to be safe on a busy machine.
	timeLimit = time.Second
	// memoryLimit is how far the heap may grow in one run. The largest arguments fit in it.
	memoryLimit = 512 << 20
	// maxRunning bounds the runs that ignore an interrupt, such as one stuck in a regular expression.
	maxRunning = 4

	maxCallDepth = 1000
	maxResults   = 10_000
)

// module is compiled JavaScript. It runs with the language's built-in objects and nothing else: no files, network or imports.
type module struct {
	record    *sobek.SourceTextModuleRecord
	abandoned atomic.Int32 // runs that were given up on and have not ended
}

func compile(name, text string) (*module, error) {
	noImports := func(any, string) (sobek.ModuleRecord, error) {
		return nil, errors.New("a plugin cannot import anything; bundle it into one file")
	}
	// The parser would otherwise read the file that a sourceMappingURL comment names.
	record, err := sobek.ParseModule(name, text, noImports, parser.WithDisableSourceMaps)
	if err == nil {
		err = record.Link()
	}
	return &module{record: record}, err
}

// run gives work the module's default export in a new runtime, so that no call can affect the next.
func run[T any](m *module, work func(*sobek.Runtime, []sobek.Value) (T, error)) (T, error) {
	var none, result T
	if m.abandoned.Load() >= maxRunning {
		return none, errors.New("earlier calls to it never ended; fix it and restart the agent")
	}
	rt := sobek.New()
	rt.SetMaxCallStackSize(maxCallDepth)
	rt.SetParserOptions(parser.WithDisableSourceMaps)
	var fault error
	done := make(chan struct{})
	go func() {
		defer close(done)
		fault = guarded(rt, func() error {
			entries, err := m.evaluate(rt)
			if err == nil {
				result, err = work(rt, entries)
			}
			return err
		})
	}()
	if err := watch(done, timeLimit, memoryLimit); err != nil {
		rt.Interrupt(err)
		m.abandoned.Add(1)
		go func() {
			<-done
			m.abandoned.Add(-1)
		}()
		return none, err
	}
	return result, fault
}

// watch waits for a run to end, and returns an error if it passes a limit first.
func watch(done <-chan struct{}, maxTime time.Duration, maxGrowth uint64) error {
	ticks := time.NewTicker(10 * time.Millisecond)
	defer ticks.Stop()
	heap := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	var start uint64
	for deadline := time.Now().Add(maxTime); time.Now().Before(deadline); {
		select {
		case <-done:
			return nil
		case <-ticks.C:
		}
		metrics.Read(heap)
		if size := heap[0].Value.Uint64(); start == 0 {
			start = size
		} else if size > start+maxGrowth {
			return fmt.Errorf("it used more than %d MiB", maxGrowth>>20)
		}
	}
	return fmt.Errorf("it ran for more than %v", maxTime)
}

// guarded turns a throw or a panic into a plain error. Printing what was thrown runs JavaScript too.
func guarded(rt *sobek.Runtime, work func() error) (err error) {
	defer func() {
		if recover() != nil {
			err = errors.New("it does not behave as a plugin")
		}
	}()
	if thrown := rt.Try(func() { err = work() }); thrown != nil {
		err = thrown
	}
	if _, overflow := errors.AsType[*sobek.StackOverflowError](err); overflow { // its text gives only the place
		err = fmt.Errorf("its calls nest more than %d deep%w", maxCallDepth, err)
	}
	if err != nil {
		return fmt.Errorf("%.300s", err.Error())
	}
	return nil
}

func (m *module) evaluate(rt *sobek.Runtime) ([]sobek.Value, error) {
	switch promise := m.record.Evaluate(rt); promise.State() {
	case sobek.PromiseStateRejected:
		return nil, fmt.Errorf("%v", promise.Result())
	case sobek.PromiseStatePending:
		return nil, errors.New("it awaits something that never comes")
	}
	exported := rt.NamespaceObjectFor(m.record).Get("default")
	if exported == nil {
		return nil, errShape
	}
	return listOf(exported)
}

// member is value[key], or undefined.
func member(value sobek.Value, key string) sobek.Value {
	if object, ok := value.(*sobek.Object); ok {
		if found := object.Get(key); found != nil {
			return found
		}
	}
	return sobek.Undefined()
}

// listOf returns the items of an array, or any other value alone.
func listOf(value sobek.Value) ([]sobek.Value, error) {
	if array, ok := value.(*sobek.Object); !ok || array.ClassName() != "Array" {
		return []sobek.Value{value}, nil
	}
	length := member(value, "length").ToInteger()
	if length > maxResults {
		return nil, fmt.Errorf("it gives a list of more than %d items", maxResults)
	}
	items := make([]sobek.Value, length)
	for i := range items {
		items[i] = member(value, strconv.Itoa(i))
	}
	return items, nil
}
