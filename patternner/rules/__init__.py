"""The rule language: its syntax, its checks, and how rules become arrays for the kernels."""
