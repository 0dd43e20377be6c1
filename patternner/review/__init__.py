"""Inspecting a book and giving verdicts on it: concordances, mistakes, sheets and the web page."""
