"""Sparse matrices on the devices, for products with dense arrays."""

from typing import Any

import numpy

from . import _core
from ._core import Array, Team
from ._creation import as_array, chosen_team, integers
from ._dtypes import DType, DTypeLike
from ._errors import ArgumentError


class csr_array:
    """A matrix in compressed rows, which the workers share by their numbers of entries. It never changes.

    `matrix` is any of SciPy's sparse matrices, or `(data, indices, indptr)` with a `shape`.
    """

    __array_ufunc__ = None

    shape: tuple[int, ...]
    dtype: DType
    device: Team
    nnz: int

    def __init__(
        self,
        matrix: Any,
        /,
        shape: tuple[int, int] | None = None,
        *,
        dtype: DTypeLike | None = None,
        device: Team | None = None,
    ) -> None:
        if hasattr(matrix, "tocsr"):
            rows = matrix.tocsr()
            matrix, shape = (rows.data, rows.indices, rows.indptr), shape or rows.shape
        if not isinstance(matrix, tuple) or len(matrix) != 3 or shape is None:
            raise TypeError(
                "csr_array takes a sparse matrix of SciPy's, or (data, indices, indptr) and a shape"
            )
        data, indices, starts = map(numpy.asarray, matrix)
        self.shape = integers(shape)
        if any(each.size != 0 and each.dtype.kind not in "iu" for each in (indices, starts)):
            raise TypeError(
                f"indices and indptr must be integers, but are {indices.dtype} and {starts.dtype}"
            )
        is_matrix = len(self.shape) == 2 and min(self.shape) >= 0
        if not is_matrix or starts.shape != (self.shape[0] + 1,) or (data.ndim, indices.ndim) != (1, 1):
            raise ArgumentError(
                f"data, indices and indptr of the shapes {data.shape}, {indices.shape} and {starts.shape} "
                f"make no matrix of the shape {self.shape}"
            )
        self.dtype = _core.checked_dtype(data.dtype if dtype is None else dtype)
        self.device = chosen_team(device)
        self.nnz = data.size
        self._rows = _core.SparseRows(
            self.device,
            self.dtype,
            self.shape[1],
            numpy.ascontiguousarray(starts, numpy.int64),
            numpy.ascontiguousarray(indices, numpy.int64),
            numpy.ascontiguousarray(data, self.dtype),
        )

    def __matmul__(self, dense: Array, /) -> Array:
        """The product with a vector or a matrix, whose elements must not need a wider type."""
        with self.device:
            return self._rows.times(as_array(dense))

    def __repr__(self) -> str:
        return f"<yoke.sparse.csr_array of {self.dtype}, with the shape {self.shape} and {self.nnz} entries>"
