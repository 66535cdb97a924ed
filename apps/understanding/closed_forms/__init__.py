"""Turns the words of a number or a date into its value, in every language, without a model.

`numbers`, `units` and `dates` are the entrances. Their vocabularies come from CLDR and dateparser,
and what those lack from extra_words.toml. In doubt they give None, never a guess.
"""
