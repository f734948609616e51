"""The public import paths of the studies. Nothing is defined here."""
