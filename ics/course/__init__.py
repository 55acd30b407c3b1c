"""What an instructor or a club needs: the roster, grades and tournaments."""
