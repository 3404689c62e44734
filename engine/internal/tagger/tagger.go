// Package tagger gives English and Italian words their parts of speech.
//
// For English it runs the averaged perceptron of github.com/jdkato/prose/v2 from
// flat tables. prose's own code allocates for every feature of every word, and
// its tokeniser is not safe on untrusted text.
package tagger

// A Tagger is a compiled model. It is safe for concurrent use.
type Tagger struct {
	// history sums, for each last and second-last tag, the features that
	// depend on no word.
	history  [historyCount][historyCount]scores
	features table
	fixed    table // apart from features, so that it stays in the cache
	// italian is set if features is the Italian model, which needs nothing else.
	italian bool
}

// Tag sets tags[i] to the tag of words[i]; tags must be at least as long.
//
// The words are one sentence in their own case, split as in the Penn Treebank:
// punctuation stands alone, and so do clitics such as n't and 's. The model
// knows only the ASCII apostrophe, and only the Treebank's doubled backquote and
// doubled apostrophe as quotation marks. Any other bytes get some tag.
func (t *Tagger) Tag(words []string, tags []Tag) {
	if t.italian {
		t.tagItalian(words, tags)
		return
	}
	// near[2] is the word being tagged. The model was trained with padStart2 as
	// the word just before a sentence, but with padStart as the tag there.
	near := [5]form{1: literal(padStart), 2: literal(padStart2), 3: formAt(words, 0), 4: formAt(words, 1)}
	last, second := tagStart, tagStart2
	for i, w := range words {
		near = [5]form{near[1], near[2], near[3], near[4], formAt(words, i+2)}
		var tag Tag
		if fixed := t.fixed.find(fixedTag.key(hash(w))); len(fixed) > 0 {
			tag = fixed[0].tag()
		} else if isAddress(w) {
			tag = tagNN
		} else {
			tag = t.predict(w, &near, last, second)
		}
		tags[i] = tag
		last, second = tag, last
	}
}

// predict returns the tag that scores highest.
func (t *Tagger) predict(w string, near *[5]form, last, second Tag) Tag {
	keys := [...]uint64{
		firstByte.key(lastBytes(w[:min(1, len(w))])),
		suffix.key(lastBytes(w)),
		wordTwoBefore.key(near[0].hash),
		wordBefore.key(near[1].hash),
		suffixBefore.key(near[1].suffix),
		word.key(near[2].hash),
		(wordAfterTag + template(last)).key(near[2].hash),
		wordAfter.key(near[3].hash),
		suffixAfter.key(near[3].suffix),
		wordTwoAfter.key(near[4].hash),
	}
	// Finding every run before adding any lets the cache misses overlap.
	var runs [len(keys)][]weight
	for i, key := range keys {
		runs[i] = t.features.find(key)
	}
	sum := t.history[last][second]
	for _, run := range runs {
		sum.add(run)
	}
	return sum.best()
}
