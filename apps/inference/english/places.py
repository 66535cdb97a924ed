"""Names of places, by size. The models cannot tell Lisbon from Portugal reliably."""


def _names(text: str) -> frozenset[str]:
    return frozenset(" ".join(name.split()) for name in text.lower().split(","))


COUNTRIES = _names("""
    Afghanistan, Albania, Algeria, America, Andorra, Angola, Antigua, Antigua and Barbuda,
    Argentina, Armenia, Australia, Austria, Azerbaijan, Bahamas, Bahrain, Bangladesh, Barbados,
    Belarus, Belgium, Belize, Benin, Bhutan, Bolivia, Bosnia, Bosnia and Herzegovina, Botswana,
    Brazil, Britain, Brunei, Bulgaria, Burkina Faso, Burundi, Cambodia, Cameroon, Canada, Cape
    Verde, Central African Republic, Chad, Chile, China, Colombia, Comoros, Congo, Costa Rica,
    Croatia, Cuba, Cyprus, Czech Republic, Czechia, Côte d'Ivoire, Denmark, Djibouti, Dominica,
    Dominican Republic, DRC, East Timor, Ecuador, Egypt, El Salvador, England, Equatorial Guinea,
    Eritrea, Estonia, Eswatini, Ethiopia, Fiji, Finland, France, Gabon, Gambia, Georgia, Germany,
    Ghana, Great Britain, Greece, Greenland, Grenada, Guatemala, Guinea, Guinea-Bissau, Guyana,
    Haiti, Holland, Honduras, Hong Kong, Hungary, Iceland, India, Indonesia, Iran, Iraq, Ireland,
    Israel, Italy, Ivory Coast, Jamaica, Japan, Jordan, Kazakhstan, Kenya, Kiribati, Korea, Kosovo,
    Kuwait, Kyrgyzstan, Laos, Latvia, Lebanon, Lesotho, Liberia, Libya, Liechtenstein, Lithuania,
    Luxembourg, Macau, Madagascar, Malawi, Malaysia, Maldives, Mali, Malta, Marshall Islands,
    Mauritania, Mauritius, Mexico, Micronesia, Moldova, Monaco, Mongolia, Montenegro, Morocco,
    Mozambique, Myanmar, Namibia, Nauru, Nepal, Netherlands, New Zealand, Nicaragua, Niger, Nigeria,
    North Korea, North Macedonia, Northern Ireland, Norway, NZ, Oman, Pakistan, Palau, Palestine,
    Panama, Papua New Guinea, Paraguay, Peru, Philippines, Poland, Portugal, Puerto Rico, Qatar,
    Romania, Russia, Rwanda, Saint Kitts and Nevis, Saint Lucia, Saint Vincent, Samoa, San Marino,
    Saudi Arabia, Scotland, Senegal, Serbia, Seychelles, Sierra Leone, Singapore, Slovakia,
    Slovenia, Solomon Islands, Somalia, South Africa, South Korea, South Sudan, Spain, Sri Lanka,
    States, Sudan, Suriname, Sweden, Switzerland, Syria, São Tomé and Príncipe, Taiwan, Tajikistan,
    Tanzania, Thailand, Timor-Leste, Togo, Tonga, Trinidad, Trinidad and Tobago, Tunisia, Turkey,
    Turkmenistan, Tuvalu, Türkiye, UAE, Uganda, UK, Ukraine, United Arab Emirates, United Kingdom,
    United States, United States of America, Uruguay, US, USA, Uzbekistan, Vanuatu, Vatican City,
    Venezuela, Vietnam, Wales, Yemen, Zambia, Zimbabwe
""")
LARGE_AREAS = _names("""
    Africa, Asia, Europe, North America, South America, Middle East, Scandinavia, Caribbean,
    Alabama, Alaska, Arizona, Arkansas, California, Colorado, Connecticut, Delaware, Florida,
    Hawaii, Idaho, Illinois, Indiana, Iowa, Kansas, Kentucky, Louisiana, Maine, Maryland,
    Massachusetts, Michigan, Minnesota, Mississippi, Missouri, Montana, Nebraska, Nevada,
    New Hampshire, New Jersey, New Mexico, North Carolina, North Dakota, Ohio, Oklahoma, Oregon,
    Pennsylvania, Rhode Island, South Carolina, South Dakota, Tennessee, Texas, Utah, Vermont,
    Virginia, West Virginia, Wisconsin, Wyoming, Alberta, British Columbia, Ontario,
    New South Wales, Queensland
""")
ALSO_CITIES = _names("Djibouti, Hong Kong, Luxembourg, Macau, Monaco, Singapore, Vatican City")
EXAMPLE_CITIES = _names("""
    Paris, Chicago, Osaka, Leeds, Nairobi, Porto, Santa Fe, Hamburg, Pune, NYC, Springfield,
    Madrid, Utrecht, Lyon, Gdansk, Bologna, Melbourne, Toronto, Bogota, Cairo, Oakland, Shanghai
""")
