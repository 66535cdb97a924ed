"""The words that mark a street, in the languages that addresses are commonly written in."""

import re

from apps.privacy.masking.words import word_set

# After the name, and hardly ever anything else: "12 elm street".
SURE_ENDINGS = word_set("street st road rd avenue ave boulevard blvd ln hwy pkwy crescent cres")
# After the name, but everyday words too: "12 Elm Court", not "2 tennis court".
USUAL_ENDINGS = word_set("""
    lane drive dr way court ct place pl square sq terrace ter close circle cir highway parkway
    plaza alley trail trl loop row mews gardens grove parade quay wharf esplanade turnpike
    expressway freeway causeway broadway av str marg nagar
""")
# The rest of the US Postal Service's suffixes, and Britain's. Alone they prove little.
RARE_ENDINGS = word_set("""
    annex arcade bayou beach bend bluff branch bridge brook burg bypass camp canyon cape center
    centre chase cliff club common corner course cove creek crest crossing crossroad curve dale dam
    divide end estate extension fall ferry field flat ford forest forge fork fort garden gate
    gateway glen green harbor haven heights hill hollow inlet island isle junction key knoll lake
    land landing light lock lodge mall manor meadow mill mission motorway mount mountain neck
    orchard oval overpass park pass passage path pike pine plain point port prairie radial ramp
    ranch rapid rest ridge rise river route rue run shoal shore skyway spring spur station
    stravenue stream summit throughway trace track trafficway tunnel underpass union vale valley
    viaduct view village ville vista walk wall well
""")
# Before the name: "Rua Augusta 12", "12 rue de Rivoli".
SURE_OPENINGS = word_set("""
    rue rua calle avenida avda avinguda carrer carretera paseo passeig travessa estrada rodovia
    praça praceta alameda viale piazza piazzale piazzetta vicolo strada ul ulica aleja chemin
    impasse allée quai chaussée boulevard bd avenue bulevardul jalan jl náměstí nám třída trg
    rambla glorieta pasaje callejón cañada travesía viela ladeira beco contrada lungomare
    ул улица проспект вул οδός λεωφόρος λεωφ πλατεία
""")
USUAL_OPENINGS = word_set("""
    via corso largo plaza place camino ronda av route cours al pl os r c borgo rotonda cuesta
    quadra plac passage
""")
# Between the name and a number that comes last: "Váci utca 12", "Berliner Straße 5".
ENDINGS_BEFORE_NUMBER = word_set("""
    straße strasse str weg gasse platz allee damm ufer straat laan plein baan dreef vej gade vei
    veien vegen gata gate gatan väg vägen terrasse katu tie utca u út útja tér körút krt rkp rakpart
    cesta ulice tänav maantee mnt tee iela gatve sokak sokağı sok cad caddesi cd bulvarı
""")
# The same, joined to the name: "Hauptstraße 5".
SURE_COMPOUND = re.compile(
    r"..(?:stra(?:ss|ß)e|gasse|platz|allee|weg|straat|laan|gracht|plein|dreef|vej|stræde"
    r"|(?<!bri)(?<!rene)gade|vænget|veien|vegen|gatan|vägen|gränd|katu|kuja|polku|braut"
    r"|vegur|stræti|stígur|torget|stigen|steeg|singel|boulevard|bulevardi)$"
)
USUAL_COMPOUND = re.compile(
    r"...(?:str|damm|ufer|ring|markt|brücke|chaussee|steig|kade|dijk|singel|hof|allé|torv|plads"
    r"|vei|gata|stien|bakken|backen|väg|torget|tie|ntie|ranta|ov[aá]|ská|ského|cká|ní)$"
)
PARTICLES = word_set(
    "de del della delle dei degli di da das do dos du des la le les el los las van von der den y e"
)
TOWN_PARTICLES = PARTICLES | word_set("am im en aan upon sur nad")
# These open a name in German and Czech: "Am Markt 3", "Unter den Linden 77".
NAME_PREPOSITIONS = word_set("am an im auf unter zum zur hinter pod nad na")
UNITS = word_set("""
    apt apartment apto appt suite ste unit flat floor fl bldg building piso puerta piano interno
    appartamento appartement
""")
DIRECTIONS = word_set("n s e w ne nw se sw north south east west")
ABBREVIATIONS = word_set("""
    st rd ave av avda blvd ln dr ct pl sq str ul al os u krt rkp mnt sok cad cd jl bd nám ул вул
    λεωφ apt apto appt ste fl bldg no nr mt ft jr
""")
# Words that open the next part of a signature or a form.
CONTACT_WORDS = word_set("""
    phone tel telephone mobile cell fax email e-mail mail call text contact website regards best
    cheers sincerely name address order office desk home work hi hello ok okay send ship deliver
    live lives living located moved see confirmation invoice tracking ticket ref reference sku
""")
NUMBERED_ROADS = word_set("highway hwy route rte")
NUMBER_WORDS = word_set("""
    one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
    seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety
""")
# A number after one of these counts something else.
NUMBERED_THINGS = word_set("exit chapter section page step top season episode level version")
