"""The vocabulary of the special categories.

Some terms tell by themselves ("chemotherapy"). Others tell only when said of a person: "I am
Catholic" is a belief, and "the Catholic church on the corner" is a landmark.
"""

from apps.privacy.screens.findings import Category
from apps.privacy.screens.patterns import any_of

_OWN = "(?:my|his|her|their|our)"
_BODY_PART = any_of("""
    ankles?, arms?, back, bones?, chest, collarbone, ears?, elbows?, eyes?, fingers?, foot, feet,
    hamstring, hands?, head, hips?, jaw, joints?, knees?, legs?, ligament, neck, nose, ribs?,
    shoulders?, spine, stomach, throat, toes?, tooth, teeth, wrists?, acl
""")
_ORGAN = "(?:heart|kidney|liver|lung|bowel|bladder|skin|thyroid|prostate|brain|blood|nerve)"
_HURT = "(?:broke|broken|sprained|fractured|injured|hurt|tore|torn|dislocated|twisted)"
_AILMENT = "(?:an? |the )?" + any_of(r"""
    (?:\w+ )?(?:surgery|depression|anxiety|disease|disorder|syndrome|disability|infection),
    stroke(?! of), flu(?! shot| jab), covid, c-section, stent, shingles, measles, chickenpox,
    type [12](?! \w), fever, abortion, biopsy, transplant, aids, ms(?![ .]\w),
    (?:medical|health) (?:condition|problems?|issues?|scare), (?:drinking|drug) problem
""")
_UNION = r"(?!credit|european|soviet|student)(?:[\w']+ )?union(?! square| station| city| district)"
_FAITHFUL = any_of("""
    christian, catholic, protestant, evangelical, baptist, methodist, lutheran, anglican,
    presbyterian, pentecostal, mormon, quaker, jehovah's witness, muslim, sunni, shia, jewish, jew,
    hindu, buddhist, sikh, jain, baha'i, taoist, pagan, wiccan, scientologist, atheist, agnostic,
    humanist
""")
_RELIGION = any_of("""
    christianity, catholicism, islam, judaism, hinduism, buddhism, sikhism, taoism, atheism
""")
_WORSHIP_PLACE = "(?:church|mosque|synagogue|temple|gurdwara|mass|shul|bible study|sunday school)"
_PARTY = any_of("""
    democrats?, democratic party, republicans?, gop, labour, tory, tories, conservatives?,
    liberals?, lib dems?, greens, green party, libertarians?, socialists?, communists?, snp, afd
""")
_ORIGIN = any_of("""
    african, african[- ]american, afro-\\w+, asian, asian[- ]american, arab, hispanic, latin[oax],
    caucasian, native american, indigenous, aboriginal, first nations, maori, inuit, roma, romani,
    kurdish, navajo, cherokee, sami, uyghur,
    ashkenazi, pacific islander, biracial, mixed[- ]race
""")

