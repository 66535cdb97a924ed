"""One module for each family of data.

Every pattern either has bounded repeats or can start only at the edge of a token, which keeps
the time linear in the text.
"""
