"""What a reviewer decided about rules and list entries, by a command or by editing a file."""
