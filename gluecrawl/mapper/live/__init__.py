"""Maps a live site, through a fetcher that the caller gives."""
