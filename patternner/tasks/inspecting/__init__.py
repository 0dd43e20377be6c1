"""How rules, grammars and books fare on a corpus."""
