"""The engine's compiled code beside a program's own."""

import numba

from engine.core.jit import entry, i64, native


@native
def fibonacci(first, n):
    return first if n < 3 else fibonacci(first, n - 1) + fibonacci(first, n - 2)


def test_other_code_does_not_link_to_an_entrys_own_copy_of_a_function():
    """LLVM fits that copy to its one caller, here by taking `first` to be 1."""
    ours = entry(lambda n: fibonacci(i64(1), n))
    ours(1)
    ours.recompile()  # a cached copy would have another process's name for the function
    theirs = numba.njit(lambda first, n: fibonacci(first, n))
    assert (ours(20), theirs(2, 20)) == (6765, 13530)
