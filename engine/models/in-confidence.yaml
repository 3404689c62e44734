# Cues for in-confidence. They are model-written. Any form of a word will do,
# since phrases are matched by lemma. Training decides what each cue is worth.
cues:
  # The confidence is stated.
  - name: stated confidence
    anchor: true
    phrases: [in confidence, strict confidence, strictest confidence, complete confidence that, utmost confidence,
      confidentially, confide, privately, in private, secretly, in secret, unofficially, informally,
      off the record, on background, deep background, not for attribution, unattributable, non-attributable,
      Chatham House, entre nous, sotto voce, sub rosa, under the rose, on the quiet, on the QT, on the down low,
      between us, between ourselves, between you and me, between him and me, between her and me,
      between the two of us, these four walls, for your ears, for my ears, our ears only, your eyes only,
      personal capacity, speaking personally, hat off, private information, confidential information,
      private conversation, private word, private talk, confidential conversation, confidential talk,
      sworn to secrecy, swore me to secrecy, pledge of secrecy, great secrecy]
  # The word is there, but as often in a footer or a classification line.
  - name: confidential
    anchor: true
    phrases: [confidential, confidentiality, secrecy]
  # The speaker must not be known.
  - name: protected source
    anchor: true
    phrases: [not be named, not to be named, n't be named, n't name, not name, not be quoted, not to be quoted,
      n't be quoted, n't quote, not quote, not to quote, not be identified, not to be identified, n't be identified,
      n't want to be named, not wish to be named, not be attributed, n't attribute, not attribute,
      anonymity, anonymous, anonymously, unnamed, nameless, name out of, him out of it, her out of it, them out of it,
      protect source, protect the source, please protect, strictly protect, protect him, protect her,
      traced back, trace it back, get back to him, get back to her, come back to him, come back to her,
      come from him, come from her, hear it from, hear this from, get it from, get this from,
      never happened, never took place, will deny, would deny, "'d deny", "'ll deny", deny it if, lose his job,
      lose her job, lose their job, cost him, cost her, be sacked, be fired, reprisal, retaliation,
      go no further, goes any further, not to repeat, n't repeat, not repeat, not be repeated, not to pass,
      keep it to, keep this to, keep that to, under your hat, under my hat, keep it quiet, keep this quiet,
      close hold, hold it close, hold this close, not be disclosed, not be divulged, not be revealed, not to reveal,
      not to tell, not to share, not to mention it, must not know, "n't let on", not let on, not be seen, n't be seen]
  # The speaker was not meant to speak.
  - name: indiscretion
    anchor: true
    phrases: [let slip, let it slip, tip off, tipped me, tipped us, tip-off, leak, slipped me, slipped us, whisper,
      lowered his voice, lowered her voice, took me aside, pulled me aside, drew me aside, took us aside,
      me to one side, quiet word, quietly, discreetly, out of earshot, once we were alone, when we were alone,
      after the others, had left the room, in the margins, in the corridor, car park, parking lot,
      personal phone, personal email, personal account, private phone, on Signal, heads-up,
      not supposed to, n't supposed to, not meant to, n't meant to, not authorised to, not authorized to,
      n't authorised, n't authorized, should not have, shouldn't have, shouldn't be telling, should not be telling,
      without instructions, without the knowledge, behind the back, out of turn, out of school,
      not been told, n't been told, not yet public, not public yet, n't public, not been announced,
      n't been announced, n't know yet, not know yet]
  - name: informant
    anchor: true
    phrases: [informant, insider, whistleblower, whistle-blower, little bird, my source, our source, a source,
      reliable source, good source, confidential source, same source, trustworthy source, authoritative source,
      source close, sources say, source in, source inside, my contact, our contact, a contact, contact inside,
      well placed, well informed, reliably informed, reliably told, good authority, high authority,
      someone inside, someone in their, someone close to, somebody inside, a friend in, a friend at, our friend,
      person close to, one of their]
  - name: saying
    phrases: [say, tell, inform, state, admit, concede, disclose, reveal, mention, intimate, hint, indicate, warn,
      add, explain, remark, report, confirm, assure, volunteer, reckon, claim, according to, learn, hear,
      gave me, showed me, sent me, passed me, handed me, shared]
  - name: to the writer
    phrases: [told me, told us, informed me, informed us, said to me, to me that, warned me, warned us, gave me,
      showed me, let me, asked me, asked us, rang me, called me, phoned me, met me, assured me, I learn, I am informed,
      I am told, I'm told, I hear, I gather, I understand, I have been informed, I have been told, we have been told]
  - name: first person
    phrases: [I, me, my]
  - name: third person
    phrases: [he, she, him, his, her]
  - name: public
    phrases: [on the record, publicly, in public, press release, press conference, announce, publish, on the radio,
      television, livestream, website, in a statement, official statement, open session, speech, happy to be quoted,
      can be quoted, may be quoted, newspaper]
  - name: disclaimer
    phrases: [intended recipient, named recipient, addressee, intended only, intended solely, solely for, in error,
      notify the sender, privileged, any attachment, its attachment, this email, this e-mail, this message,
      this communication, this transmission, prohibited, unauthorised, unauthorized, liability, delete it]
  - name: other confidence
    phrases: [vote of confidence, no confidence, confidence in, confidence interval, confidence level,
      public confidence, consumer confidence, business confidence, self-confidence, build confidence, grow in confidence,
      gain in confidence, rise in confidence, fall in confidence, loss of confidence, privately owned, privately held,
      privately funded, privately financed, privately run, private sector, in private practice, in private hands,
      secret ballot, open source, source code, a source of]
