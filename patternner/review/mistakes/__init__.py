"""What `evaluate --errors` reports: the mistakes of a book, and those of the corpus."""
