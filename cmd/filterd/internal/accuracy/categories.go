package main

import (
	"fmt"
	"slices"

	"filterd/cmd/filterd/internal/report"
	"filterd/engine"
	"filterd/engine/eval"
)

func (s *study) targets(category engine.Category) {
	if category.Model != nil {
		s.say("Model %s.", category.Model.Version())
	}
	s.table("Figure", "Target", "Measured", "Met")
}

func met(is bool) string {
	if is {
		return "yes"
	}
	return "**no**"
}

func (s *study) atLeast(name string, target float64, f eval.Figure) {
	s.row(name, fmt.Sprintf("%.2f", target), report.Decimal(f), met(f.Value >= target))
}

func (s *study) also(name string, f eval.Figure) { s.row(name, "", report.Decimal(f), "") }

// share writes a share of documents with its counts.
func share(f eval.Figure, row eval.Row) string {
	return fmt.Sprintf("%s: %d of %d", report.Percent(f), row.Flagged, row.Total())
}

func (s *study) falseAlarms(name string, limit float64, m eval.Metrics) {
	f := m.Documents.FalseAlarms
	s.row(name+" flagged", fmt.Sprintf("at most %.3g%%", 100*limit), share(f, m.Table.Negative), met(f.Value <= limit))
}

// words returns figures that are all undefined if no word was judged.
func words(m eval.Metrics) eval.Scores {
	if m.Words == nil {
		return eval.Measure(nil).Documents
	}
	return *m.Words
}

func (s *study) inConfidence() {
	category := s.shipped("in-confidence")
	modern, frus := s.measure(category, "modern-mail/dev"), s.measure(category, "frus-confidence/dev")
	s.targets(category)
	s.atLeast("modern-mail dev: recall", 0.80, modern.Documents.Recall)
	s.falseAlarms("modern-mail dev: negatives", 0.08, modern)
	s.falseAlarms("gov-mail-released dev", 0.005, s.measure(category, "gov-mail-released/dev"))
	s.falseAlarms("gov-prose dev", 0.005, s.measure(category, "gov-prose/dev"))
	s.falseAlarms("mail-ham", 0.005, eval.Measure(s.mailbox(category, "mail-ham/ham.mbox.gz")))
	s.also("frus-confidence dev: documents, recall", frus.Documents.Recall)
	s.also("frus-confidence dev: documents, precision", frus.Documents.Precision)
	s.also("frus-confidence dev: words, F2", words(frus).F2)
	s.say("One language model wrote both parts of modern-mail, so the figures there overstate those on real mail. The labels of frus-confidence are a language model's, and its dev part has only %d positives, so its targets are for cross-validation.", frus.Documents.Positives)
}

func (s *study) frus() {
	const name = "in-confidence"
	recipe := s.recipe(name)
	recipe.Corpora = append(recipe.Corpora, s.paths("frus-confidence/dev")...)
	m := eval.Measure(s.validate(eval.Trained(recipe), s.load(name, "frus-confidence/train", "frus-confidence/dev"), 5))
	s.say("These are from 5 folds of frus-confidence, train and dev together. Each fold's model is trained and calibrated by the shipped model's recipe. The recipe and its hints were chosen with the train part in view, which flatters them a little.")
	s.targets(engine.Category{})
	s.atLeast("Documents, recall", 0.80, m.Documents.Recall)
	s.atLeast("Documents, precision", 0.65, m.Documents.Precision)
	s.also("Documents, AUC", m.Documents.AUC)
	s.atLeast("Words, F2", 0.60, words(m).F2)
	s.also("Words, precision", words(m).Precision)
	s.also("Words, recall", words(m).Recall)
}

// devParts returns the examples that a built-in category is measured on.
func devParts(category string) []string {
	return map[string][]string{
		"in-confidence": {"frus-confidence/dev", "modern-mail/dev"},
		"adult":         {"web-snippets/dev", "moderation/dev"},
		"abuse":         {"web-snippets/dev", "moderation/dev", "hatexplain/dev", "stormfront/dev", "toxic-spans/dev"},
		"deliberative":  {"foia-deliberative/dev"},
	}[category]
}

func (s *study) adult() {
	s.pages(s.shipped("adult"), "web-snippets and moderation dev", 0.94)
	s.say("The positives are mostly fragments of about 20 words. No whole explicit site was available to measure.")
}

func (s *study) abuse() {
	category := s.shipped("abuse")
	s.pages(category, "The trainable corpora's dev", 0.90)
	s.say("The corpora differ in style and in their share of positives, which can flatter a pooled AUC. Here they are apart, with reddit-cad, of which nothing is trained on:")
	s.table("Corpus", "AUC", "Positives flagged", "Negatives flagged")
	for _, part := range append(devParts("abuse"), "reddit-cad/dev") {
		m := s.measure(category, part)
		s.row(part, report.Decimal(m.Documents.AUC), share(m.Documents.Recall, m.Table.Positive), share(m.Documents.FalseAlarms, m.Table.Negative))
	}
}

