"""Fits the heads to the examples. Only this package needs torch."""
