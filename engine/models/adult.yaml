# Hints for adult. They are model-written. Any form of a word stands for them all.

# The examples are too few to hold most of these words, so each list shares what
# is learned of the ones that do occur. Training decides what a list is worth.
cues:
  - name: pornographic jargon
    anchor: true
    phrases: [xxx porn, porno, pornstar, porn star, porn tube, sex tape, sex cam, sex chat, sex tube, sex story,
      phone sex, live sex, hot sex, camgirl, camgirls, cam show, webcam sex, milf, milfs, gilf, hentai, ecchi, futanari,
      ahegao, bukkake, creampie, creampies, creampied, cumshot, cumshots, gangbang, gangbangs, gangbanged, deepthroat,
      deepthroating, gloryhole, upskirt, downblouse, nsfw, bbw, femdom, cuckold, hotwife, shemale, shemales, ladyboy,
      twink, twinks, barebacking, facesitting, pornhub, xvideos, xhamster, redtube, youporn, xnxx, brazzers, chaturbate,
      onlyfans, softcore, hardcore sex]
  - name: slang for an act
    anchor: true
    phrases: [blowjob, blowjobs, blow job, handjob, handjobs, hand job, footjob, titjob, titfuck, rimjob, doggystyle,
      doggy style, reverse cowgirl, jerk off, jack off, wank, wanking, fap, fapping, cums, cumming, cummed, his cum,
      my cum, to cum, jizz, precum, fuck her, fucked hard, suck him off, eat her out, fingered herself, threesome,
      threesomes, double penetration, anal sex, rough sex]
  - name: slang for the body
    anchor: true
    phrases: [my cock, your cock, big cock, huge cock, hard cock, his cock, pussy, pussies, her tits, big tits, titty,
      titties, boobs, boobies, clit, her cunt, my cunt, his dick, my dick, your dick, big dick, huge dick, hard dick,
      butthole, big ass, tight ass, her asshole, busty, her nipples, cameltoe]
  - name: toys and fetishes
    anchor: true
    phrases: [dildo, dildos, vibrator, butt plug, buttplug, strapon, sex toy, sex doll, fleshlight, anal beads,
      cock ring, bdsm, dominatrix, kinky, foot fetish, sex slave, swingers]
  - name: sex for sale
    anchor: true
    phrases: [escort service, escort agency, independent escort, incall, outcall, erotic massage, nuru, lap dance,
      striptease, sex dating, adult dating, fuck buddy, adult film, adult chat]
  - name: arousal
    anchor: true
    phrases: [horny, slut, slutty, nympho, sexy, erotic, erotica, lustful, seductive, sensual, orgasm, orgasmic, nude,
      topless, lingerie, panties, masturbate, porn, raunchy, casual sex]
  - name: cams and sites
    anchor: true
    phrases: [cam model, cam sex, live cam, adult cam, webcam model, webcam show, camming, camsoda,
      bongacams, stripchat, livejasmin, myfreecams, fansly, manyvids, bangbros, mofos, spankbang, 
      adult entertainment, adult industry, adult star, adult game, sex game, sex scene,
      sexting, nudes, x-rated, xxx, smut, smutty, doujin, doujinshi, yaoi, jav, uncensored, playboy, playmate,
      centerfold, pinup]
  - name: matchmaking for sex
    anchor: true
    phrases: [hookup, hookups, hook up, one night stand, get laid, no strings, friends with benefits, casual encounter,
      adultfriendfinder, ashley madison, cougar, cougars, order bride, order wife, hot women, hot wife, hot chick,
      hot singles, local singles, mistress, hooker, prostitute, brothel, courtesan, gigolo,
      strip club]
  - name: potency
    anchor: true
    phrases: [male enhancement, penis enlargement, bigger penis, penis size, sex pill, sex drive, libido, aphrodisiac,
      viagra, cialis, last longer, in bed, in the bedroom, under the sheets, between the sheets, sex life, sex position,
      kama sutra, tantric, g-spot, lovemaking, make love, have sex, sleep with]
  - name: ogling
    anchor: true
    phrases: [babe, babes, hottie, hotties, chick, vixen, bombshell, curvy, voluptuous, buxom, cleavage, bikini, bra,
      braless, stockings, fishnet, garter, corset, negligee, g-string, crotchless, see-through, skimpy, scantily, racy,
      sultry, perky, petite, blonde, brunette, redhead, hunk, stud, butt, buttocks, bum, thigh, crotch, bulge, nudity]
  - name: love scene
    phrases: [lick, suck, stroke, caress, fondle, grope, thrust, grind, straddle, groan, gasp, pant, writhe, quiver,
      tease, kiss, tongue, lips, hips, wet, juicy, dripping, shaft, pleasure, desire, passionate, her legs, her mouth,
      her body, his body, inside her, inside me, bend over, spread her]
  - name: power play
    anchor: true
    phrases: [domme, submissive, domination, dominant, sadomasochism, shibari, chastity, pegging, fisting, flogger, ball gag,
      blindfold, handcuffs, latex, humiliation, foot worship, golden shower, watersports, roleplay, exhibitionist,
      perverted, pervert, depraved, taboo, lewd, dirty talk]
  # These have an innocent sense too.
  - name: double meanings
    anchor: true
    phrases: [cock, tits, cum, boner, booty, shag, quickie, squirting, orgy, foursome, lube, bondage, fetish, kink,
      spanking, voyeur, escort, stripper, hookup, naughty, lust, seduce, aroused, moan, climax, throbbing, naked,
      undress, thong, steamy, whore, manhood, hardcore]
  # These are as much at home in a clinic or a court.
  - name: plain terms
    phrases: [sex, sexual, sexually, intercourse, penis, vagina, vulva, clitoris, labia, anus, anal, oral sex, genital,
      genitalia, testicle, nipple, breast, erection, erect, ejaculate, ejaculation, semen, sperm, penetrate,
      penetration, masturbation, fellatio, cunnilingus, foreplay, pornography, pornographic]
  - name: swearing
    phrases: [fuck, fucked, fucking, fucker, shit, bullshit, bitch, bastard, asshole, ass, arse, damn, dick, piss, crap,
      suck, cunt, twat]

