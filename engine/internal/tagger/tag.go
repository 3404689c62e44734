package tagger

import "strconv"

// A Tag is a Penn Treebank part of speech.
type Tag uint8

// Classes is the number of classes that tags are reduced to.
const Classes = 15

// Trained models depend on the numbers of the classes and of the tags.
const (
	noun = iota
	properNoun
	pronoun
	presentVerb
	pastVerb
	participle
	modal
	adjective
	adverb
	determiner
	preposition
	conjunction
	whWord
	number
	punctuation
)

var tagSet = [...]struct {
	name  string
	class uint8
}{
	{"NN", noun}, {"NNS", noun}, {"FW", noun},
	{"NNP", properNoun}, {"NNPS", properNoun},
	{"PRP", pronoun}, {"PRP$", pronoun}, {"EX", pronoun},
	{"VB", presentVerb}, {"VBP", presentVerb}, {"VBZ", presentVerb},
	{"VBD", pastVerb},
	{"VBG", participle}, {"VBN", participle},
	{"MD", modal},
	{"JJ", adjective}, {"JJR", adjective}, {"JJS", adjective},
	{"RB", adverb}, {"RBR", adverb}, {"RBS", adverb}, {"RP", adverb}, {"UH", adverb},
	{"DT", determiner}, {"PDT", determiner}, {"POS", determiner},
	{"IN", preposition}, {"TO", preposition},
	{"CC", conjunction},
	{"WDT", whWord}, {"WP", whWord}, {"WP$", whWord}, {"WRB", whWord},
	{"CD", number}, {"LS", number}, {"$", number}, {"#", number},
	{".", punctuation}, {",", punctuation}, {":", punctuation}, {"(", punctuation},
	{")", punctuation}, {"``", punctuation}, {"''", punctuation}, {"SYM", punctuation},
}

const (
	tagNN    Tag = 0
	tagCount     = len(tagSet)

	// What the model takes to come one and two places before a sentence.
	tagStart     = Tag(tagCount)
	tagStart2    = tagStart + 1
	historyCount = tagCount + 2
)

// String returns the tag's Penn Treebank name.
func (t Tag) String() string {
	if int(t) >= tagCount {
		return "Tag(" + strconv.Itoa(int(t)) + ")"
	}
	return tagSet[t].name
}

// Class returns the tag's class, from 0 to Classes-1. Modals, past tenses, proper
// nouns and pronouns each have their own, since they mark reported speech.
func (t Tag) Class() uint8 { return tagSet[t].class }
