# Hints for abuse. They are model-written. Any form of a word stands for them all.
cues:
  # The corpora hold these mostly in abusive text. Masked, they all read alike
  # and weigh nothing: only what is said of a group can count.
  - name: group
    mask: true
    phrases: [muslim, muslims, moslem, moslems, islam, islamic, mosque, quran, koran, hijab, allah, jew, jewish, judaism,
      synagogue, rabbi, christian, christians, christianity, catholic, catholics, protestant, hindu, hindus, hinduism,
      sikh, sikhs, buddhist, buddhists, mormon, mormons, atheist, black, white, brown, asian, asians, african, africans,
      africa, arab, arabs, latino, latinos, latina, hispanic, hispanics, mexican, mexicans, indian, indians, chinese,
      japanese, korean, koreans, pakistani, pakistanis, somali, somalis, syrian, syrians, turk, turks, turkish, israeli,
      israelis, israel, palestinian, palestinians, irish, russian, russians, roma, caucasian, caucasians, european,
      europeans, aboriginal, indigenous, native, immigrant, migrant, refugee, foreigner, minority, gay, lesbian,
      bisexual, homosexual, homosexuality, heterosexual, queer, asexual, trans, transgender, transsexual, nonbinary,
      intersex, lgbt, lgbtq, lgbtqia, woman, female, feminist, disabled, deaf, autistic]
  - name: stupidity
    anchor: true
    phrases: [idiot, idiotic, idiocy, moron, moronic, stupid, stupidity, dumb, dumbass, dumbest, imbecile, cretin, dimwit,
      nitwit, halfwit, twit, dolt, dunce, numbskull, bonehead, airhead, brainless, braindead, brain dead, fool, buffoon,
      clown, ignoramus, ignorant, clueless, simpleton, retard, retarded, asinine]
  - name: contempt
    anchor: true
    phrases: [loser, pathetic, scum, scumbag, lowlife, trash, garbage, filth, filthy, disgusting, vile, worthless,
      despicable, degenerate, creep, jerk, coward, hypocrite, liar, crook, thug, traitor, bigot, pervert, freak, psycho,
      lunatic, nutjob, sicko, ugly, slob, troll, sleazebag, dirtbag, piece of shit, waste of space, shut up]
  - name: obscene insult
    anchor: true
    phrases: [asshole, arsehole, bastard, bitch, cunt, twat, prick, dickhead, douche, douchebag, wanker, motherfucker,
      fucker, shithead, dipshit, jackass, cocksucker, slut, whore, skank, fuck you, fuck off, screw you, go to hell,
      piss off, stfu]
  - name: less than human
    anchor: true
    phrases: [vermin, subhuman, parasite, savage, ape, monkey, rat, cockroach, pig, swine, mongrel, leech, maggot, infest,
      invader, horde, inbred, inferior]
  - name: violence
    anchor: true
    phrases: [kill all, kill them, kill you, kill yourself, kys, should die, must die, deserve to die, should be shot,
      should be hanged, should be killed, hang them, shoot them, burn them, gas the, exterminate, wipe out, lynch,
      beat the shit, rot in hell, burn in hell, get rid of, deport, send them back, go back to, kick them out]
  - name: hating
    phrases: [hate, despise, loathe, sick of, n't stand]
  - name: swearing
    phrases: [fuck, fucked, fucking, fuckin, shit, bullshit, ass, arse, damn, crap, piss, suck, hell, wtf]
  - name: addressed
    phrases: [you, your, yourself, u, ur]
  - name: those people
    phrases: [these, those, they, them, all, every]
  - name: reported
    phrases: [called, said, wrote, according to, accused, alleged, quoted, the word, the term, slur, testified, reported]
  # One corpus has these in place of names and numbers, which says nothing of abuse.
  - name: placeholder
    mask: true
    phrases: [user, number]
