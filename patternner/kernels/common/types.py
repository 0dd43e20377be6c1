"""Short names for C types. The build writes them out, and `types.pyi` tells mypy what they are."""

import cython

Index = cython.Py_ssize_t
Flag = cython.bint
Int = cython.int
Long = cython.longlong
Bits = cython.ulonglong
Float = cython.float
Character = cython.Py_UCS4

Bytes = cython.uchar[::1]
Ints = cython.int[::1]
Longs = cython.longlong[::1]
BitSets = cython.ulonglong[::1]
Floats = cython.float[::1]
Doubles = cython.double[::1]

IntTable = cython.int[:, ::1]
FloatTable = cython.float[:, ::1]
DoubleTable = cython.double[:, ::1]
BitTable = cython.ulonglong[:, ::1]
