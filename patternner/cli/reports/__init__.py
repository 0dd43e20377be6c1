"""What the commands print. Each command imports its report when it runs, so a report may import
whatever it needs."""
