"""The compiled code. It works on arrays of numbers."""
