"""`python -m ics.client FILE.py` runs a file that defines `compute_move` as a UCI engine."""

from ics.drivers.host import main

main()
