"""How figures and times are put into words."""

from datetime import datetime


def chance(share: float) -> str:
    """Never 0% or 100%, which a few hundred draws cannot show."""
    return ">99%" if share > 0.99 else "<1%" if share < 0.01 else f"{share:.0%}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def local_time(time: datetime) -> str:
    local = time.astimezone()
    return f"{local.day} {local:%B %Y, %H:%M %Z}"
