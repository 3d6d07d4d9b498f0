"""Maps a changed site again, with the last good rows as examples. The columns and their types stay as they are."""

from gluecrawl.mapper.heal.site import Healed, heal

__all__ = ["Healed", "heal"]
