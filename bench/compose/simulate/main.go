// Command simulate counts keyboard clicks for a JSON array of texts, and the memory that the vocabularies take.
package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"os"
	"runtime"
	"strings"
	"unicode/utf8"

	"github.com/parley/parley/internal/compose/keyboard"
	"github.com/parley/parley/internal/compose/keyboard/simulation"
	"github.com/parley/parley/internal/compose/o200k"
)

func main() {
	path := flag.String("targets", "", "a JSON array of the texts to write")
	flag.Parse()
	if err := run(*path); err != nil {
		log.Fatal(err)
	}
}

func run(path string) error {
	file, err := os.ReadFile(path)
	if err != nil {
		return fmt.Errorf("read -targets: %w", err)
	}
	var targets []string
	if err := json.Unmarshal([]byte(strings.TrimPrefix(string(file), "\ufeff")), &targets); err != nil {
		return fmt.Errorf("%s must hold a JSON array of strings: %w", path, err)
	}
	idle := liveHeap()
	model, err := keyboard.Load()
	if err != nil {
		return err
	}
	vocabulary, err := o200k.Load()
	if err != nil {
		return err
	}
	fmt.Printf("live heap: %.1f MB before loading, %.1f MB after\n", idle, liveHeap())
	fmt.Println("clicks words chars tokens text")
	total := 0
	for _, target := range targets {
		written, clicks := simulation.Write(model, target)
		if written != target {
			return fmt.Errorf("%q cannot be written past %q", target, written)
		}
		total += clicks
		fmt.Printf("%6d %5d %5d %6d %q\n", clicks, len(strings.Fields(target)), utf8.RuneCountInString(target), len(vocabulary.Split(target)), target)
	}
	fmt.Println("simulated keyboard clicks:", total)
	return nil
}

func liveHeap() float64 {
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc) / 1e6
}
