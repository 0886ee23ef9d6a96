"""The input types, which are those of providers."""

from paddle.trainer import PyDataProvider2
from paddle.v2.renaming import renamed

_members = {
    name: member
    for name, member in renamed(PyDataProvider2).items()
    if name.startswith(("dense_", "sparse_", "index_", "integer_", "Input", "Data", "Sequence"))
}
globals().update(_members)
__all__ = list(_members)
