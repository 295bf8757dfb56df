"""The expression language: terms, their parser, and their printers."""
