"""Apart from the package's own module, which imports the rest."""

__version__ = "0.1.0"
