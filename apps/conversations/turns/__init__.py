"""Taking a turn. Start at `service.py`."""
