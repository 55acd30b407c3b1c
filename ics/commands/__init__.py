"""The FICS command set, one module a topic. `dispatch` runs a typed line."""
