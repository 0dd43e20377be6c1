"""The arrays that kernels read and give back, as named tuples, and what NumPy does with them."""
