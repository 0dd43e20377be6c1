"""Documents and rules as HTML, for pages and notebooks."""
