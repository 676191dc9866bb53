"""The English words that the features know, all in plain form."""

FEMALE, MALE = -1, 1


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _groups(text: str) -> dict[str, str]:
    """Each word → the first word of its group. Semicolons and line ends part the groups."""
    groups = (group.split() for line in text.splitlines() for group in line.split(";"))
    return {word: group[0] for group in groups for word in group}


STOP_WORDS = _words("""
    a about after again all also am an and any are as at be because been before being but by can could d did
    do does don for from get got had has have he her here him his how i if im in into is it its just ll m me
    more most my no not now of off on one only or other our out over re rt s said says she so some t than
    that the their them then there these they this those to too u up us ve very via was we were what when
    where which while who why will with would you your
""")

SEX_OF_TITLE = dict.fromkeys(_words("mrs ms miss madam dame actress spokeswoman congresswoman"), FEMALE)
SEX_OF_TITLE |= dict.fromkeys(_words("mr sir spokesman congressman"), MALE)
SEX_OF_PRONOUN = dict.fromkeys(_words("she her hers herself"), FEMALE)
SEX_OF_PRONOUN |= dict.fromkeys(_words("he him his himself"), MALE)
PRONOUNS = _words("i me my you your it its we our they them their who") | SEX_OF_PRONOUN.keys()

TITLES = SEX_OF_TITLE.keys() | _words("""
    the dr prof professor gov governor sen senator rep president rev reverend sgt lt col capt coach attorney
""")
COMPANY_FORMS = _words("inc corp corporation co ltd llc plc gmbh ag sa company")
GENERATIONS = _words("jr sr ii iii iv")

SPOKEN_GENRES = _words("spoken speech transcript broadcast conversation telephone podcast bn bc cts")
NEWS_GENRES = _words("news newswire newspaper article nw bn")

NATIONALITIES = _groups("""
    afghan; algerian; american; argentine argentinian; australian aussie; austrian; bangladeshi; belgian
    brazilian; british briton english scottish welsh; bulgarian; canadian; chilean; chinese; colombian
    croatian; cuban; czech; danish dane; dutch dutchman; egyptian; ethiopian; filipino; finnish
    french frenchman frenchwoman; german; ghanaian; greek; hungarian; icelandic; indian; indonesian; iranian
    iraqi; irish irishman; israeli; italian; jamaican; japanese; kenyan; korean; lebanese; libyan; malaysian
    mexican; moroccan; nigerian; norwegian; pakistani; palestinian; peruvian; polish; portuguese; romanian
    russian; saudi; serbian serb; somali; spanish spaniard; sudanese; swedish swede; swiss; syrian; taiwanese
    thai; tunisian; turkish; ugandan; ukrainian; uruguayan; venezuelan; vietnamese; zimbabwean
""")

# Near synonyms share a group, so a lawyer agrees with an attorney.
OCCUPATIONS = _groups("""
    lawyer attorney solicitor barrister counsel prosecutor judge magistrate
    actor actress comedian entertainer filmmaker screenwriter playwright
    musician singer songwriter rapper composer guitarist drummer pianist violinist vocalist conductor dj
    politician president senator sen congressman congresswoman rep governor gov mayor mp minister chancellor
    academic professor prof lecturer researcher scientist scholar dean phd
    academic physicist chemist biologist historian
    doctor physician surgeon nurse dentist psychiatrist psychologist therapist
    writer author novelist poet journalist reporter columnist editor correspondent blogger presenter anchor
    athlete footballer striker midfielder goalkeeper winger defender quarterback qb linebacker receiver kicker
    athlete pitcher baseman outfielder golfer boxer cricketer swimmer sprinter cyclist wrestler coach
    executive ceo chairman chairwoman founder businessman businesswoman entrepreneur tycoon mogul banker
    artist painter sculptor photographer illustrator designer architect; engineer programmer developer
    cleric priest pastor bishop reverend rev rabbi imam; teacher headteacher tutor; librarian archivist
    soldier sergeant sgt lieutenant lt colonel captain capt admiral; policeman detective sheriff constable
    chef cook; farmer rancher; pilot astronaut; supermodel; realtor; accountant auditor; activist campaigner
""")
