# Cues for deliberative. They are model-written. Any form of a word will do.
across_paragraphs: true
cues:
  - name: recommending
    anchor: true
    phrases: [recommend, recommendation, suggest, suggestion, propose, advise, urge, prefer, preference, favor, favour,
      oppose, inclined, lean toward, my advice, my vote, I would, I'd]
  - name: what we might do
    anchor: true
    phrases: [we should, we could, we would, we might, we may, we need, we must, we ought, we can, we want, we have to,
      should we, could we, can we, do we, shall we, let's, you should, you could, you may want, you might]
  - name: opinion
    anchor: true
    phrases: [I think, we think, I believe, we believe, I feel, we feel, I don't think, we don't think, my view, our view,
      my sense, my guess, my opinion, I suspect, I doubt, I worry, I wonder, I agree, I disagree, not sure, seems to me,
      it seems, makes sense, good idea, bad idea, my concern, our concern]
  - name: weighing
    anchor: true
    phrases: [option, alternative, alternatively, pros, cons, advantage, disadvantage, downside, upside, drawback,
      trade-off, tradeoff, on the other hand, on balance, compromise, fallback, approach, strategy, risk, argue, argument,
      consider, whether to, instead, rather than, better, best, worth]
  - name: not yet decided
    anchor: true
    phrases: [draft, proposal, idea, preliminary, tentative, predecisional, pre-decisional, deliberative, under discussion,
      decide, decision, your thoughts, what do you think, possibility, possible]
  - name: would
    phrases: [would, could, might]
  - name: should
    phrases: [should, ought, need to, must]
  - name: hedge
    phrases: [probably, perhaps, maybe, likely, unlikely, possibly, however, although, though, but, if, unless]
  - name: politics
    phrases: [politically, political, controversial, criticism, criticize, attack, opposition, signal, message, position,
      the Hill, Congress, veto, leverage]
  - name: arrangements
    phrases: [meeting, call, schedule, attached, attach, fax, phone, room, tomorrow, today, Monday, Tuesday, Wednesday,
      Thursday, Friday, thanks, thank you, please, fyi, regards, available]
  - name: reported
    phrases: [said, told, announced, reported, according to, yesterday, last week, last year, was, were]
