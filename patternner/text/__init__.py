"""From text to items: tokens, sentences, words, tags and word lists. `kinds` lists the tests."""
