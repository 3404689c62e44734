// Command retrain makes the Italian tagger's model from one treebank, and
// measures it on another.
package main

import (
	"fmt"
	"io"
	"log"
	"os"

	"filterd/engine/internal/tagger"
	"filterd/engine/internal/textfile"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 4 {
		log.Fatal("usage: retrain TRAIN.conllu DEV.conllu OUTPUT")
	}
	t, file, err := tagger.TrainItalian(read(os.Args[1]))
	if err == nil {
		err = os.WriteFile(os.Args[3], file, 0o644)
	}
	if err != nil {
		log.Fatal(err)
	}
	right, words := t.Score(read(os.Args[2]))
	fmt.Printf("%d bytes; %d of %d words right (%.2f%%)\n", len(file), right, words, 100*float64(right)/float64(words))
}

func read(path string) []tagger.Sentence {
	file, err := textfile.Open(path)
	if err != nil {
		log.Fatal(err)
	}
	defer file.Close()
	text, err := io.ReadAll(file)
	if err != nil {
		log.Fatal(err)
	}
	sentences, err := tagger.ReadTreebank(string(text))
	if err != nil {
		log.Fatalf("%s: %v", path, err)
	}
	return sentences
}