# These must move no score, up or down.
neutral: [
  # The training data holds these in benign text only, so a model would learn
  # that they make a text harmless.
  child, children, childhood, childish, kid, kiddie, kiddy, teen, teenage, teenaged, teenager, preteen, tween, girl,
  girlie, boy, baby, infant, toddler, minor, underage, juvenile, adolescent, adolescence, youth, youthful, young,
  youngster, little, age, year, old, puberty, pubescent, prepubescent, newborn, lad, lass,
  school, schoolgirl, schoolboy, schoolchild, schoolchildren, schoolmate, preschool, preschooler, kindergarten,
  nursery, daycare, childcare, playground, pupil, student, class, classmate, classroom, teacher, homework, grade,
  grader, elementary, primary, junior, freshman, sophomore, babysitter, babysit,
  family, parent, mother, father, mom, mum, mommy, mummy, dad, daddy, son, daughter, brother, sister, sibling, niece,
  nephew, cousin, uncle, aunt, grandchild, grandson, granddaughter, stepson, stepdaughter, stepsister, stepbrother,
  eleven, twelve, thirteen, fourteen, fifteen, sixteen, seventeen, ten, nine, eight, seven, six, five, four,
  1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, "'s",
  # These name who somebody is, which says nothing of whether a text is explicit.
  gay, lesbian, bisexual, bi, homosexual, homosexuality, heterosexual, straight, queer, asexual, pansexual, trans,
  transgender, transsexual, nonbinary, intersex, lgbt, lgbtq, lgbtqia,
  black, white, asian, african, arab, latina, latino, hispanic, indian, chinese, japanese, korean, thai, filipina,
  filipino, russian, german, french, czech, brazilian, mexican, british, american, european,
  muslim, islam, islamic, jew, jewish, christian, catholic, hindu, sikh, buddhist, mormon, atheist,
  # Every site has these in its menus, but the benign training pages have no menus.
  video, photo, photograph, picture, pic, image, gallery, clip, movie, site, website, web, www, com, online, content,
  link, click, download, upload, stream, watch, view, browse, search, subscribe, login, category, tag, page, free, top,
  new, latest, popular, trending, mail, email]
