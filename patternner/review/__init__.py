"""Tools for the person who reviews a rule book: verdicts, concordances, mistakes, checks, the
differences between two books, and the web page that brings most of them together."""
