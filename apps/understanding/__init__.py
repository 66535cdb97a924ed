"""Learned judgements about what people say, in sixteen languages. It has no database."""