TELLING_TERMS = {
    Category.HEALTH: any_of(
        """
        diabet(?:es|ic), prediabet(?:es|ic), cancer, tumou?rs?, asthma(?:tic)?, epilep(?:sy|tic),
        seizures, hiv, hepatitis, herpes, chlamydia, syphilis, stds?, tuberculosis, malaria,
        covid(?:-19)? positive, long covid, pneumonia, migraines?, dementia, alzheimer'?s?,
        parkinson'?s, crohn'?s, lupus, co?eliac, eczema, ibs, copd, pcos, gout, ulcers?, hernia,
        sciatica, tinnitus, vertigo, glaucoma, cataracts, apno?ea, insomnia, hypertension,
        (?:high|low) (?:blood pressure|blood sugar|cholesterol), cerebral palsy, concussion,
        autis(?:m|tic), asperger'?s?, adhd, ocd, ptsd, bipolar, schizophreni[ac], dyslexi[ac],
        anorexi[ac], bulimi[ac], suicidal, self[- ]harm\\w*, panic attacks?, eating disorder,
        (?:clinical|postpartum|postnatal|chronic|severe) (?:depression|anxiety|pain|fatigue),
        (?:anxiety|personality|mood|sleep|autoimmune|bleeding) (?:disorder|disease|condition),
        mental (?:illness|breakdown), (?:chronic|terminal)(?:ly)? ill(?:ness)?, alcoholism,
        allerg(?:y|ies|ic), anaphyla\\w+, epi-?pen, (?:lactose|gluten)[- ]intoleran(?:t|ce),
        pregnan(?:t|cy), miscarr(?:iage|ied), ivf, infertil(?:e|ity), menopaus(?:e|al),
        chemo(?:therapy)?, radiotherapy, dialysis, pacemaker, wheelchair, hearing aids?,
        hard of hearing, colou?r[- ]?blind, (?:visually|hearing)[- ]impaired, paraly[sz]ed,
        amput(?:ee|ated|ation), immunocompromised, hospitali[sz]ed, diagnosed with, in remission,
        blood type, inhaler, insulin, antidepressants?, antibiotics, painkillers, statins?,
        blood thinners?, beta[- ]blockers?, birth control, metformin, warfarin, lithium tablets,
        prozac, zoloft, lexapro, xanax, valium, adderall, ritalin, ozempic, wegovy, methadone,
        fibroids, (?:acid|gastric) reflux, cpap, a1c, hrt, high bp, psych(?:iatric)? ward,
        prosthe(?:sis|tic (?:leg|arm|limb)), partially sighted, expecting a baby, sick leave,
        (?:gluten|lactose|dairy) intolerance, off (?:work )?(?:sick|with stress), (?:i'm|am) in aa,
        sertraline, levothyroxine, gabapentin, prednisone, ventolin, aa meetings?
        """,
        # Medicine builds its words from a few endings, which covers what no list could.
        r"""
        \w{3,20}itis, (?!academ|bohem)\w{2,20}a?emia, \w{3,20}ectomy, \w{3,20}oplasty,
        \w{3,20}(?:algia|plegi[ac])(?<!nostalgia), (?:neuro|cardiomyo|retino|myo)pathy,
        \w{0,20}(?:sclerosis|fibrosis|porosis|thrombosis|psychosis|cirrhosis|scoliosis|iasis),
        endometriosis, \w{0,20}(?:carcinoma|sarcoma|lymphoma|melanoma|myeloma|thyroidism),
        \w{2,20}(?:oxetine|azepam|azolam|opril|sartan|statin|olol|cillin|mycin|prazole|glutide),
        \w{2,20}(?:alopram|dipine|triptan|apine)
        """,
        rf"""
        {_ORGAN} (?:disease|condition|failure|attack|transplant|surgery|problems?|stones?|clots?),
        heart murmur, tak(?:e|es|ing) lithium, {_OWN} condition(?! is that| for),
        {_HURT} (?:{_OWN} |an? )?(?:left |right )?{_BODY_PART}, bad (?:back|knees?|hip|heart),
        {_BODY_PART} (?:pain|injury|surgery|replacement|infection|problems?|hurts?),
        {_OWN} (?:therapist|psychiatrist|psychologist|oncologist|cardiologist|neurologist),
        {_OWN} (?:medications?|meds|prescriptions?|diagnosis|symptoms|illness|disability),
        {_OWN} (?:surgery|injury|depression|anxiety|addiction|sobriety|blood pressure),
        (?:in|to|started|starting|attends?) (?:physical |physio|group )?(?:therapy|rehab),
        (?<!work )(?<!works )in (?:the )?(?:hospital|icu|hospice|intensive care), tested positive,
        see(?:s|ing)? an? (?:therapist|psychiatrist|psychologist|counsell?or),
        (?:on|takes?|taking|prescribed) (?:\w+ )?(?:medications?|meds|pills|\d+ ?mg),
        (?:i|we|they) suffer(?:ed)? from, (?:^|(?<=he ))suffers from,
        (?:ha(?:ve|s|d|ving)|got|caught|needs?|getting|battling|with|from|for) {_AILMENT},
        addicted to (?:alcohol|drugs|opioids|heroin|cocaine|gambling), (?:years?|months?) sober
        """,
    ),
    Category.RELIGION: any_of(rf"""
        {_OWN} (?:religion|faith(?! in)|church|mosque|synagogue|parish|pastor|priest|rabbi|imam),
        {_OWN} (?:{_FAITHFUL}|religious) (?:faith|beliefs?|upbringing),
        (?:go|goes|going) to (?:the )?{_WORSHIP_PLACE} (?:every|each|on|weekly|regularly),
        (?:go|goes|going|went) to (?:church|mass(?! [a-z]{{5}})|shul|confession),
        (?:member of|belongs? to) (?:the |an? )?(?:\w+ )?(?:church|mosque|synagogue|congregation),
        as (?:{_FAITHFUL})s, (?:devout|practi[sc]ing|observant) {_FAITHFUL},
        (?:attends?|attending|joined) (?:an? |the )?(?:\w+ )?{_WORSHIP_PLACE},
        (?:convert(?:ed|ing)? to|practi[sc](?:e|es|ing)|follows?) {_RELIGION},
        believes? in (?:god|allah|jesus|christ|reincarnation), religion(?: is|:) \w+,
        (?:i|we|he|she) pray(?! that| it| you| for), prays, pray (?:five|5) times, bapti[sz]ed,
        (?:fast(?:s|ing)?|observ(?:e|es|ing)) (?:for |during |on )?(?:ramadan|lent|yom kippur),
        (?:keeps?|observes?) (?:kosher|halal|shabbat|the sabbath), eats? (?:only )?(?:halal|kosher),
        wears? (?:an? |the )?(?:hijab|niqab|kippah|yarmulke), for religious reasons
    """),
    Category.POLITICS: any_of(rf"""
        vot(?:e|es|ed|ing) (?:for )?(?:the )?{_PARTY},
        vot(?:e|es|ed|ing) (?:green|leave|remain), pro-(?:life|choice),
        vot(?:e|es|ed|ing) for (?:\w+ ){{1,3}}(?:election|president|primary|referendum),
        vot(?:e|es|ed|ing) for (?:\w+ ){{1,2}}in the (?:\w+ )?(?:election|primary|referendum),
        (?:supports?|joined|member of|donat(?:e|es|ed) to|campaign(?:s|ed)? for) (?:the )?{_PARTY},
        {_PARTY} (?:voter|supporter|member), {_OWN} political (?:views?|beliefs?|party),
        leans? (?:left|right) politically, politically (?:left|right|conservative|liberal)
    """),
    Category.ETHNICITY: any_of(rf"""
        {_OWN} (?:ethnicity|ethnic (?:background|origin)), ethnically \w+, ethnicity(?: is|:) \w+,
        of \w+ (?:descent|ancestry), (?:person|woman|man) of colou?r,
        as an? (?:black|white|brown|{_ORIGIN}) (?:man|woman|person)
    """),
    Category.SEXUALITY: any_of(rf"""
        {_OWN} (?:sexuality|sexual orientation|sex life|gender (?:identity|transition)),
        c[ao]me out (?:as \w+|of the closet), sexually active, same-sex (?:partner|relationship),
        attracted to (?:men|women|both), gender (?:dysphoria|reassignment), gender-affirming
    """),
    Category.TRADE_UNION: any_of(rf"""
        (?<!credit )union (?:member(?:ship)?|rep|representative|dues|steward), shop steward,
        (?:joined|member of|belongs? to|in) (?:an?|the) {_UNION}, {_OWN} (?:trade |labou?r )?union
    """),
    Category.GENETICS: any_of(rf"""
        brca[12]?, apoe4, {_OWN} (?:dna|genetic) (?:tests?|results?|profile), gene mutation,
        genetic (?:condition|disorder|mutation|predisposition), carries the \w+ gene
    """),
    Category.BIOMETRICS: any_of(rf"""
        {_OWN} (?:fingerprints?|voiceprint|faceprint|biometrics?|(?:iris|retina|face) scan)
    """),
    Category.CRIMINAL_RECORD: any_of(r"""
        criminal record, convict(?:ed|ions?) (?:of|for), ex-con,
        charged with (?:assault|fraud|theft|murder|burglary|possession|a crime),
        on parole, duis?, dwi, felony, pleaded guilty,
        (?:was|were|got|been) (?:arrested|jailed|imprisoned), (?:in|out of) (?:prison|jail),
        served time
    """),
}