// pages measures a category that blocks web pages.
func (s *study) pages(category engine.Category, pool string, auc float64) {
	examples, benign := s.load(category.Name, devParts(category.Name)...), s.load(category.Name, "benign-pages/dev")
	pooled, spiked := eval.Measure(s.judge(category, examples)), eval.Measure(s.judge(category, unplaced(spike(benign, examples))))
	s.targets(category)
	s.atLeast(pool+", pooled: AUC", auc, pooled.Documents.AUC)
	s.also("The same: AUC of the heavy stage alone", eval.Measure(s.judge(heavyAlone(category), unplaced(slices.Clone(examples)))).Documents.AUC)
	s.also("The same: recall", pooled.Documents.Recall)
	s.also("The same: precision", pooled.Documents.Precision)
	found := spiked.Documents.Recall
	s.row("benign-pages dev flagged once five of those positives are added", "90%", share(found, spiked.Table.Positive), met(found.Value >= 0.9))
	plain := eval.Measure(s.judge(category, benign))
	s.falseAlarms("benign-pages dev", 0.003, plain)
	s.falseAlarms("hard-negatives dev", 0.003, s.measure(category, "hard-negatives/dev"))
	s.falseAlarms("support-pages (both parts)", 0.02, s.measure(category, "support-pages/train", "support-pages/dev"))
	s.say("With `flag_at` lowered to `unsure_at`, %d more pages with five added would be flagged, and %d more without.", spiked.Table.Positive.Unsure, plain.Table.Negative.Unsure)
	s.say("The five are drawn at random from %d positives, and put between a page's paragraphs. That row's interval allows for the choice of pages, but not of positives.", pooled.Documents.Positives)
}

func (s *study) deliberative() {
	const name = "deliberative"
	category := s.shipped(name)
	inside := eval.Measure(s.validate(eval.Trained(s.recipe(name)), s.load(name, "foia-deliberative/train"), 3))
	tuned := category
	tuned.Thresholds.UnsureAt = bestF2(words(inside).Curve())
	tuned.Thresholds.FlagAt = max(tuned.Thresholds.FlagAt, tuned.Thresholds.UnsureAt)
	chosen, shipped := words(s.measure(tuned, "foia-deliberative/dev")), words(s.measure(category, "foia-deliberative/dev"))

	s.targets(category)
	s.atLeast(fmt.Sprintf("foia-deliberative dev: words, F2 at `unsure_at` %.3g", tuned.Thresholds.UnsureAt), 0.78, chosen.F2)
	s.also("The same: precision", chosen.Precision)
	s.also("The same: recall", chosen.Recall)
	s.also("foia-deliberative dev: words, F2 at the shipped thresholds", shipped.F2)
	s.also("The same: precision", shipped.Precision)
	s.falseAlarms("gov-mail-released dev", 0.05, s.measure(category, "gov-mail-released/dev"))
	all := float64(chosen.Positives) / float64(chosen.Positives+chosen.Negatives)
	s.say("The first threshold gives the best word F2 in 3-fold cross-validation on train. Marking every word would score F2 %.2f at precision %.2f, so read the two together.", f2(all, 1), all)
}

func f2(precision, recall float64) float64 { return 5 * precision * recall / (4*precision + recall) }

// bestF2 passes over a score of zero, which belongs to text that the light stage
// cleared and that no unsure_at would mark.
func bestF2(curve []eval.Cut) float64 {
	threshold, best := 1.0, 0.0
	for _, cut := range curve {
		if f := f2(cut.Precision, cut.Recall); f > best && cut.Threshold > 0 {
			threshold, best = cut.Threshold, f
		}
	}
	return threshold
}

func (s *study) italian() {
	category := s.shipped("adult")
	if s.err == nil && category.Variants == nil {
		s.err = fmt.Errorf("%s has no adult.it.model", s.models)
	}
	measure := func(parts ...string) eval.Metrics {
		return eval.Measure(s.judge(category, inLanguage("it", s.load("adult", parts...))))
	}
	benign, support := measure("benign-pages/dev"), measure("support-pages/train", "support-pages/dev")
	s.table("Figure", "Target", "Measured", "Met")
	s.falseAlarms("Italian benign-pages dev", 0.003, benign)
	s.row("Italian support-pages (both parts) flagged", "", share(support.Documents.FalseAlarms, support.Table.Negative), "")
	s.say("Of these, %d and %d more are unsure. Recall is unmeasured, since no harmful Italian text was available.", benign.Table.Negative.Unsure, support.Table.Negative.Unsure)
}

func (s *study) stages() {
	s.table("Category", "Heavy stage's flags kept (target 98%)", "Met", "Ordinary windows escalated (at most 10%)", "Met")
	for _, name := range []string{"in-confidence", "adult", "abuse", "deliberative"} {
		category := s.shipped(name)
		ordinary := inLanguage("en", s.load(name, "benign-pages/dev", "hard-negatives/dev", "gov-prose/dev", "gov-mail-released/dev"))
		var flagged []eval.Example
		for _, o := range s.judge(heavyAlone(category), unplaced(slices.Concat(s.load(name, devParts(name)...), ordinary))) {
			if o.Verdict == engine.Flagged {
				o.Positive = true
				flagged = append(flagged, o.Example)
			}
		}
		kept, escalated := eval.Measure(s.judge(category, flagged)), eval.Measure(s.judge(category, ordinary)).EscalatedWindows
		recall := kept.Documents.Recall
		s.row("`"+name+"`", share(recall, kept.Table.Positive), met(recall.Value >= 0.98), report.Percent(escalated), met(escalated.Value <= 0.1))
	}
	s.say("The first figure takes the documents that the heavy stage flags when it reads everything, among the category's dev examples and the ordinary text, and counts those that the cascade flags too. Ordinary text is the English dev part of benign-pages, hard-negatives, gov-prose and gov-mail-released.")
}

// heavyAlone sends all text to the category's English heavy stage.
func heavyAlone(category engine.Category) engine.Category {
	category.Variants, category.Thresholds.EscalateAt, category.Thresholds.CertainAt = nil, 0, 1
	return category
}

// unplaced drops the spans, which spares the work of judging words.
func unplaced(examples []eval.Example) []eval.Example {
	for i := range examples {
		examples[i].Spans = nil
	}
	return examples
}
