package tagger

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestItalian(t *testing.T) {
	tagger, err := Italian()
	if err != nil {
		t.Fatal(err)
	}
	for sentence, want := range map[string]string{
		"Il governo ha approvato una nuova legge .": "[DT NN MD VBN DT JJ NN .]",
		"L ' acqua è fredda e Maria lo sa .":        "[DT DT NN MD JJ CC NNP PRP VB .]",
	} {
		words := strings.Fields(sentence)
		tags := make([]Tag, len(words))
		if tagger.Tag(words, tags); fmt.Sprint(tags) != want {
			t.Errorf("%s: got %v, want %s", sentence, tags, want)
		}
	}
	words, tags := []string{"", "\xc3", "\xff\xc3", "perché"}, make([]Tag, 4)
	if n := testing.AllocsPerRun(5, func() { tagger.Tag(words, tags) }); n != 0 {
		t.Errorf("got %v allocations", n)
	}
}

const treebank = `# text = Parlò dell'orto.
1	Parlò	parlare	VERB	V	Person=3|Tense=Past
2-3	dell'	_	_	_	_
2	di	di	ADP	E	_
3	l'	il	DET	RD	_
4	orto	orto	NOUN	S	_
5	.	.	PUNCT	FS	_
`

func TestTrainItalian(t *testing.T) {
	sentences, err := ReadTreebank(strings.ReplaceAll(treebank+"\n"+treebank, "\n", "\r\n"))
	if err != nil || len(sentences) != 2 {
		t.Fatalf("got %v, %v", sentences, err)
	}
	if s := sentences[1]; !slices.Equal(s.words, strings.Fields("Parlò dell ' orto .")) || fmt.Sprint(s.tags) != "[VBD IN IN NN .]" {
		t.Errorf("got %v", s)
	}
	sentences = slices.Repeat(sentences, 10)
	tagger, file, err := TrainItalian(sentences)
	if err != nil {
		t.Fatal(err)
	}
	if right, words := tagger.Score(sentences[:1]); right < 3 || words != 4 {
		t.Errorf("got %d of %d right", right, words)
	}
	if _, again, _ := TrainItalian(sentences); !bytes.Equal(file, again) {
		t.Error("training twice gave two files")
	}
	if _, err := loadItalian(file[:len(file)-1]); err == nil {
		t.Error("a file that is cut short was loaded")
	}
	if _, err := ReadTreebank("plain text"); err == nil {
		t.Error("plain text was read as a treebank")
	}
}
