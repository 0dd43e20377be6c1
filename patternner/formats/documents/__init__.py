"""Formats of running text: plain, with inline tags, or inside a Word, PDF or HTML file."""
