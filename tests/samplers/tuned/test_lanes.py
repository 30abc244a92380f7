import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from numba import njit
from scipy import stats

from ldalab.samplers.tuned import lanes
from ldalab.samplers.tuned.picking import uniform


@njit
def try_everything(x, index, value, out):
    vector = lanes.load(x, 0)
    lanes.store(out, 0, lanes.cumsum(vector))
    lanes.store(out, 16, lanes.gather(x, index, 0))
    lanes.store(out, 32, lanes.blank(vector, index, 0, value))
    lanes.store(out, 48, vector * lanes.repeat(3) + lanes.load(index, 0) - lanes.one_hot(value))
    lanes.store(out, 64, lanes.positive(vector - lanes.repeat(7)) / lanes.repeat(3))
    return lanes.last(vector), lanes.count_up_to(vector, value), lanes.locate(index, 0, value)


sixteen = st.lists(st.integers(0, 15), min_size=16, max_size=16)


@settings(max_examples=40, deadline=None, derandomize=True)
@given(sixteen, sixteen, st.integers(-1, 16))
def test_operations_agree_with_numpy(x, index, value):
    x, index, out = np.float32(x), np.int32(index), np.empty(80, np.float32)
    scalars = try_everything(x, index, value, out)
    arithmetic = 3 * x + index - (np.arange(16) == value)
    thirds = (x - 7).clip(0) / 3
    np.testing.assert_array_equal(
        out, np.r_[x.cumsum(), x[index], x * (index != value), arithmetic, thirds]
    )
    assert scalars == (x[-1], (x <= value).sum(), min(np.flatnonzero(index == value), default=64))


@njit
def copy_lanes(source, out):
    lanes.store(out, 0, lanes.load(source, 0))


def test_integers_are_stored_without_their_fractions():
    x, out = np.linspace(0, 2**15 - 1, 16, dtype=np.float32), np.full(17, -1, np.int16)
    copy_lanes(x, out)
    np.testing.assert_array_equal(out, [*x.astype(np.int16), -1])


def test_aligned_zeros_start_on_a_cache_line():
    for n in range(1, 20):
        zeros = lanes.aligned_zeros(n, np.int32)
        assert (len(zeros), zeros.ctypes.data % 64, zeros.any()) == (n, 0, False)


def test_successive_uniforms_fill_the_square_evenly():
    compiled = njit(uniform)
    u = np.array([compiled(2**61 + clock) for clock in range(40_000)])
    cells = np.histogram2d(u[::2], u[1::2], bins=10, range=[(0, 1), (0, 1)])[0]
    assert 0 <= u.min() <= u.max() < 1
    assert stats.chisquare(cells.ravel()).pvalue > 1e-5
