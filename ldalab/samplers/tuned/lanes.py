"""Sixteen single-precision numbers, called lanes, that numba handles as one value.

numba compiles through LLVM, whose language has vectors of any width. Each function here emits a
few lines of that language, and LLVM turns them into whatever the processor has: one AVX-512
instruction, two for AVX2, four for NEON. The order of the arithmetic is spelt out, so it rounds
alike on all of them. The functions work only inside numba code, and check no bounds.

An ``@intrinsic`` receives the *types* of its arguments. It returns a signature, and a function
that is later given the arguments' values and writes the instructions with the builder ``b``.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable
from numpy.typing import DTypeLike, NDArray

WIDTH = 16
intrinsic: Any = extending.intrinsic  # Type checkers cannot see that callers skip one argument.
_INT, _LONG = ir.IntType(32), ir.IntType(64)
_INTS, _FLOATS = ir.VectorType(_INT, WIDTH), ir.VectorType(ir.FloatType(), WIDTH)


def padded(n: Any) -> Any:
    """Round ``n`` up to a whole number of vectors."""
    return (n + WIDTH - 1) // WIDTH * WIDTH


def aligned_zeros(n: int, dtype: DTypeLike) -> NDArray:
    """``n`` zeros that start on a 64-byte cache line, so that no vector straddles two."""
    spare = np.zeros(n + 64, dtype)
    return spare[-spare.ctypes.data % 64 // spare.itemsize :][:n]


class Lanes(types.Type):
    """The numba type of a vector. Two of them add, subtract, multiply and divide by lane."""


lanes = Lanes("lanes")
register_model(Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, _FLOATS))


def _define(symbol: Callable, instruction: str) -> None:
    type_callable(symbol)(lambda _: lambda x, y: lanes if x == y == lanes else None)
    lower_builtin(symbol, Lanes, Lanes)(lambda _, b, __, args: getattr(b, instruction)(*args))


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
_define(operator.truediv, "fdiv")


def _address(context: Any, b: Any, kind: Any, array: Any, start: Any) -> Any:
    return b.gep(context.make_array(kind)(context, b, array).data, [start])


def _read(context: Any, b: Any, kind: Any, array: Any, start: Any) -> Any:
    vector = ir.VectorType(context.get_value_type(kind.dtype), WIDTH)
    address = b.bitcast(_address(context, b, kind, array, start), vector.as_pointer())
    return b.load(address, align=4)


def _repeat(b: Any, x: Any) -> Any:
    vector = b.insert_element(ir.VectorType(x.type, WIDTH)(None), x, _INT(0))
    return b.shuffle_vector(vector, vector, _INTS(None))


def _bits(b: Any, truths: Any) -> Any:
    return b.zext(b.bitcast(truths, ir.IntType(WIDTH)), _LONG)


@intrinsic
def load(_: Any, array: Any, start: Any) -> Any:
    """``array[start:start + 16]``, converted if it holds integers."""

    def emit(context: Any, b: Any, _: Any, args: Any) -> Any:
        x = _read(context, b, array, *args)
        return x if array.dtype == types.float32 else b.sitofp(x, _FLOATS)

    return lanes(array, types.intp), emit


@intrinsic
def store(_: Any, array: Any, start: Any, x: Any) -> Any:
    """``array[start:start + 16] = x``, rounded towards zero if it holds integers."""

    def emit(context: Any, b: Any, _: Any, args: Any) -> None:
        vector = ir.VectorType(context.get_value_type(array.dtype), WIDTH)
        x = args[2] if array.dtype == types.float32 else b.fptosi(args[2], vector)
        b.store(x, b.bitcast(_address(context, b, array, *args[:2]), vector.as_pointer()), align=4)

    return types.void(array, types.intp, lanes), emit


@intrinsic
def gather(_: Any, table: Any, index: Any, start: Any) -> Any:
    """``table[index[start:start + 16]]``, by plain loads: few processors gather any faster."""

    def emit(context: Any, b: Any, _: Any, args: Any) -> Any:
        indices, x = _address(context, b, index, *args[1:]), _FLOATS(None)
        for j in range(WIDTH):
            k = b.zext(b.load(b.gep(indices, [_INT(j)])), _LONG)
            x = b.insert_element(x, b.load(_address(context, b, table, args[0], k)), _INT(j))
        return x

    return lanes(table, index, types.intp), emit


@intrinsic
def prefetch(_: Any, array: Any, start: Any) -> Any:
    """Ask for ``array[start]`` to be brought into the cache, and do not wait for it."""

    def emit(context: Any, b: Any, _: Any, args: Any) -> None:
        address = b.bitcast(_address(context, b, array, *args), cgutils.voidptr_t)
        shape = ir.FunctionType(ir.VoidType(), [address.type, _INT, _INT, _INT])
        function = cgutils.get_or_insert_function(b.module, shape, "llvm.prefetch.p0")
        b.call(function, [address, _INT(0), _INT(3), _INT(1)])  # to read, soon, as data

    return types.void(array, types.intp), emit


@intrinsic
def repeat(_: Any, x: Any) -> Any:
    """``x`` in every lane."""
    return lanes(types.float32), lambda _, b, __, args: _repeat(b, *args)


@intrinsic
def one_hot(_: Any, j: Any) -> Any:
    """One in lane ``j``, if there is such a lane, and zero in the others."""

    def emit(_: Any, b: Any, __: Any, args: Any) -> Any:
        here = b.icmp_signed("==", _INTS(list(range(WIDTH))), _repeat(b, *args))
        return b.select(here, _FLOATS(1.0), _FLOATS(0.0))

    return lanes(types.int32), emit


@intrinsic
def locate(_: Any, array: Any, start: Any, value: Any) -> Any:
    """The first lane of ``array[start:start + 16]`` that equals ``value``; 64 if none does."""

    def emit(context: Any, b: Any, _: Any, args: Any) -> Any:
        equal = b.icmp_signed("==", _read(context, b, array, *args[:2]), _repeat(b, args[2]))
        return b.cttz(_bits(b, equal), cgutils.false_bit)

    return types.int64(array, types.intp, array.dtype), emit


@intrinsic
def blank(_: Any, x: Any, array: Any, start: Any, value: Any) -> Any:
    """``x``, with zero in the lanes where ``array[start:start + 16]`` equals ``value``."""

    def emit(context: Any, b: Any, _: Any, args: Any) -> Any:
        equal = b.icmp_signed("==", _read(context, b, array, *args[1:3]), _repeat(b, args[3]))
        return b.select(equal, _FLOATS(0.0), args[0])

    return lanes(lanes, array, types.intp, array.dtype), emit


@intrinsic
def cumsum(_: Any, x: Any) -> Any:
    """Running sums across the lanes, in four steps: within pairs, fours, eights and all."""

    def emit(_: Any, b: Any, __: Any, args: Any) -> Any:
        (x,) = args
        for half in (1, 2, 4, 8):
            # Each upper half gains the total of its lower half. Lane 16 onwards means zero.
            source = [j // half * half - 1 if j & half else WIDTH + j for j in range(WIDTH)]
            x = b.fadd(x, b.shuffle_vector(x, _FLOATS(0.0), _INTS(source)))
        return x

    return lanes(lanes), emit


@intrinsic
def last(_: Any, x: Any) -> Any:
    """The last lane."""
    return types.float32(lanes), lambda _, b, __, args: b.extract_element(*args, _INT(WIDTH - 1))


@intrinsic
def count_up_to(_: Any, x: Any, limit: Any) -> Any:
    """How many lanes hold ``limit`` or less."""

    def emit(_: Any, b: Any, __: Any, args: Any) -> Any:
        return b.ctpop(_bits(b, b.fcmp_ordered("<=", args[0], _repeat(b, args[1]))))

    return types.int64(lanes, types.float32), emit


@intrinsic
def positive(_: Any, x: Any) -> Any:
    """``x``, with zero in place of what is negative."""

    def emit(_: Any, b: Any, __: Any, args: Any) -> Any:
        return b.select(b.fcmp_ordered(">", *args, _FLOATS(0.0)), *args, _FLOATS(0.0))

    return lanes(lanes), emit
