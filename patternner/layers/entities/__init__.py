"""Finding entities, with a book and its grammars."""
