"""The part of Bach that Numba compiles. Nothing here is public.

Any edit in this folder starts a new cache of machine code (see `engine.cache`).
"""
