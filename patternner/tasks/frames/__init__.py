"""What the layers after the entities see of a text, and what a corpus marks there."""
