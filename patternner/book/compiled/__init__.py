"""A book compiled to a plan of arrays and tables, and the annotator that runs that plan."""
