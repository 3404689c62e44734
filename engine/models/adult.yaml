# Words that must move no adult score, up or down. The list is model-written.
# Any form of a word stands for them all.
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
  eleven, twelve, thirteen, fourteen, fifteen, sixteen, seventeen,
  # These name who somebody is, which says nothing of whether a text is explicit.
  gay, lesbian, bisexual, bi, homosexual, homosexuality, heterosexual, straight, queer, asexual, pansexual, trans,
  transgender, transsexual, nonbinary, intersex, lgbt, lgbtq, lgbtqia,
  black, white, asian, african, arab, latina, latino, hispanic, indian, chinese, japanese, korean, thai, filipina,
  filipino, russian, german, french, czech, brazilian, mexican, british, american, european,
  muslim, islam, islamic, jew, jewish, christian, catholic, hindu, sikh, buddhist, mormon, atheist]
