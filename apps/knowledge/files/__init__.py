"""Turns an uploaded file into text. Nothing here imports Django: the parsers run in a child."""
