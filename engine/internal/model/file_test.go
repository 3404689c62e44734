package model_test

import (
	"bytes"
	"os"
	"reflect"
	"strings"
	"testing"

	"filterd/engine/internal/model"
	"filterd/engine/internal/modeltest"
)

func encode(t *testing.T, m *model.Model) []byte {
	t.Helper()
	file, err := model.Encode(m)
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func TestRoundTrip(t *testing.T) {
	file := encode(t, modeltest.Birds())
	got, version, err := model.Decode(file)
	if err != nil || !reflect.DeepEqual(got, modeltest.Birds()) {
		t.Fatalf("got %+v, %v", got, err)
	}
	other := modeltest.Birds()
	other.Thresholds.FlagAt = 0.8
	if _, otherVersion, _ := model.Decode(encode(t, other)); otherVersion == version || len(version) != 12 {
		t.Errorf("two models have the versions %q and %q", version, otherVersion)
	}
}

// The fixture is never remade: files that users have stored must keep opening.
func TestFormat1(t *testing.T) {
	file, err := os.ReadFile("testdata/format1.model")
	if err != nil {
		t.Fatal(err)
	}
	if got, _, err := model.Decode(file); err != nil || !reflect.DeepEqual(got, modeltest.Birds()) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestEveryCutAndFlippedByteIsRefused(t *testing.T) {
	file := encode(t, modeltest.Birds())
	for i := range file {
		if _, _, err := model.Decode(file[:i]); err == nil || !strings.Contains(err.Error(), "cut short") {
			t.Fatalf("cut at %d: got %v", i, err)
		}
		flipped := bytes.Clone(file)
		flipped[i] ^= 1
		if _, _, err := model.Decode(flipped); err == nil {
			t.Fatalf("a change to byte %d went unnoticed", i)
		}
	}
}

func TestRefusalsNameTheCause(t *testing.T) {
	file := encode(t, modeltest.Birds())
	later := bytes.Clone(file)
	later[11] = 2
	for want, file := range map[string][]byte{
		"not a model file": []byte(`{"text": "a corpus"}`),
		"has format 2":     later,
		"checksum":         append(bytes.Clone(file), '\n'),
	} {
		if _, _, err := model.Decode(file); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestInconsistentModelsAreRefused(t *testing.T) {
	for name, spoil := range map[string]func(*model.Model){
		"thresholds":      func(m *model.Model) { m.Thresholds.UnsureAt = 0.99 },
		"negative marker": func(m *model.Model) { m.Markers[0].Weight = -1 },
		"salient lemma":   func(m *model.Model) { m.Vocabulary.Salient[0] = 99 },
		"negative signal": func(m *model.Model) { m.Join.Chain = -1 },
		"weights":         func(m *model.Model) { m.Passage.Weights = m.Passage.Weights[1:] },
		"pair": func(m *model.Model) {
			m.Passage.Pairs, m.Passage.Weights = [][2]int32{{0, 99}}, append(m.Passage.Weights, 1)
		},
		"CRF": func(m *model.Model) { m.Chain.Lemmas++ },
	} {
		m := modeltest.Birds()
		spoil(m)
		if _, err := model.Encode(m); err == nil {
			t.Errorf("%s: accepted", name)
		}
	}
}
