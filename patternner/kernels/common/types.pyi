from typing import Any, TypeAlias

Index: TypeAlias = int
Flag: TypeAlias = int
Int: TypeAlias = int
Long: TypeAlias = int
Bits: TypeAlias = int
Float: TypeAlias = float
Character: TypeAlias = str

Bytes: TypeAlias = Any
Ints: TypeAlias = Any
Longs: TypeAlias = Any
BitSets: TypeAlias = Any
Floats: TypeAlias = Any
Doubles: TypeAlias = Any

IntTable: TypeAlias = Any
FloatTable: TypeAlias = Any
DoubleTable: TypeAlias = Any
BitTable: TypeAlias = Any
