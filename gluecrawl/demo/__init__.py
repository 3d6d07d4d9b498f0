"""A small shop to try Gluecrawl on."""
