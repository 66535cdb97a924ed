class LaunchError(Exception):
    """Keepwell cannot start or go on. The message is one line: the cause, then the remedy."""


def last_line(output: str) -> str:
    lines = [line.strip() for line in output.splitlines() if line.strip()]
    return lines[-1].rstrip(".") if lines else "no output"
