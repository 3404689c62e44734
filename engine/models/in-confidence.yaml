# Cues for in-confidence. They are model-written. Any form of a word will do,
# since phrases are matched by lemma. Training decides what each cue is worth.
across_paragraphs: true
cues:
  - name: stated confidence
    anchor: true
    phrases: [in confidence, strict confidence, strictest confidence, utmost confidence, greatest confidence,
      absolute confidence, in conf, confidentially, confide, privately, in private, secretly, in secret,
      breaking a confidence, betray a confidence, under seal of, sworn to secrecy, swore me to secrecy,
      pledge of secrecy, promise of secrecy, great secrecy, utmost secrecy, strictest secrecy, promise of discretion,
      confidential basis, confidential manner, confidential way]
  - name: idiom of confidence
    anchor: true
    phrases: [off the record, OTR, on background, deep background, not for attribution, NFA, unattributable,
      non-attributable, without attribution, Chatham House, entre nous, sotto voce, sub rosa, under the rose,
      on the quiet, on the QT, on the q.t., on the down low, on the DL, on the sly, between us, between ourselves,
      between you and me, between him and me, between her and me, between the two of us, between friends, just between,
      these four walls, for your ears, for my ears, our ears only, your eyes only, my eyes only, hat off, mum's the word,
      hush-hush, strictly between, as a friend, friend to friend, man to man, under four eyes, no names, back channel,
      backchannel, under the table, under the counter, stays in this room, stay between, cone of silence]
  - name: unofficially
    anchor: true
    phrases: [unofficially, informally, personal capacity, private capacity, speaking personally, personal opinion,
      personal view, own view, real view, true view, frankly, candidly, in all frankness, unofficial information,
      for my personal information, for my own information, for my information, for our information only,
      not officially, n't officially, say officially, say so publicly, say publicly, say in public, say so in public,
      whatever they say, contrary to, home audience, public line, official line]
  - name: something confided
    anchor: true
    phrases: [private information, confidential information, secret information, inside information, private advices,
      private conversation, private word, private talk, private letter, private message, private meeting, private dinner,
      confidential conversation, confidential talk, confidential letter, confidential note, confidential memorandum,
      confidential report, confidential message, confidential communication, confidential statement,
      confidential copy, confidential cable, confidential telegram, confidential suggestion, advance copy, early sight,
      sight of, unpublished, unreleased, unredacted, internal memo, internal paper, internal figures, board paper,
      real figure, true figure, real reason, real number, early steer, a steer, advance warning, advance notice]
  # The word is there, but as often in a footer or a classification line.
  - name: confidential
    anchor: true
    phrases: [confidential, confidentiality, secrecy]
  - name: secret
    phrases: [secret, private, sensitive, discretion, discreet, delicate, embargo]
  - name: protected source
    anchor: true
    phrases: [not be named, not to be named, n't be named, n't name, not name, not be quoted, not to be quoted,
      n't be quoted, n't quote, not quote, not to quote, never quote, never cite, not cite, n't cite,
      not be identified, not to be identified, n't be identified, declined to be identified, declined to be named,
      n't want to be named, not wish to be named, not be attributed, n't attribute, not attribute, not to attribute,
      anonymity, anonymous, anonymously, unnamed, nameless, name out of, name withheld, identity withheld,
      withheld at, his identity, her identity, their identity, his name not, her name not, name off,
      him out of it, her out of it, them out of it, protect source, protect the source, please protect, pls protect,
      strictly protect, protect him, protect her, source protection, traced back, trace it back, traced to,
      traceable, get back to him, get back to her, come back to him, come back to her, come from him, come from her,
      hear it from, hear this from, get it from, get this from, where it came from, where we got, where you heard,
      how we know, who told, fingerprints, source of this, the source be, reveal the source]
  - name: would deny it
    anchor: true
    phrases: [never happened, never took place, never spoke, never said, will deny, would deny, "'d deny", "'ll deny",
      deny it if, deny having, deny ever, disown, deniable]
  - name: at risk for speaking
    anchor: true
    phrases: [lose his job, lose her job, lose their job, cost him, cost her, be sacked, be fired, be dismissed,
      be recalled, be arrested, be finished, be crucified, be toast, for the chop, reprisal, retaliation, retribution,
      his career, her career, his neck, her neck, his head, her head, in trouble, serious trouble, real trouble,
      get into trouble, personal risk, some risk, considerable risk, at risk if, terrified, frightened, scared,
      nervous, afraid of, fears for, if it got, if this got, if that got, if it gets, if this gets, if word,
      if it became known, if it were known, if they knew, if anyone, found out, finds out, burn him, burn her,
      embarrass him, embarrass her, expose him, expose her, compromise him, compromise her]
  - name: not to be passed on
    anchor: true
    phrases: [go no further, goes any further, go any further, not to repeat, n't repeat, not repeat, not be repeated,
      not to be repeated, not to pass, n't pass, keep it to, keep this to, keep that to, under your hat, under my hat,
      under wraps, keep it quiet, keep this quiet, keep it tight, keep this tight, keep this close, close hold,
      hold it close, hold this close, closely held, not be disclosed, not be divulged, not be revealed, not to reveal,
      not to disclose, not to divulge, not to tell, n't tell, not to share, not to mention it, n't mention,
      not be mentioned, n't refer to, not refer to, must not know, "n't let on", not let on, let it show,
      act surprised, look surprised, not be seen, n't be seen, played back, play it back, not for onward,
      not in writing, n't put it in writing, nothing in writing, not to write, n't write, not be minuted,
      not to minute, not to use, n't use it, not be used, handle with care, not a word, breathe a word, sit on it,
      sit on this, kept confidential, kept strictly confidential, kept secret, treated as confidential,
      regarded as confidential, considered confidential, held in confidence, not be made public, not for publication,
      we know, we knew]
  - name: on a condition
    phrases: [on condition, on the condition, on the understanding, provided we, provided that we, provided I,
      as long as we, so long as we, asked that, asked me not, asked us not, asked not, begged, made me promise,
      made me swear, I promised, we promised, gave my word, gave our word, requested that, with the request, trusts us,
      trusts me]
  - name: indiscretion
    anchor: true
    phrases: [let slip, let it slip, let drop, tip off, tipped me, tipped us, tip-off, a tip, leak, slipped me, slipped us,
      slipped it, whisper, murmur, mutter, blurt, owned up, confess, came clean, spill, opened up, levelled with,
      heads-up, head's up, let me read, let me see, let me look, indiscreet, indiscretion, gave me the nod]
  - name: out of earshot
    anchor: true
    phrases: [lowered his voice, lowered her voice, me aside, us aside, me to one side, quiet word, quietly, discreetly,
      out of earshot, we were alone, saw me alone, see me alone, one-on-one, one to one, after the others,
      left the room, stepped out, waited until, stayed behind, hung back, note-taker, notetaker, minder,
      in the margins, on the margins, on the sidelines, in the corridor, by the lifts, in the lift, car park,
      parking lot, in her car, in his car, over a drink, over drinks, over a beer, over a pint, over coffee,
      at the bar, walked me, caught me, grabbed me, cornered me, buttonholed, personal phone, personal mobile,
      personal cell, personal email, personal account, private phone, private number, on Signal, WhatsApp, burner,
      disappearing message, deleted the message, from home, at home, hotline]
  - name: not meant to speak
    anchor: true
    phrases: [not supposed to, n't supposed to, not meant to, n't meant to, not authorised to, not authorized to,
      n't authorised, n't authorized, not allowed to, n't allowed to, not cleared to, no authority to, should not have,
      shouldn't have, shouldn't be telling, should not be telling, without instructions, against instructions,
      without the knowledge, without authority, behind the back, out of turn, out of school, not been told,
      n't been told, not been informed, n't been informed, not yet public, not public yet, n't public,
      not been announced, n't been announced, n't been published, n't know yet, not know yet, n't know she,
      n't know he, not know she, not know he, is unaware]
  - name: informant
    anchor: true
    phrases: [informant, insider, whistleblower, whistle-blower, tipster, mole, little bird, my source, our source,
      a source, the source, reliable source, good source, confidential source, same source, private source,
      trustworthy source, authoritative source, responsible source, official source, another source, informed source,
      informed circles, official circles, source close, source says, source said, source states, source in,
      source inside, source who, source which, my contact, our contact, a contact, contact inside, contact says,
      contact states, reliable contact, well placed, well informed, reliably informed, reliably told,
      reliably reported, authoritatively, good authority, high authority, excellent authority, best authority,
      reliable authority, reliable information, reliable report, usually reliable, believed reliable, grapevine,
      in a position to know, direct access]
  - name: unnamed person
    phrases: [someone, somebody, a person, a friend, our friend, my friend, old friend, a member of, one of their,
      one of the, an official, senior official, high official, an officer, an employee, a former, a colleague,
      an aide, an adviser, an advisor, a staffer, an engineer, an analyst, an executive, a director, a manager,
      a junior, a senior, caller, close to, inside, from within, who works, who sits, their own, counterpart,
      opposite number]
  - name: saying
    phrases: [say, tell, inform, state, mention, indicate, warn, add, explain, remark, report, confirm, assure, advise,
      claim, according to, express, communicate, suggest]
  - name: admitting
    phrases: [admit, concede, disclose, reveal, intimate, intimation, hint, volunteer, reckon, divulge, allege, acknowledge]
  - name: to the writer
    phrases: [told me, told us, informed me, informed us, advised me, advised us, to me, to us, warned me, warned us,
      gave me, gave us, showed me, showed us, sent me, sent us, passed me, passed us, handed me, handed us,
      furnished me, read me, let me know, rang me, called me, called on me, phoned me, met me, assured me,
      came to see me, with me, the Embassy, the Legation, this Government]
  - name: the writer has heard
    phrases: [I learn, we learn, have learned, it is learned, I am informed, I am told, I'm told, I hear, we hear, I gather,
      I understand, it is understood, been informed, been told, been advised, been given, been shown, been handed,
      been furnished, been confidentially, am confidentially, am reliably, am advised, given to understand,
      have received, have obtained, have it from, have it on, got this, got it from, ascertained, word is,
      information received, reached me, came to me]
  # The secret is the writer's own, or goes the other way.
  - name: to the reader
    phrases: [for your information, your confidential, your strictly confidential, your own information,
      your personal information, you may, you are instructed, you are requested, you are authorized, you should,
      you will, please inform, please advise, please ascertain, please treat, please keep, inform him, tell him,
      advise him, to him, to them, I told, I informed, I said, I explained, we told, confidential file,
      confidential instruction, confidential despatch, confidential code, my confidential, our confidential,
      Department's confidential, herewith, enclose]
  - name: first person
    phrases: [I, me, my]
  - name: third person
    phrases: [he, she, him, his, her]
  - name: public
    phrases: [on the record, publicly, in public, press release, press conference, announce, publish, on the radio,
      television, livestream, website, in a statement, official statement, open session, speech, happy to be quoted,
      can be quoted, may be quoted, newspaper, memoir, interview, podcast, transcript, spokesperson, spokesman,
      no secret, nothing secret, feel free]
  - name: rules about confidences
    phrases: [policy, guidance, training, reminder, procedure, template, form, module, course, must always, staff must,
      agreement, clause]
  - name: disclaimer
    phrases: [intended recipient, named recipient, addressee, intended only, intended solely, solely for, in error,
      notify the sender, inform the sender, privileged, any attachment, its attachment, this email, this e-mail,
      this message, this communication, this transmission, prohibited, unauthorised, unauthorized, liability,
      delete it, may contain, sensitive information]
  - name: other confidence
    phrases: [vote of confidence, no confidence, confidence in, confidence interval, confidence level, confident,
      public confidence, consumer confidence, business confidence, self-confidence, build confidence, grow in confidence,
      gain in confidence, rise in confidence, fall in confidence, loss of confidence, privately owned, privately held,
      privately funded, privately financed, privately run, private sector, in private practice, in private hands,
      secret ballot, open source, source code, a source of]
