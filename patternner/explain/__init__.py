"""Why a book found something, or why it did not."""