# These follow "I am", "she is", "as a" and the like.
PERSONAL_TRAITS = {
    Category.HEALTH: any_of("""
        (?:sick|ill)(?! of| and tired), unwell, depressed, deaf, blind(?! to), disabled, obese,
        injured, alcoholic, addict, an(?:a)?emic, bedridden, neurodivergent, sober, in recovery,
        (?:suffering|recovering) from
    """),
    Category.RELIGION: any_of(_FAITHFUL, "religious(?! about), born[- ]again, orthodox"),
    Category.POLITICS: any_of("""
        democrat, republican, tory, (?:conservative|liberal|progressive)(?! with| about| in| when),
        libertarian, socialist, communist, marxist, anarchist, (?:left|right)[- ]wing, leftist
    """),
    Category.ETHNICITY: any_of(
        _ORIGIN, "(?:black|white)(?=[.,;!]|$| and (?:i|my|proud)| man| woman)"
    ),
    Category.SEXUALITY: any_of("""
        gay, lesbian, bisexual, bi, pansexual, asexual, queer, homosexual, heterosexual,
        straight(?=[.,;!]|$), trans, transgender, non-?binary, intersex, polyamorous, lgbtq?
    """),
}

# A term beside one of these is a subject, a cause or a thing, and says nothing of anyone.
TOPIC_AFTER = any_of("""
    research(?:er)?, charity, awareness, fundraiser, foundation, society, ward, nurse, doctor,
    specialist, clinic, cent(?:er|re), drugs? company, statistics, policy, season, food, cuisine,
    restaurants?, music, art, history, holidays?, markets?, school, bar, fan, belt, pause, arts,
    rock, metal, fusion, deli, studies, booking
""")
TOPIC_BEFORE = any_of("""
    (?:book|article|paper|essay|thesis|documentary|film|movie|podcast|course|talk) (?:on|about),
    (?:research(?:es|ing)?|stud(?:y|ies|ying)|teach(?:es|ing)?|speciali[sz](?:e|es|ing) in),
    (?:money|funds|awareness) (?:for|of|about), tropic of
""")
