"""Word lists and patterns shared by the rules that read only English."""
