"""The hot loops, in Cython's pure-Python mode.

`scripts/build_kernels.py` compiles `engine/` and `mining/`, each with `common/`, into one extension
module. Import from `patternner.kernels.engine` or `.mining`: their files are never run as they are.
"""
